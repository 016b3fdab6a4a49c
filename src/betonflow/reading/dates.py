"""Reading dates, and computing an age from two columns of them."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import DateOrder, Variable
from betonflow.errors import UserError
from betonflow.reading.headers import matches
from betonflow.reading.table import Table
from betonflow.reading.text import distinct, key_of, listed, quoted, rows_named, setting, text_of

# Spreadsheets store a date as the days since the end of 1899. These are the years 1982 to 2064.
SERIAL_DAYS = (30_000, 60_000)
_SERIAL_OF_1970 = 25_569
# Dates are stray if there are no more than this many, over this many days from any other.
_MOST_STRAYS, _STRAY_DAYS = 6, 250

_BETWEEN = re.compile(r"days from (.+) to (.+)", re.I)
_YEAR_LAST = re.compile(r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(\d{4}|\d\d)"
    r"|(\w{3,9},? )?\d\d?(st|nd|rd|th)?\.?[- /][a-z]{3,9}\.?,?[- /]\d{2,4}"
    r"|(\w{3,9},? )?[a-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4})([ t]\d\d?:.*)?",
    re.I,
)


class Dates(NamedTuple):
    """`days` counts from 1 January 1970, with a column for each column read and NaN for a blank.

    `order` is the order of day and month that the cells show, if it matters to any of them.
    """

    days: np.ndarray
    order: DateOrder | None


def looks_like_date(cell: object) -> bool:
    return isinstance(cell, datetime.date) or bool(_DATE.fullmatch(text_of(cell)))


def holds_dates(cells: np.ndarray) -> bool:
    """Return whether most of the first filled cells can be read as dates."""
    some = cells[cells != ""][:20]
    return bool(len(some)) and any(
        np.isfinite(_parse(some, o)).mean() > 0.5 for o in ("dmy", "mdy")
    )


def iso_dates(days: np.ndarray) -> np.ndarray:
    """Format days since 1970 as 2024-01-31, and NaN as an empty text."""
    return pd.to_datetime(days, unit="D").strftime("%Y-%m-%d").fillna("").to_numpy(object)


def date_in_words(day: float) -> str:
    """Format days since 1970 as '1 July 2026'."""
    date = pd.Timestamp(int(day), unit="D")
    return f"{date.day} {date.month_name()} {date.year}"


def read_dates(table: Table, columns: Sequence[int], usual: DateOrder | None = None) -> Dates:
    """Read one column of dates, or two of which the second is never earlier.

    Unless the user has stated the order of day and month, both are tried. The one with fewer
    invalid dates wins, and then the one with fewer negative ages. A tie goes to the `usual` order,
    and without one is an error.
    """
    which, cells = distinct(table.cells[:, columns].ravel())
    # A word such as "tbc" or "due" stands for a date that is not known yet.
    blank = np.array([not re.search(r"\d", text_of(cell)) for cell in cells])
    readings = {}
    for order in (
        [table.date_order] if table.date_order else dict.fromkeys([usual or "dmy", "dmy", "mdy"])
    ):
        days = _parse(cells, order)
        invalid = (np.isnan(days) & ~blank)[which]
        days = days[which].reshape(-1, len(columns))
        readings[order] = (invalid.sum(), (np.diff(days) < 0).sum()), invalid, days
    best, *others = sorted(readings, key=lambda order: readings[order][0])
    faults, invalid, days = readings[best]
    if invalid.any():
        row, side = divmod(int(invalid.argmax()), len(columns))
        raise table.fault(row, columns[side], "is not a date")
    rivals = [o for o in others if not np.array_equal(readings[o][2], days, equal_nan=True)]
    # Dates with full stops hardly ever have the month first.
    has_stops = all("." in found[0] for cell in cells if (found := _YEAR_LAST.match(key_of(cell))))
    if any(readings[order][0] == faults for order in rivals) and not (has_stops or usual):
        raise UserError(
            f"{table.origin}: the dates in {quoted(table.headers[columns[0]])} could have the day "
            f"or the month first. Say dmy or mdy with {setting('dates')}."
        )
    return Dates(days, best if rivals else table.date_order)


def are_stray(days: np.ndarray) -> np.ndarray:
    """Mark the few dates that lie far from all the others, as one with a mistyped year does."""
    known = np.isfinite(days)
    distinct_days = np.unique(days[known])
    starts = distinct_days[1:][np.diff(distinct_days) > _STRAY_DAYS]
    stretch = np.searchsorted(starts, days, side="right")
    sizes = np.bincount(stretch[known], minlength=len(starts) + 1)
    return known & (sizes[stretch] <= min(_MOST_STRAYS, sizes.max() / 10))


def casting_days(table: Table, column: int) -> tuple[np.ndarray, list[str]]:
    """Read a column of casting dates, with NaN and a note for any that are stray."""
    days = read_dates(table, [column]).days[:, 0]
    if not (stray := are_stray(days)).any():
        return days, []
    when = listed([date_in_words(day) for day in np.unique(days[stray])])
    note = (
        f"A casting date that is far from all the others is taken as unknown: {when}, in "
        f"{rows_named(table.rows[stray])}."
    )
    return np.where(stray, np.nan, days), [note]


def _parse(cells: np.ndarray, order: DateOrder) -> np.ndarray:
    texts = pd.Series([_as_text(cell, order) for cell in cells], dtype=object)
    dates = pd.to_datetime(texts, format="mixed", errors="coerce").dt.normalize()
    return (dates - pd.Timestamp(0)).dt.days.to_numpy(float)


def _as_text(cell: Any, order: DateOrder) -> str:
    """Rewrite a cell so that pandas can read it in one way only; "" if it is no date."""
    text = key_of(cell)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and SERIAL_DAYS[0] < int(text[:5]) < SERIAL_DAYS[1]:
        return str(np.datetime64(int(text[:5]) - _SERIAL_OF_1970, "D"))
    if found := _YEAR_LAST.match(text):
        first, second, year = found.groups()
        day, month = (first, second) if order == "dmy" else (second, first)
        return f"{'20' * (len(year) == 2)}{year}-{month}-{day}" if int(month) <= 12 else ""
    names_month = re.search("[a-z]{3}", text) and len(re.findall(r"\d+", text)) >= 2
    if looks_like_date(cell) or names_month or re.fullmatch(r"(19|20)\d{6}", text):
        return re.sub(r"[ t]\d\d?:.*", "", text)
    return ""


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
            table = with_day_count(table, variable.column, table.locate(ends))
    return table


def with_day_count(table: Table, header: str, columns: Sequence[int]) -> Table:
    """Append a column with the days from the first of two columns of dates to the second."""
    dates = read_dates(table, columns)
    # As text, like the other cells of a text file.
    days = ["" if np.isnan(count) else f"{count:.0f}" for count in np.diff(dates.days)[:, 0]]
    return replace(table, date_order=dates.order).with_column(
        header, "days", days, made_from=columns
    )
