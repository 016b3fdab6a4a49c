"""The models and formulas that a study file defines."""
