"""Computing an age from two columns of dates, such as the casting date and the testing date."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.config.study import Variable
from betonflow.errors import UserError
from betonflow.reading.headers import matches
from betonflow.reading.table import Table
from betonflow.reading.text import BLANK_NUMBER, distinct, key_of, quoted

_BETWEEN = re.compile(r"days from (.+) to (.+)", re.I)
_YEAR_LAST = re.compile(r"^(\d\d?)[-/.](\d\d?)[-/.](?:20)?(\d\d)\b")
_DAY_FIRST, _MONTH_FIRST = r"20\3-\2-\1", r"20\3-\1-\2"


def days_between(start: str, end: str) -> Variable:
    """Return the variable 'Days from A to B', which `add_day_counts` can compute."""
    return Variable(column=f"Days from {start} to {end}")


def add_day_counts(table: Table, wanted: Sequence[Variable]) -> Table:
    """Append each wanted 'Days from A to B' that the table lacks, if it has columns A and B."""
    for variable in wanted:
        named = _BETWEEN.fullmatch(variable.column)
        if not named or matches(variable, table.headers):
            continue
        ends = [Variable(column=name) for name in named.groups()]
        if all(matches(end, table.headers) for end in ends):
            # As text, like the other cells of a text file.
            days = ["" if np.isnan(d) else f"{d:.0f}" for d in _days(table, table.locate(ends))]
            table = table.with_column(variable.column, "days", days)
    return table


def _days(table: Table, columns: list[int]) -> np.ndarray:
    """Return the number of days between the dates in two columns.

    Dates such as 03/04/24 are parsed both day-first and month-first. The order with fewer invalid
    dates wins, and then the one with fewer negative ages. A tie is an error if the ages differ.
    """
    which, cells = distinct(table.cells[:, columns].ravel())
    keys = pd.Series([key_of(cell) for cell in cells], dtype=object)
    readings = []
    for order in (_DAY_FIRST, _MONTH_FIRST):
        texts = keys.str.replace(_YEAR_LAST, order, regex=True)
        dates = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True).dt.normalize()
        faulty = (dates.isna() & ~keys.isin(BLANK_NUMBER)).to_numpy()[which]
        start, end = (dates - dates.min()).dt.days.to_numpy(float)[which].reshape(-1, 2).T
        readings.append(((faulty.sum(), (end < start).sum()), faulty, end - start))
    (problems, faulty, days), (other_problems, _, other_days) = sorted(readings, key=lambda r: r[0])
    if faulty.any():
        row, side = divmod(int(faulty.argmax()), 2)
        raise table.fault(row, columns[side], "is not a date")
    if problems == other_problems and not np.array_equal(days, other_days, equal_nan=True):
        raise UserError(
            f"{table.origin}: the dates in {quoted(table.headers[columns[0]])} could have the day "
            "or the month first. Write them as 2024-01-31, or add a column 'Age'."
        )
    return days
