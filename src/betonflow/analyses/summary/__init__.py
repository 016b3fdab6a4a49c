"""The report's first page: which model to use, how accurate it is, and what to be careful of.

tables.py computes the headline scores, and findings.py writes the text. Start with findings.py.
"""
