"""Minimising a smooth, costly function of two parameters through a Chebyshev interpolant."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from betonflow.tuning.search import Bounds, Objective, Result

# The number of nodes along each parameter, in the first patch, which covers the whole range.
_COARSE_NODES = (4, 12)
# Each stage of refinement: the nodes of its patches, and their half-widths as shares of the ranges.
_REFINEMENTS = (((4, 9), np.array([1 / 6, 1 / 8])), ((4, 5), np.array([1 / 16, 1 / 50])))
_MAX_PATCHES_PER_STAGE = 4


@dataclass(frozen=True)
class Patch:
    """A Chebyshev interpolant over a box."""

    low: np.ndarray
    high: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def fit(
        cls, function: Objective, low: np.ndarray, high: np.ndarray, nodes: tuple[int, int]
    ) -> Self:
        """Interpolate `function` on a grid of Chebyshev nodes between `low` and `high`."""
        unit = [chebpts2(count) for count in nodes]
        first, second = (low[k] + (unit[k] + 1) / 2 * (high[k] - low[k]) for k in (0, 1))
        values = np.array([[function(np.array([a, b])) for b in second] for a in first])
        left, right = (np.linalg.inv(chebvander(points, len(points) - 1)) for points in unit)
        return cls(low, high, left @ values @ right.T)

    def contains(self, points: np.ndarray) -> np.ndarray:
        return ((self.low <= points) & (points <= self.high)).min(axis=-1)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return the interpolated value at each row of `points`."""
        angles = np.arccos(np.clip(2 * (points - self.low) / (self.high - self.low) - 1, -1, 1))
        first, second = (
            np.cos(angles[:, [k]] * np.arange(n)) for k, n in enumerate(self.coefficients.shape)
        )
        return ((first @ self.coefficients) * second).sum(axis=1)


class PiecewiseInterpolant:
    """An objective that takes each point's value from the last of `patches` that contains it."""

    def __init__(self, patches: list[Patch]) -> None:
        self.patches = patches

    def __call__(self, x: np.ndarray) -> float:
        return float(self.many(x[None])[0])

    def many(self, points: np.ndarray) -> np.ndarray:
        values = self.patches[0](points)
        for patch in self.patches[1:]:
            values = np.where(patch.contains(points), patch(points), values)
        return values


def minimise_interpolated(
    function: Objective, bounds: Bounds, minimise: Callable[[Objective], Result]
) -> Result:
    """Run `minimise` on an interpolant of `function`, adding finer patches around the best point.

    The result holds interpolated values, so evaluate `function` at its best point to check it.
    """
    low, high = np.array([item[:2] for item in bounds], float).T
    patches = [Patch.fit(function, low, high, _COARSE_NODES)]

    def box_around(x: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.maximum(x - share * (high - low), low), np.minimum(x + share * (high - low), high)

    result = minimise(PiecewiseInterpolant(patches))
    for nodes, half_width in _REFINEMENTS:
        first = len(patches)
        for _ in range(_MAX_PATCHES_PER_STAGE):
            patches.append(Patch.fit(function, *box_around(result.x, half_width), nodes))
            result = minimise(PiecewiseInterpolant(patches))
            # A minimum on the edge of a patch may be an artefact of the jump between two patches.
            # Go on to the next stage only when it lies well inside a patch of this one.
            corners = np.array(box_around(result.x, half_width / 20))
            if any(patch.contains(corners).all() for patch in patches[first:]):
                break
    return result
