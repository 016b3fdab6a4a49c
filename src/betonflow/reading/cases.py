"""Cases to predict, from a file, a DataFrame or a mapping, read as the training rows were."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.study import Input, Layout
from betonflow.errors import UserError
from betonflow.files import StrPath
from betonflow.reading.dates import add_day_counts
from betonflow.reading.inputs import locate_inputs, read_inputs
from betonflow.reading.table import Table, open_table
from betonflow.reading.text import keys_of, quoted, rows_named, text_of


@dataclass(frozen=True)
class Cases:
    """`X` has the inputs in the model's order; `columns` has every column as it was given.

    The index of `columns` is how errors name rows: a frame's own, or a file's row numbers as a
    spreadsheet shows them. A text file's cells stay text, and `separator` is that file's.
    `positions` has each input's place among the columns, or None if it took its default.
    """

    X: np.ndarray
    columns: pd.DataFrame
    notes: tuple[str, ...]
    positions: list[int | None]
    separator: str | None = None


def read_cases(
    cases: StrPath | pd.DataFrame | Mapping[str, Any],
    inputs: Sequence[Input],
    layout: Layout | None = None,
) -> Cases:
    """Read a file, a frame or one case. Inputs are matched by header, alias or label."""
    layout = layout or Layout()
    if isinstance(cases, str | os.PathLike):
        table = open_table(Path(cases), layout, inputs, name=str(cases), limited=False)
        frame = pd.DataFrame(table.cells, table.rows, list(table.headers), dtype=object)
        separator = table.separator
    else:
        one = not isinstance(cases, pd.DataFrame)
        frame = pd.DataFrame([dict(cases)], index=[1]) if one else pd.DataFrame(cases)
        table = _frame_table(frame, "The case" if one else "The table", layout)
        separator = None
    if not len(frame):
        raise UserError(f"{table.origin} has no rows.")
    table = add_day_counts(table, inputs)
    for j in range(frame.shape[1], len(table.headers)):
        frame = frame.assign(**{table.headers[j]: table.cells[:, j]})
    columns = locate_inputs(table, inputs)
    X, notes = read_inputs(table, inputs, columns)
    for item, column in zip(inputs, columns, strict=True):
        if column is None:
            value = f"{item.default:g} {item.unit}".strip()
            notes.append(f"There is no {quoted(item.column)}, so it is taken as {value}.")
    empty = np.arange(len(X))
    for column in (column for column in columns if column is not None):
        empty = empty[keys_of(table.cells[empty, column]) == ""]
    if len(empty):
        raise UserError(f"{table.origin}, {rows_named(table.rows[empty])}: every input is blank.")
    return Cases(np.ascontiguousarray(X), frame, (*table.notes, *notes), columns, separator)


def _frame_table(frame: pd.DataFrame, origin: str, layout: Layout) -> Table:
    cells = frame.astype(object).to_numpy(copy=True)
    cells[frame.isna().to_numpy(bool)] = ""
    headers = tuple(map(text_of, frame.columns))
    # As in a comma-separated file, '1.234' is what it seems and '1,234' is ambiguous.
    return Table(
        origin, headers, ("",) * len(headers), frame.index.to_numpy(), cells, layout.decimal, ","
    )
