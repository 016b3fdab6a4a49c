"""The strength law, which is a model by itself and also the trend of the blend.

Start with formula.py, which evaluates the law. estimator.py fits its coefficients.
"""
