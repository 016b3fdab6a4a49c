"""Fitting the blend's members (the law, the Gaussian process and CatBoost) to one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from betonflow.data.folds import sample_groups
from betonflow.models.blend.axes import Axis
from betonflow.models.blend.features import NO_SOURCE, Features, Points, distinct_rows
from betonflow.models.blend.fitted import Blend, Extrapolation, TargetScale
from betonflow.models.blend.guarantees import with_guarantees
from betonflow.models.blend.likelihood import (
    MIX_TERMS,
    SOURCE_TERMS,
    Likelihood,
    tune,
    unpack_noise,
    unpack_terms,
)
from betonflow.models.blend.posterior import MIX_EFFECT_TERM, Process, Sites
from betonflow.models.blend.trend import fit_trend
from betonflow.models.encoding import Encoding, scale_of
from betonflow.models.kernel import row_blocks
from betonflow.models.law.formula import Amounts
from betonflow.models.oblivious import ObliviousTrees
from betonflow.models.rounding import round_to_step
from betonflow.models.trees.catboost import ensemble

# CatBoost considers half, or at most this many, features at each split.
_FEATURES_PER_SPLIT = 50
# The relative ridge on the diagonal, when the isotonic shift is fitted in `Members.final_blend`.
_SHIFT_RIDGE = 0.1


@dataclass(frozen=True)
class Effort:
    """The computing budget of a fit.

    The Gaussian process is tuned on at most `tuning_rows` rows, and conditioned on at most
    `process_rows`. `trees`, `learning_rate`, `depth` and `borders` are CatBoost's settings.
    """

    folds: int
    trees: int
    learning_rate: float
    likelihood_steps: int
    tuning_rows: int
    process_rows: int
    depth: int = 3
    borders: int = 64

    def for_rows(self, rows: int) -> Self:
        """Adjust the budget to the table. A large one gets deeper, finer trees and fewer folds."""
        if rows <= 2000:
            return self
        return replace(self, folds=3, trees=3 * self.trees // 5, depth=6, borders=128)

    def for_inner_folds(self) -> Self:
        """Return about half the budget, which is enough to estimate weights and errors."""
        return replace(
            self,
            trees=self.trees // 2,
            learning_rate=1.7 * self.learning_rate,
            likelihood_steps=self.likelihood_steps // 2,
            tuning_rows=2 * self.tuning_rows // 3,
        )

    def notes(self, rows: int) -> list[str]:
        """Return a note for each limit that makes the process use only a sample of the rows."""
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
# `betonflow.train` fits its inner folds side by side, and four of them share two cores evenly.
EFFORTS["direct"] = replace(EFFORTS["full"], folds=4)
# The prior weights of the five members, in order: law + process, law + trees, trees alone,
# process alone, and law alone.
PRIOR_WEIGHTS = np.array([0.4, 0.2, 0.2, 0.1, 0.1])


@dataclass(frozen=True)
class Members:
    """The members as fitted to one set of rows, before they are weighted.

    The process and the trees are each fitted twice: index 0 of `alphas` (the process's K⁻¹y) and of
    `trees` is the fit to the law's residuals, and index 1 is the fit to the target itself. `blend`
    holds the parts that do not depend on the weights, and `tests` are the rows that the process is
    conditioned on.
    """

    blend: Blend
    alphas: np.ndarray
    trees: list[ObliviousTrees]
    tests: Points

    def final_blend(self, weights: np.ndarray) -> Blend:
        """Return the weighted blend, corrected so that it still fits the tested mixes.

        The grid and isotonic regression shift the prediction for tested mixes. That shift is added
        back to each mix's random effect.
        """
        blend = self.weighted_blend(weights)
        process = blend.process
        shift = blend.isotonic_shift(self.tests)
        term = process.terms[MIX_EFFECT_TERM]
        K = process.covariance(process.tests, process.tests, [term])
        K[np.diag_indices_from(K)] *= 1 + _SHIFT_RIDGE
        process.weights[MIX_EFFECT_TERM] += cho_solve(cho_factor(K), shift)
        # The copy drops the process's cached surfaces, which were built from the old weights.
        return blend.changed()

    def weighted_blend(self, weights: np.ndarray) -> Blend:
        """Return the blend with these member weights, in the order of `PRIOR_WEIGHTS`."""
        process_law, trees_law, trees, process, law = weights
        shared = process_law * self.alphas[0] + process * self.alphas[1]
        # The effect of a source applies to every member, so the local terms have a total weight
        # of 1, divided between the members with and without the law.
        local = self.alphas[0] + (trees + process) * (self.alphas[1] - self.alphas[0])
        rows = [local if term.local else shared for term in self.blend.process.terms]
        return replace(
            self.blend,
            law_share=float(process_law + trees_law + law),
            process=self.blend.process.changed(weights=np.array(rows)),
            trees=ObliviousTrees.weighted_sum(self.trees, [trees_law, trees]),
        )


@dataclass(frozen=True)
class MemberFitter:
    """Fits the members to given rows. See `BlendRegressor` for the settings.

    It holds nothing that was learned from data, so an inner fold cannot see its held-out rows.
    """

    roles: Sequence[str | None]
    categorical: Sequence[int]
    strength: bool
    age_unit: float
    effort: Effort
    seed: int

    def fit(
        self, X: np.ndarray, y: np.ndarray, sources: np.ndarray, errors: np.ndarray | None = None
    ) -> Members:
        """Fit every member. `sources` holds a number for each row, or `NO_SOURCE` throughout.

        If the rows are means of many tests, `errors` has their SDs: see `TargetScale.errors`.
        """
        amounts = Amounts.learn(X, self.roles, self.categorical, self.age_unit)
        features = Features.learn(X, amounts, self.categorical)
        points = features.transform(X, sources)
        target = self._target_scale(y)
        roots = y ** (1 / target.power)
        recipes = distinct_rows(np.column_stack([points.mixes, points.water]))[1]
        process_rows = sample_groups(len(y), recipes, self.effort.process_rows, self.seed)
        if errors is not None:
            errors = target.errors(errors, y)
            process_rows = np.sort(
                np.argsort(errors[:, 1] / roots.clip(1e-9), kind="stable")[
                    : self.effort.process_rows
                ]
            )
        categories = [k for k, j in enumerate(features.mix.columns) if j in self.categorical]
        encoding = Encoding.learn(points.mixes[process_rows], categories)
        trend = None
        # Row 0 becomes the residuals of the law, if there is one. Row 1 stays the target itself.
        targets = np.tile(target.standardise(roots), (2, 1))
        if self.strength and (amounts.has_water or "age" in self.roles):
            encoded = encoding.transform(points.mixes)
            trend = fit_trend(points, encoded, y, recipes)
            targets[0] -= target.standardise(
                trend.roots(encoded, points.binders, points.ratio, points.days)
            )
        process = self._tune_process(points, targets, recipes, process_rows, encoding, errors)
        alphas = np.array([process.solve(values[process_rows]) for values in targets])
        cases = np.column_stack([points.mixes, points.age, points.water]).astype(np.float32)
        residuals = targets - _source_offsets(process, alphas, points)
        if trend is None:
            # Both rows are the same, so one fit of the trees serves for both.
            residuals = residuals[:1]
        trees = [self._fit_trees(cases, round_to_step(values)) for values in residuals]
        axes = Axis.learn(points.water), Axis.learn(points.age)
        blend = Blend(features, target, trend, 0, process, trees[0], *axes, Extrapolation())
        members = Members(blend, alphas, [trees[0], trees[-1]], points.take(process_rows))
        mixes = points.take(np.unique(recipes, return_index=True)[1])
        return replace(members, blend=with_guarantees(members.weighted_blend(PRIOR_WEIGHTS), mixes))

    def _tune_process(
        self,
        points: Points,
        targets: np.ndarray,
        recipes: np.ndarray,
        process_rows: np.ndarray,
        encoding: Encoding,
        errors: np.ndarray | None,
    ) -> Process:
        """Return the Gaussian process with tuned hyperparameters, but no weights yet."""
        tuning_rows = process_rows[
            sample_groups(
                len(process_rows), recipes[process_rows], self.effort.tuning_rows, self.seed
            )
        ]
        has_sources = (points.sources != NO_SOURCE).any()
        priors = MIX_TERMS + SOURCE_TERMS if has_sources else MIX_TERMS
        # The fits with and without the law share one kernel. It is tuned on a mixture of their
        # targets, roughly in proportion to their prior weights.
        values = [0.75, 0.25] @ targets[:, tuning_rows]
        likelihood = Likelihood(
            Sites.of(points.take(tuning_rows), encoding),
            values,
            encoding.origin,
            priors,
            None if errors is None else errors[tuning_rows],
        )
        logs = tune(likelihood, self.effort.likelihood_steps)
        terms = unpack_terms(logs, encoding.origin, priors)
        tests = Sites.of(points.take(process_rows), encoding)
        noise = unpack_noise(logs)
        own, shared = np.zeros((2, len(process_rows))) if errors is None else errors[process_rows].T
        errors = np.column_stack([np.hypot(own, noise), shared])
        return Process(encoding, terms, noise, tests, np.empty(0), errors)

    def _target_scale(self, y: np.ndarray) -> TargetScale:
        # The scatter of a strength grows with its mean, and the square root evens that out. Unlike
        # a logarithm, it allows a strength of zero.
        roots = np.sqrt(y) if self.strength else y
        floor = roots[roots > 0].min() / 2 if self.strength and roots.any() else 0
        power = 2 if self.strength else 1
        return TargetScale(power, float(roots.mean()), scale_of(roots), float(floor))

    def _fit_trees(self, cases: np.ndarray, y: np.ndarray) -> ObliviousTrees:
        if np.ptp(y) == 0 or not np.ptp(cases, axis=0).any():
            # CatBoost refuses a table with nothing to learn.
            empty_tree = np.zeros((1, 1), np.int32), np.zeros((1, 1), np.float32), np.zeros((1, 2))
            return ObliviousTrees(*empty_tree, float(y.mean()))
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
    """Return the process's estimate of each row's source effect, which the trees must not learn."""
    offsets = np.zeros((len(alphas), len(points.age)))
    local = [term for term in process.terms if term.local]
    if not local:
        return offsets
    for block in row_blocks(len(points.age), alphas.shape[1]):
        sites = Sites.of(points.take(block), process.encoding)
        offsets[:, block] = alphas @ process.covariance(process.tests, sites, local)
    return offsets
