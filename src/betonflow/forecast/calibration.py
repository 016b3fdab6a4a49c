"""Normalised conformal intervals whose sample size is the number of held-out groups.

MAPIE and crepes count rows. The tests of one mix or laboratory err together, so they would take
three laboratories' hundred rows for a sample of a hundred.
"""

from dataclasses import dataclass, replace
from math import ceil
from statistics import NormalDist
from typing import Self

import numpy as np

from betonflow.errors import UserError
from betonflow.forecast.distribution import CHANCES, Forecast, standard_score

# After this many mixes of a new source, half the excess of its intervals over a known one's is
# gone.
_SETTLING_MIXES = 3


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
    """The width and the shape of a model's forecasts, from its held-out errors.

    The interval at `level` has the half-widths `half_widths` at the predictions `knots`, and is
    linear in between. It is an interval of the target's `power`th root, and is in units of the
    model's own spread if `by_spread`. `shape` is as in `Forecast`, and is 1 at the level.
    """

    level: float
    knots: np.ndarray
    half_widths: np.ndarray
    strength: bool
    by_spread: bool
    shape: np.ndarray
    power: int

    @classmethod
    def learn(
        cls,
        measured: np.ndarray,
        predicted: np.ndarray,
        groups: np.ndarray,
        level: float,
        *,
        strength: bool = True,
        spread: np.ndarray | None = None,
    ) -> Self:
        """Calibrate on predictions that were each made without the row's group."""
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        check_level(level, len(sizes))
        if strength:
            measured, predicted = np.maximum(measured, 0), np.maximum(predicted, 0)
        knots = np.quantile(predicted, [0.01, 0.99])
        share = min(level * (len(sizes) + 1) / len(sizes), 1)
        power, weights = 2 if strength else 1, 1 / sizes[group]
        errors = np.abs(measured ** (1 / power) - predicted ** (1 / power))
        errors = errors if spread is None else errors / np.maximum(spread, 1e-12)
        scale = _typical_errors(np.clip(predicted, *knots), errors, knots, weights)
        scores = errors / np.interp(predicted, knots, scale)
        factor = np.quantile(scores, share, method="inverted_cdf", weights=weights)
        shape = _likeliest_shape(scores / (factor or 1), weights, level)
        return cls(level, knots, factor * scale, strength, spread is not None, shape, power)

    def forecast(self, predicted: np.ndarray, spread: np.ndarray | None = None) -> Forecast:
        predicted = np.maximum(predicted, 0) if self.strength else predicted
        width = np.interp(predicted, self.knots, self.half_widths)
        scale = width * np.asarray(spread) if self.by_spread else width
        shape_of_case = np.zeros(len(predicted), int)
        return Forecast(
            predicted, scale, self.power, self.strength, self.shape[None], shape_of_case
        )

    @property
    def unit(self) -> float:
        """The SD of a normal distribution with this interval, for a spread of 1."""
        return float(self.half_widths.mean()) / NormalDist().inv_cdf((1 + self.level) / 2) or 1.0

    def after(self, mixes: int, known: Self | None) -> Self:
        """Move this calibration of new sources towards `known`, as a source gives `mixes`."""
        if known is None:
            return self
        factor = max(self.unit / known.unit, 1) ** (_SETTLING_MIXES / (_SETTLING_MIXES + mixes))
        return replace(known, half_widths=factor * known.half_widths)

    def interval(
        self, predicted: np.ndarray, spread: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.forecast(predicted, spread).interval(self.level)


def normal_shape(level: float) -> np.ndarray:
    return _scaled(np.array([NormalDist().inv_cdf(chance) for chance in CHANCES]), level)


def _likeliest_shape(scores: np.ndarray, weights: np.ndarray, level: float) -> np.ndarray:
    """Student's t, with tails as heavy as those of the scores, which are 1 at the level."""
    from scipy.special import gammaln, stdtrit

    def log_likelihood(freedom: int) -> float:
        unit = stdtrit(freedom, (1 + level) / 2)
        peak = gammaln((freedom + 1) / 2) - gammaln(freedom / 2) + np.log(unit / freedom**0.5)
        return weights @ (peak - (freedom + 1) / 2 * np.log1p((unit * scores) ** 2 / freedom))

    return _scaled(stdtrit(max((4, 6, 10, 30, 100), key=log_likelihood), CHANCES), level)


def _scaled(quantiles: np.ndarray, level: float) -> np.ndarray:
    return quantiles / standard_score(quantiles, (1 + level) / 2)


def _typical_errors(
    predicted: np.ndarray, errors: np.ndarray, knots: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The least-squares line of absolute error on prediction, at the knots and clear of zero."""
    if not errors.any() or knots[0] == knots[1]:
        return np.ones(2)
    middle, mean = (np.average(values, weights=weights) for values in (predicted, errors))
    weighted = weights * (predicted - middle)
    slope = weighted @ errors / (weighted @ (predicted - middle))
    return np.maximum(mean + slope * (knots - middle), mean / 5)
