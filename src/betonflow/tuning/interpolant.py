"""A search on a cheap stand-in for a smooth, costly function of two parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from betonflow.tuning.search import Bounds, Objective, Result

_COARSE_NODES, _FINE_NODES = (8, 12), (6, 13)
_FINE_REACH = 1 / 8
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

    def holds(self, x: np.ndarray) -> bool:
        return bool((self.low <= x).all() and (x <= self.high).all())

    def __call__(self, x: np.ndarray) -> float:
        first, second = np.arccos(2 * (x - self.low) / (self.high - self.low) - 1)
        rows, columns = self.coefficients.shape
        basis = np.cos(np.arange(rows) * first), np.cos(np.arange(columns) * second)
        return float(basis[0] @ self.coefficients @ basis[1])


def minimise_interpolated(
    function: Objective, bounds: Bounds, minimise: Callable[[Objective], Result]
) -> Result:
    """Run `minimise` on an interpolant of `function`, refined until the winner is in a fine patch.

    The result holds interpolated values: score the winner exactly before trusting it.
    """
    low, high = np.array([item[:2] for item in bounds], float).T
    reach = _FINE_REACH * (high - low)
    patches = [Patch.through(function, low, high, _COARSE_NODES)]

    def around(x: np.ndarray, distance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.maximum(x - distance, low), np.minimum(x + distance, high)

    def surface(x: np.ndarray) -> float:
        return next(patch for patch in reversed(patches) if patch.holds(x))(x)

    result = minimise(surface)
    for _ in range(_MOST_FINE_PATCHES):
        patches.append(Patch.through(function, *around(result.x, reach), _FINE_NODES))
        result = minimise(surface)
        # A winner on a seam may be there only because the two sides disagree.
        corners = around(result.x, reach / 20)
        if any(all(map(patch.holds, corners)) for patch in patches[1:]):
            break
    return result
