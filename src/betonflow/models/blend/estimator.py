"""The recommended model: a Gaussian process and CatBoost, weighted by inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from betonflow.data.dataset import Schema
from betonflow.data.folds import fold_pairs
from betonflow.mix.roles import Role
from betonflow.models.base import RandomState, Regressor, as_seed
from betonflow.models.blend.features import AgeAxis, distinct_rows
from betonflow.models.blend.fitted import Blend, TargetScale, weighted_mean
from betonflow.models.blend.members import EFFORTS, Members

# The prior SD of the process's weight, about one half.
_WEIGHT_WIDTH = 0.25


class BlendRegressor(Regressor):
    """A weighted mean of a Gaussian process and CatBoost, on a mix's inputs and ratios.

    By construction a strength is never negative, and no prediction falls as the age rises.
    docs/blend.md has the recipe and its limits.

    Parameters
    ----------
    roles : for each column a role, such as "cement", "water" or "age", or None. Columns that share
        an ingredient's role are added up in the ratios. Only one column can be the age.
    categorical : positions of the columns that hold category codes.
    strength : whether the target cannot be negative; by default, whether no training value is.
    effort : "full", or "quick" for fewer trees, inner folds and likelihood steps.
    random_state : seeds the inner folds, the trees and any sampling.

    Attributes
    ----------
    model_ : the fitted `Blend`; its `process_weight` is the process's share.
    oof_prediction_ : shape (n_samples,). Each training row as predicted by the whole recipe fitted
        without its inner fold. With a single group there are no folds, and it is all NaN.
    notes_ : sentences on whatever was sampled or left out.

    Examples
    --------
    >>> X = [[c, 180, age] for c in (250, 300, 350, 400) for age in (7, 28)]
    >>> y = [14, 22, 20, 30, 26, 38, 32, 45]
    >>> blend = BlendRegressor(("cement", "water", "age"), random_state=0).fit(X, y)
    >>> early, late = blend.predict([[320, 180, 7], [320, 180, 28]])
    >>> bool(0 < early < late)
    True
    """

    def __init__(
        self,
        roles: Sequence[str | None] | None = None,
        categorical: Sequence[int] = (),
        strength: bool | None = None,
        effort: str = "full",
        random_state: RandomState = None,
    ) -> None:
        self.roles = roles
        self.categorical = categorical
        self.strength = strength
        self.effort = effort
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to `X`, shape (n_samples, n_features), and `y`. Inner folds keep `groups` whole."""
        X, y = self._training_data(X, y)
        members = self._members(X.shape[1], y)
        labels = np.arange(len(y)) if groups is None else np.asarray(groups)
        if labels.shape != y.shape:
            raise ValueError(f"There are {len(y)} rows but `groups` has shape {labels.shape}.")
        labels = np.unique(labels, return_inverse=True)[1]
        self.notes_ = members.effort.notes(len(y))
        if labels.max() > 0:
            weight, self.oof_prediction_ = _cross_validate(members, X, y, labels)
        else:
            weight, self.oof_prediction_ = 0.5, np.full(len(y), np.nan)
            self.notes_.append("The rows are all one group, so the blend's members count equally.")
        self.model_ = replace(members.fit(X, y, labels), process_weight=weight)
        return self

    def _members(self, columns: int, y: np.ndarray) -> Members:
        roles = (None,) * columns if self.roles is None else tuple(self.roles)
        if len(roles) != columns:
            raise ValueError(f"There are {columns} columns but {len(roles)} roles.")
        if unknown := [role for role in roles if role not in (None, *get_args(Role))]:
            raise ValueError(f"A role is None or one of {get_args(Role)}, not {unknown[0]!r}.")
        if roles.count("age") > 1:
            raise ValueError("Only one column can have the role 'age'.")
        if any(j not in range(columns) or roles[j] for j in self.categorical):
            raise ValueError("`categorical` takes the positions of columns that have no role.")
        if self.effort not in EFFORTS:
            raise ValueError(f"effort must be one of {tuple(EFFORTS)}, not {self.effort!r}.")
        if self.strength and y.min() < 0:
            raise ValueError(f"A strength cannot be negative, but the target holds {y.min():g}.")
        strength = bool(y.min() >= 0 if self.strength is None else self.strength)
        effort = EFFORTS[self.effort].for_rows(len(y))
        return Members(roles, self.categorical, strength, effort, as_seed(self.random_state))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)


@dataclass(frozen=True)
class _HeldOut:
    """Both members' curves for an inner fold's rows, so that any weight can be tried."""

    age: AgeAxis
    target: TargetScale
    process: np.ndarray
    trees: np.ndarray
    mix_of_row: np.ndarray
    ages: np.ndarray

    @classmethod
    def of(cls, blend: Blend, X: np.ndarray) -> Self:
        rows, ages = blend.features.transform(X)
        mixes, mix_of_row = distinct_rows(rows)
        curves = blend.process.curves(mixes), blend.trees.curves(mixes)
        return cls(blend.features.age, blend.target, *curves, mix_of_row, ages)

    def predict(self, process_weight: float) -> np.ndarray:
        curves = weighted_mean(self.process, self.trees, process_weight)
        return self.target.restore(self.age.read(curves, self.mix_of_row, self.ages))


def _cross_validate(
    members: Members, X: np.ndarray, y: np.ndarray, groups: np.ndarray
) -> tuple[float, np.ndarray]:
    """The process's weight, and each row's prediction from the other inner folds."""
    pairs = fold_pairs(len(y), groups, members.effort.folds, members.seed)
    folds = [
        _HeldOut.of(members.fit(X[train], y[train], groups[train]), X[test])
        for train, test in pairs
    ]
    process, trees, predicted = np.empty((3, len(y)))
    for fold, (_, test) in zip(folds, pairs, strict=True):
        process[test], trees[test] = fold.predict(1), fold.predict(0)
    for fold, (train, test) in zip(folds, pairs, strict=True):
        weight = process_weight(process[train], trees[train], y[train], groups[train])
        predicted[test] = fold.predict(weight)
    return process_weight(process, trees, y, groups), predicted


def process_weight(
    process: np.ndarray, trees: np.ndarray, y: np.ndarray, groups: np.ndarray
) -> float:
    """The least-squares weight on held-out predictions, drawn to ½ as far as it is uncertain.

    Its variance is the sandwich estimate over groups, plus 1/groups, since a few groups can agree
    by chance.
    """
    gap, error = process - trees, y - (process + trees) / 2
    if (size := gap @ gap) == 0:
        return 0.5
    shift = gap @ error / size
    by_group = np.bincount(np.unique(groups, return_inverse=True)[1], gap * (error - shift * gap))
    variance = np.sum((by_group / size) ** 2) + 1 / len(by_group)
    return float(np.clip(0.5 + shift * _WEIGHT_WIDTH**2 / (_WEIGHT_WIDTH**2 + variance), 0, 1))


def build(schema: Schema, seed: int, effort: str) -> BlendRegressor:
    return BlendRegressor(schema.roles, schema.categorical, schema.strength, effort, seed)
