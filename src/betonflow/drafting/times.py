"""Which column is the age. It is a time of curing, and not one of exposure or in an oven."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from betonflow.data.groups import label_rows
from betonflow.drafting.columns import Column, Verdict
from betonflow.reading.ages import TESTING_DAYS
from betonflow.reading.text import quoted
from betonflow.reading.units import IN_DAYS

_LONGEST_HEATING_HOURS = 96


def judge_times(
    columns: Sequence[Column], recipe: Sequence[Column], target: Column
) -> dict[Column, Verdict]:
    """The age, if there is one, and the exposures. Rows that agree in `recipe` are one mix."""
    exposures = [c for c in columns if c.says("exposure") and not c.of_a_material]
    verdicts = dict.fromkeys(exposures, Verdict("input", "an exposure", measured=True))
    times = [c for c in columns if _could_be_age(c)]
    for column in sorted(times, key=_likeliness, reverse=True):
        others = [c.values for c in recipe or columns if c is not column and not _is_reading(c)]
        rising = rises(column.values, label_rows([np.zeros(len(column.values)), *others]), target)
        name, unit = quoted(column.header), column.unit or "days" * in_days(column)
        timed = column.unit in IN_DAYS or column.says("time", "curing")
        undo = f'If it is not a time of curing, use --role "{column.header}=none".'
        if column.says("age", "curing_time"):
            why, doubt = "its header", ""
        elif rising is not None and rising >= 0.7:
            why = "within a mix, the target rises with it"
            doubt = "" if timed and in_days(column) else f"{name} is taken as the age. {undo}"
        elif rising is not None and timed:
            why = "a time with which the target does not rise, such as an exposure"
            doubt = f"{name} is not taken as the age, since the target does not rise with it. "
            doubt += "If it is a time of curing, use --age."
            verdicts[column] = Verdict("input", why, measured=True, doubt=doubt)
            continue
        elif timed and in_days(column):
            why, doubt = "it holds the usual test days", f"{name} is taken as the age. {undo}"
        else:
            continue
        return verdicts | {column: Verdict("input", why, "age", unit, doubt=doubt)}
    return verdicts


def rises(time: np.ndarray, mixes: np.ndarray, target: Column) -> float | None:
    """The share of steps in time, within a mix, at which the target rises; None if too few."""
    means = pd.Series(target.values).groupby([mixes, time]).mean()
    steps = means.groupby(level=0).diff().dropna()
    return float((steps > 0).mean()) if len(steps) >= 8 else None


def in_days(column: Column) -> bool:
    ages = column.filled
    return 28 in ages and column.distinct > 1 and bool(np.isin(ages, TESTING_DAYS).mean() >= 0.9)


def casting_and_testing(columns: Sequence[Column]) -> tuple[Column, Column] | None:
    """Two columns of dates between which the age lies."""
    pairs = (
        (start, end)
        for pair in combinations([c for c in columns if c.kind == "date"], 2)
        for start, end in (pair, pair[::-1])
        if start.says("casting") or start.meaning.only("date") or start.meaning.words[0] == "cast"
        if end.says("testing") or end.meaning.only("date") or end.meaning.words[0] == "tested"
    )
    return next(pairs, None)


def _could_be_age(column: Column) -> bool:
    if column.kind != "number" or column.unit not in ("", *IN_DAYS) or column.distinct < 2:
        return False
    if column.says("process", "exposure", "fresh", "temperature"):
        return False
    if column.says("age"):
        return True
    if column.unit == "min" or (
        column.unit == "h" and column.filled.max() <= _LONGEST_HEATING_HOURS
    ):
        return False
    unknown = not column.meaning.found and in_days(column)
    return (
        unknown
        or bool(column.unit)
        or column.says("curing_time", "time")
        or (column.says("curing") and in_days(column))
    )


def _likeliness(column: Column) -> tuple[bool, bool, bool, bool, int]:
    named = column.says("age"), not column.of_a_material, column.says("curing_time")
    return *named, in_days(column), column.distinct


def _is_reading(column: Column) -> bool:
    return column.says("hardened", "density", "strength") and not column.of_a_material
