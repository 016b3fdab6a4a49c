"""Which column is the age. It is a time of curing, and not one of exposure or in an oven."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from betonflow.data.groups import label_rows
from betonflow.drafting.columns import Column, Kind
from betonflow.drafting.readings import Reading, Topic, Use, header_says, values_show
from betonflow.reading.quantities import names_testing_date
from betonflow.reading.results import TESTING_DAYS
from betonflow.reading.units import IN_DAYS

# Heat curing lasts no longer than this.
_LONGEST_HEATING_DAYS = 4


def read_times(
    columns: Sequence[Column], recipe: Sequence[Column], target: Column, *, needs_age: bool
) -> dict[Column, Reading]:
    """Read the age, and the other times. Rows that agree in `recipe` are one mix.

    `needs_age` is false if the age is known already, as when the target's header gives it.
    """
    readings = {
        column: Reading(Use.INPUT, header_says("an exposure"), measured=True)
        for column in columns
        if column.says("exposure") and not column.is_of_a_material and not column.says("durability")
    }
    candidates = sorted(filter(_could_be_age, columns), key=_likeliness, reverse=True)
    for column in candidates:
        others = [c for c in recipe or columns if c is not column and not _is_read_on_specimen(c)]
        reading = _read_time(column, _share_rising(column, others, target))
        if reading and reading.role and not needs_age:
            evidence = header_says("a time, but the age is given elsewhere")
            reading = Reading(Use.INPUT, evidence, Topic.AGE, measured=True)
        elif reading and not needs_age:
            # It may be the time at which something happened during the test.
            reading = replace(reading, topic=Topic.KNOWN_BEFORE)
        if reading:
            readings[column] = reading
            needs_age &= reading.role is None
    return readings


def testing_date(columns: Sequence[Column]) -> Column | None:
    dates = [column for column in columns if column.kind is Kind.DATE]
    named = [column for column in dates if names_testing_date(column.meaning)]
    return named[0] if len(named) == 1 else None


def holds_usual_days(column: Column) -> bool:
    ages = column.filled
    return 28 in ages and column.distinct > 1 and bool(np.isin(ages, TESTING_DAYS).mean() >= 0.9)


def _read_time(column: Column, rising: float | None) -> Reading | None:
    """`rising` is the share of steps in this time, within a mix, at which the target rises."""
    rises, falls = (rising or 0) >= 0.7, rising is not None and rising < 0.7
    is_named, is_time = column.says("age", "curing_time"), _says_time(column)
    unit = column.unit or ("days" if holds_usual_days(column) else "")
    if is_named:
        # "Cement age" is that of a material, and concrete is tested at a few usual ages.
        are_ages = rises or holds_usual_days(column) or not column.is_of_a_material
        evidence = header_says("its header") + values_show("it holds ages", are_ages)
        return Reading(Use.INPUT, evidence, Topic.AGE, "age", unit)
    if rises and (is_time or holds_usual_days(column)):
        evidence = header_says("a time", is_time and holds_usual_days(column))
        evidence += values_show("within a mix, the target rises with it")
        return Reading(Use.INPUT, evidence, Topic.AGE, "age", unit)
    if holds_usual_days(column) and not falls and (is_time or 7 in column.filled):
        return Reading(
            Use.INPUT, values_show("it holds the usual test days"), Topic.AGE, "age", unit
        )
    if is_time:
        evidence = values_show("a time with which the target is not seen to rise")
        return Reading(Use.INPUT, evidence, Topic.AGE, measured=True)
    if (rising or 0) >= 0.9 and column.distinct <= 12:
        evidence = values_show("within a mix the target rises with it, as with an age")
        return Reading(Use.INPUT, evidence, Topic.AGE, measured=True)
    return None


def _share_rising(time: Column, recipe: Sequence[Column], target: Column) -> float | None:
    """Return None if too few mixes were tested at several times."""
    mixes = label_rows([np.zeros(len(time.values)), *(column.values for column in recipe)])
    if mixes.max() + 8 >= len(mixes):
        return None
    means = pd.Series(target.values).groupby([mixes, time.values]).mean()
    steps = means.groupby(level=0).diff().dropna()
    return float((steps > 0).mean()) if len(steps) >= 8 else None


def _says_time(column: Column) -> bool:
    return (
        column.unit in IN_DAYS or column.meaning.spells_out("time") or column.meaning.only("curing")
    )


def _could_be_age(column: Column) -> bool:
    if not column.is_number or column.unit not in ("", *IN_DAYS) or column.distinct < 2:
        return False
    if column.says("process", "exposure", "fresh", "temperature"):
        return False
    if column.says("age"):
        return True
    longest = column.filled.max() * IN_DAYS.get(column.unit, 1)
    if longest <= _LONGEST_HEATING_DAYS and (column.unit or column.says("curing_time")):
        return False
    if column.meaning.only("curing") and not column.unit:
        return holds_usual_days(column)
    is_unknown = set(column.meaning.found) <= {"time"} or len("".join(column.meaning.words)) <= 1
    return (
        column.says("curing_time") or _says_time(column) or (is_unknown and column.distinct <= 30)
    )


def _likeliness(column: Column) -> tuple[bool, bool, bool, bool, int]:
    named = column.says("age"), not column.is_of_a_material, column.says("curing_time")
    return *named, holds_usual_days(column), column.distinct


def _is_read_on_specimen(column: Column) -> bool:
    read = column.says("nondestructive", "hardened", "density", "strength")
    return read and not column.is_of_a_material
