"""The bond paper's tree ensembles, and the searches for their hyperparameters.

Start with search.py, which tunes any `Learner` (learner.py). extra_trees.py and catboost.py each
define one, and estimator.py wraps the chosen ensemble as a regressor. forest.py builds the random
forests that the baselines and the residual fusion use.
"""
