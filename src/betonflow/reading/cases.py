"""Reading cases to predict from a file, a DataFrame or a mapping, like the training rows."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from betonflow.config.study import CaseLayout, Input, Layout, Variable
from betonflow.errors import UserError
from betonflow.files import StrPath
from betonflow.reading.dates import add_day_counts
from betonflow.reading.inputs import read_inputs
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.table import Table, open_table
from betonflow.reading.text import keys_of, quoted, rows_named, text_of

Rows: TypeAlias = StrPath | pd.DataFrame | Mapping[str, Any] | Table
# Says which inputs a table need not have.
OptionalInputs: TypeAlias = Callable[[ColumnFinder], Collection[str]]


@dataclass(frozen=True)
class Cases:
    """The cases to predict, both as a matrix and as the user gave them.

    `X` has the inputs in the model's order. `columns` has every column as it was given; the cells
    of a text file stay text. Its index names the rows in errors: it is a DataFrame's own index, or
    a file's row numbers as a spreadsheet shows them. `positions` has each input's position in
    `columns`, or None if the input was absent and took its default. `finder` knows which columns
    were used.
    """

    X: np.ndarray
    columns: pd.DataFrame
    notes: tuple[str, ...]
    positions: list[int | None]
    finder: ColumnFinder

    @property
    def table(self) -> Table:
        return self.finder.table


def read_cases(
    cases: Rows,
    inputs: Sequence[Input],
    layout: Layout | None = None,
    optional: OptionalInputs = lambda finder: (),
) -> Cases:
    """Read a file, a frame or one case. Inputs are found as `ColumnFinder` describes."""
    finder = column_finder(cases, inputs, layout)
    finder.check_names(inputs)
    columns = finder.inputs(inputs, optional(finder))
    table = finder.table
    frame = (
        pd.DataFrame(table.cells, table.rows, list(table.headers), dtype=object)
        if table.in_file or isinstance(cases, Table)
        else _as_frame(cases)
    )
    # Append the columns that were computed while reading, such as an age from two dates.
    for j in range(frame.shape[1], len(table.headers)):
        frame = frame.assign(**{table.headers[j]: table.cells[:, j]})
    X, notes = read_inputs(table, inputs, columns, are_tests=False)
    for item, column in zip(inputs, columns, strict=True):
        if column is None and item.default is not None:
            value = f"{item.default:g} {item.unit}".strip()
            notes.append(f"There is no {quoted(item.column)}, so it is taken as {value}.")
    empty = np.arange(len(X))
    for column in finder.uses:
        empty = empty[keys_of(table.cells[empty, column]) == ""]
    if len(empty):
        raise UserError(f"{table.origin}, {rows_named(table.rows[empty])}: every input is blank.")
    return Cases(np.ascontiguousarray(X), frame, (*table.notes, *notes), columns, finder)


def column_finder(rows: Rows, wanted: Sequence[Variable], layout: Layout | None) -> ColumnFinder:
    """Open a table that should have the `wanted` columns, under whatever headers."""
    return ColumnFinder(as_table(rows, wanted, layout), CaseLayout.of(layout).columns)


def as_table(rows: Rows, wanted: Sequence[Variable], layout: Layout | None = None) -> Table:
    """Convert a file, a DataFrame or a single case to a `Table`, without the limits on size."""
    layout = layout or Layout()
    if isinstance(rows, Table):
        table = rows
    elif isinstance(rows, str | os.PathLike):
        table = open_table(Path(rows), layout, wanted, name=str(rows), limited=False)
    else:
        origin = "The table" if isinstance(rows, pd.DataFrame) else "The case"
        table = replace(
            _frame_table(_as_frame(rows), origin, layout), in_file=False, date_order=layout.dates
        )
    if not len(table.rows):
        raise UserError(f"{table.origin} has no rows.")
    return add_day_counts(table, wanted)


def _as_frame(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(rows) if isinstance(rows, pd.DataFrame) else pd.DataFrame([dict(rows)], [1])


def _frame_table(frame: pd.DataFrame, origin: str, layout: Layout) -> Table:
    cells = frame.astype(object).to_numpy(copy=True)
    cells[frame.isna().to_numpy(bool)] = ""
    headers = tuple(map(text_of, frame.columns))
    # Read text as in a comma-separated file: '1.234' is a decimal number, '1,234' is ambiguous.
    return Table(
        origin, headers, ("",) * len(headers), frame.index.to_numpy(), cells, layout.decimal, ","
    )
