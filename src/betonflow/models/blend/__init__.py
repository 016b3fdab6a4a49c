"""The recommended model: a weighted blend of a strength law, a Gaussian process and CatBoost.

docs/blend.md describes the method. Start with stacking.py, which chooses the weights by
cross-validation, and then read members.py (one fit) and fitted.py (prediction). They use:

- features.py, which splits a row into its dry mix, its water and its age.
- trend.py, which fits the law.
- likelihood.py and posterior.py, which tune and condition the Gaussian process.
- trees.py, which evaluates CatBoost on a grid of water and age.
- axes.py and guarantees.py, which make predictions monotone on that grid.

Two terms recur. A dry mix is all inputs other than water and age. A root is a value on the scale
that is modelled: the square root of a strength, or any other target as it is.
"""
