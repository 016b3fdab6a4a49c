"""A case's prior at several ages: the blend's means, and its covariances on the link scale."""

from typing import NamedTuple

import numpy as np

from betonflow.models.blend.features import distinct_rows
from betonflow.models.blend.fitted import Blend
from betonflow.models.hierarchy.link import Link

# The uncertainty of extrapolating beyond the tested water and ages: its SD, as a share of the
# change that the law predicts.
EXTRAPOLATION_SD = 0.5
_TESTS_AT_ONCE = 512


class Profiles(NamedTuple):
    """A row for each case. Its ages are those of the early results, and then its own.

    Attributes
    ----------
    days, positions : the ages, and their places on the blend's axis of age.
    curves : the prediction at each age knot, before any extrapolation.
    factors : what extrapolation multiplies the prediction by, at each age.
    means : the prediction at each age, before that.
    covariance : the posterior covariance among the ages.
    to_knots : the posterior covariance between the knots and the early ages.
    """

    days: np.ndarray
    positions: np.ndarray
    curves: np.ndarray
    factors: np.ndarray
    means: np.ndarray
    covariance: np.ndarray
    to_knots: np.ndarray


def profiles(blend: Blend, X: np.ndarray, sources: np.ndarray, early_days: np.ndarray) -> Profiles:
    """Compute each distinct case once, in blocks that limit the memory."""
    cases, case_of_row = distinct_rows(np.column_stack([X, sources]))
    if not len(X):
        cases = np.zeros((1, X.shape[1] + 1))
    size = max(1, _TESTS_AT_ONCE // (len(early_days) + 1))
    blocks = [
        _profiles(blend, block[:, :-1], block[:, -1].astype(int), early_days)
        for block in np.split(cases, range(size, len(cases), size))
    ]
    return Profiles(*(np.concatenate(parts)[case_of_row] for parts in zip(*blocks, strict=True)))


def _profiles(blend: Blend, X: np.ndarray, sources: np.ndarray, early_days: np.ndarray) -> Profiles:
    target, knots, link = blend.target, blend.age.knots, Link(blend.target.power == 2)
    points = blend.features.transform(X, sources)
    days = np.column_stack([np.tile(early_days, (len(X), 1)), points.days])
    positions = np.clip(blend.features.position(days), knots[0], knots[-1])
    standardised = blend.age_curves(points)
    curves = target.roots(standardised.T) ** target.power
    roots = np.column_stack([blend.age.values_at(standardised, at) for at in positions.T])
    means = target.roots(roots) ** target.power
    steps = np.column_stack([blend.extrapolation(points._replace(days=at)) for at in days.T])

    covariance, to_knots = blend.process.covariance_across_ages(points, positions, knots)
    at_ages, at_knots = (
        target.scale / link.root_slope(each).clip(1e-12) for each in (means, curves)
    )
    covariance *= at_ages[:, :, None] * at_ages[:, None]
    to_knots *= at_knots[:, :, None] * at_ages[:, None, :-1]
    law_sd = target.power * EXTRAPOLATION_SD * np.abs(1 - steps) / np.maximum(steps, 1)
    covariance += law_sd[:, None] ** 2 * np.eye(days.shape[1])
    return Profiles(days, positions, curves, steps**target.power, means, covariance, to_knots)
