"""Paired 95% intervals for the difference between two models' errors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

RESAMPLES = 2000


@dataclass(frozen=True)
class Resampled:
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
        margin = self._margin(self.draws[:, model])
        return max(self.rmse[model] - margin, 0), self.rmse[model] + margin

    def difference(self, model: int, other: int) -> dict[str, float | str]:
        draws, gap = (
            self.draws[:, model] - self.draws[:, other],
            self.rmse[model] - self.rmse[other],
        )
        low, high = gap - self._margin(draws), gap + self._margin(draws)
        return {
            "difference": gap,
            "spread": draws.std(),
            "low": low,
            "high": high,
            "verdict": verdict(low, high),
        }

    def _margin(self, draws: np.ndarray) -> float:
        """Student's. With five sources, percentiles would part equal models one time in four."""
        freedom = self.groups - 1
        return float(stdtrit(freedom, 0.975) * draws.std() * np.sqrt(self.groups / freedom))


def mean_interval(differences: np.ndarray) -> tuple[float, float]:
    """Student's interval for the mean difference over seeds; NaN with only one."""
    count = len(differences)
    if count < 2:
        return np.nan, np.nan
    margin = stdtrit(count - 1, 0.975) * differences.std(ddof=1) / np.sqrt(count)
    return float(differences.mean() - margin), float(differences.mean() + margin)


def verdict(low: float, high: float) -> str:
    """What an interval for (this model's error − the other's) says of this model."""
    if np.isnan(low):
        return "not tested"
    return "better" if high < 0 else "worse" if low > 0 else "inconclusive"


def paired_difference(first: pd.Series, second: pd.Series) -> dict[str, Any]:
    """How two models' errors differ over the seeds that index them both."""
    differences = (first - second).to_numpy()
    low, high = mean_interval(differences)
    return {
        "difference": differences.mean(),
        "spread": (first - second).std(),
        "low": low,
        "high": high,
        "wins": int((differences < 0).sum()),
        "seeds": len(differences),
        "verdict": verdict(low, high),
    }
