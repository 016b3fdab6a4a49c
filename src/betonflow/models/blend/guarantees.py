"""Choosing the blend's monotonicity constraints, and how it extrapolates in water and age."""

from dataclasses import replace

import numpy as np

from betonflow.data.folds import sample_rows
from betonflow.models.blend.features import NEW_SOURCE, Points
from betonflow.models.blend.fitted import Blend, Extrapolation

_MAX_MIXES = 200
# Lower bounds, when extrapolating, on the law's rate of hardening s and water/binder exponent b.
_MIN_S, _MIN_B = 0.1, 0.3


def with_guarantees(blend: Blend, mixes: Points) -> Blend:
    """Return the blend with a direction for each axis, and an extrapolation to match.

    Predictions rise with age and fall with water, unless the mean prediction over the training
    `mixes` clearly does otherwise.
    """
    # In SDs of the target. A reversal counts only if it is large enough to matter, and too large
    # to be chance with this number of mixes.
    tolerance = max(0.04, 0.5 / len(mixes.age) ** 0.5)
    sample = mixes.take(sample_rows(len(mixes.age), _MAX_MIXES, 0))
    sample = sample._replace(sources=np.full(len(sample.age), NEW_SOURCE))
    mean = blend.surfaces(sample).mean(axis=2)
    age_profile = np.average(mean, axis=0, weights=blend.water.counts)
    water_profile = np.average(mean, axis=1, weights=blend.age.counts)
    amounts, age, water = blend.features.amounts, blend.age, blend.water
    if "age" in amounts.roles:
        age = age.with_direction(age_profile, 1, tolerance)
    if amounts.has_water:
        water = water.with_direction(water_profile, -1, tolerance)
    blend = replace(blend, water=water, age=age)
    return replace(blend, beyond=_extrapolation(blend, age_profile))


def _extrapolation(blend: Blend, age_profile: np.ndarray) -> Extrapolation:
    """Choose coefficients for outside the grid that agree with the direction of each axis.

    `age_profile` is the mean standardised prediction at each age knot.
    """
    if blend.trend is None:
        return Extrapolation()
    law, direction = blend.trend.law, blend.age.direction
    b = {-1: max(law.b, _MIN_B), 0: 0, 1: min(law.b, 0)}[blend.water.direction]
    hardening = max(law.s, _MIN_S), max(law.g, 0)
    if direction == 1:
        return Extrapolation(*hardening, *hardening, b)
    if direction == -1:
        # Continue the power law through the predictions at the first and the last tested age.
        roots = blend.target.roots(age_profile[[0, -1]])
        days = np.maximum(blend.features.days(blend.age.knots[[0, -1]]), 0.01)
        g = min(0, float(2 * np.log(roots[1] / roots[0]) / np.log(days[1] / days[0])))
        return Extrapolation(0, g, 0, g, b)
    # Age is unconstrained. Extrapolate only to younger ages, and only if the curve begins to rise.
    if len(age_profile) > 1 and age_profile[1] > age_profile[0]:
        return Extrapolation(*hardening, b=b)
    return Extrapolation(b=b)
