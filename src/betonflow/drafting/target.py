"""The columns that hold the target: at other ages, for other specimens, and their means."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from betonflow.config.study import Shape
from betonflow.drafting.columns import Column, paired, rank_correlation
from betonflow.drafting.readings import Reading, Topic, Use, header_says, user_says, values_show
from betonflow.reading.results import (
    Result,
    ResultHeader,
    group_by_age,
    numbered_pairs,
    parse_result_header,
    result_of,
    with_bare_ages,
)
from betonflow.reading.table import Table
from betonflow.reading.vocabulary import Vocabulary


@dataclass(frozen=True)
class TargetColumns:
    """`days` is the age that the target's own header names, if it names one."""

    results: list[Result]
    readings: dict[Column, Reading]
    days: float | None
    shape: Shape | None


def find_target_columns(
    table: Table,
    columns: Sequence[Column],
    target: Column,
    vocabulary: Vocabulary,
    *,
    excluded: Collection[Column],
    may_stack: bool,
) -> TargetColumns:
    """Gather the columns that name the same quantity as `target`, apart from the `excluded`.

    Other ages are gathered only if `may_stack`. Specimens are gathered if their values agree.
    """
    parsed = _same_quantity(table, [c for c in columns if c not in excluded], target, vocabulary)
    results = numbered_pairs(parsed, table.headers, vocabulary) if may_stack else []
    days = None
    if target.position not in (result.position for result in results):
        parsed = with_bare_ages(parsed)
        days = parsed[target.position].days
        by_age = group_by_age(parsed)
        ages = (
            [age for age in by_age if age is not None] if may_stack and days is not None else [days]
        )
        found = (_result_at(by_age[age], table, columns, target) for age in ages)
        results = [result for result in found if result]
        if len(results) == 1:
            results = [replace(results[0], days=None)]

    readings: dict[Column, Reading] = {}
    for result in results:
        readings |= _readings_of(result, columns, target, days)
    readings[target] = Reading(Use.TARGET, user_says())
    shapes = {parsed[j].shape for result in results for j in result.columns} - {None}
    return TargetColumns(results, readings, days, shapes.pop() if len(shapes) == 1 else None)


def _same_quantity(
    table: Table, columns: Sequence[Column], target: Column, vocabulary: Vocabulary
) -> dict[int, ResultHeader]:
    def parse(column: Column) -> ResultHeader:
        found = parse_result_header(table.headers[column.position], vocabulary)
        return replace(found, unit=found.unit or table.units[column.position])

    own = parse(target)
    # Only a header with an age, a number or a mean can be one of several, or else a repeated one.
    parsed = {
        column.position: other
        for column in columns
        if column.is_number and (other := parse(column)).names_same_quantity(own)
        if other.days is not None
        or other.numbers
        or other.is_mean
        or column.name == target.name
        or table.headers[column.position] == table.headers[target.position]
        or own.numbers
    }
    # Cubes and cylinders give different strengths. A header that names neither goes with either.
    shapes = {other.shape for other in parsed.values()} - {None}
    if own.shape or len(shapes) > 1:
        parsed = {j: other for j, other in parsed.items() if other.shape in (None, own.shape)}
    return parsed | {target.position: own}


def _result_at(
    parsed: Mapping[int, ResultHeader], table: Table, columns: Sequence[Column], target: Column
) -> Result | None:
    """Combine the columns of one age. A column whose values are of another size stays out."""
    fullest = max(parsed, key=lambda j: (j == target.position, len(columns[j].filled)))
    alike = {j: parsed[j] for j in sorted(parsed) if _agree(columns[j], columns[fullest])}
    result = result_of(alike, table.headers)
    if target.position not in parsed:
        return result
    if result is None:
        return Result(target.position, days=parsed[target.position].days)
    # A column of means stays the result, even where the user has named one of its specimens.
    has_mean = result.specimens and result.position not in result.specimens
    return result if has_mean else replace(result, position=target.position)


def _agree(first: Column, second: Column) -> bool:
    """Return whether two columns could be specimens of the same tests."""
    x, y = paired(first, second)
    return first is second or len(x) == 0 or np.isclose(x, y, rtol=0.25).mean() >= 0.7


def _readings_of(
    result: Result, columns: Sequence[Column], target: Column, target_days: float | None
) -> dict[Column, Reading]:
    readings = {}
    for column in (columns[j] for j in result.columns):
        what = "a specimen" if column.position in result.specimens else "the result"
        if result.age_column is not None:
            ages = columns[result.age_column]
            what += f" at the age in {ages.header}"
            readings[ages] = Reading(Use.TARGET, header_says(f"the age of {column.header}"))
        elif result.days is not None:
            what += f" at {result.days:g} days"
        follows = values_show(
            "it follows the target", _follows(column, target, result.days, target_days)
        )
        readings[column] = Reading(Use.TARGET, header_says(what) + follows, Topic.SAME_TEST)
    return readings


def _follows(column: Column, target: Column, days: float | None, target_days: float | None) -> bool:
    """Return whether a column behaves like the target at another age, as far as rows have both."""
    x, y = paired(column, target)
    if len(x) < 8 or rank_correlation(column, target) > 0.3:
        return True
    return bool(days and target_days and (np.median(x - y) > 0) == (days > target_days))
