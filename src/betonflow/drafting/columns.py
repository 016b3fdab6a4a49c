"""A profile of each column: what its header means, and what kind of values it holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from betonflow.mix.roles import INGREDIENTS, Role
from betonflow.reading.dates import SERIAL_DAYS, looks_like_date
from betonflow.reading.headers import number_duplicate_headers
from betonflow.reading.inputs import level_key
from betonflow.reading.numbers import Numbers, scan_numbers
from betonflow.reading.quantities import (
    named_ingredients,
    named_test,
    names_casting_date,
    names_label,
    names_testing_date,
)
from betonflow.reading.table import Table
from betonflow.reading.text import BLANK, FORMULA_ERROR, UNSAVED, distinct, text_of
from betonflow.reading.units import split_header, unit_of
from betonflow.reading.vocabulary import Meaning, Vocabulary

# A category with no more levels than this is always worth keeping.
FEW_LEVELS = 12
_MOST_PAIRS = 2000
_NAMED = ("source", "mix", "batch", "specimen")


class Kind(Enum):
    NUMBER = auto()
    TEXT = auto()
    DATE = auto()
    EMPTY = auto()


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table. `name` is its header without the unit.

    `values` holds its numbers or, for text, each cell's position in `levels`. Blanks are NaN.
    `dashed` says that every blank is written as a dash.
    """

    position: int
    header: str
    name: str
    meaning: Meaning
    unit: str
    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    dashed: bool = False

    @property
    def is_number(self) -> bool:
        return self.kind is Kind.NUMBER

    @property
    def filled(self) -> np.ndarray:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def distinct(self) -> int:
        return len(pd.unique(self.filled))

    @cached_property
    def is_whole(self) -> bool:
        return self.is_number and bool((self.filled == self.filled.round()).all())

    @cached_property
    def typical(self) -> float:
        """The median of the positive values, so of the mixes that contain any of an ingredient."""
        positive = self.values[self.values > 0]
        return float(np.median(positive)) if len(positive) else 0.0

    def says(self, *concepts: str) -> bool:
        return self.meaning.says(*concepts)

    @property
    def ingredients(self) -> tuple[Role, ...]:
        """The ingredients that the header could be the amount of, in whatever unit."""
        return named_ingredients(self.meaning, self.unit) if self.is_number else ()

    @property
    def test(self) -> str | None:
        """The mechanical test that the header names. A sand's modulus, a small number, is none."""
        kind = named_test(self.meaning, self.unit) if self.is_number else None
        return None if kind == "modulus" and not self.unit and self.typical < 10 else kind

    @property
    def is_of_a_material(self) -> bool:
        """Whether the header is about an ingredient or the reinforcement, and not the concrete."""
        return self.says("material", "reinforcement", "binder", *INGREDIENTS)

    @property
    def examples(self) -> str:
        """A few of its values, for a question."""
        if self.levels:
            return ", ".join(level[:20] for level in self.levels[:3]) + ", …" * (
                len(self.levels) > 3
            )
        values = np.unique(self.filled)
        if len(values) <= 5:
            return ", ".join(f"{value:.4g}" for value in values)
        return f"{values[0]:.5g} to {values[-1]:.5g}"


def paired(first: Column, second: Column) -> tuple[np.ndarray, np.ndarray]:
    """Return the values in the rows that have both, thinned evenly if there are many."""
    both = np.flatnonzero(~np.isnan(first.values + second.values))
    both = both[np.linspace(0, len(both) - 1, min(len(both), _MOST_PAIRS)).astype(int)]
    return first.values[both], second.values[both]


def rank_correlation(first: Column, second: Column) -> float:
    """Return Spearman's correlation, or 0 if there are too few values to tell."""
    x, y = paired(first, second)
    if len(x) < 8 or not (np.ptp(x) and np.ptp(y)):
        return 0.0
    return float(np.corrcoef(pd.Series(x).rank(), pd.Series(y).rank())[0, 1])


def profile(table: Table, vocabulary: Vocabulary) -> list[Column]:
    return [
        profile_column(table, position, vocabulary, header)
        for position, header in enumerate(number_duplicate_headers(table.headers))
    ]


def profile_column(table: Table, position: int, vocabulary: Vocabulary, header: str) -> Column:
    numbers, name = scan_numbers(table, position), split_header(header)[0]
    unit = table.unit(position) or numbers.unit
    meaning = vocabulary.read(split_header(table.headers[position])[0])
    column = Column(
        position, header, name, meaning, "" if unit == "-" else unit, Kind.EMPTY, numbers.values
    )
    # Formulas without a value count as numbers, so that reading refuses them by name.
    readable = numbers.are("number", "ambiguous", "other unit", "unsaved").sum()
    is_text = numbers.are("text")
    if not readable and not is_text.any():
        return column
    # A few words among numbers are typing errors, which reading refuses. They make no category.
    is_mostly_numbers = is_text.sum() <= 0.2 * readable or (
        readable > is_text.sum() and _many(numbers.values)
    )
    is_names = meaning.only("tag", *_NAMED) or any(names_label(meaning, own) for own in _NAMED)
    stated = unit_of(table.unit(position))
    if is_mostly_numbers and not (is_names and is_text.any() and not stated):
        dashed = "dash" in numbers.kinds and "blank" not in numbers.kinds
        column = replace(
            column, kind=Kind.NUMBER, values=_finite(table, position, numbers), dashed=dashed
        )
        return replace(column, kind=Kind.DATE) if _holds_day_numbers(column) else column
    values, levels = _levels(table.cells[:, position])
    some = table.cells[np.flatnonzero(is_text)[:20], position]
    is_date = np.mean([looks_like_date(cell) for cell in some]) > 0.5
    kind = Kind.DATE if is_date else Kind.TEXT
    return replace(column, kind=kind, values=values, levels=levels, unit=stated)


def only_rows(columns: Sequence[Column], which: np.ndarray) -> list[Column]:
    """Restrict the columns to some rows, and drop the levels that only other rows have."""
    return list(columns) if which.all() else [_only_rows(column, which) for column in columns]


def _only_rows(column: Column, which: np.ndarray) -> Column:
    values = column.values[which]
    if np.isnan(values).all():
        return replace(column, kind=Kind.EMPTY, values=values, levels=())
    if not column.levels:
        return replace(column, values=values)
    codes, kept = pd.factorize(values, sort=True)
    levels = tuple(column.levels[int(code)] for code in kept)
    return replace(column, values=np.where(codes < 0, np.nan, codes), levels=levels)


def _holds_day_numbers(column: Column) -> bool:
    """Return whether dates were saved as a spreadsheet's day numbers, or written as 20240131."""
    meaning = column.meaning
    if not (column.says("date") or names_casting_date(meaning) or names_testing_date(meaning)):
        return False
    low, high = (column.filled.min(), column.filled.max()) if len(column.filled) else (0, 0)
    return SERIAL_DAYS[0] < low <= high < SERIAL_DAYS[1] or 1.9e7 < low <= high < 2.1e7


def _many(values: np.ndarray) -> bool:
    return len(pd.unique(values)) > 12


def _finite(table: Table, position: int, numbers: Numbers) -> np.ndarray:
    """Put stand-ins in unreadable cells. As blanks they could get their column left out unasked."""
    values = np.where(np.isinf(numbers.values), np.nan, numbers.values)
    unclear = numbers.are("ambiguous", "other unit")
    cells = table.cells[unclear, position]
    values[unclear] = [float(re.sub(r"[^0-9]", "", text_of(cell)) or 0) / 1000 for cell in cells]
    unsaved = np.flatnonzero(numbers.are("unsaved"))
    values[unsaved] = unsaved + 0.5
    return values


def _levels(cells: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return each cell's level, and the levels in alphabetical order as most often spelled."""
    which, spellings = distinct(cells)
    keys = [level_key(cell) for cell in spellings]
    names = {keys[i]: text_of(spellings[i]) for i in np.argsort(np.bincount(which), kind="stable")}
    known = {k for k in keys if not FORMULA_ERROR.fullmatch(k)} - BLANK - {level_key(UNSAVED)}
    order = {key: i for i, key in enumerate(sorted(known))}
    values = np.array([order.get(key, np.nan) for key in keys], float)[which]
    return values, tuple(names[key] for key in order)
