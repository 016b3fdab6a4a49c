"""Reading a table's input columns into the matrix `X`, for both training and prediction."""

import re
from collections.abc import Sequence

import numpy as np

from betonflow.config.study import Input, Variable
from betonflow.errors import NegativeCellError, UserError
from betonflow.mix.proportions import impossible_zeros, total
from betonflow.mix.roles import INGREDIENTS
from betonflow.reading.headers import expected_unit
from betonflow.reading.numbers import UNSAVED_PROBLEM, read_numbers
from betonflow.reading.table import Table
from betonflow.reading.text import (
    BLANK,
    BLANK_LEVEL,
    FORMULA_ERROR,
    UNSAVED,
    counted,
    distinct,
    key_of,
    listed,
    quoted,
    rows_named,
)
from betonflow.reading.units import unit_of


class BlankNote(str):
    """A note on how a column's blanks were read.

    It has its own type so that the output of `check`, which shows blanks in a table, can skip it.
    """


def read_inputs(
    table: Table, inputs: Sequence[Input], columns: Sequence[int | None], *, are_tests: bool = True
) -> tuple[np.ndarray, list[str]]:
    """Return the input matrix `X`, and notes on how it was read.

    Categories become their numeric codes, and blanks that are to be imputed become NaN. `columns`
    has each input's position in the table, or None to use its default. If `are_tests` is true, a
    row whose ingredients are all blank is refused.
    """
    X = np.empty((len(inputs), len(table.rows))).T
    zeroed = np.zeros(X.shape, bool, order="F")
    notes: list[str] = []
    for j, (item, column) in enumerate(zip(inputs, columns, strict=True)):
        if column is None:
            X[:, j] = np.nan if item.default is None else item.default
        elif item.levels:
            X[:, j] = _read_codes(table, column, item.levels)
        else:
            check_unit(table, column, item)
            numbers = read_numbers(table, column, expected_unit(item))
            if not item.signed and (negative := numbers.values < 0).any():
                problem = "is negative, which only an input with `signed: true` can be"
                fault = table.fault(int(negative.argmax()), column, problem)
                raise NegativeCellError(str(fault), column)
            zeroed[:, j] = item.blank_is_zero and numbers.are("blank", "dash")
            X[:, j] = np.where(zeroed[:, j], 0, numbers.values)
            notes += numbers.notes
    roles = [item.role for item in inputs]
    if are_tests:
        _refuse_empty_mixes(table, inputs, zeroed, X)
    if "water" in roles:
        # If the row has a water/binder ratio, a water content of 0 means "not reported".
        water = roles.index("water")
        zeroed[:, water] |= (X[:, water] == 0) & (total(X, roles, ["water_binder_ratio"]) > 0)
    X[impossible_zeros(X, zeroed, roles)] = np.nan
    for item, column, values, zero in zip(inputs, columns, X.T, zeroed.T, strict=True):
        unknown = np.isnan(values) & (column is not None)
        treatment = "imputed" if item.default is None else f"taken as {item.default:g}"
        for blank, words in ((zero & ~unknown, "read as zero"), (unknown, treatment)):
            if blank.any():
                cells, rows = counted(blank.sum(), "blank"), rows_named(table.rows[blank])
                notes.append(BlankNote(f"{quoted(item.column)} has {cells}, {words} ({rows})."))
        if item.default is not None:
            values[unknown] = item.default
    return X, notes


def level_key(cell: object) -> str:
    """Normalise a category's cell like `key_of`, but treat 2, '2.0' and '2,0' as the same."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key_of(cell))


def _read_codes(table: Table, column: int, levels: dict[int, str]) -> np.ndarray:
    """Convert a category's cells, which may be level names or codes, to numeric codes."""
    blank = next((code for code, name in levels.items() if name == BLANK_LEVEL), np.nan)
    codes: dict[str, float] = dict.fromkeys(BLANK | {"na", "nr"}, blank)
    codes |= {str(code): code for code in levels}
    codes |= {level_key(name): code for code, name in levels.items()}
    which, cells = distinct(table.cells[:, column])
    keys = [level_key(cell) for cell in cells]
    if (unknown := np.array([key not in codes for key in keys])[which]).any():
        row, known = int(unknown.argmax()), listed([quoted(name) for name in levels.values()], 20)
        problem = f"is not among its categories, {known}"
        if FORMULA_ERROR.fullmatch(keys[which[row]]) or cells[which[row]] == UNSAVED:
            problem = UNSAVED_PROBLEM if cells[which[row]] == UNSAVED else "is a formula's error"
        raise table.fault(row, column, problem)
    return np.array([codes[key] for key in keys], float)[which]


def check_unit(table: Table, column: int, item: Variable) -> None:
    """Raise `UserError` if the table gives a column a different unit than the study does.

    For an input only the row of units is checked, since its header has already been matched.
    """
    stated, expected = unit_of(table.units[column]), unit_of(expected_unit(item))
    stated = stated if isinstance(item, Input) else unit_of(table.unit(column))
    if stated and expected and stated != expected:
        raise UserError(
            f"{table.origin}: {quoted(table.headers[column])} is in {stated}, but {expected} is "
            "needed. Nothing is converted."
        )


def _refuse_empty_mixes(
    table: Table, inputs: Sequence[Input], zeroed: np.ndarray, X: np.ndarray
) -> None:
    """Raise `UserError` for rows in which every ingredient is blank.

    Some tables give a mix only on its first row. Its other rows would be read as all zeros.
    """
    amounts = [j for j, item in enumerate(inputs) if item.role in INGREDIENTS]
    essential = [j for j in amounts if inputs[j].role in ("cement", "water")]
    all_blank = (zeroed[:, amounts] | np.isnan(X[:, amounts])).all(axis=1)
    empty = all_blank & zeroed[:, essential].any(axis=1)
    if len(amounts) > 1 and empty.any():
        raise UserError(
            f"{table.origin}, {rows_named(table.rows[empty])}: every ingredient is blank, and a "
            "blank amount means none. Fill in the mix, even where it repeats the row above."
        )
