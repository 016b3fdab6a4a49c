"""Fitting the blend's members to one set of rows, within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from betonflow.data.folds import sample_groups
from betonflow.models.blend.axes import Axis
from betonflow.models.blend.batches import Scatter, scatter_of
from betonflow.models.blend.features import NO_SOURCE, Features, Points, distinct_rows
from betonflow.models.blend.fitted import Blend, Extrapolation, TargetScale
from betonflow.models.blend.guarantees import with_guarantees
from betonflow.models.blend.likelihood import (
    MIX_TERMS,
    SOURCE_TERMS,
    Likelihood,
    noise_of,
    terms_of,
    tune,
)
from betonflow.models.blend.posterior import OWN_OFFSET, Process, Sites
from betonflow.models.blend.trend import fit_trend
from betonflow.models.encoding import Encoding, scale_of
from betonflow.models.kernel import row_blocks
from betonflow.models.law.formula import Amounts
from betonflow.models.oblivious import ObliviousTrees
from betonflow.models.rounding import round_to_step
from betonflow.models.trees.catboost import ensemble

# CatBoost considers half, or at most this many, features at each split.
_FEATURES_PER_SPLIT = 50
_SMOOTHING = 0.1


@dataclass(frozen=True)
class Effort:
    """A budget. The process is tuned on at most `tuning_rows` and holds at most `process_rows`."""

    folds: int
    trees: int
    learning_rate: float
    likelihood_steps: int
    tuning_rows: int
    process_rows: int
    depth: int = 3
    borders: int = 64

    def for_rows(self, rows: int) -> Self:
        """A large table supports deeper, finer trees, and fewer folds are enough for it."""
        return (
            self
            if rows <= 2000
            else replace(self, folds=3, trees=3 * self.trees // 5, depth=6, borders=128)
        )

    def for_inner_folds(self) -> Self:
        """They only weigh the members and measure their errors, for which half the work serves."""
        return replace(
            self,
            trees=self.trees // 2,
            learning_rate=1.7 * self.learning_rate,
            likelihood_steps=self.likelihood_steps // 2,
            tuning_rows=2 * self.tuning_rows // 3,
        )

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
    "quick": Effort(3, 400, 0.15, likelihood_steps=12, tuning_rows=500, process_rows=1500),
    "full": Effort(5, 1200, 0.09, likelihood_steps=35, tuning_rows=1000, process_rows=2500),
}
# The weights before any evidence: the process and the trees over the law, the trees and the
# process without it, and the law alone.
PRIOR_WEIGHTS = np.array([0.4, 0.2, 0.2, 0.1, 0.1])


@dataclass(frozen=True)
class Members:
    """What one set of rows gives. `alphas` and `trees` are each over the law, and then plain.

    `tests` are the rows that the process holds.
    """

    blend: Blend
    alphas: np.ndarray
    trees: list[ObliviousTrees]
    tests: Points

    def finished(self, weights: np.ndarray) -> Blend:
        """What the knots and their order take from a tested mix, its own offset gives back."""
        blend = self.weighted(weights)
        process, lost = blend.process, blend.lost_to_order(self.tests)
        term = process.terms[OWN_OFFSET]
        K = process.covariance(process.tests, process.tests, [term])
        K[np.diag_indices_from(K)] *= 1 + _SMOOTHING
        process.weights[OWN_OFFSET] += cho_solve(cho_factor(K), lost)
        return blend.changed()

    def weighted(self, weights: np.ndarray) -> Blend:
        process_law, trees_law, trees, process, law = weights
        shared = process_law * self.alphas[0] + process * self.alphas[1]
        # A source's own offset is added to every member.
        own = self.alphas[0] + (trees + process) * (self.alphas[1] - self.alphas[0])
        rows = [own if term.local else shared for term in self.blend.process.terms]
        return replace(
            self.blend,
            law_share=float(process_law + trees_law + law),
            process=self.blend.process.changed(weights=np.array(rows)),
            trees=ObliviousTrees.weighted(self.trees, [trees_law, trees]),
        )


@dataclass(frozen=True)
class Fitter:
    """Everything is learned from the rows that `fit` is given. `age_unit` is in days."""

    roles: Sequence[str | None]
    categorical: Sequence[int]
    strength: bool
    age_unit: float
    effort: Effort
    seed: int

    def fit(self, X: np.ndarray, y: np.ndarray, sources: np.ndarray) -> Members:
        """`sources` are numbers, or all `NO_SOURCE`."""
        amounts = Amounts.learn(X, self.roles, self.categorical, self.age_unit)
        features, target = Features.learn(X, amounts, self.categorical), self._target_scale(y)
        points, roots = features.transform(X, sources), y ** (1 / target.power)
        recipes = distinct_rows(np.column_stack([points.mixes, points.water]))[1]
        held = sample_groups(len(y), recipes, self.effort.process_rows, self.seed)
        categories = [k for k, j in enumerate(features.mix.columns) if j in self.categorical]
        encoding = Encoding.learn(points.mixes[held], categories)
        trend, targets = None, np.tile(target.standard(roots), (2, 1))
        if self.strength and (amounts.has_water or "age" in self.roles):
            encoded = encoding.transform(points.mixes)
            trend = fit_trend(points, encoded, y, recipes)
            targets[0] -= target.standard(
                trend.roots(encoded, points.binders, points.ratio, points.days)
            )
        process = self._process(points, targets, recipes, held, encoding)
        alphas = np.array([process.solve(values[held]) for values in targets])
        cases = np.column_stack([points.mixes, points.age, points.water]).astype(np.float32)
        residuals = (targets - _source_offsets(process, alphas, points))[: 2 if trend else 1]
        trees = [self._trees(cases, round_to_step(values)) for values in residuals]
        axes = Axis.learn(points.water), Axis.learn(points.age)
        scatter = _scatter(process, points, roots, target)
        blend = Blend(
            features, target, trend, 0, process, trees[0], *axes, Extrapolation(), *scatter
        )
        members = Members(blend, alphas, [trees[0], trees[-1]], points.take(held))
        mixes = points.take(np.unique(recipes, return_index=True)[1])
        return replace(members, blend=with_guarantees(members.weighted(PRIOR_WEIGHTS), mixes))

    def _process(
        self,
        points: Points,
        targets: np.ndarray,
        recipes: np.ndarray,
        held: np.ndarray,
        encoding: Encoding,
    ) -> Process:
        few = held[sample_groups(len(held), recipes[held], self.effort.tuning_rows, self.seed)]
        priors = MIX_TERMS + SOURCE_TERMS * bool((points.sources != NO_SOURCE).any())
        # One kernel serves with the law and without, in about the shares of their weights.
        values = [0.75, 0.25] @ targets[:, few]
        likelihood = Likelihood(
            Sites.of(points.take(few), encoding), values, encoding.origin, priors
        )
        logs = tune(likelihood, self.effort.likelihood_steps)
        terms, tests = (
            terms_of(logs, encoding.origin, priors),
            Sites.of(points.take(held), encoding),
        )
        return Process(encoding, terms, noise_of(logs), tests, np.empty(0))

    def _target_scale(self, y: np.ndarray) -> TargetScale:
        # A strength's scatter grows with its size; its square root's hardly does, and allows zero.
        roots = np.sqrt(y) if self.strength else y
        floor = roots[roots > 0].min() / 2 if self.strength and roots.any() else 0
        power = 2 if self.strength else 1
        return TargetScale(power, float(roots.mean()), scale_of(roots), float(floor))

    def _trees(self, cases: np.ndarray, y: np.ndarray) -> ObliviousTrees:
        if np.ptp(y) == 0 or not np.ptp(cases, axis=0).any():
            # CatBoost refuses a table with nothing to learn.
            nothing = np.zeros((1, 1), np.int32), np.zeros((1, 1), np.float32), np.zeros((1, 2))
            return ObliviousTrees(*nothing, float(y.mean()))
        booster = ensemble(
            self.seed,
            iterations=self.effort.trees,
            learning_rate=self.effort.learning_rate,
            depth=self.effort.depth,
            border_count=self.effort.borders,
            rsm=min(0.5, _FEATURES_PER_SPLIT / cases.shape[1]),
            random_strength=3,
        )
        return ObliviousTrees.of(booster.fit(cases, y))


def _source_offsets(process: Process, alphas: np.ndarray, points: Points) -> np.ndarray:
    """What the process puts down to each row's source, which the trees must not learn."""
    offsets, local = np.zeros((len(alphas), len(points.age))), [t for t in process.terms if t.local]
    for block in row_blocks(len(points.age), alphas.shape[1]) if local else ():
        sites = Sites.of(points.take(block), process.encoding)
        offsets[:, block] = alphas @ process.covariance(process.tests, sites, local)
    return offsets


def _scatter(
    process: Process, points: Points, roots: np.ndarray, target: TargetScale
) -> tuple[float, float]:
    """The SDs of a batch and of a specimen, which together are never less than the noise.

    Where recipes were cast only once, half of a recipe's own offset is put down to its batch.
    """
    assert process.noise is not None
    noise = (target.scale * process.noise) ** 2
    found = scatter_of(
        points, roots, Scatter(target.scale**2 * process.terms[OWN_OFFSET].variance / 2, noise)
    )
    factor = np.clip(sum(found), noise, noise + found.batch) / sum(found)
    level = (target.centre or 1) if target.power == 2 else 1
    return float(np.sqrt(factor * found.batch) / level), float(np.sqrt(factor * found.specimen))
