"""Which way the blend must run along water and age, and how it goes on beyond them."""

from dataclasses import replace

import numpy as np

from betonflow.data.folds import sample_rows
from betonflow.models.blend.features import NEW_SOURCE, Points
from betonflow.models.blend.fitted import Blend, Extrapolation

_MOST_MIXES = 200
# The least rate of hardening, and the least exponent of water/binder, beyond the tests.
_LEAST_S, _LEAST_B = 0.1, 0.3


def with_guarantees(blend: Blend, mixes: Points) -> Blend:
    """Rising with age and falling with water, unless the average mix clearly does otherwise."""
    # In SDs of the target: what few mixes could show by chance, or else what would matter.
    tolerance = max(0.04, 0.5 / len(mixes.age) ** 0.5)
    some = mixes.take(sample_rows(len(mixes.age), _MOST_MIXES, 0))
    mean = blend.surfaces(some._replace(sources=np.full(len(some.age), NEW_SOURCE))).mean(axis=2)
    by_age = np.average(mean, axis=0, weights=blend.water.counts)
    by_water = np.average(mean, axis=1, weights=blend.age.counts)
    amounts, age, water = blend.features.amounts, blend.age, blend.water
    if "age" in amounts.roles:
        age = age.directed(by_age, 1, tolerance)
    if amounts.has_water:
        water = water.directed(by_water, -1, tolerance)
    blend = replace(blend, water=water, age=age)
    return replace(blend, beyond=_beyond(blend, by_age))


def _beyond(blend: Blend, by_age: np.ndarray) -> Extrapolation:
    if blend.trend is None:
        return Extrapolation()
    law, direction = blend.trend.law, blend.age.direction
    b = {-1: max(law.b, _LEAST_B), 0: 0, 1: min(law.b, 0)}[blend.water.direction]
    hardening = max(law.s, _LEAST_S), max(law.g, 0)
    if direction == 1:
        return Extrapolation(*hardening, *hardening, b)
    if direction == -1:
        roots = blend.target.roots(by_age[[0, -1]])
        days = np.maximum(blend.features.days(blend.age.knots[[0, -1]]), 0.01)
        g = min(0, float(2 * np.log(roots[1] / roots[0]) / np.log(days[1] / days[0])))
        return Extrapolation(0, g, 0, g, b)
    return (
        Extrapolation(*hardening, b=b)
        if len(by_age) > 1 and by_age[1] > by_age[0]
        else Extrapolation(b=b)
    )
