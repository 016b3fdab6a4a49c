"""Reading a table's tests: each measured value of the target, with the inputs of its row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from betonflow.config.study import Columns, Target, Variable
from betonflow.reading.ages import age_in
from betonflow.reading.headers import expected_unit, matches
from betonflow.reading.inputs import locate_inputs, read_inputs
from betonflow.reading.numbers import read_numbers
from betonflow.reading.table import Table
from betonflow.reading.text import counted, listed, quoted, rows_named, text_of
from betonflow.reading.units import IN_DAYS

# Maps the position of each target column to its age, or to None if there is only one such column.
TargetColumns = Mapping[int, float | None]
# Headers that mean the target once their age is removed, such as "fc" of "fc7" or "" of "28 d".
_USUAL_STEMS = ("", "f", "fc", "fcu", "fcm", "cs", "r", "strength", "compressivestrength")


@dataclass(frozen=True)
class Measurements:
    """The tests in a table.

    `at` is each test's position among the table's rows. A position repeats if the table has a
    column for each age.
    """

    X: np.ndarray
    y: np.ndarray
    at: np.ndarray
    notes: list[str]


def target_columns(table: Table, target: Target) -> TargetColumns:
    """Locate the target's columns by the headers that the study gives."""
    if not target.ages:
        return {table.locate([target])[0]: None}
    columns = table.locate([Variable(column=header) for header in target.ages])
    return dict(zip(columns, target.ages.values(), strict=True))


def read_measurements(table: Table, study: Columns, columns: TargetColumns) -> Measurements:
    """Read one test for each filled target cell. Rows without any result are left out."""
    Y, notes = read_targets(table, columns, study.target)
    kept = ~np.isnan(Y).all(axis=1)
    if not kept.all():
        notes.append(
            f"Left out for having no {quoted(study.target.column)}: "
            f"{counted((~kept).sum(), 'row')} ({rows_named(table.rows[~kept])})."
        )
    ages = np.array(list(columns.values()), float)
    column_per_age = not np.isnan(ages).any()
    inputs = [item for item in study.inputs if not (column_per_age and item.role == "age")]
    used = table.take(kept)
    X, input_notes = read_inputs(used, inputs, locate_inputs(used, inputs))
    row, column = np.nonzero(~np.isnan(Y[kept]))
    if column_per_age and study.age:
        X = np.insert(X[row], study.inputs.index(study.age), ages[column], axis=1)
    return Measurements(X, Y[kept][row, column], np.flatnonzero(kept)[row], notes + input_notes)


def read_targets(
    table: Table, columns: TargetColumns, target: Target
) -> tuple[np.ndarray, list[str]]:
    """Return a matrix of the target's columns, with NaN where there is no test, and notes.

    A formula error counts as no test, because the mean of untested specimens is often #DIV/0!. So
    does a result outside the target's `possible` range.
    """
    Y = []
    notes: list[str] = []
    low, high = target.possible or (-np.inf, np.inf)
    for column in columns:
        numbers = read_numbers(table, column, errors_are_blank=True)
        y, header = numbers.values, quoted(table.headers[column])
        if target.strength and (negative := y < 0).any():
            problem = "is negative, which only a target with `strength: false` can be"
            raise table.fault(int(negative.argmax()), column, problem)
        notes += numbers.notes
        if (failed := numbers.are("error")).any():
            notes.append(f"{header} has a formula's error in {rows_named(table.rows[failed])}.")
        if (impossible := (y < low) | (y > high)).any():
            cells = [f"{text_of(y[i])} in row {table.rows[i]}" for i in np.flatnonzero(impossible)]
            notes.append(f"Left out of {header} as not `possible`: {listed(cells)}.")
        Y.append(np.where(impossible, np.nan, y))
    return np.column_stack(Y), notes


def find_results(table: Table, study: Columns) -> TargetColumns:
    """Locate the target's columns in a new table, whose layout may differ from the study's.

    The table may have one target column, or a column for each age ('fc7', 'fc28').
    """
    target, age, headers = study.target, study.age, table.headers
    plain = Variable(column=target.name, unit=target.unit) if target.ages else target
    if not age or (matches(age, headers) and (matches(plain, headers) or not target.ages)):
        return {table.locate([plain])[0]: None}
    inputs = {j for item in study.inputs for j in matches(item, headers)}
    families: dict[str, dict[int, float | None]] = {}
    for j, aged in enumerate(map(age_in, headers)):
        if aged and j not in inputs:
            # Drop a specimen number, as in '28 d (1)' and '28 d (2)'.
            stem = re.sub(r"(?<!\d)\d$", "", aged.stem)
            families.setdefault(stem, {})[j] = aged.days / IN_DAYS.get(expected_unit(age), 1)
    names = [re.sub(r"\W|_", "", name.casefold()) for name in (target.column, target.name)]
    named = [found for stem, found in families.items() if stem and any(stem in n for n in names)]
    chosen = named or [found for stem, found in families.items() if stem in _USUAL_STEMS]
    ages = [age for found in chosen for age in set(found.values())]
    if chosen and len(ages) == len(set(ages)):
        return {j: age for found in chosen for j, age in found.items()}
    # Fall back on a single target column. `locate` raises an error that names what is missing.
    required = [plain, age] if age.default is None else [plain]
    return {table.locate(required)[0]: None}
