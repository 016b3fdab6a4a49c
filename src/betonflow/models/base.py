"""The scikit-learn base class of the estimators, and helpers for seeding and fitting them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from betonflow.data.register import Register

RandomState = int | np.random.RandomState | None


class Regressor(RegressorMixin, BaseEstimator):
    """The base class for regressors on raw inputs: unscaled numbers, category codes and NaN.

    A subclass starts its `fit` by calling `_training_data`, and implements `_predict`, which
    receives a validated float array.
    """

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the target, shape (n_samples,), from `X` of shape (n_samples, n_features)."""
        return self._predict(self._prediction_data(X))

    def _prediction_data(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")

    def _predict(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        checked: Any = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_all_finite="allow-nan"
        )
        return checked[0], checked[1].astype(np.float64)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def as_seed(random_state: RandomState) -> int:
    """Return an integer seed: `random_state` itself if it is an integer, or else drawn from it."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def fit_in_groups(
    estimator: Any,
    X: np.ndarray,
    y: np.ndarray,
    groups: ArrayLike | None,
    sources: ArrayLike | None = None,
    register: Register | None = None,
) -> Any:
    """Fit `estimator`, passing it only those of the labels that its `fit` accepts."""
    labels = {"groups": groups, "sources": sources, "register": register}
    accepted = {name: value for name, value in labels.items() if has_fit_parameter(estimator, name)}
    return estimator.fit(X, y, **accepted)
