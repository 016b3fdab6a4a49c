"""Residual fusion: tree ensembles that correct an LSSVM."""

from collections.abc import Sequence
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor

from betonflow.data.dataset import Schema
from betonflow.models import lssvm
from betonflow.models.base import RandomState, Regressor, as_seed, fit_in_groups
from betonflow.models.de_lssvm import DELSSVMRegressor
from betonflow.models.encoding import Imputer
from betonflow.models.forest import forest_notes, random_forest

LEARNERS = ("forest", "bagging", "boosting")


class ResidualFusionRegressor(Regressor):
    """A base model plus a correction learned from its in-sample residuals.

    Section 2.4 of the compressive-strength paper. Each learner fits the residuals (Eq. 12), and
    an LSBoost on their outputs gives the correction (Eq. 13). A lone learner is added directly.

    Parameters
    ----------
    base : the model to correct; by default a `DELSSVMRegressor`.
    learners : any of "forest" (TreeBagger), "bagging" and "boosting" (LSBoost). The default is
        the paper's model; (), ("forest",), ("forest", "bagging") and all three are its ablations.
    categorical : positions of the columns that hold category codes.
    random_state : seeds the learners, and a base that has no seed of its own.

    Attributes
    ----------
    base_, learners_ : the fitted parts.
    combiner_ : the fitted LSBoost, or None with fewer than two learners.
    """

    def __init__(
        self,
        base: Any = None,
        *,
        learners: Sequence[str] = ("forest", "boosting"),
        categorical: Sequence[int] = (),
        random_state: RandomState = None,
    ) -> None:
        self.base = base
        self.learners = learners
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit every part. `groups` goes to a base that tunes itself."""
        if not set(self.learners) <= set(LEARNERS):
            raise ValueError(f"learners must be among {LEARNERS}, not {self.learners!r}.")
        X, y = self._training_data(X, y)
        seed = as_seed(self.random_state)
        default = DELSSVMRegressor(categorical=self.categorical, random_state=seed)
        base = default if self.base is None else clone(self.base)
        if base.get_params().get("random_state", seed) is None:
            base.set_params(random_state=seed)
        self.base_ = fit_in_groups(base, X, y, groups)
        residuals = y - self.base_.predict(X)
        self.imputer_ = Imputer.learn(X, self.categorical)
        codes = self.imputer_.transform(X)
        self.learners_ = [
            _learner(name, X.shape, seed).fit(codes, residuals) for name in self.learners
        ]
        self.combiner_ = None
        if len(self.learners_) > 1:
            self.combiner_ = _lsboost(seed).fit(self._corrections(X), residuals)
        self.notes_ = [*getattr(self.base_, "notes_", []), *forest_notes(len(y))]
        return self

    def _corrections(self, X: np.ndarray) -> np.ndarray:
        codes = self.imputer_.transform(X)
        outputs = [learner.predict(codes) for learner in self.learners_]
        return np.reshape(outputs, (len(outputs), len(X))).T

    def _predict(self, X: np.ndarray) -> np.ndarray:
        corrections = self._corrections(X)
        if self.combiner_ is None:
            return self.base_.predict(X) + corrections.sum(axis=1)
        return self.base_.predict(X) + self.combiner_.predict(corrections)


def _learner(name: str, shape: tuple[int, ...], seed: int) -> Any:
    """Our reading of MATLAB's defaults, which the paper says it kept."""
    if name == "boosting":
        return _lsboost(seed)
    # With the forest's seed, bagging would be a copy of the forest's first hundred trees.
    trees, own_seed = (200, seed) if name == "forest" else (100, seed + 1)
    rows, inputs = shape
    return random_forest(
        rows, own_seed, n_estimators=trees, min_samples_leaf=5, max_features=ceil(inputs / 3)
    )


def _lsboost(seed: int) -> GradientBoostingRegressor:
    return GradientBoostingRegressor(
        n_estimators=100,
        learning_rate=1.0,
        max_leaf_nodes=11,
        max_depth=None,
        min_samples_leaf=5,
        min_samples_split=10,
        random_state=seed,
    )


def build(
    schema: Schema, seed: int, learners: Sequence[str], gamma: float, sigma2: float
) -> ResidualFusionRegressor:
    return ResidualFusionRegressor(
        lssvm.build(schema, seed, gamma, sigma2),
        learners=tuple(learners),
        categorical=schema.categorical,
        random_state=seed,
    )
