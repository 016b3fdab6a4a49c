"""Drafting a study from a table, for `init`, and reporting how a study reads it, for `check`.

Start with draft.py, which assembles the study. columns.py profiles each column, vocabulary.py
interprets its header, and options.py applies the user's options. verdicts.py then decides how each
column is used, with the help of roles.py (ingredients), times.py (the age), labels.py (sources and
mix names), derived.py and relations.py (computed columns), and leaks.py (target leakage).
grouping.py decides which rows are one mix.

typos.py and doubts.py collect warnings, study_file.py writes the YAML, and check.py writes the
report.
"""
