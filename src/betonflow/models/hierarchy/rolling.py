"""Forecasting later batches as a plant would have, with its level kept up to date each week."""

import numpy as np
import pandas as pd

from betonflow.data.register import Register
from betonflow.models.hierarchy.early import Early
from betonflow.models.hierarchy.level import Level
from betonflow.models.hierarchy.mixed_model import OUTLIER_SDS, batch_series
from betonflow.models.hierarchy.model import Hierarchy, Labels, Moments

_DAYS_BETWEEN_UPDATES, _MOST_UPDATES, _MOST_AGES = 7, 30, 3
# Results that are older than this many days say next to nothing about the current level.
_MEMORY = 365


def rolling_forecasts(
    model: Hierarchy,
    X: np.ndarray,
    y: np.ndarray,
    labels: Labels,
    register: Register,
    known_on: np.ndarray,
    wanted: np.ndarray,
) -> tuple[Moments, Moments]:
    """Forecast the `wanted` tests, each from the results that were known before it was cast.

    The other arguments describe all the register's tests, and `known_on` is the day of each result.
    Only the level is updated. The mixes' means and the scatter stay those of `model`.

    The second forecast is also given the batch's own earlier results, and is NaN if it has none.
    """
    link, dates = model.link, register.dates
    cases = model.locate(X, labels._replace(dates=np.full(len(y), np.nan)))
    prior = model.moments(cases)
    residuals = link.residuals(y, prior.predicted)
    days = model.blend.features.transform(X).days
    own = model.scatter.of_test(days, link.root_slope(prior.predicted)) ** 2
    sd = np.sqrt(own + model.scatter.batch**2)
    jump_sd = link.jump_sd(sd)

    effect, variance = cases.effect.copy(), cases.variance.copy()
    step = max(_DAYS_BETWEEN_UPDATES, np.ptp(dates[wanted]) / _MOST_UPDATES)
    update_of_test = dates[wanted].min() + (dates - dates[wanted].min()) // step * step
    for source, trained in zip(model.level_sources, model.levels, strict=True):
        at_plant = cases.is_batch & (cases.sources == source)
        for day in np.unique(update_of_test[wanted & at_plant]):
            known = at_plant & (known_on < day) & (dates > min(day, trained.days[-1]) - _MEMORY)
            level = _level(
                register.take(known), residuals[known], own[known], model, jump_sd, trained.drift
            )
            rows = wanted & at_plant & (update_of_test == day)
            effect[rows] += level.offset
            variance[rows] = level.at(dates[rows])[1]
    cases = cases._replace(effect=effect, variance=variance).take(wanted)
    early = _earlier_results(model, days, y, register.batches, wanted)
    updated, has_none = model.moments(cases, early), np.isnan(early.values).all(axis=1)
    return model.moments(cases), updated._replace(
        predicted=np.where(has_none, np.nan, updated.predicted)
    )


def _earlier_results(
    model: Hierarchy, days: np.ndarray, y: np.ndarray, batches: np.ndarray, wanted: np.ndarray
) -> Early:
    """Return the results of each wanted test's batch at the commonest ages below its own."""
    ages = pd.Series(days).value_counts().sort_index().nlargest(_MOST_AGES).index.to_numpy()
    by_batch = pd.Series(y).groupby([batches, days]).mean().unstack()
    values = by_batch.reindex(index=batches[wanted], columns=ages).to_numpy()
    values = np.where(ages < days[wanted, None] / 1.5, values, np.nan)
    return Early(ages / model.blend.features.amounts.age_unit, values)


def _level(
    register: Register,
    residuals: np.ndarray,
    own: np.ndarray,
    model: Hierarchy,
    jump_sd: float,
    drift: float,
) -> Level:
    """Estimate the level, with residuals clipped around it as in training."""
    limit, centre = OUTLIER_SDS * np.sqrt(own + model.scatter.batch**2), np.median(residuals)
    for _ in range(3):
        clipped = centre + np.clip(residuals - centre, -limit, limit)
        level = Level.estimate(batch_series(register, clipped, own, model.scatter), jump_sd, drift)
        centre = level.offset + level.at(register.dates)[0]
    return level
