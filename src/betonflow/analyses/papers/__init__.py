"""The comparison with the two papers: their published numbers and their claims.

tables.py gives each number and claim a verdict, and findings.py describes the outcome. The rules
for judging a number are in `analyses.verdicts`. Start with tables.py.
"""
