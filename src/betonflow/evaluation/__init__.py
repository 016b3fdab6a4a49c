"""Measuring how accurate a model is, and where it can be trusted.

Start with held_out.py, which pools the held-out predictions of the validation folds and scores them
with metrics.py. comparison.py tests whether two models' errors differ. applicability.py flags cases
that are unlike the training rows.
"""
