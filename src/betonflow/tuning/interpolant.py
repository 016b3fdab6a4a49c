"""A search on a cheap stand-in for a smooth, costly function of two parameters."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from betonflow.tuning.search import Bounds, Objective, Result

_COARSE_NODES, _FINE_NODES = eval(os.environ.get("NN", "(6, 10), (5, 8)"))
_FINE_REACH = eval(os.environ.get("RR", "1 / 12"))
_MOST_FINE_PATCHES = 4


@dataclass(frozen=True)
class Patch:
    """A Chebyshev interpolant over a box."""

    low: np.ndarray
    high: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def through(
        cls, function: Objective, low: np.ndarray, high: np.ndarray, nodes: tuple[int, int]
    ) -> Self:
        unit = [chebpts2(count) for count in nodes]
        first, second = (low[k] + (unit[k] + 1) / 2 * (high[k] - low[k]) for k in (0, 1))
        values = np.array([[function(np.array([a, b])) for b in second] for a in first])
        left, right = (np.linalg.inv(chebvander(points, len(points) - 1)) for points in unit)
        return cls(low, high, left @ values @ right.T)

    def holds(self, points: np.ndarray) -> np.ndarray:
        return ((self.low <= points) & (points <= self.high)).all(axis=-1)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """A row for each."""
        angles = np.arccos(np.clip(2 * (points - self.low) / (self.high - self.low) - 1, -1, 1))
        first, second = (
            np.cos(angles[:, [k]] * np.arange(n)) for k, n in enumerate(self.coefficients.shape)
        )
        return ((first @ self.coefficients) * second).sum(axis=1)


class Surface:
    """The latest of the `patches` that holds a point gives its value."""

    def __init__(self, patches: list[Patch]) -> None:
        self.patches = patches

    def __call__(self, x: np.ndarray) -> float:
        return float(self.many(x[None])[0])

    def many(self, points: np.ndarray) -> np.ndarray:
        values = self.patches[0](points)
        for patch in self.patches[1:]:
            values = np.where(patch.holds(points), patch(points), values)
        return values


def minimise_interpolated(
    function: Objective, bounds: Bounds, minimise: Callable[[Objective], Result], rough: Objective
) -> Result:
    """Run `minimise` on an interpolant of `function`, refined until the winner is in a fine patch.

    `rough` is a cheaper `function`, for the first patch, which only shows where to look.
    The result holds interpolated values: score the winner exactly before trusting it.
    """
    low, high = np.array([item[:2] for item in bounds], float).T
    reach = _FINE_REACH * (high - low)
    patches = [Patch.through(rough, low, high, _COARSE_NODES)]

    def around(x: np.ndarray, distance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.maximum(x - distance, low), np.minimum(x + distance, high)

    surface = Surface(patches)
    result = minimise(surface)
    for _ in range(_MOST_FINE_PATCHES):
        patches.append(Patch.through(function, *around(result.x, reach), _FINE_NODES))
        result = minimise(surface)
        # A winner on a seam may be there only because the two sides disagree.
        corners = around(result.x, reach / 20)
        if any(all(map(patch.holds, corners)) for patch in patches[1:]):
            break
    return result
