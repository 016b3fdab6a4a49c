"""Conditioning a batch's forecast on its early results.

The batch's effect is a scale mixture of normals: it is usually of the size that the scatter says,
and now and then has a fault added to it, of any size. Each component is conditioned exactly, and
the results are weighted by how well each explains what was measured. So a forecast follows even a
very low result smoothly.
"""

from typing import NamedTuple

import numpy as np

from betonflow.models.law.formula import REFERENCE_DAYS

# The SD of a fault, in SDs of an ordinary early result, and the prior probability of each. The
# probabilities fall about as fast as the tails of Student's t with two degrees of freedom.
FAULT_SDS = np.array([0, 1.5, 3, 6, 12, 24])
FAULT_CHANCES = np.array([0.9, 0.07, 0.022, 0.006, 0.0015, 0.0005])
# A fault's effect at age t is proportional to (28/t)^FADING. It also has an independent part at
# each age, whose SD is FAULT_SCATTER times the fault's. Two thirds of a large 7-day shortfall then
# remain at 28 days, as in the lowest tenth of five published tables, UCI's and BOxCrete's among
# them.
FADING, FAULT_SCATTER = 0.24, 0.3
# The slope of the later log result on the early one is at least this, as in all those tables. The
# bound weakens below `FULL_BOUND_DAYS`, in proportion to the age.
LEAST_LASTING, FULL_BOUND_DAYS = 0.36, 3.0
# An early result is flagged beyond this many SDs from what was expected. No number depends on it.
FLAGGED_SDS = 3.0


class Early(NamedTuple):
    """`values` has a row for each case and a column for each of `ages`, with NaN for no result.

    `weights` has the weight with which the model has already learnt each result, or 0.
    """

    ages: np.ndarray
    values: np.ndarray
    weights: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Early":
        return Early(
            self.ages, self.values[rows], None if self.weights is None else self.weights[rows]
        )


class Joint(NamedTuple):
    """The covariances of a batch's tests, with a row for each case.

    `early` is among the early results. `cross` is between the targets and those, shape (cases,
    targets, early). `variance` is that of the last target.
    """

    early: np.ndarray
    cross: np.ndarray
    variance: np.ndarray


class Conditioned(NamedTuple):
    """The shift of each target's mean, the last one's variance, and the results' log density."""

    shifts: np.ndarray
    variance: np.ndarray
    log_density: np.ndarray


def condition_normal(joint: Joint, residuals: np.ndarray) -> Conditioned:
    """Condition one multivariate normal distribution on the `residuals` that are not NaN."""
    known = ~np.isnan(residuals)
    among = np.where(known[:, :, None] & known[:, None], joint.early, np.eye(known.shape[1]))
    residuals, cross = np.where(known, residuals, 0), joint.cross * known[:, None]
    solved = np.linalg.solve(among, np.stack([residuals, cross[:, -1]], axis=2))
    log_density = -((residuals * solved[..., 0]).sum(axis=1) + np.linalg.slogdet(among)[1]) / 2
    variance = joint.variance - (cross[:, -1] * solved[..., 1]).sum(axis=1)
    return Conditioned((cross @ solved[..., :1])[..., 0], variance, log_density)


def with_fault(
    joint: Joint, variance: np.ndarray, early_days: np.ndarray, target_days: np.ndarray
) -> Joint:
    """Add a fault that has this `variance` at 28 days in each case."""
    early, targets = (
        (REFERENCE_DAYS / np.clip(days, 0.25, REFERENCE_DAYS)) ** FADING
        for days in (early_days, target_days)
    )
    return Joint(
        joint.early
        + variance[:, None, None]
        * (np.outer(early, early) + FAULT_SCATTER**2 * np.eye(len(early))),
        joint.cross + variance[:, None, None] * targets[:, :, None] * early,
        joint.variance + variance * (targets[:, -1] ** 2 + FAULT_SCATTER**2),
    )


def with_minimum_slope(joint: Joint, early_days: np.ndarray, known: np.ndarray) -> Joint:
    """Raise each target's covariance with an early result until its slope is `LEAST_LASTING`.

    The variance grows by as much as that bound can add to the error.
    """
    least = LEAST_LASTING * np.minimum(early_days / FULL_BOUND_DAYS, 1)
    lacking = np.maximum((least * np.einsum("nii->ni", joint.early))[:, None] - joint.cross, 0)
    lacking *= known[:, None]
    return Joint(joint.early, joint.cross + lacking, joint.variance + 2 * lacking[:, -1] @ least)


def condition(
    joint: Joint, residuals: np.ndarray, early_days: np.ndarray, target_days: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mixture's posterior shift of each target, and the last one's variance.

    A case without any result keeps its prior, whose tails the calibration already has.
    """
    known = ~np.isnan(residuals)
    joint = with_minimum_slope(joint, early_days, known)
    usual = (np.einsum("nii->ni", joint.early) * known).sum(axis=1) / known.sum(axis=1).clip(1)
    components = [
        condition_normal(with_fault(joint, sd**2 * usual, early_days, target_days), residuals)
        for sd in FAULT_SDS
    ]
    shifts, variances, log_densities = map(np.array, zip(*components, strict=True))
    weights = FAULT_CHANCES[:, None] * np.exp(log_densities - log_densities.max(axis=0))
    weights /= weights.sum(axis=0)
    shift = (weights[..., None] * shifts).sum(axis=0)
    return shift, (weights * (variances + (shifts[..., -1] - shift[:, -1]) ** 2)).sum(axis=0)


def unlearn(
    model: Joint, residuals: np.ndarray, noise: np.ndarray
) -> tuple[Joint, np.ndarray, np.ndarray]:
    """Take results out of a posterior that has them already, so that each will count only once.

    `model` is without the scatter of the batch and its tests. `noise` is the variance with which
    each result was learnt, and is infinite for one that was not. Returns the covariances, and the
    shifts of the means at the early ages and at the targets.
    """
    at_early, at_targets = np.zeros(residuals.shape), np.zeros(model.cross.shape[:2])
    for k in range(residuals.shape[1]):
        early, cross = model.early[:, k], model.cross[..., k]
        # A posterior variance is always below the noise of a result that went into it.
        gain = 1 / np.maximum(noise[:, k] - early[:, k], 0.2 * noise[:, k])
        pull = gain * np.nan_to_num(residuals[:, k] - at_early[:, k])
        at_early, at_targets = at_early - pull[:, None] * early, at_targets - pull[:, None] * cross
        model = Joint(
            model.early + gain[:, None, None] * early[:, :, None] * early[:, None],
            model.cross + gain[:, None, None] * cross[:, :, None] * early[:, None],
            model.variance + gain * cross[:, -1] ** 2,
        )
    return model, at_early, at_targets
