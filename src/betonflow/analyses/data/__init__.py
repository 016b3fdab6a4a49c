"""The description of the data that is part of every run.

tables.py computes statistics and correlations, figures.py plots them, and findings.py describes
them. flow_chart.py draws the steps of the workflow. Start with tables.py.
"""
