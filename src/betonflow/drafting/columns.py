"""What each column of a table holds, judged from its cells."""

import datetime
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from betonflow.drafting.hints import words
from betonflow.reading.inputs import level_key
from betonflow.reading.numbers import scan_numbers
from betonflow.reading.table import Table
from betonflow.reading.text import BLANK, distinct, text_of
from betonflow.reading.units import split_header

Kind = Literal["number", "text", "date", "empty"]

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4})([ t]\d\d?:.*)?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Column:
    """`name` is the header without its unit, and `words` is that as the hints match it.

    For numbers, `values` holds them; otherwise it holds positions in `levels`. Blanks are NaN.
    """

    position: int
    header: str
    name: str
    words: str
    unit: str
    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()

    @property
    def filled(self) -> np.ndarray:
        return self.values[~np.isnan(self.values)]

    @property
    def distinct(self) -> int:
        return len(pd.unique(self.filled))

    @property
    def whole(self) -> bool:
        return self.kind == "number" and bool((self.filled == self.filled.round()).all())

    def says(self, hint: re.Pattern[str]) -> bool:
        return bool(hint.search(self.words))


def profile(table: Table, position: int) -> Column:
    header = table.headers[position]
    numbers = scan_numbers(table, position)
    unit = table.unit(position) or numbers.unit
    name = split_header(header)[0]
    facts = (position, header, name, words(name), "" if unit == "-" else unit)
    readable = np.isin(numbers.kinds, ("number", "ambiguous")).sum()
    wordy = numbers.kinds == "text"
    if not readable and not wordy.any():
        return Column(*facts, "empty", numbers.values)
    # A few words among numbers are typing errors, which reading refuses; they make no category.
    if wordy.sum() <= 0.2 * readable or (readable > wordy.sum() and _many(numbers.values)):
        return Column(*facts, "number", _finite(table, position, numbers.values, numbers.kinds))
    values, levels = _levels(table.cells[:, position])
    dated = is_date(table.cells[wordy.argmax(), position])
    return Column(*facts, "date" if dated else "text", values, levels)


def is_date(cell: object) -> bool:
    return isinstance(cell, datetime.date | datetime.time) or bool(_DATE.fullmatch(text_of(cell)))


def _many(values: np.ndarray) -> bool:
    return len(pd.unique(values)) > 12


def _finite(table: Table, position: int, values: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Ambiguous cells must not pass for blanks, or their column would be left out, not queried."""
    values = np.where(np.isinf(values), np.nan, values)
    ambiguous = kinds == "ambiguous"
    cells = table.cells[ambiguous, position]
    values[ambiguous] = [float(re.sub(r"\D", "", text_of(cell))) / 1000 for cell in cells]
    return values


def _levels(cells: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Levels in alphabetical order, each under its commonest spelling."""
    which, spellings = distinct(cells)
    keys = [level_key(cell) for cell in spellings]
    names = {keys[i]: text_of(spellings[i]) for i in np.argsort(np.bincount(which), kind="stable")}
    order = {key: i for i, key in enumerate(sorted(set(keys) - BLANK))}
    values = np.array([order.get(key, np.nan) for key in keys], float)[which]
    return values, tuple(names[key] for key in order)
