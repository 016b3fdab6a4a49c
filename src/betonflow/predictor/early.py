"""A batch's forecast, once some of its specimens have been tested."""

from typing import NamedTuple

import numpy as np

from betonflow.models.blend.fitted import Blend

# Beyond this many SDs a result is flagged, and the batch is taken to have gone wrong.
FLAGGED = 3.5
# How much of what went wrong with such a batch is the same at every age.
LASTING = 0.95
# A forecast widens with the surprise, as Student's t with this many degrees of freedom does.
FREEDOM = 20
SURPRISE = (
    "The result at age {age}, {found}, is far from the {expected} that was expected. It is "
    "believed: check the specimen and the batch."
)

# A result this many times what was expected, and above any tested, is no strength of this mix.
UNBELIEVABLE = 4
TOO_STRONG = "No prediction: an early result of {found} cannot be. Check its unit and decimal mark."


class Early(NamedTuple):
    """`values` has a row for each case and a column for each of `ages`, with NaN for no result."""

    ages: np.ndarray
    values: np.ndarray


class Updated(NamedTuple):
    """`expected` and `scores` are of the early results, each before any was known."""

    predicted: np.ndarray
    spread: np.ndarray
    expected: np.ndarray
    scores: np.ndarray


def update(
    blend: Blend, X: np.ndarray, sources: np.ndarray | None, early: Early, unit: float = 1.0
) -> Updated:
    """`unit` is the true SD for a spread of 1, by the calibration."""
    power, count = blend.target.power, len(early.ages)
    tests = np.repeat(X[:, None], count + 1, axis=1)
    tests[:, :count, blend.features.amounts.roles.index("age")] = early.ages
    centres, covariances = blend.moments(tests, sources)
    known = ~np.isnan(early.values)
    gaps = np.where(known, early.values ** (1 / power) - centres[:, :count], 0)
    variances = np.maximum(np.einsum("nii->ni", covariances)[:, :count], 1e-12)
    scores = gaps / (unit * variances**0.5)

    # A wrong dose or bad curing scales the whole curve, by as much as it takes to explain the gap.
    sizes = np.maximum(centres, 1e-6) if power == 2 else np.ones_like(centres)
    unexplained = np.maximum(gaps**2 - (FLAGGED * unit) ** 2 * variances, 0)
    fault = (unexplained / sizes[:, :count] ** 2).max(axis=1) / unit**2
    correlation = LASTING + (1 - LASTING) * np.diag(np.arange(count + 1) == count)
    covariances += fault[:, None, None] * sizes[:, :, None] * sizes[:, None] * correlation

    both = known[:, :, None] & known[:, None]
    among = np.where(both, covariances[:, :count, :count], np.eye(count)) + 1e-12 * np.eye(count)
    towards = covariances[:, :count, count] * known
    gains, pulls = np.moveaxis(np.linalg.solve(among, np.stack([towards, gaps], axis=2)), 2, 0)
    centre = centres[:, count] + (gains * gaps).sum(axis=1)
    variance = covariances[:, count, count] - (gains * towards).sum(axis=1)
    variance *= (FREEDOM + (pulls * gaps).sum(axis=1) / unit**2) / (FREEDOM + known.sum(axis=1))
    predicted = (np.maximum(centre, 0) if power == 2 else centre) ** power
    return Updated(predicted, np.sqrt(np.maximum(variance, 0)), centres[:, :count] ** power, scores)
