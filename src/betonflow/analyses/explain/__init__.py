"""The presentation of SHAP values and of individual conditional expectation (ICE) curves.

`betonflow.explain` computes the values. Here, tables.py summarises them, shap_figures.py draws the
plots with one row for each input, and effect_figures.py those with an input on the x axis.
colouring.py colours points by an input's value, and findings.py describes the results.

Start with shap_figures.py.
"""
