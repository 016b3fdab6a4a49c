"""The clean data set, its grouping into mixes, and its splits into training and test rows.

Start with dataset.py, which defines the `Dataset` that every model is given. ingest.py builds one
from a study's file, uses groups.py to find the rows that are the same mix, and records what it
changed (ingest_record.py). splits.py defines the holdouts and validation protocols, on top of the
grouped folds in folds.py. synthetic.py generates rows from a formula, and column_predictions.py
reads predictions that were made elsewhere.
"""
