"""How the fusion's scores change with the training share, as in the compressive-strength paper.

figures.py plots the scores, which come from `analyses.holdouts`, and findings.py describes them.
"""
