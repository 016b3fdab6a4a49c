"""Reading a table's tests: each result, with its specimens and the inputs of its row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from betonflow.config.study import Columns, Input, Target, Variable
from betonflow.errors import UserError
from betonflow.reading.headers import expected_unit
from betonflow.reading.inputs import check_unit, read_inputs
from betonflow.reading.numbers import read_numbers
from betonflow.reading.results import Result
from betonflow.reading.table import Table
from betonflow.reading.text import counted, listed, quoted, rows_named, text_of
from betonflow.reading.units import IN_DAYS

MOST_SPECIMENS = 24
# A recorded mean may differ from that of its specimens by this share, through rounding.
_ROUNDING = 0.02
# No specimen is this many times weaker or stronger than the others of its batch.
_VOID_FACTOR = 3


class UntestedNote(str):
    """The note on rows without a result. `monitor` skips it, since it forecasts those rows."""


@dataclass(frozen=True)
class Measurements:
    """The tests in a table. A test is the specimens of one batch at one age, and `y` their mean.

    `specimens` has a row for each test, padded with NaN. `at` is each test's position among the
    table's rows, and repeats if a row holds tests at several ages.
    """

    X: np.ndarray
    y: np.ndarray
    specimens: np.ndarray
    at: np.ndarray
    notes: list[str]

    def take(self, which: np.ndarray) -> "Measurements":
        return Measurements(
            self.X[which], self.y[which], self.specimens[which], self.at[which], self.notes
        )


def study_results(table: Table, study: Columns) -> list[Result]:
    """Locate the result columns by the headers that the study gives."""
    target = study.target

    def position(header: str) -> int:
        is_target = header == target.column and not target.gives_age
        return table.locate([target if is_target else Variable(column=header)])[0]

    return [
        Result(
            position(header),
            tuple(map(position, target.specimens.get(header, ()))),
            target.ages[header] * days_per_unit(study.age) if target.ages else None,
            position(target.age_columns[header]) if target.age_columns else None,
        )
        for header in target.ages or target.age_columns or [target.column]
    ]


def days_per_unit(age: Input | None) -> float:
    return IN_DAYS.get(expected_unit(age), 1) if age else 1


def read_measurements(
    table: Table, study: Columns, results: Sequence[Result], columns: Sequence[int | None]
) -> Measurements:
    """Read one test for each filled result. Rows without any result are left out.

    `columns` has the column of each input, except for an age that comes with the `results`.
    """
    Y, specimens, notes = read_results(table, results, study.target)
    tested = ~np.isnan(Y).all(axis=1)
    if not tested.all():
        untested = f"{counted((~tested).sum(), 'row')} ({rows_named(table.rows[~tested])})"
        text = f"Left out for having no {quoted(study.target.column)}: {untested}."
        notes.append(UntestedNote(text))
    table, Y, specimens = table.take(tested), Y[tested], specimens[tested]
    age = study.age if results[0].has_age else None
    X, input_notes = read_inputs(table, [i for i in study.inputs if i is not age], columns)
    row, result = np.nonzero(~np.isnan(Y))
    if age:
        ages = np.column_stack(
            [_read_ages(table, own, age, Y[:, k]) for k, own in enumerate(results)]
        )
        X = np.insert(X[row], study.inputs.index(age), ages[row, result], axis=1)
    elif len(results) > 1:
        X = X[row]
    at = np.flatnonzero(tested)[row]
    return Measurements(X, Y[row, result], specimens[row, result], at, notes + input_notes)


def read_results(
    table: Table, results: Sequence[Result], target: Target
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return the results (rows × results), their specimens (a third dimension), and notes."""
    width = max(1, *(len(result.specimens) for result in results))
    Y = np.empty((len(table.rows), len(results)))
    specimens, notes = np.full((*Y.shape, width), np.nan), []
    for k, result in enumerate(results):
        values, found = read_targets(table, result.columns, target)
        notes += found
        own = values[:, [result.columns.index(j) for j in result.specimens or result.columns]]
        recorded, with_all = values[:, 0], _row_means(own)
        if target.strength:
            own, said = without_void_specimens(own, table.rows)
            notes += said
        mean = _row_means(own)
        # A column of means that merely averages the specimens goes with them.
        is_average = np.isclose(recorded, with_all, rtol=_ROUNDING) & (mean != with_all)
        recorded = np.where(is_average | (result.position in result.specimens), mean, recorded)
        Y[:, k] = np.where(np.isnan(recorded), mean, recorded)
        specimens[:, k, : own.shape[1]] = own
        # Where the specimens are missing or do not give the recorded mean, that stands alone.
        alone = ~np.isclose(mean, Y[:, k], rtol=_ROUNDING, equal_nan=True)
        specimens[alone, k] = np.nan
        specimens[alone, k, 0] = Y[alone, k]
        if (differs := alone & ~np.isnan(mean)).any():
            notes.append(
                f"{quoted(table.headers[result.position])} is not the mean of its specimens in "
                f"{rows_named(table.rows[differs])}. It is used as it was recorded."
            )
    return Y, specimens, notes


def without_void_specimens(specimens: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Blank each strength that cannot be of the same test as the others, and name its row.

    That is a 0 for "not tested", or a slipped decimal mark that two other specimens show up.
    """
    if specimens.shape[1] < 2:
        return specimens, []
    middle = pd.DataFrame(specimens).median(axis=1).to_numpy()[:, None]
    is_far = (specimens < middle / _VOID_FACTOR) | (specimens > middle * _VOID_FACTOR)
    has_majority = np.isfinite(specimens).sum(axis=1, keepdims=True) > 2
    is_void = ((specimens == 0) & (middle > 0)) | (is_far & has_majority & (middle > 0))
    cells = [
        f"{text_of(specimens[i, k])} in row {rows[i]}"
        for i, k in zip(*np.nonzero(is_void), strict=True)
    ]
    notes = [f"Specimens that are left out, as far from the others of their test: {listed(cells)}."]
    return np.where(is_void, np.nan, specimens), notes * bool(cells)


def read_targets(
    table: Table, columns: Iterable[int], target: Target
) -> tuple[np.ndarray, list[str]]:
    """Return a matrix of the target's columns, with NaN where there is no test, and notes.

    A formula error counts as no test, because the mean of untested specimens is often #DIV/0!. So
    does a word such as 'pending' or 'damaged', and a result outside the target's `possible` range.
    """
    Y = []
    notes: list[str] = []
    low, high = target.possible or (-np.inf, np.inf)
    for column in columns:
        numbers = read_numbers(table, column, is_result=True)
        y, header = numbers.values, quoted(table.headers[column])
        if target.strength and (negative := y < 0).any():
            problem = "is negative, which only a target with `strength: false` can be"
            raise table.fault(int(negative.argmax()), column, problem)
        notes += numbers.notes
        if (failed := numbers.are("error")).any():
            notes.append(f"{header} has a formula's error in {rows_named(table.rows[failed])}.")
        if (words := numbers.are("text")).any():
            cells = [
                f"{quoted(table.cells[i, column])} in row {table.rows[i]}"
                for i in np.flatnonzero(words)
            ]
            notes.append(f"Taken as no result in {header}: {listed(cells)}.")
        if (impossible := (y < low) | (y > high)).any():
            cells = [f"{text_of(y[i])} in row {table.rows[i]}" for i in np.flatnonzero(impossible)]
            notes.append(f"Left out of {header} as not `possible`: {listed(cells)}.")
        Y.append(np.where(impossible, np.nan, y))
    return np.column_stack(Y), notes


def merge_specimens(
    tests: Measurements,
    batches: np.ndarray,
    table: Table,
    names: np.ndarray | None = None,
    *,
    strength: bool,
) -> tuple[Measurements, np.ndarray, np.ndarray]:
    """Join the results that have the same batch and inputs, the age included, into one test.

    `names` has a number for each result's specimen, or 0; of two with one name, the later stands.
    Also returns the position, among `tests`, of each merged test's first result, and the names in
    the shape of the merged specimens.
    """
    names = np.zeros(len(batches), np.uint64) if names is None else names
    keys = pd.DataFrame(tests.X).assign(batch=batches)
    merged = keys.groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()
    first = np.unique(merged, return_index=True)[1]
    is_replaced = (names != 0) & pd.DataFrame({"test": merged, "name": names}).duplicated(
        keep="last"
    ).to_numpy()
    if len(first) == len(merged):
        return tests, first, np.where(np.isnan(tests.specimens), np.uint64(0), names[:, None])
    test, column = np.nonzero(~np.isnan(tests.specimens) & ~is_replaced[:, None])
    values, owner = tests.specimens[test, column], merged[test]
    turn = pd.Series(owner).groupby(owner).cumcount().to_numpy()
    if turn.max() >= MOST_SPECIMENS:
        raise UserError(
            f"{table.origin} has over {MOST_SPECIMENS} results of one batch at one age. Check "
            "that the column of batches really names batches, and not mixes."
        )
    specimens = np.full((len(first), turn.max() + 1), np.nan)
    merged_names = np.zeros(specimens.shape, np.uint64)
    specimens[owner, turn], merged_names[owner, turn] = values, names[test]
    specimens, notes = (
        without_void_specimens(specimens, table.rows[tests.at[first]])
        if strength
        else (specimens, [])
    )
    if len(np.unique(tests.at)) < len(tests.at):
        # Where a row holds all of a batch's ages, a second row is more often a slip than a
        # specimen.
        again = np.unique(table.rows[tests.at[np.bincount(merged)[merged] > 1]])
        notes.append(f"Rows of one batch are averaged, as its specimens: {rows_named(again)}.")
    y = np.where(np.bincount(merged) == 1, tests.y[first], _row_means(specimens))
    return (
        replace(tests.take(first), y=y, specimens=specimens, notes=tests.notes + notes),
        first,
        merged_names,
    )


def _read_ages(table: Table, result: Result, age: Input, y: np.ndarray) -> np.ndarray:
    """Return the age of a result in each row, in the unit of the input `age`."""
    if result.age_column is None:
        return np.full(len(y), round((result.days or 0) / days_per_unit(age), 9))
    check_unit(table, result.age_column, age)
    ages = read_numbers(table, result.age_column, expected_unit(age)).values
    if (missing := ~(ages >= 0) & ~np.isnan(y)).any():
        problem = f"is no age, but {quoted(table.headers[result.position])} has a result"
        raise table.fault(int(missing.argmax()), result.age_column, problem)
    return ages


def _row_means(values: np.ndarray) -> np.ndarray:
    """Average each row's filled cells; NaN for a row that has none."""
    counts = (~np.isnan(values)).sum(axis=1)
    return np.where(counts > 0, np.nansum(values, axis=1) / np.maximum(counts, 1), np.nan)
