"""Telling whether a laboratory's results are consistently above or below their forecasts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.models.hierarchy.level import Level, Series
from betonflow.models.hierarchy.link import Link
from betonflow.models.hierarchy.mixed_model import JUMP_SD, OUTLIER_SDS

# A shift counts if it is this many standard errors, and this share of the scatter of a test.
_STANDARD_ERRORS, _LEAST_SIZE = 3.0, 0.25
_FEWEST_UNITS, _FEWEST_DAYS = 4, 10
# Fewer batches than this cannot show that all was well before a change.
_FEWEST_UNITS_BEFORE = 8


class Shift(NamedTuple):
    """`size` is on the link scale, and `rows` marks the tests that show it.

    `since` is the casting date of the first of those, or NaN. It is a change `within` the tests if
    there are earlier ones that do not show it.
    """

    size: float
    rows: np.ndarray
    since: float
    within: bool


def find_shift(
    link: Link, measured: np.ndarray, predicted: np.ndarray, units: np.ndarray, dates: np.ndarray
) -> Shift | None:
    """Find a shift in the latest tests, or else in all. Tests of one of `units` err together."""
    residuals = link.residuals(measured, predicted)
    centre = np.median(residuals)
    sd = 1.4826 * float(np.median(np.abs(residuals - centre))) or float(residuals.std())
    # Clip widely: a slip of the pen must not count, but a large change in a few batches must.
    limit = max(OUTLIER_SDS * sd, 3 * JUMP_SD * link.is_log)
    residuals = np.clip(residuals, centre - limit, centre + limit)
    candidates = [np.ones(len(dates), bool)]
    if sd and len(np.unique(dates[is_dated := np.isfinite(dates)])) >= _FEWEST_DAYS:
        tests_of_unit = np.bincount(units)[units[is_dated]]
        series = Series.of(dates[is_dated], residuals[is_dated], 1 / (sd**2 * tests_of_unit))
        jumps = Level.estimate(series, JUMP_SD if link.is_log else 2 * sd).jumps
        if jumps and len(np.unique(units[dates < jumps[-1].day])) >= _FEWEST_UNITS_BEFORE:
            candidates.insert(0, dates >= jumps[-1].day)
    for rows in candidates:
        means = pd.Series(residuals[rows]).groupby(units[rows]).mean()
        is_clear = (
            len(means) >= _FEWEST_UNITS and abs(means.mean()) > _STANDARD_ERRORS * means.sem()
        )
        if is_clear and abs(means.mean()) > _LEAST_SIZE * sd:
            return Shift(
                float(means.mean()), rows, float(np.fmin.reduce(dates[rows])), not rows.all()
            )
    return None
