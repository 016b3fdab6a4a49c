"""How much the fusion's test scores vary over the compressive-strength paper's random seeds.

tables.py summarises the scores, figures.py plots them, and findings.py describes them.
"""
