"""The grid axes, water and age, and the isotonic regression that makes predictions monotone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

MAX_KNOTS = 12


@dataclass(frozen=True)
class Axis:
    """One axis of the grid on which each dry mix is predicted.

    `knots` are the grid positions, and `counts` the number of training rows nearest to each.
    `direction` is 1 if predictions may never fall along the axis, −1 if they may never rise, and 0
    if they are unconstrained.
    """

    knots: np.ndarray
    counts: np.ndarray
    direction: int = 0

    @classmethod
    def learn(cls, positions: np.ndarray) -> Self:
        """Place knots at both ends of the tested range, and at well-tested positions between."""
        values, counts = np.unique(positions.round(9), return_counts=True)
        chosen = list({0, len(values) - 1})
        # Add the position that best combines many rows with a large gap to the chosen knots. A
        # knot at 90 days, for example, makes one at 91 days unlikely.
        while len(chosen) < min(MAX_KNOTS, len(values)):
            gaps = np.abs(values[:, None] - values[chosen]).min(axis=1)
            chosen.append(int(np.argmax(gaps * np.sqrt(counts))))
        knots = np.unique(values[chosen])
        return cls(knots, np.bincount(np.abs(values[:, None] - knots).argmin(axis=1), counts))

    def with_direction(self, profile: np.ndarray, expected: int, tolerance: float) -> Self:
        """Return this axis with a direction that fits `profile`, the mean prediction at each knot.

        A direction fits if making the profile monotone changes it by less than `tolerance`, as an
        RMS. The `expected` one is tried first. If neither fits, the axis is unconstrained.
        """
        for direction in (expected, -expected):
            axis = replace(self, direction=direction)
            change = axis.make_monotone(profile) - profile
            if np.average(change**2, weights=self.counts) < tolerance**2:
                return axis
        return replace(self, direction=0)

    def make_monotone(self, values: np.ndarray) -> np.ndarray:
        """Apply isotonic regression to `values`, whose first dimension runs along this axis."""
        if not self.direction:
            return values
        return self.direction * isotonic(self.direction * values, self.counts)

    def bracket(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices of the knots around each position, and its fraction of the way.

        The indices have shape (2, rows). A position outside the knots is moved to the nearest end.
        """
        at = np.interp(positions, self.knots, np.arange(len(self.knots)))
        left = np.nan_to_num(at).astype(int)
        return np.array([left, np.minimum(left + 1, len(self.knots) - 1)]), at - left

    def values_at(self, curves: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Interpolate each of `curves`, shape (knots, rows), at its own one of `positions`."""
        knots, fraction = self.bracket(positions)
        return interpolate(curves[knots, np.arange(len(positions))], fraction)


def interpolate(pair: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    """Interpolate linearly from `pair[0]` to `pair[1]`, clipping any overshoot from rounding."""
    return np.clip(pair[0] + fraction * (pair[1] - pair[0]), pair.min(axis=0), pair.max(axis=0))


def isotonic(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weighted non-decreasing least-squares fit of every curve along dimension 0.

    This uses the max–min formula, which can be vectorised over curves: the fit at k is the maximum
    over i ≤ k of the minimum over j ≥ k of the weighted mean of the values from i to j.
    """
    curves = values.reshape(len(values), -1)
    violating = np.flatnonzero((curves[1:] < curves[:-1]).any(axis=0))
    cumulative_weights = np.append(0, np.cumsum(weights))
    cumulative_sums = np.cumsum(
        np.vstack([np.zeros(len(violating)), curves[:, violating] * weights[:, None]]), axis=0
    )
    fitted = np.full((len(values), len(violating)), -np.inf)
    for i in range(len(values)):
        smallest = np.full(len(violating), np.inf)
        for j in reversed(range(i, len(values))):
            np.minimum(
                smallest,
                (cumulative_sums[j + 1] - cumulative_sums[i])
                / (cumulative_weights[j + 1] - cumulative_weights[i]),
                out=smallest,
            )
            np.maximum(fitted[j], smallest, out=fitted[j])
    curves = curves.copy()
    curves[:, violating] = fitted
    return curves.reshape(values.shape)
