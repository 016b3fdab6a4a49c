"""Extra Trees, and the bond paper's search space for it."""

from functools import partial

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from betonflow.models.trees.learner import TREE_COUNTS, Learner, Rows
from betonflow.tuning.search import Range


def ensemble(seed: int, **parameters: float) -> ExtraTreesRegressor:
    return ExtraTreesRegressor(random_state=seed, **parameters)


def staged_errors(train: Rows, held_out: Rows, seed: int, **parameters: float) -> np.ndarray:
    """Fit once, and return the held-out RMSE of the first 1, 2, … `n_estimators` trees."""
    X, y = np.ascontiguousarray(held_out[0], np.float32), held_out[1]
    trees = ensemble(seed, **parameters).fit(*train).estimators_
    sums = np.cumsum([tree.predict(X, check_input=False) for tree in trees], axis=0)
    means = sums / np.arange(1, len(trees) + 1)[:, None]
    return np.sqrt(np.mean((means - y) ** 2, axis=1))


# The paper starts min_samples_split at 1, which is not a valid value.
LEARNER = Learner(
    {
        "min_samples_split": Range(2, 10, 1),
        "max_depth": Range(1, 10, 1),
        "n_estimators": TREE_COUNTS,
    },
    lambda train, held_out: partial(staged_errors, train, held_out),
)
