"""Telling whether a laboratory's results are consistently above or below their forecasts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.models.hierarchy.level import Level, Series
from betonflow.models.hierarchy.link import Link
from betonflow.models.hierarchy.mixed_model import OUTLIER_SDS
from betonflow.reading.dates import date_in_words

# A shift counts if it is this many standard errors, and this share of the scatter of a test.
_STANDARD_ERRORS, _LEAST_SIZE = 3.0, 0.25
# Many parts of the tests are tried, so one of them must show more of both.
_STANDARD_ERRORS_OF_PART, _LEAST_SIZE_OF_PART = 4.0, 1.0
# This share of the tests must lie on the side of the shift.
_LEAST_AGREEMENT = 0.7
_FEWEST_UNITS, _FEWEST_DAYS = 4, 10
# Fewer batches than this cannot show that all was well before a change.
_FEWEST_UNITS_BEFORE = 8


class Shift(NamedTuple):
    """`size` is on the link scale. `rows` marks the tests that show it, and `where` names them."""

    size: float
    rows: np.ndarray
    where: str


def find_shifts(link: Link, tests: pd.DataFrame) -> list[Shift]:
    """Find a shift in the latest tests or in all. Failing that, find those in a period, mix or age.

    `tests` has the columns `measured`, `prediction`, `date`, `age`, `mix` and `unit`. Tests with
    the same `unit` have correlated errors, and are averaged first.
    """
    residuals = link.residuals(tests["measured"].to_numpy(), tests["prediction"].to_numpy())
    centre = np.median(residuals)
    sd = 1.4826 * float(np.median(np.abs(residuals - centre))) or float(residuals.std())
    # Clip widely: a slip of the pen must not count, but a large change in a few batches must.
    limit = OUTLIER_SDS * max(sd, link.jump_sd(0))
    tests = tests.assign(residual=np.clip(residuals, centre - limit, centre + limit))

    def shift(rows: np.ndarray, where: str, *, is_part: bool) -> Shift | None:
        means = tests[rows].groupby("unit")["residual"].mean()
        size = float(means.mean())
        if len(means) < _FEWEST_UNITS or (residuals[rows] * size > 0).mean() < _LEAST_AGREEMENT:
            return None
        least = max(_STANDARD_ERRORS * means.sem(), _LEAST_SIZE * sd)
        if is_part:
            least = sd * max(_STANDARD_ERRORS_OF_PART / len(means) ** 0.5, _LEAST_SIZE_OF_PART)
        return Shift(size, rows, where) if abs(size) > least else None

    periods = list(_periods(tests, link, sd))
    first = tests["date"].min()
    since = (
        ""
        if np.isnan(first)
        else f" since the first of these batches, cast on {date_in_words(first)}, or earlier"
    )
    for rows, where in [*periods[-1:], (np.ones(len(tests), bool), since)]:
        if found := shift(rows, where, is_part=False):
            return [found]
    parts = periods[:-1]
    parts += [
        ((tests["mix"] == mix).to_numpy(), f" in {mix}") for mix in tests["mix"].unique() if mix
    ]
    parts += [
        ((tests["age"] == t).to_numpy(), f" at age {t:g}") for t in tests["age"].dropna().unique()
    ]
    return [found for rows, where in parts if (found := shift(rows, where, is_part=True))]


def _periods(tests: pd.DataFrame, link: Link, sd: float) -> Iterator[tuple[np.ndarray, str]]:
    """Yield the periods that start with a jump in the level, the last of which is still open."""
    dated, dates = tests.dropna(subset="date"), tests["date"].to_numpy()
    if not sd or dated["date"].nunique() < _FEWEST_DAYS:
        return
    precisions = 1 / (sd**2 * dated.groupby("unit")["unit"].transform("size").to_numpy())
    series = Series.of(dated["date"].to_numpy(), dated["residual"].to_numpy(), precisions)
    starts = [
        jump.day
        for jump in Level.estimate(series, link.jump_sd(sd)).jumps
        if tests["unit"][dates < jump.day].nunique() >= _FEWEST_UNITS_BEFORE
    ]
    for start, end in zip(starts, [*starts[1:], np.inf], strict=False):
        rows, day = (dates >= start) & (dates < end), date_in_words(start)
        last = date_in_words(dates[rows].max())
        yield rows, f" since {day}" if np.isinf(end) else f" from {day} to {last}"
