"""A fitted blend as plain arrays: all that a saved file holds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from betonflow.models.blend.axes import Axis, interpolate
from betonflow.models.blend.features import Features, Points, distinct_rows
from betonflow.models.blend.posterior import Process, ProcessSurfaces
from betonflow.models.blend.trees import TreeSurfaces
from betonflow.models.law.formula import USUAL_DAYS, Law
from betonflow.models.oblivious import ObliviousTrees

_ROWS_AT_ONCE, _MIXES_AT_ONCE = 20_000, 256
# How far the law is trusted beyond the tested water and ages: the SD of its step, as a share.
LAW_DOUBT = 0.5


@dataclass(frozen=True)
class TargetScale:
    """The members learn (y^(1/power) − centre) / scale. No root is predicted below `floor`."""

    power: int
    centre: float
    scale: float
    floor: float

    def standard(self, roots: np.ndarray) -> np.ndarray:
        return (roots - self.centre) / self.scale

    def roots(self, values: np.ndarray) -> np.ndarray:
        roots = values * self.scale + self.centre
        return roots if self.power == 1 else np.maximum(roots, self.floor)


@dataclass(frozen=True)
class Trend:
    """The law, times exp(slope × value) for each encoded feature, held within its range."""

    law: Law
    slopes: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def roots(
        self, encoded: np.ndarray, binders: np.ndarray, ratio: np.ndarray, days: np.ndarray
    ) -> np.ndarray:
        others = np.clip(encoded, self.low, self.high) @ self.slopes
        return np.exp((self.law.log_strength(binders, ratio, days) + others) / 2)


@dataclass(frozen=True)
class Extrapolation:
    """The law outside the knots: its s and g before and after the tested ages, and its b."""

    young_s: float = 0
    young_g: float = 0
    old_s: float = 0
    old_g: float = 0
    b: float = 0

    def log_factor(self, days: np.ndarray, tested: np.ndarray, wetter: np.ndarray) -> np.ndarray:
        """From the nearest knots. `tested` is the youngest and the oldest age."""
        total = -self.b * wetter
        sides = (
            (self.young_s, self.young_g, np.minimum(days, tested[0]), tested[0]),
            (self.old_s, self.old_g, np.maximum(days, tested[1]), tested[1]),
        )
        for s, g, age, edge in sides:
            age, edge = np.maximum(age, 1e-6), max(edge, 1e-6)
            # What falls with age is followed back only to a quarter of the youngest.
            age = np.maximum(age, edge / 4) if g < 0 else age
            total = total + s * USUAL_DAYS**0.5 * (edge**-0.5 - age**-0.5) + g * np.log(age / edge)
        return np.minimum(total, 10)


@dataclass(frozen=True)
class Blend:
    """A surface over water and age for each dry mix: `law_share` of the trend, plus the process and
    the trees. It is put in order along both axes, and read at the case's own water and age.

    A batch of a recipe differs from the next by the SD `batch`, a share of its root, and a test
    from its batch by `specimen`, in roots.
    """

    features: Features
    target: TargetScale
    trend: Trend | None
    law_share: float
    process: Process
    trees: ObliviousTrees
    water: Axis
    age: Axis
    beyond: Extrapolation
    batch: float
    specimen: float

    def predict(self, X: np.ndarray, sources: np.ndarray | None = None) -> np.ndarray:
        """Predict from raw inputs, shape (n_samples, n_features), with NaN for blanks."""
        X, roots = np.asarray(X, float), np.empty(len(X))
        for start in range(0, len(X), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            points = self.features.transform(X[block], None if sources is None else sources[block])
            roots[block] = self._at_edge(points) * self.step(points)
        return roots**self.target.power

    def moments(
        self, X: np.ndarray, sources: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of the roots of one new batch's tests, for each case.

        `X` has shape (cases, tests, inputs), and a case's tests differ only in their age.
        """
        cases, tests, inputs = X.shape
        centres, covariances = np.empty((cases, tests)), np.empty((cases, tests, tests))
        for start in range(0, cases, size := max(1, _MIXES_AT_ONCE // tests)):
            block = slice(start, start + size)
            own = None if sources is None else sources[block].repeat(tests)
            points = self.features.transform(X[block].reshape(-1, inputs), own)
            edge, step = (v.reshape(-1, tests) for v in (self._at_edge(points), self.step(points)))
            at_edge = self.target.scale**2 * self.process.across_ages(self._held(points), tests)
            at_edge += self.specimen**2 * np.eye(tests) + _outer(self._batch_sd(edge))
            doubt = LAW_DOUBT * edge * np.minimum(step, 1) * np.abs(1 - step)
            centres[block] = edge * step
            covariances[block] = at_edge * _outer(step) + doubt[:, None] ** 2 * np.eye(tests)
        return centres, covariances

    def forecast(
        self, X: np.ndarray, sources: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The predictions, and the SD of their roots before calibration."""
        centres, covariances = self.moments(np.asarray(X, float)[:, None], sources)
        return centres[:, 0] ** self.target.power, np.sqrt(covariances[:, 0, 0])

    @property
    def directions(self) -> dict[str, int]:
        """Along the axes that it has."""
        amounts = self.features.amounts
        axes = {"age": (self.age, "age" in amounts.roles), "water": (self.water, amounts.has_water)}
        return {name: axis.direction for name, (axis, present) in axes.items() if present}

    def surprises(
        self, X: np.ndarray, y: np.ndarray, sources: np.ndarray
    ) -> tuple[Points, np.ndarray]:
        """Tests as the process sees them, and how far above the mean they lie on its scale."""
        points = self.features.transform(X, sources)
        roots = y ** (1 / self.target.power) / np.maximum(self.step(points), 0.05)
        return self._held(points), (roots - self._at_edge(points)) / self.target.scale

    def with_tests(self, X: np.ndarray, y: np.ndarray, sources: np.ndarray) -> Self:
        return self.changed(process=self.process.with_tests(*self.surprises(X, y, sources)))

    def changed(self, **parts: Any) -> Self:
        """With the same trees and knots, whose tables are handed on."""
        changed = replace(self, **parts)
        vars(changed)["_by_trees"] = self._by_trees
        return changed

    def lost_to_order(self, tests: Points) -> np.ndarray:
        """At the process's own tests: the members' sum less the prediction, on its scale."""
        process, sites = self.process, self.process.tests
        total = self.trees.predict(np.column_stack([tests.mixes, tests.age, tests.water]))
        for term, weights in zip(process.terms, process.weights, strict=True):
            total += process.covariance(sites, sites, [term]) @ weights
        if self.trend:
            encoded = process.encoding.transform(tests.mixes)
            roots = self.trend.roots(encoded, tests.binders, tests.ratio, tests.days)
            total += self.law_share * self.target.standard(roots)
        return total - self.target.standard(self._at_edge(tests))

    def surfaces(self, points: Points) -> np.ndarray:
        """Before they are put in order. Shape (water knots, age knots, rows)."""
        encoded = self.process.encoding.transform(points.mixes)
        total = self._by_process(encoded, points.sources) + self._by_trees(points.mixes)
        if self.trend and self.law_share:
            ratio = self.features.usual_ratio(points.binders) + self.water.knots[:, None, None]
            days = self.features.days(self.age.knots)[:, None]
            roots = self.trend.roots(encoded, points.binders, ratio, days)
            total += self.law_share * self.target.standard(roots)
        return total

    @cached_property
    def _by_process(self) -> ProcessSurfaces:
        return ProcessSurfaces(self.process, self.water.knots, self.age.knots)

    @cached_property
    def _by_trees(self) -> TreeSurfaces:
        width = len(self.process.encoding.imputer.fill)
        return TreeSurfaces(self.trees, width, self.water.knots, self.age.knots)

    def _at_edge(self, points: Points) -> np.ndarray:
        """The roots, with water and age held within their knots."""
        dry = np.column_stack([points.mixes, points.binders, points.sources])
        mix_of_row, values = distinct_rows(dry)[1], np.empty(len(dry))
        order = np.argsort(mix_of_row, kind="stable")
        firsts = np.flatnonzero(np.diff(mix_of_row[order], prepend=-1, append=len(order)))
        for start in range(0, len(firsts) - 1, _MIXES_AT_ONCE):
            bounds = firsts[start : start + _MIXES_AT_ONCE + 1]
            rows = order[bounds[0] : bounds[-1]]
            surfaces = self.water.order(self.surfaces(points.take(order[bounds[:-1]])))
            knots, share = self.water.between(points.water[rows])
            pairs = surfaces[knots, :, mix_of_row[rows] - start].transpose(0, 2, 1)
            # Isotonic regression keeps the order of two curves, so this leaves water's in place.
            curves = self.age.order(interpolate(pairs, share))
            knots, share = self.age.between(points.age[rows])
            values[rows] = interpolate(curves[knots, np.arange(len(rows))], share)
        return self.target.roots(values)

    def _held(self, points: Points) -> Points:
        return points._replace(age=np.clip(points.age, *self.age.knots[[0, -1]]))

    def step(self, points: Points) -> np.ndarray:
        """What the law makes of the root, from the nearest knots to the case."""
        wetter = points.water - np.clip(points.water, *self.water.knots[[0, -1]])
        tested = self.features.days(self.age.knots[[0, -1]])
        return np.exp(self.beyond.log_factor(points.days, tested, wetter) / 2)

    def doubt(self, predicted: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """The part of a forecast's spread that more tests could remove."""
        scatter = self._batch_sd(predicted ** (1 / self.target.power)) ** 2 + self.specimen**2
        return np.sqrt(np.maximum(spread**2 - scatter, 0))

    def _batch_sd(self, roots: np.ndarray) -> np.ndarray:
        return self.batch * (roots if self.target.power == 2 else np.ones_like(roots))


def _outer(values: np.ndarray) -> np.ndarray:
    return values[:, :, None] * values[:, None]
