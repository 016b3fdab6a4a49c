"""The tuned tree ensembles of the bond paper, which it calls hybrid models.

Extra Trees and CatBoost are tuned by the grasshopper (GO) and northern goshawk (NG) optimisers,
with random search as a control. tables.py scores the models, searches.py compares the searches over
many seeds, figures.py plots both, and findings.py describes them. Start with tables.py.
"""
