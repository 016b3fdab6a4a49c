"""The compressive-strength paper's five baselines, each tuned by cross-validation."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR, LinearSVR
from sklearn.tree import DecisionTreeRegressor

from betonflow.data.folds import INNER_FOLDS, fold_pairs, sample_groups
from betonflow.models.base import RandomState, Regressor, as_seed
from betonflow.models.encoding import Encoding, Imputer, scale_of
from betonflow.models.kernel import MAX_EXACT_ROWS
from betonflow.models.rounding import round_to_step
from betonflow.models.trees.forest import forest_notes, random_forest
from betonflow.tuning.record import sampling_notes

# The paper gives no grids. These are for standardised inputs and target.
GRIDS: dict[str, dict[str, list[Any]]] = {
    "mlp": {"hidden_layer_sizes": [10, 30], "alpha": [0.1, 1.0, 10.0]},
    "random_forest": {"max_features": [0.33, 1.0], "min_samples_leaf": [1, 5]},
    "svr": {"C": [1.0, 10.0, 100.0], "gamma": [0.01, 0.03, 0.1, 0.3]},
    "linear": {"alpha": [1e-6, 0.1, 1.0, 10.0, 100.0]},
    "tree": {"max_depth": [4, 8, 16], "min_samples_leaf": [1, 3, 10]},
}
# Trees split on a category's code. The other models get one-hot columns.
_TREE_KINDS = ("random_forest", "tree")
_SVR_RANK = 400
# The network takes 500 steps of L-BFGS in all.
_ROUNDS, _STEPS_PER_ROUND = 20, 25


class ReproducibleMLP(MLPRegressor):
    """A neural network that is trained in short rounds, with its weights rounded after each.

    Without that, hundreds of L-BFGS steps would magnify rounding errors until two processors ended
    with different networks.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        for finished in range(_ROUNDS):
            self.warm_start = finished > 0
            super().fit(X, y, sample_weight)
            for weights in (*self.coefs_, *self.intercepts_):
                weights[...] = round_to_step(weights)
        self.warm_start = False
        return self


class BaselineRegressor(Regressor):
    """A standard model, tuned by a grid search with 5-fold cross-validation.

    Parameters
    ----------
    kind : "mlp" (one hidden layer), "random_forest", "svr" (RBF), "linear" (ridge) or "tree".
    grid : the settings to try; by default `GRIDS[kind]`.
    max_tuning_rows : the search uses at most this many rows, sampled as whole groups.
    categorical : positions of the columns that hold category codes.
    random_state : seeds the folds and the model.

    Attributes
    ----------
    best_params_ : the chosen settings.
    estimator_ : the model fitted with them on all rows, on the standardised target.
    """

    def __init__(
        self,
        kind: str = "linear",
        *,
        grid: dict[str, list[Any]] | None = None,
        max_tuning_rows: int = 2000,
        categorical: Sequence[int] = (),
        random_state: RandomState = None,
    ) -> None:
        self.kind = kind
        self.grid = grid
        self.max_tuning_rows = max_tuning_rows
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune and fit. Rows that share a label in `groups` are kept in the same fold."""
        if self.kind not in GRIDS:
            raise ValueError(f"kind must be one of {list(GRIDS)}, not {self.kind!r}.")
        X, y = self._training_data(X, y)
        seed = as_seed(self.random_state)
        labels = None if groups is None else np.asarray(groups)
        learn = Imputer.learn if self.kind in _TREE_KINDS else Encoding.learn
        self.encoding_: Imputer | Encoding = learn(X, self.categorical)
        self.centre_, self.scale_ = y.mean(), scale_of(y)
        Z = self.encoding_.transform(X)
        z = (y - self.centre_) / self.scale_
        tuning_rows = sample_groups(len(y), labels, self.max_tuning_rows, seed)
        search = GridSearchCV(
            _untuned_model(self.kind, len(tuning_rows), seed),
            self.grid or GRIDS[self.kind],
            scoring="neg_root_mean_squared_error",
            cv=fold_pairs(
                len(tuning_rows), None if labels is None else labels[tuning_rows], INNER_FOLDS, seed
            ),
            refit=False,
            error_score="raise",
        )
        self.notes_ = sampling_notes(len(tuning_rows), len(y))
        with warnings.catch_warnings():
            # The network is stopped early on purpose, as a form of regularisation.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.best_params_ = search.fit(Z[tuning_rows], z[tuning_rows]).best_params_
            self.estimator_ = self._final_model(len(y), seed).fit(Z, z)
        return self

    def _final_model(self, rows: int, seed: int) -> Any:
        """Return an unfitted model with the best settings, and note any approximation in it."""
        model = _untuned_model(self.kind, rows, seed).set_params(**self.best_params_)
        if self.kind == "random_forest":
            self.notes_ += forest_notes(rows)
        if self.kind == "svr" and rows > MAX_EXACT_ROWS:
            self.notes_.append(
                f"The SVR is a low-rank approximation, of rank {_SVR_RANK} and with squared loss, "
                f"because there are over {MAX_EXACT_ROWS:,} training rows."
            )
            loss = "squared_epsilon_insensitive"
            return make_pipeline(
                Nystroem(gamma=model.gamma, n_components=_SVR_RANK, random_state=seed),
                LinearSVR(C=model.C, epsilon=model.epsilon, loss=loss, dual=False),
            )
        return model

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.centre_ + self.scale_ * self.estimator_.predict(self.encoding_.transform(X))


def _untuned_model(kind: str, rows: int, seed: int) -> Any:
    return {
        "mlp": ReproducibleMLP(
            activation="tanh",
            solver="lbfgs",
            max_iter=_STEPS_PER_ROUND,
            random_state=seed,
        ),
        "random_forest": random_forest(rows, seed),
        "svr": SVR(),
        "linear": Ridge(),
        "tree": DecisionTreeRegressor(random_state=seed),
    }[kind]
