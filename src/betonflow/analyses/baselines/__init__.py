"""The baseline models of the compressive-strength paper.

tables.py lists their tuned hyperparameters. Their scores come from `analyses.holdouts`.
"""
