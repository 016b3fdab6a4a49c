"""The plant's level in time: a random walk with rare jumps, estimated by a Kalman filter.

The filter and smoother are those of the local level model in Durbin and Koopman, Time Series
Analysis by State Space Methods, chapter 2. The smoother's recursions also give the evidence for a
jump before each day (de Jong and Penzer, Diagnosing Shocks in Time Series), so the cost is linear
in the days.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

# The SDs of a year's drift that are tried, as shares of a jump's SD, and their prior probabilities.
_YEARLY_DRIFTS = {0.05: 0.25, 0.15: 0.3, 0.3: 0.25, 0.6: 0.15, 1.2: 0.05}
# The prior rate of jumps: one in this many days.
_DAYS_PER_JUMP = 500
# The results of fewer casting days than this may be bad specimens, however far off they are.
_DAYS_TO_SHOW_A_JUMP = 3
_MOST_JUMPS, _MOST_DAYS = 20, 1500
# A level wanders but does not run away, so its uncertainty stops growing after this many days.
_LONGEST_HORIZON = 120


class Series(NamedTuple):
    """The mean residual of the batches of each day, and its variance."""

    days: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(cls, dates: np.ndarray, residuals: np.ndarray, precisions: np.ndarray) -> Self:
        """Average by day. In a very long register, the older days are pooled too."""
        days, day_of = np.unique(dates, return_inverse=True)
        if (older := len(days) - _MOST_DAYS // 2) > _MOST_DAYS // 2:
            width = -(-older // (_MOST_DAYS // 2))
            pooled = np.where(day_of < older, day_of // width * width, day_of)
            days, day_of = np.unique(days[pooled], return_inverse=True)
        total = np.bincount(day_of, precisions)
        return cls(days, np.bincount(day_of, precisions * residuals) / total, 1 / total)


class Jump(NamedTuple):
    """A step in the level, from the batches of `day` on, with the posterior SD of its size."""

    day: float
    size: float
    sd: float


@dataclass(frozen=True)
class Level:
    """The level on each of `days`, relative to the current one, with its posterior variance.

    The last entries are the current level, 0, and its variance. `drift` is the variance that a day
    adds. `offset` is the current level relative to the residuals that it was estimated from.
    """

    days: np.ndarray
    values: np.ndarray
    variances: np.ndarray
    drift: float
    offset: float
    jumps: tuple[Jump, ...]

    @classmethod
    def estimate(
        cls,
        series: Series,
        jump_sd: float,
        drift: float | None = None,
        days_per_jump: float = _DAYS_PER_JUMP,
    ) -> Self:
        """Choose the jumps and, unless it is given, the drift, by their posterior probability."""
        drifts = {(jump_sd * share) ** 2 / 365: chance for share, chance in _YEARLY_DRIFTS.items()}
        fits = [
            (_with_jumps(series, own, jump_sd, days_per_jump), np.log(chance))
            for own, chance in (drifts if drift is None else {drift: 1}).items()
        ]
        best = max(fits, key=lambda fit: round(fit[0].log_probability + fit[1], 6))[0]
        # A recent jump may not be certain yet. The current level averages over one further jump.
        chances = np.exp(best.log_odds - np.logaddexp.reduce([0, *best.log_odds]))
        shifts = best.unabsorbed * best.jump_sizes
        shift = chances @ shifts
        doubt = chances @ (shifts**2 + best.unabsorbed**2 * best.jump_variances) - shift**2
        values = best.levels + np.cumsum(chances * shifts)
        variances = best.variances + np.cumsum(chances) / (chances.sum() or 1) * doubt
        offset = float(values[-1])
        return cls(series.days, values - offset, variances, best.drift, offset, best.jumps)

    def at(self, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the level and its variance on these casting dates."""
        before = np.maximum(np.searchsorted(self.days, dates, side="right") - 1, 0)
        horizon = np.minimum(np.abs(dates - self.days[before]), _LONGEST_HORIZON)
        return self.values[before], self.variances[before] + self.drift * horizon


class _Smoothed(NamedTuple):
    """The result of one pass of the smoother.

    The arrays after `variances` are about one further jump just before each day: the log of its
    posterior odds, its size, the variance of that, and the share of it that the estimate of the
    current level would not have followed.
    """

    drift: float
    jumps: tuple[Jump, ...]
    log_probability: float
    levels: np.ndarray
    variances: np.ndarray
    log_odds: np.ndarray
    jump_sizes: np.ndarray
    jump_variances: np.ndarray
    unabsorbed: np.ndarray


def _with_jumps(series: Series, drift: float, jump_sd: float, days_per_jump: float) -> _Smoothed:
    """Add the likeliest jump for as long as a jump near its day is more likely than not."""
    accepted: list[int] = []
    while True:
        smoothed = _smooth(series, drift, jump_sd, days_per_jump, accepted)
        best = int(smoothed.log_odds.round(6).argmax())
        nearby = np.abs(series.days - series.days[best]) <= 30
        if np.logaddexp.reduce(smoothed.log_odds[nearby]) <= 0 or len(accepted) == _MOST_JUMPS:
            return smoothed
        accepted.append(best)


def _smooth(
    series: Series, drift: float, jump_sd: float, days_per_jump: float, accepted: Collection[int]
) -> _Smoothed:
    gaps, jumps = np.diff(series.days, prepend=series.days[0]), sorted(accepted)
    steps = drift * gaps
    steps[jumps] += jump_sd**2
    # The level before the first day is as good as unknown.
    steps[0] = (10 * jump_sd) ** 2

    level, variance, forward = 0.0, 0.0, []
    for step, mean, noise in np.column_stack([steps, series.means, series.variances]).tolist():
        variance += step
        total = variance + noise
        forward.append((level, variance, mean - level, total, noise / total))
        level += variance / total * (mean - level)
        variance *= noise / total
    score, information, backward = 0.0, 0.0, []
    for _, _, innovation, total, kept in reversed(forward):
        score = innovation / total + kept * score
        information = 1 / total + kept**2 * information
        backward.append((score, information))
    predicted, P, innovations, F, L = np.transpose(forward)
    r, N = np.transpose(backward[::-1])

    with np.errstate(divide="ignore"):
        log_prior = np.log(gaps / days_per_jump)
    jump_variances = 1 / (N + jump_sd**-2)
    log_odds = log_prior + (r**2 * jump_variances - np.log1p(jump_sd**2 * N)) / 2
    log_odds[jumps] = log_odds[1 - _DAYS_TO_SHOW_A_JUMP :] = -np.inf
    # The day of an accepted jump is uncertain by about a fortnight, which its prior allows for.
    log_probability = len(jumps) * np.log(14 / days_per_jump)
    log_probability -= (np.log(F) + innovations**2 / F).sum() / 2
    found = tuple(
        Jump(
            float(series.days[k]),
            float(steps[k] * r[k]),
            float(np.sqrt(steps[k] - steps[k] ** 2 * N[k])),
        )
        for k in jumps
    )
    levels, variances = predicted + P * r, np.maximum(P - P**2 * N, 0)
    unabsorbed = np.cumprod(L[::-1])[::-1]
    return _Smoothed(
        drift,
        found,
        log_probability,
        levels,
        variances,
        log_odds,
        r * jump_variances,
        jump_variances,
        unabsorbed,
    )
