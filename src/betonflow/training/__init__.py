"""Tuning and fitting a model on one split of the data, as the workflow's jobs do.

Start with fitting.py. It returns the records in records.py and, for a validation fold, the
predictions over age, water and cement from response_curves.py. learning_curve.py refits a model on
fewer mixes, and repeated_searches.py repeats the bond paper's searches with many seeds.
"""
