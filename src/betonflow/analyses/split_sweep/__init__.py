"""The compressive-strength paper's training shares."""
