"""Paired 95% intervals for the difference between two models' errors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

RESAMPLES = 2000


@dataclass(frozen=True)
class ClusterBootstrap:
    """Each model's `rmse`, and its `draws` in the same resamples of whole groups, one per row.

    `groups` is their effective number, which is smaller when a few hold most of the rows.
    """

    rmse: np.ndarray
    draws: np.ndarray
    groups: float

    @classmethod
    def of(cls, errors: np.ndarray, groups: np.ndarray, seed: int) -> Self:
        """`errors` has a column per model."""
        _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        squares = np.column_stack([np.bincount(group_of_row, column**2) for column in errors.T])
        rng, count = np.random.default_rng(seed), len(sizes)
        weights = (
            np.bincount(rng.integers(count, size=count), None, count) for _ in range(RESAMPLES)
        )
        draws = np.sqrt([weight @ squares / (weight @ sizes) for weight in weights])
        effective = max(sizes.sum() ** 2 / (sizes @ sizes), 2)
        return cls(np.sqrt(np.mean(errors**2, axis=0)), draws, effective)

    def interval(self, model: int) -> tuple[float, float]:
        found = t_interval(self.rmse[model], self._error(self.draws[:, model]), self.groups - 1)
        return max(found["low"], 0), found["high"]

    def difference(self, model: int, other: int) -> dict[str, Any]:
        draws, gap = (
            self.draws[:, model] - self.draws[:, other],
            self.rmse[model] - self.rmse[other],
        )
        return {"difference": gap, "spread": draws.std()} | t_interval(
            gap, self._error(draws), self.groups - 1
        )

    def _error(self, draws: np.ndarray) -> float:
        return float(draws.std() * np.sqrt(self.groups / (self.groups - 1)))


def t_interval(difference: float, error: float, freedom: float) -> dict[str, Any]:
    """Student's 95% interval, its verdict, and the two-sided p-value; NaN without freedom.

    With five sources, a resampling's own percentiles would part equal models one time in four.
    """
    margin = float(stdtrit(freedom, 0.975) * error) if freedom > 0 else np.nan
    low, high = difference - margin, difference + margin
    p = 2 * stdtr(freedom, -abs(difference) / max(error, 1e-300)) if freedom > 0 else np.nan
    return {"low": low, "high": high, "verdict": verdict(low, high), "p": float(p)}


def holm(p: np.ndarray) -> np.ndarray:
    """The p-values, corrected for there being so many."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)


def verdict(low: float, high: float) -> str:
    """What an interval for (this model's error − the other's) says of this model."""
    if np.isnan(low):
        return "not tested"
    return "better" if high < 0 else "worse" if low > 0 else "inconclusive"


def paired_difference(
    first: pd.Series, second: pd.Series, train_fraction: float = 1
) -> dict[str, Any]:
    """How two models' errors differ over the seeds that index them both.

    Where a seed draws the split, the splits overlap, and Nadeau and Bengio's correction applies.
    """
    gaps = first - second
    error = gaps.std() * np.sqrt(1 / len(gaps) + (1 - train_fraction) / train_fraction)
    found = {"difference": gaps.mean(), "spread": gaps.std()} | t_interval(
        gaps.mean(), error, len(gaps) - 1
    )
    return found | {"wins": int((gaps < 0).sum()), "seeds": len(gaps)}


def difference_over_seeds_and_rows(
    first: np.ndarray, second: np.ndarray, units: np.ndarray, seed: int
) -> dict[str, Any]:
    """How two mean RMSEs differ, from squared errors of shape (test rows, seeds).

    Both could have been drawn otherwise: the seeds, and the `units` that the rows belong to.
    """
    seeds = first.shape[1]
    resampled = ClusterBootstrap.of(np.sqrt(np.hstack([first, second])), units, seed)
    gaps = resampled.rmse[:seeds] - resampled.rmse[seeds:]
    by_rows = (resampled.draws[:, :seeds] - resampled.draws[:, seeds:]).mean(axis=1).std()
    spread = pd.Series(gaps).std()
    error, freedom = np.hypot(by_rows, spread / seeds**0.5), min(seeds, resampled.groups) - 1
    return {"difference": gaps.mean(), "spread": spread} | t_interval(gaps.mean(), error, freedom)
