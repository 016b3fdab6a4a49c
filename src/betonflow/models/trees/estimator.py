"""A wrapper that lets a library's tree ensemble take inputs with blanks."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.dummy import DummyRegressor

from betonflow.models.base import Regressor
from betonflow.models.encoding import Imputer


class TreeEnsembleRegressor(Regressor):
    """Fits `ensemble` to imputed inputs, with categories as numeric codes as in the bond paper.

    Attributes
    ----------
    imputer_, ensemble_ : the fitted parts.
    """

    def __init__(self, ensemble: Any, *, categorical: Sequence[int] = ()) -> None:
        self.ensemble = ensemble
        self.categorical = categorical

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to `X`, shape (n_samples, n_features), and `y`, shape (n_samples,)."""
        X, y = self._training_data(X, y)
        self.imputer_ = Imputer.learn(X, self.categorical)
        imputed = self.imputer_.transform(X)
        # A fold of one laboratory's rows may have no input that varies, which CatBoost refuses.
        varies = np.ptp(imputed, axis=0).any()
        self.ensemble_ = (clone(self.ensemble) if varies else DummyRegressor()).fit(imputed, y)
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.ensemble_.predict(self.imputer_.transform(X))
