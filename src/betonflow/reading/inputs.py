"""A table's input columns as the matrix that models take, for training and prediction alike."""

import re
from collections.abc import Sequence

import numpy as np

from betonflow.config.study import Input
from betonflow.errors import UserError
from betonflow.reading.headers import expected_unit
from betonflow.reading.numbers import read_numbers
from betonflow.reading.table import Table
from betonflow.reading.text import BLANK, counted, distinct, key_of, listed, quoted, rows_named
from betonflow.reading.units import unit_of


def read_inputs(
    table: Table, inputs: Sequence[Input], columns: Sequence[int]
) -> tuple[np.ndarray, list[str]]:
    """`X`, with categories as codes and NaN where a blank is to be imputed, and notes on it."""
    X = np.empty((len(table.rows), len(inputs)))
    zeroed = np.zeros(X.shape, bool)
    notes: list[str] = []
    for j, (item, column) in enumerate(zip(inputs, columns, strict=True)):
        if item.levels:
            X[:, j] = _read_codes(table, column, item.levels)
        else:
            _check_unit(table, column, item)
            numbers = read_numbers(table, column, expected_unit(item))
            if not item.signed and (negative := numbers.values < 0).any():
                problem = "is negative, which only an input with `signed: true` can be"
                raise table.fault(int(negative.argmax()), column, problem)
            zeroed[:, j] = item.blank_is_zero & (numbers.kinds == "blank")
            X[:, j] = np.where(zeroed[:, j], 0, numbers.values)
            notes += numbers.notes
        for blank, fate in ((zeroed[:, j], "read as zero"), (np.isnan(X[:, j]), "imputed")):
            if blank.any():
                notes.append(
                    f"{quoted(item.column)} has {counted(blank.sum(), 'blank')}, {fate} "
                    f"({rows_named(table.rows[blank])})."
                )
    _refuse_empty_mixes(table, inputs, zeroed, np.isnan(X))
    return X, notes


def level_key(cell: object) -> str:
    """As `key_of`, but 2, '2.0' and '2,0' are one level."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key_of(cell))


def _read_codes(table: Table, column: int, levels: dict[int, str]) -> np.ndarray:
    codes: dict[str, float] = dict.fromkeys(BLANK, np.nan)
    codes |= {str(code): code for code in levels}
    codes |= {level_key(name): code for code, name in levels.items()}
    which, cells = distinct(table.cells[:, column])
    keys = [level_key(cell) for cell in cells]
    if (unknown := np.array([key not in codes for key in keys])[which]).any():
        known = listed([quoted(name) for name in levels.values()], 20)
        raise table.fault(int(unknown.argmax()), column, f"is not among its categories, {known}")
    return np.array([codes[key] for key in keys], float)[which]


def _check_unit(table: Table, column: int, item: Input) -> None:
    """A row of units can contradict the study where the header does not."""
    stated, expected = unit_of(table.units[column]), unit_of(expected_unit(item))
    if stated and expected and stated != expected:
        raise UserError(
            f"{table.origin}: {quoted(table.headers[column])} is in {stated}, but {expected} is "
            "needed. Nothing is converted."
        )


def _refuse_empty_mixes(
    table: Table, inputs: Sequence[Input], zeroed: np.ndarray, imputed: np.ndarray
) -> None:
    """A mix that is written only on its first row must not become a mix of nothing."""
    amounts = [j for j, item in enumerate(inputs) if item.role not in (None, "age")]
    essential = [j for j in amounts if inputs[j].role in ("cement", "water")]
    empty = (zeroed | imputed)[:, amounts].all(axis=1) & zeroed[:, essential].any(axis=1)
    if len(amounts) > 1 and empty.any():
        raise UserError(
            f"{table.origin}, {rows_named(table.rows[empty])}: every ingredient is blank, and a "
            "blank amount means none. Fill in the mix, even where it repeats the row above."
        )
