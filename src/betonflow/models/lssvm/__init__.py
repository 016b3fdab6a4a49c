"""The compressive-strength paper's LSSVM, its tuning and its residual fusion.

Start with estimator.py, the LSSVM for a given γ and σ². search.py finds those two by minimising the
cross-validated error (fitness.py), and self_tuning.py joins the search and the fit in one
estimator. fusion.py corrects an LSSVM with tree ensembles, set up as in matlab_defaults.py.
"""
