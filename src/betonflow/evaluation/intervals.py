"""Normalised conformal intervals whose sample size is the number of held-out groups.

MAPIE and crepes count rows. The tests of one mix or laboratory err together, so they would take
three laboratories' hundred rows for a sample of a hundred.
"""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

from betonflow.errors import UserError


def groups_needed(level: float) -> int:
    """A new group's error is the largest of G + 1 with chance 1/(G + 1), which bounds the level."""
    return ceil(level / (1 - level) - 1e-9)


def check_level(level: float, groups: int) -> None:
    if groups < groups_needed(level):
        raise UserError(
            f"A {100 * level:g}% interval needs at least {groups_needed(level)} held-out groups, "
            f"and there are {groups}. Set `interval` to {groups * 100 // (groups + 1) / 100} "
            "or less."
        )


@dataclass(frozen=True)
class Calibration:
    """The interval's half-width is `half_widths` at the predictions `knots`, linear in between."""

    level: float
    knots: np.ndarray
    half_widths: np.ndarray
    strength: bool

    @classmethod
    def learn(
        cls,
        measured: np.ndarray,
        predicted: np.ndarray,
        groups: np.ndarray,
        level: float,
        *,
        strength: bool = True,
    ) -> Self:
        """Calibrate on predictions that were each made without the row's group."""
        count = len(np.unique(groups))
        check_level(level, count)
        predicted = np.maximum(predicted, 0) if strength else predicted
        errors = np.abs(measured - predicted)
        knots = np.quantile(predicted, [0.01, 0.99])
        scale = _typical_errors(np.clip(predicted, *knots), errors, knots)
        share = min(level * (count + 1) / count, 1)
        factor = np.quantile(errors / np.interp(predicted, knots, scale), share, method="higher")
        return cls(level, knots, factor * scale, strength)

    def interval(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper limits. For a strength, neither is negative."""
        floor = 0 if self.strength else -np.inf
        predicted = np.maximum(predicted, floor)
        half_width = np.interp(predicted, self.knots, self.half_widths)
        return np.maximum(predicted - half_width, floor), predicted + half_width


def _typical_errors(predicted: np.ndarray, errors: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """The least-squares line of absolute error on prediction, at the knots and clear of zero."""
    if not errors.any() or knots[0] == knots[1]:
        return np.ones(2)
    centred = predicted - predicted.mean()
    slope = centred @ errors / (centred @ centred)
    return np.maximum(errors.mean() + slope * (knots - predicted.mean()), errors.mean() / 5)
