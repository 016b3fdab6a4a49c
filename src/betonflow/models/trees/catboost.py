"""CatBoost, and the bond paper's search space for it."""

import numpy as np
from catboost import CatBoostRegressor

from betonflow.models.trees.learner import TREE_COUNTS, Learner, Rows
from betonflow.tuning.search import Range


def ensemble(seed: int, **parameters: float) -> CatBoostRegressor:
    """Return an unfitted CatBoost regressor that uses one thread and writes no logs or files."""
    return CatBoostRegressor(
        random_seed=seed,
        thread_count=1,
        logging_level="Silent",
        allow_writing_files=False,
        allow_const_label=True,
        **parameters,
    )


def staged_errors(train: Rows, held_out: Rows, seed: int, **parameters: float) -> np.ndarray:
    """Fit once, and return the held-out RMSE of the first 1, 2, … `n_estimators` trees."""
    if not np.ptp(train[0], axis=0).any():
        # CatBoost refuses rows in which no input varies, so predict their mean.
        error = np.sqrt(np.mean((held_out[1] - train[1].mean()) ** 2))
        return np.full(int(parameters["n_estimators"]), error)
    # This undocumented option grows deep trees several times faster. A test checks that the
    # trees are the same.
    model = ensemble(seed, **parameters).set_params(
        dev_leafwise_scoring=parameters.get("depth", 0) > 6
    )
    model.fit(*train, eval_set=held_out, use_best_model=False)
    return np.array(model.get_evals_result()["validation"]["RMSE"])


LEARNER = Learner(
    {"learning_rate": Range(0.1, 1, 0.01), "depth": Range(1, 10, 1), "n_estimators": TREE_COUNTS},
    staged_errors,
)
