"""What each column of a table holds, and the verdict on what it is to be used as."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from betonflow.drafting.vocabulary import Meaning, Vocabulary
from betonflow.mix.roles import INGREDIENTS, Role
from betonflow.reading.headers import number_duplicate_headers
from betonflow.reading.inputs import level_key
from betonflow.reading.numbers import Numbers, scan_numbers
from betonflow.reading.table import Table
from betonflow.reading.text import BLANK, FORMULA_ERROR, UNSAVED, distinct, text_of
from betonflow.reading.units import split_header

Kind = Literal["number", "text", "date", "empty"]

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4})([ t]\d\d?:.*)?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Column:
    """`name` is the header without its unit. `dashed` says that every blank is written as a dash.

    For numbers, `values` holds them; otherwise it holds positions in `levels`. Blanks are NaN.
    """

    position: int
    rows: np.ndarray
    header: str
    name: str
    meaning: Meaning
    unit: str
    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    dashed: bool = False

    @property
    def filled(self) -> np.ndarray:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def distinct(self) -> int:
        return len(pd.unique(self.filled))

    @cached_property
    def whole(self) -> bool:
        return self.kind == "number" and bool((self.filled == self.filled.round()).all())

    @cached_property
    def typical(self) -> float:
        """The median of the rows that have any."""
        return float(np.median(used)) if len(used := self.values[self.values > 0]) else 0.0

    def says(self, *concepts: str) -> bool:
        return self.meaning.says(*concepts)

    @property
    def of_a_material(self) -> bool:
        return self.says("material", "binder", *INGREDIENTS)


@dataclass(frozen=True)
class Verdict:
    """`doubt` is for "Please check": a guess that would matter if wrong, and how to reverse it."""

    use: Literal["target", "input", "source", "group", "left out"]
    why: str = ""
    role: Role | None = None
    unit: str = ""
    measured: bool = False
    blank: Literal["zero", "impute"] | None = None
    doubt: str = ""


def left_out(why: str, doubt: str = "") -> Verdict:
    return Verdict("left out", why, doubt=doubt)


def profile(table: Table, vocabulary: Vocabulary) -> list[Column]:
    return [
        _profile(table, position, header, vocabulary)
        for position, header in enumerate(number_duplicate_headers(table.headers))
    ]


def only_rows(columns: Sequence[Column], which: np.ndarray) -> list[Column]:
    """Without the levels that only other rows have."""
    return list(columns) if which.all() else [_only_rows(column, which) for column in columns]


def _only_rows(column: Column, which: np.ndarray) -> Column:
    values, column = column.values[which], replace(column, rows=column.rows[which])
    if np.isnan(values).all():
        return replace(column, kind="empty", values=values, levels=())
    if not column.levels:
        return replace(column, values=values)
    codes, kept = pd.factorize(values, sort=True)
    levels = tuple(column.levels[int(code)] for code in kept)
    return replace(column, values=np.where(codes < 0, np.nan, codes), levels=levels)


def _profile(table: Table, position: int, header: str, vocabulary: Vocabulary) -> Column:
    numbers = scan_numbers(table, position)
    unit = table.unit(position) or numbers.unit
    name = split_header(header)[0]
    facts = (position, table.rows, header, name, vocabulary.read(name), "" if unit == "-" else unit)
    # Formulas without a value count as numbers, so that their column is queried and not dropped.
    readable = numbers.are("number", "ambiguous", "other unit", "unsaved").sum()
    wordy = numbers.are("text")
    if not readable and not wordy.any():
        return Column(*facts, "empty", numbers.values)
    # A few words among numbers are typing errors, which reading refuses; they make no category.
    if wordy.sum() <= 0.2 * readable or (readable > wordy.sum() and _many(numbers.values)):
        dashed = "dash" in numbers.kinds and "blank" not in numbers.kinds
        return Column(*facts, "number", _finite(table, position, numbers), dashed=dashed)
    values, levels = _levels(table.cells[:, position])
    dated = is_date(table.cells[wordy.argmax(), position])
    return Column(*facts, "date" if dated else "text", values, levels)


def is_date(cell: object) -> bool:
    return isinstance(cell, datetime.date | datetime.time) or bool(_DATE.fullmatch(text_of(cell)))


def _many(values: np.ndarray) -> bool:
    return len(pd.unique(values)) > 12


def _finite(table: Table, position: int, numbers: Numbers) -> np.ndarray:
    """Unreadable cells must not pass for blanks, or their column would be left out, not queried."""
    values = np.where(np.isinf(numbers.values), np.nan, numbers.values)
    unclear = numbers.are("ambiguous", "other unit")
    cells = table.cells[unclear, position]
    values[unclear] = [float(re.sub(r"[^0-9]", "", text_of(cell)) or 0) / 1000 for cell in cells]
    unsaved = np.flatnonzero(numbers.are("unsaved"))
    values[unsaved] = unsaved + 0.5
    return values


def _levels(cells: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Levels in alphabetical order, each under its commonest spelling."""
    which, spellings = distinct(cells)
    keys = [level_key(cell) for cell in spellings]
    names = {keys[i]: text_of(spellings[i]) for i in np.argsort(np.bincount(which), kind="stable")}
    known = {k for k in keys if not FORMULA_ERROR.fullmatch(k)} - BLANK - {level_key(UNSAVED)}
    order = {key: i for i, key in enumerate(sorted(known))}
    values = np.array([order.get(key, np.nan) for key in keys], float)[which]
    return values, tuple(names[key] for key in order)
