"""Fits, metrics, validation, intervals and plausibility."""
