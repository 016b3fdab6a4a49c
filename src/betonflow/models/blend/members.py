"""Fitting the blend's two members to one set of rows, within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from betonflow.data.folds import sample_groups
from betonflow.models.blend.features import Features
from betonflow.models.blend.fitted import Blend, TargetScale, Trees
from betonflow.models.blend.process import Sample, condition, tune
from betonflow.models.encoding import Encoding, spread
from betonflow.models.trees.catboost import ensemble

# CatBoost considers about this many features at each split, which bounds a wide table's cost.
_FEATURES_PER_SPLIT = 50


@dataclass(frozen=True)
class Effort:
    """A budget. The process is tuned on at most `tuning_rows` and holds at most `process_rows`."""

    folds: int
    trees: int
    learning_rate: float
    likelihood_steps: int
    tuning_rows: int
    process_rows: int
    depth: int = 4
    borders: int = 64

    def for_rows(self, rows: int) -> Self:
        """A large table supports deeper, finer trees, and fewer folds are enough for it."""
        return self if rows <= 2000 else replace(self, folds=3, depth=6, borders=128)

    def notes(self, rows: int) -> list[str]:
        """What is sampled, for a table of this many rows."""
        limits = {"was tuned on": self.tuning_rows, "predicts from": self.process_rows}
        return [
            f"The blend's Gaussian process {verb} a sample of at most {limit:,} of the {rows:,} "
            "training rows; its CatBoost used them all."
            for verb, limit in limits.items()
            if rows > limit
        ]


EFFORTS = {
    "quick": Effort(3, 400, 0.15, likelihood_steps=15, tuning_rows=600, process_rows=2000),
    "full": Effort(5, 1000, 0.08, likelihood_steps=40, tuning_rows=1200, process_rows=4000),
}


@dataclass(frozen=True)
class Members:
    """How to fit both members. Everything is learned from the rows that `fit` is given."""

    roles: Sequence[str | None]
    categorical: Sequence[int]
    strength: bool
    effort: Effort
    seed: int

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Blend:
        """The two members, equally weighted."""
        effort = self.effort
        features, target = Features.learn(X, self.roles, self.categorical), self._target_scale(y)
        (mixes, ages), scaled = features.transform(X), target.transform(y)

        held = sample_groups(len(y), groups, effort.process_rows, self.seed)
        tuned = held[sample_groups(len(held), groups[held], effort.tuning_rows, self.seed)]
        categories = [k for k, j in enumerate(features.mix.columns) if j in self.categorical]
        encoding = Encoding.learn(mixes[held], categories)
        few, many = (
            Sample.of(encoding.transform(mixes[rows]), ages[rows], scaled[rows])
            for rows in (tuned, held)
        )
        logs = tune(few, encoding.origin, effort.likelihood_steps)
        process = condition(many, logs, encoding, features.age.knots)
        trees = self._trees(np.column_stack([mixes, ages]), scaled, features.age.knots)
        return Blend(features, target, process, trees, process_weight=0.5)

    def _target_scale(self, y: np.ndarray) -> TargetScale:
        # A strength's scatter grows with its size; its square root's hardly does, and allows zero.
        roots = np.sqrt(y) if self.strength else y
        floor = roots[roots > 0].min() / 2 if self.strength and roots.any() else 0
        power = 2 if self.strength else 1
        return TargetScale(power, float(roots.mean()), spread(roots), float(floor))

    def _trees(self, cases: np.ndarray, y: np.ndarray, knots: np.ndarray) -> Trees:
        cases = cases.astype(np.float32)
        if np.ptp(y) == 0 or not np.ptp(cases, axis=0).any():
            # CatBoost refuses a table with nothing to learn. Two stand-in rows teach it the mean.
            cases, y = np.repeat([[0.0], [1.0]], cases.shape[1], axis=1), np.full(2, y.mean())
        booster = ensemble(
            self.seed,
            iterations=self.effort.trees,
            learning_rate=self.effort.learning_rate,
            depth=self.effort.depth,
            border_count=self.effort.borders,
            rsm=min(1, _FEATURES_PER_SPLIT / cases.shape[1]),
        )
        return Trees(booster.fit(cases, y), knots)
