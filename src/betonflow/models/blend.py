"""The recommended model: a Gaussian process and CatBoost, weighted by inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from betonflow.data.dataset import Schema
from betonflow.data.folds import fold_pairs, sample_groups
from betonflow.models.base import RandomState, Regressor, as_seed
from betonflow.models.blend_features import Features
from betonflow.models.blend_model import Blend, Process, TargetScale, Trees
from betonflow.models.blend_process import Sample, condition, learn_coordinates, tune
from betonflow.models.catboost import ensemble
from betonflow.models.encoding import spread
from betonflow.study import Role


@dataclass(frozen=True)
class Effort:
    folds: int
    trees: int
    learning_rate: float
    likelihood_steps: int
    tuning_rows: int
    process_rows: int


EFFORTS = {
    "quick": Effort(3, 300, 0.12, 15, 500, 2000),
    "full": Effort(5, 1000, 0.05, 40, 1000, 4000),
}


class BlendRegressor(Regressor):
    """A Gaussian process and CatBoost on a mix's ratios, never falling with age."""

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
        roles = (None,) * X.shape[1] if self.roles is None else tuple(self.roles)
        if len(roles) != X.shape[1] or not set(roles) <= {None, *get_args(Role)}:
            raise ValueError("roles")
        strength = y.min() >= 0 if self.strength is None else self.strength
        effort, seed = EFFORTS[self.effort], as_seed(self.random_state)
        labels = None if groups is None else np.asarray(groups)

        def members(rows: np.ndarray) -> Blend:
            features = Features.learn(X[rows], roles, self.categorical)
            target = _target_scale(y[rows], bool(strength))
            mixes, ages = features.transform(X[rows])
            z, knots = target.transform(y[rows]), features.age.knots
            is_category = np.zeros(mixes.shape[1], bool)
            is_category[: len(features.mix.columns)] = np.isin(
                features.mix.columns, self.categorical
            )
            own = None if labels is None else labels[rows]
            process = _fit_process(mixes, ages, z, is_category, knots, own, effort, seed)
            return Blend(
                features, target, process, _fit_trees(mixes, ages, z, knots, effort, seed), 0.5
            )

        weights = np.linspace(0, 1, 3)
        held = np.empty((len(weights), len(y)))
        for train, test in fold_pairs(len(y), labels, effort.folds, seed):
            blend = members(train)
            held[:, test] = [replace(blend, process_weight=w).predict(X[test]) for w in weights]
        self.oof_prediction_ = held[1]
        self.model_ = members(np.arange(len(y)))
        self.notes_: list[str] = []
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)


def _target_scale(y: np.ndarray, strength: bool) -> TargetScale:
    roots = np.sqrt(y) if strength else y
    floor = roots[roots > 0].min() / 2 if strength and roots.any() else 0
    return TargetScale(2 if strength else 1, float(roots.mean()), spread(roots), float(floor))


def _fit_process(
    mixes: np.ndarray,
    ages: np.ndarray,
    z: np.ndarray,
    is_category: np.ndarray,
    knots: np.ndarray,
    groups: np.ndarray | None,
    effort: Effort,
    seed: int,
) -> Process:
    kept = sample_groups(len(z), groups, effort.process_rows, seed)
    coordinates = learn_coordinates(mixes[kept], is_category)
    few, many = (
        Sample.of(coordinates.transform(mixes[rows]), ages[rows], z[rows])
        for rows in (sample_groups(len(z), groups, effort.tuning_rows, seed), kept)
    )
    return condition(
        many, tune(few, coordinates.origin, effort.likelihood_steps), coordinates, knots
    )


def _fit_trees(
    mixes: np.ndarray, ages: np.ndarray, z: np.ndarray, knots: np.ndarray, effort: Effort, seed: int
) -> Trees:
    booster = ensemble(seed, iterations=effort.trees, learning_rate=effort.learning_rate)
    return Trees(booster.fit(np.column_stack([mixes, ages]), z), knots)


def build(schema: Schema, seed: int, effort: str) -> BlendRegressor:
    return BlendRegressor(schema.roles, schema.categorical, schema.strength, effort, seed)
