"""CatBoost, and the bond paper's search space for it."""

from functools import partial
from typing import Any

import numpy as np
from catboost import CatBoostRegressor, Pool

from betonflow.models.trees.learner import TREE_COUNTS, Learner, Rows, StagedErrors
from betonflow.tuning.search import Range


class _WithoutImportances(CatBoostRegressor):
    """CatBoost computes feature importances at the end of every fit. Nothing here reads them."""

    def get_feature_importance(self, *_: Any, **__: Any) -> None:
        return None


def ensemble(seed: int, **parameters: float) -> CatBoostRegressor:
    """Return an unfitted CatBoost regressor that uses one thread and writes no logs or files."""
    return _WithoutImportances(
        random_seed=seed,
        thread_count=1,
        logging_level="Silent",
        allow_writing_files=False,
        allow_const_label=True,
        **parameters,
    )


def scorer(train: Rows, held_out: Rows) -> StagedErrors:
    """Return the function that scores settings on one fold. The rows are converted only once."""
    if not np.ptp(train[0], axis=0).any():
        # CatBoost refuses rows in which no input varies, so predict their mean.
        error = np.sqrt(np.mean((held_out[1] - train[1].mean()) ** 2))
        return lambda seed, n_estimators, **_: np.full(n_estimators, error)
    return partial(staged_errors, *(Pool(*rows, thread_count=1) for rows in (train, held_out)))


def staged_errors(train: Pool, held_out: Pool, seed: int, **parameters: float) -> np.ndarray:
    """Fit once, and return the held-out RMSE of the first 1, 2, … `n_estimators` trees."""
    # This undocumented option grows deep trees several times faster. A test checks that the
    # trees are the same.
    model = ensemble(seed, **parameters).set_params(
        dev_leafwise_scoring=parameters.get("depth", 0) > 6
    )
    model.fit(train, eval_set=held_out, use_best_model=False)
    return np.array(model.get_evals_result()["validation"]["RMSE"])


LEARNER = Learner(
    {"learning_rate": Range(0.1, 1, 0.01), "depth": Range(1, 10, 1), "n_estimators": TREE_COUNTS},
    scorer,
)
