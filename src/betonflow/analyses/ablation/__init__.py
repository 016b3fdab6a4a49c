"""The compressive-strength paper's ablation, and its differential evolution."""
