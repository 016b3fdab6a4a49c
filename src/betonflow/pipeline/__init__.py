"""Planning a run: what a study needs, in the terms that Snakemake's rules ask for.

plan.py has `Plan`, which knows the splits, models and settings of one study under one preset.
rule_helpers.py turns questions to a plan into the input and parameter functions of rules.
"""
