"""The ablation study of the compressive-strength paper, and its differential evolution (DE).

tables.py compares the variants of the residual fusion over seeds and lists the DE's settings and
results. figures.py plots them, and findings.py describes them. Start with tables.py.
"""
