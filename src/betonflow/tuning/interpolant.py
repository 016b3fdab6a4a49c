"""A search on a cheap stand-in for a smooth, costly function of two parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from betonflow.tuning.search import Bounds, Objective, Result

# The nodes of each patch, and how far it reaches on either side, as a share of the ranges.
_COARSE_NODES = (4, 12)
_CLOSER = (((4, 9), np.array([1 / 6, 1 / 8])), ((4, 5), np.array([1 / 16, 1 / 50])))
_MOST_PATCHES = 4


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
        return ((self.low <= points) & (points <= self.high)).min(axis=-1)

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
    function: Objective, bounds: Bounds, minimise: Callable[[Objective], Result]
) -> Result:
    """Run `minimise` on an interpolant of `function`, refined until the winner is in a fine patch.

    The result holds interpolated values: score the winner exactly before trusting it.
    """
    low, high = np.array([item[:2] for item in bounds], float).T
    patches = [Patch.through(function, low, high, _COARSE_NODES)]

    def around(x: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.maximum(x - share * (high - low), low), np.minimum(x + share * (high - low), high)

    result = minimise(Surface(patches))
    for nodes, reach in _CLOSER:
        first = len(patches)
        for _ in range(_MOST_PATCHES):
            patches.append(Patch.through(function, *around(result.x, reach), nodes))
            result = minimise(Surface(patches))
            # A winner on a seam may be there only because the two sides disagree.
            corners = np.array(around(result.x, reach / 20))
            if any(patch.holds(corners).all() for patch in patches[first:]):
                break
    return result
