"""Paired 95% intervals for the difference between two models' errors."""

import numpy as np

RESAMPLES = 2000


def resampled_rmse(errors: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """The RMSE of each column of `errors` in the same resamples of whole groups, one per row."""
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    squares = np.column_stack([np.bincount(group_of_row, column**2) for column in errors.T])
    rng, count = np.random.default_rng(seed), len(sizes)
    draws = (
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)
    )
    return np.sqrt([weights @ squares / (weights @ sizes) for weights in draws])


def central(values: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def mean_interval(differences: np.ndarray) -> tuple[float, float]:
    """Student's interval for the mean difference over seeds; NaN with only one."""
    from scipy.special import stdtrit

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
