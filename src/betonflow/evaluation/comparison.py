"""Paired 95% intervals for the difference between two models' errors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

RESAMPLES = 2000


@dataclass(frozen=True)
class ClusterBootstrap:
    """A paired bootstrap of several models' RMSEs, which resamples whole groups.

    `rmse` has each model's RMSE on all rows, and `draws` has shape (resamples, models). `groups` is
    the effective number of groups, which is lower than their count if a few hold most rows.
    """

    rmse: np.ndarray
    draws: np.ndarray
    groups: float

    @classmethod
    def of(cls, errors: np.ndarray, groups: np.ndarray, seed: int) -> Self:
        """Resample `errors`, which has a column per model. `groups` labels its rows."""
        _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        squares = np.column_stack([np.bincount(group_of_row, column**2) for column in errors.T])
        rng = np.random.default_rng(seed)
        count = len(sizes)
        weights = (
            np.bincount(rng.integers(count, size=count), None, count) for _ in range(RESAMPLES)
        )
        draws = np.sqrt([weight @ squares / (weight @ sizes) for weight in weights])
        effective = max(sizes.sum() ** 2 / (sizes @ sizes), 2)
        return cls(np.sqrt(np.mean(errors**2, axis=0)), draws, effective)

    def interval(self, model: int) -> tuple[float, float]:
        """Return the 95% confidence interval for the RMSE of the model in this column."""
        interval = t_interval(
            self.rmse[model], self._standard_error(self.draws[:, model]), self.groups - 1
        )
        return max(interval["low"], 0), interval["high"]

    def difference(self, model: int, other: int) -> dict[str, Any]:
        """Return the RMSE of `model` minus that of `other`, with its `t_interval`."""
        draws = self.draws[:, model] - self.draws[:, other]
        gap = self.rmse[model] - self.rmse[other]
        interval = t_interval(gap, self._standard_error(draws), self.groups - 1)
        return {"difference": gap, "spread": draws.std()} | interval

    def _standard_error(self, draws: np.ndarray) -> float:
        return float(draws.std() * np.sqrt(self.groups / (self.groups - 1)))


def t_interval(difference: float, standard_error: float, df: float) -> dict[str, Any]:
    """Return Student's 95% interval, its verdict and the two-sided p-value.

    The numbers are NaN unless the degrees of freedom, `df`, are positive. Bootstrap percentiles are
    not used because, with five sources, they would call equal models different one time in four.
    """
    margin = float(stdtrit(df, 0.975) * standard_error) if df > 0 else np.nan
    low, high = difference - margin, difference + margin
    p = 2 * stdtr(df, -abs(difference) / max(standard_error, 1e-300)) if df > 0 else np.nan
    return {"low": low, "high": high, "verdict": verdict(low, high), "p": float(p)}


def holm(p: np.ndarray) -> np.ndarray:
    """Adjust p-values for multiple comparisons, by Holm's step-down method."""
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)


def verdict(low: float, high: float) -> str:
    """Judge a model by the interval for its error minus that of another model."""
    if np.isnan(low):
        return "not tested"
    return "better" if high < 0 else "worse" if low > 0 else "inconclusive"


def paired_difference(
    first: pd.Series, second: pd.Series, train_fraction: float = 1
) -> dict[str, Any]:
    """Compare two models' errors, both indexed by seed, with a paired t-test.

    If each seed draws a new split, give its `train_fraction`. Such splits overlap, so Nadeau and
    Bengio's correction widens the interval.
    """
    gaps = first - second
    standard_error = gaps.std() * np.sqrt(1 / len(gaps) + (1 - train_fraction) / train_fraction)
    return {
        "difference": gaps.mean(),
        "spread": gaps.std(),
        **t_interval(gaps.mean(), standard_error, len(gaps) - 1),
        "wins": int((gaps < 0).sum()),
        "seeds": len(gaps),
    }


def difference_over_seeds_and_rows(
    first: np.ndarray, second: np.ndarray, units: np.ndarray, seed: int
) -> dict[str, Any]:
    """Compare two models' mean RMSEs, given their squared errors of shape (test rows, seeds).

    The standard error combines the variation between seeds with that from resampling the test rows.
    Rows with the same label in `units` are resampled together.
    """
    seeds = first.shape[1]
    resampled = ClusterBootstrap.of(np.sqrt(np.hstack([first, second])), units, seed)
    gaps = resampled.rmse[:seeds] - resampled.rmse[seeds:]
    row_error = (resampled.draws[:, :seeds] - resampled.draws[:, seeds:]).mean(axis=1).std()
    spread = pd.Series(gaps).std()
    standard_error = np.hypot(row_error, spread / seeds**0.5)
    df = min(seeds, resampled.groups) - 1
    return {"difference": gaps.mean(), "spread": spread} | t_interval(
        gaps.mean(), standard_error, df
    )
