"""A fitted blend and its predictions. It consists of plain arrays, so that it can be saved."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from betonflow.models.blend.axes import Axis, interpolate
from betonflow.models.blend.features import Features, Points, distinct_rows
from betonflow.models.blend.posterior import Process, ProcessSurfaces
from betonflow.models.blend.trees import TreeSurfaces
from betonflow.models.law.formula import REFERENCE_DAYS, Law
from betonflow.models.oblivious import ObliviousTrees

_ROWS_AT_ONCE, _MIXES_AT_ONCE = 20_000, 256


@dataclass(frozen=True)
class TargetScale:
    """Converts between roots, y^(1/power), and the standardised values that the members learn.

    `power` is 2 for a strength and 1 for any other target. A strength's root is kept at or above
    `floor`.
    """

    power: int
    centre: float
    scale: float
    floor: float

    def standardise(self, roots: np.ndarray) -> np.ndarray:
        return (roots - self.centre) / self.scale

    def roots(self, values: np.ndarray) -> np.ndarray:
        """Convert standardised values back to roots."""
        roots = values * self.scale + self.centre
        return roots if self.power == 1 else np.maximum(roots, self.floor)

    def errors(self, sds: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Standardise the SDs, a row for each of `y`, of log strength or of any other target."""
        slope = np.maximum(np.sqrt(y), self.floor) / 2 if self.power == 2 else np.ones(len(y))
        return sds * slope[:, None] / self.scale


@dataclass(frozen=True)
class Trend:
    """The strength law, multiplied by exp(slope × value) for each encoded feature of the dry mix.

    Each feature is first clipped to its training range, from `low` to `high`.
    """

    law: Law
    slopes: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def roots(
        self, encoded: np.ndarray, binders: np.ndarray, ratio: np.ndarray, days: np.ndarray
    ) -> np.ndarray:
        """Return the square root of the strength that the trend predicts."""
        feature_effect = np.clip(encoded, self.low, self.high) @ self.slopes
        return np.exp((self.law.log_strength(binders, ratio, days) + feature_effect) / 2)


@dataclass(frozen=True)
class Extrapolation:
    """The law's coefficients for extrapolating outside the grid of water and age.

    The age curve has one pair of s and g before the youngest tested age, and another after the
    oldest. `b` is the exponent of water/binder.
    """

    young_s: float = 0
    young_g: float = 0
    old_s: float = 0
    old_g: float = 0
    b: float = 0

    def log_factor(
        self, days: np.ndarray, tested: np.ndarray, excess_water: np.ndarray
    ) -> np.ndarray:
        """Return the change in log strength from the nearest edge of the grid to each row.

        `tested` holds the youngest and the oldest tested age, in days. `excess_water` is how far
        log(water/binder) lies above the grid, and is negative below it.
        """
        total = -self.b * excess_water
        sides = (
            (self.young_s, self.young_g, np.minimum(days, tested[0]), tested[0]),
            (self.old_s, self.old_g, np.maximum(days, tested[1]), tested[1]),
        )
        for s, g, age, edge in sides:
            age, edge = np.maximum(age, 1e-6), max(edge, 1e-6)
            # A target that falls with age would grow without bound towards age 0. Hold it constant
            # below a quarter of the youngest tested age.
            age = np.maximum(age, edge / 4) if g < 0 else age
            total = (
                total + s * REFERENCE_DAYS**0.5 * (edge**-0.5 - age**-0.5) + g * np.log(age / edge)
            )
        return np.minimum(total, 10)


@dataclass(frozen=True)
class Blend:
    """A fitted blend.

    A prediction has four steps:

    1. For the row's dry mix, add up the trend (times `law_share`), the process and the trees at
       every knot of the `water` and `age` axes. The last two already include their weights.
    2. Make that surface monotone along both axes, by isotonic regression.
    3. Interpolate it at the row's own water and age.
    4. Outside the grid, extrapolate with the coefficients in `beyond`.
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

    def predict(self, X: np.ndarray, sources: np.ndarray | None = None) -> np.ndarray:
        """Predict from raw inputs, shape (n_samples, n_features), with NaN for blanks."""
        X = np.asarray(X, float)
        roots = np.empty(len(X))
        for start in range(0, len(X), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            points = self.features.transform(X[block], None if sources is None else sources[block])
            roots[block] = self._roots_on_grid(points) * self.extrapolation(points)
        return roots**self.target.power

    @property
    def directions(self) -> dict[str, int]:
        """The guaranteed direction (1, −1 or 0) along "age" and "water", if those are inputs."""
        amounts = self.features.amounts
        axes = {"age": (self.age, "age" in amounts.roles), "water": (self.water, amounts.has_water)}
        return {name: axis.direction for name, (axis, present) in axes.items() if present}

    def residuals(
        self, X: np.ndarray, y: np.ndarray, sources: np.ndarray
    ) -> tuple[Points, np.ndarray]:
        """Return the tests as inputs of the process, and their standardised residuals.

        A test outside the grid is first scaled back to the grid's edge by the law.
        """
        points = self.features.transform(X, sources)
        roots = y ** (1 / self.target.power) / np.maximum(self.extrapolation(points), 0.05)
        on_grid = points._replace(age=np.clip(points.age, *self.age.knots[[0, -1]]))
        return on_grid, (roots - self._roots_on_grid(points)) / self.target.scale

    def changed(self, **parts: Any) -> Self:
        """Return a copy with some fields replaced, which keeps the trees' cached lookup tables.

        The trees and the knots must therefore stay the same.
        """
        changed = replace(self, **parts)
        vars(changed)["_tree_surfaces"] = self._tree_surfaces
        return changed

    def isotonic_shift(self, tests: Points) -> np.ndarray:
        """Return how much the grid and isotonic regression lower the prediction at each test.

        `tests` must be the rows that the process is conditioned on. The result is the sum of the
        members minus the final prediction, on the standardised scale.
        """
        process, sites = self.process, self.process.tests
        total = self.trees.predict(np.column_stack([tests.mixes, tests.age, tests.water]))
        for term, weights in zip(process.terms, process.weights, strict=True):
            total += process.covariance(sites, sites, [term]) @ weights
        if self.trend:
            encoded = process.encoding.transform(tests.mixes)
            roots = self.trend.roots(encoded, tests.binders, tests.ratio, tests.days)
            total += self.law_share * self.target.standardise(roots)
        return total - self.target.standardise(self._roots_on_grid(tests))

    def surfaces(self, points: Points) -> np.ndarray:
        """Return the standardised sum of the members at every knot, before isotonic regression.

        The result has shape (water knots, age knots, rows).
        """
        encoded = self.process.encoding.transform(points.mixes)
        total = self._process_surfaces(encoded, points.sources) + self._tree_surfaces(points.mixes)
        if self.trend and self.law_share:
            ratio = self.features.usual_ratio(points.binders) + self.water.knots[:, None, None]
            days = self.features.days(self.age.knots)[:, None]
            roots = self.trend.roots(encoded, points.binders, ratio, days)
            total += self.law_share * self.target.standardise(roots)
        return total

    @cached_property
    def _process_surfaces(self) -> ProcessSurfaces:
        return ProcessSurfaces(self.process, self.water.knots, self.age.knots)

    @cached_property
    def _tree_surfaces(self) -> TreeSurfaces:
        width = len(self.process.encoding.imputer.fill)
        return TreeSurfaces(self.trees, width, self.water.knots, self.age.knots)

    def age_curves(self, points: Points) -> np.ndarray:
        """Return the standardised prediction at each age knot, shape (age knots, rows).

        The water is clipped to the range of the grid.
        """
        dry = np.column_stack([points.mixes, points.binders, points.sources])
        mix_of_row = distinct_rows(dry)[1]
        curves = np.empty((len(self.age.knots), len(dry)))
        # Rows with the same dry mix and source share a surface, so handle them together.
        order = np.argsort(mix_of_row, kind="stable")
        mix_starts = np.flatnonzero(np.diff(mix_of_row[order], prepend=-1, append=len(order)))
        for start in range(0, len(mix_starts) - 1, _MIXES_AT_ONCE):
            bounds = mix_starts[start : start + _MIXES_AT_ONCE + 1]
            rows = order[bounds[0] : bounds[-1]]
            surfaces = self.water.make_monotone(self.surfaces(points.take(order[bounds[:-1]])))
            knots, fraction = self.water.bracket(points.water[rows])
            pairs = surfaces[knots, :, mix_of_row[rows] - start].transpose(0, 2, 1)
            # If one curve lies below another, it still does after isotonic regression. So making
            # the curves monotone in age leaves them monotone in water.
            curves[:, rows] = self.age.make_monotone(interpolate(pairs, fraction))
        return curves

    def _roots_on_grid(self, points: Points) -> np.ndarray:
        """Return the predicted roots, with water and age clipped to the range of the grid."""
        return self.target.roots(self.age.values_at(self.age_curves(points), points.age))

    def extrapolation(self, points: Points) -> np.ndarray:
        """Return the factor that extrapolates each root from the grid's edge; 1 inside the grid."""
        excess_water = points.water - np.clip(points.water, *self.water.knots[[0, -1]])
        tested = self.features.days(self.age.knots[[0, -1]])
        return np.exp(self.beyond.log_factor(points.days, tested, excess_water) / 2)
