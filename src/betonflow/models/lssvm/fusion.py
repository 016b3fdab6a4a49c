"""Residual fusion: tree ensembles that correct an LSSVM."""

from collections.abc import Sequence
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor

from betonflow.models.base import RandomState, Regressor, as_seed, fit_in_groups
from betonflow.models.encoding import Imputer, scale_of
from betonflow.models.lssvm.matlab_defaults import BAGGING_TREES, FOREST_TREES, LEAF_ROWS, LSBOOST
from betonflow.models.lssvm.self_tuning import DELSSVMRegressor
from betonflow.models.portable import Fusion
from betonflow.models.rounding import round_to_step
from betonflow.models.trees.forest import forest_notes, random_forest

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
        """Fit the base model, the learners and the combiner. `groups` is passed to the base."""
        if not set(self.learners) <= set(LEARNERS):
            raise ValueError(f"learners must be among {LEARNERS}, not {self.learners!r}.")
        X, y = self._training_data(X, y)
        seed = as_seed(self.random_state)
        default = DELSSVMRegressor(categorical=self.categorical, random_state=seed)
        base = default if self.base is None else clone(self.base)
        if base.get_params().get("random_state", seed) is None:
            base.set_params(random_state=seed)
        self.base_ = fit_in_groups(base, X, y, groups)
        residuals = round_to_step(y - self.base_.predict(X), scale_of(y))
        imputer = Imputer.learn(X, self.categorical)
        imputed = imputer.transform(X)
        self.learners_ = [
            _learner(name, X.shape, seed).fit(imputed, residuals) for name in self.learners
        ]
        self.combiner_ = _learner("boosting", X.shape, seed) if len(self.learners_) > 1 else None
        self.model_ = Fusion(self.base_, imputer, tuple(self.learners_), self.combiner_)
        if self.combiner_ is not None:
            self.combiner_.fit(self.model_.corrections(X), residuals)
        self.notes_ = [*getattr(self.base_, "notes_", []), *forest_notes(len(y))]
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)


def _learner(name: str, shape: tuple[int, ...], seed: int) -> Any:
    if name == "boosting":
        return GradientBoostingRegressor(**LSBOOST, random_state=seed)
    if name == "forest":
        trees, own_seed = FOREST_TREES, seed
    else:
        # With the forest's seed, bagging would be a copy of the forest's first hundred trees.
        trees, own_seed = BAGGING_TREES, seed + 1
    rows, inputs = shape
    return random_forest(
        rows,
        own_seed,
        n_estimators=trees,
        min_samples_leaf=LEAF_ROWS,
        max_features=ceil(inputs / 3),
    )
