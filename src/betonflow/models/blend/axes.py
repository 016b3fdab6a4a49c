"""The two axes, water and age, along which the blend is made to run one way."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

MAX_KNOTS = 12


@dataclass(frozen=True)
class Axis:
    """The positions at which a mix is predicted, and how many training rows are nearest to each.

    `direction` is 1 where predictions never fall along it, −1 where they never rise, and else 0.
    """

    knots: np.ndarray
    counts: np.ndarray
    direction: int = 0

    @classmethod
    def learn(cls, positions: np.ndarray) -> Self:
        """Put knots at both ends, and where the most rows are."""
        values, counts = np.unique(positions.round(9), return_counts=True)
        chosen = list({0, len(values) - 1})
        # Each next knot is far from the others and well tested, so 90 days makes 91 needless.
        while len(chosen) < min(MAX_KNOTS, len(values)):
            gaps = np.abs(values[:, None] - values[chosen]).min(axis=1)
            chosen.append(int(np.argmax(gaps * np.sqrt(counts))))
        knots = np.unique(values[chosen])
        return cls(knots, np.bincount(np.abs(values[:, None] - knots).argmin(axis=1), counts))

    def directed(self, profile: np.ndarray, expected: int, tolerance: float) -> Self:
        """With the expected direction or else the other, unless `profile` clearly defies both."""
        for direction in (expected, -expected):
            axis = replace(self, direction=direction)
            if np.average((axis.order(profile) - profile) ** 2, weights=self.counts) < tolerance**2:
                return axis
        return replace(self, direction=0)

    def order(self, values: np.ndarray) -> np.ndarray:
        """`values`, whose first dimension is this axis, as the nearest that run the right way."""
        if not self.direction:
            return values
        return self.direction * isotonic(self.direction * values, self.counts)

    def between(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The knots on either side, shape (2, rows), and the share of the way to the second."""
        at = np.interp(positions, self.knots, np.arange(len(self.knots)))
        left = np.nan_to_num(at).astype(int)
        return np.array([left, np.minimum(left + 1, len(self.knots) - 1)]), at - left


def interpolate(pair: np.ndarray, share: np.ndarray) -> np.ndarray:
    return np.clip(pair[0] + share * (pair[1] - pair[0]), pair.min(axis=0), pair.max(axis=0))


def isotonic(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted least-squares non-decreasing fit along the first dimension, for all lines.

    The fit at k is the largest, over i ≤ k, of the smallest mean of a stretch from i to j ≥ k.
    """
    lines = values.reshape(len(values), -1)
    faulty = np.flatnonzero((lines[1:] < lines[:-1]).any(axis=0))
    totals = np.append(0, np.cumsum(weights))
    sums = np.cumsum(
        np.vstack([np.zeros(len(faulty)), lines[:, faulty] * weights[:, None]]), axis=0
    )
    fitted = np.full((len(values), len(faulty)), -np.inf)
    for i in range(len(values)):
        smallest = np.full(len(faulty), np.inf)
        for j in reversed(range(i, len(values))):
            np.minimum(
                smallest, (sums[j + 1] - sums[i]) / (totals[j + 1] - totals[i]), out=smallest
            )
            np.maximum(fitted[j], smallest, out=fitted[j])
    lines = lines.copy()
    lines[:, faulty] = fitted
    return lines.reshape(values.shape)
