"""The compressive-strength paper's baselines."""
