"""Estimating the variances of batches, tests and specimens from a register's residuals."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.models.hierarchy.link import Link
from betonflow.models.hierarchy.scatter import Scatter, shrunk

# Residuals are clipped at this many SDs. A normal variable then keeps this share of its variance.
_CLIPPED_AT, _KEPT_SHARE = 2.0, 0.9205
# The tests' share of the scatter of a mix, unless batches with several tests show another.
_USUAL_TEST_SHARE = 0.3


class Residuals(NamedTuple):
    """Each test's residual, the numbers of its batch and its age, and its count of specimens."""

    values: np.ndarray
    batches: np.ndarray
    ages: np.ndarray
    specimens: np.ndarray


def robust_variance(values: np.ndarray) -> float:
    """Return the variance about 0 of the normal bulk, by Huber's proposal 2; 0 without values.

    A few badly made specimens then leave it as it is. They are what the heavy tails are for.
    """
    if not len(values):
        return 0.0
    variance = float(np.mean(values**2))
    for _ in range(20):
        variance = float(np.minimum(values**2, _CLIPPED_AT**2 * variance).mean() / _KEPT_SHARE)
    return variance


def specimen_variance(link: Link, y: np.ndarray, specimens: np.ndarray) -> float:
    """Return the variance among the specimens of one test; 0 if no test has several."""
    counts = np.isfinite(specimens).sum(axis=1, keepdims=True)
    several = counts[:, 0] > 1
    gaps = link.residuals(specimens[several], y[several, None]) / np.sqrt(1 - 1 / counts[several])
    return robust_variance(gaps[np.isfinite(gaps)])


def estimate_scatter(
    residuals: Residuals, days: np.ndarray, specimen: float, link: Link
) -> tuple[Scatter, np.ndarray]:
    """Return the scatter, and each test's own variance. `values` that are NaN say nothing.

    A test's own variance is that of the mean of its specimens, and a rest, such as
    the part of a batch's effect that does not last. Differences between the tests of
    one batch are free of the batch's effect, and so show how large the rest is.
    """
    tests = pd.DataFrame(residuals._asdict()).sort_values(["batches", "ages"])
    known = tests.dropna()
    total = max(robust_variance(known["values"].to_numpy()), 0.005**2 if link.is_log else 1e-18)
    of_specimens = specimen / residuals.specimens
    least = float(of_specimens.mean())
    before = known.groupby("batches").shift().dropna()
    differences = (known["values"] - before["values"]).dropna().to_numpy()
    assumed = 1.2 * least if specimen else _USUAL_TEST_SHARE * total
    mean_own = shrunk(
        robust_variance(differences) * len(differences) / 2, len(differences), assumed
    )
    mean_own = float(np.clip(mean_own, 0.02 * total, 0.9 * total))
    own = mean_own * of_specimens / least if least > mean_own else of_specimens + mean_own - least

    # An age whose results scatter clearly more than the rest, such as one day, keeps its excess.
    for age, values in known.groupby("ages")["values"]:
        rows, found = residuals.ages == age, robust_variance(values.to_numpy())
        excess = found * (1 - 3 * np.sqrt(2 / len(values))) - (total - mean_own + own[rows].mean())
        own[rows] += max(excess, 0)
    batch = max(total - own.mean(), 0.1 * total)
    usual = pd.Series(own).groupby(residuals.ages).median().to_numpy()
    return Scatter(float(batch**0.5), days, np.sqrt(usual), True), own
