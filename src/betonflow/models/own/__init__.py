"""The models and formulas that a study file defines.

estimator.py wraps and tunes any installed regressor. formula.py evaluates a formula and fits its
constants. Neither depends on the other.
"""
