"""Columns that name things rather than describe them: sources, mixes, specimens and remarks."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.data.ingest import MIN_GROUPS
from betonflow.drafting.columns import Column
from betonflow.drafting.roles import proposed

# Every level is a column to the kernel models, and needs rows to be learnt from.
FEW_LEVELS, MOST_LEVELS, ROWS_PER_LEVEL = 12, 40, 5
_CITATION = re.compile(r"\bet al\b|[^\W\d]\W+\(?(19|20)\d\d[a-z]?\)|doi\.org|^\[\d+\]$")


def find_source(columns: Sequence[Column]) -> Column | None:
    """A column of references. One that differs in most rows numbers the specimens instead."""
    named = [c for c in columns if _names(c, "source")]
    cited = [
        c
        for c in columns
        if c.levels
        and not c.says("remark")
        and np.mean([_cites(level) for level in c.levels[:100]]) > 0.6
    ]
    return next((c for c in named + cited if 1 < c.distinct <= len(c.values) / 2), None)


def find_mix_names(columns: Sequence[Column]) -> Column | None:
    named = [c for c in columns if _names(c, "mix") and not _is_category(c)]
    # Specimens that share a name share a mix.
    shared = [
        c
        for c in columns
        if _is_label(c) and c.meaning.only("specimen")
        if MIN_GROUPS <= c.distinct <= len(c.values) / 2
    ]
    return max(named + shared, key=lambda c: "mix" in c.meaning.words, default=None)


def not_an_input(column: Column, sources: np.ndarray | None) -> str | None:
    """Why a column cannot describe a new case, if it cannot."""
    values = np.nan_to_num(column.values) if proposed(column) else column.filled
    if column.kind == "empty":
        return "empty"
    blanks_differ = column.levels and len(values) < len(column.values)
    if (len(values) == 0 or np.ptp(values) == 0) and not blanks_differ:
        return "constant" if len(values) == len(column.values) else "has one value only"
    if column.kind == "date" or column.says("date") or _counts_time(column):
        return "a date"
    if column.says("remark"):
        return "free text"
    if _names(column, "source"):
        return "a reference"
    if _is_identifier(column):
        return "an identifier"
    if _is_label(column) and column.whole and not proposed(column) and _counts_up(column):
        return "a row number"
    if len(values) < 0.1 * len(column.values):
        return f"blank in {1 - len(values) / len(column.values):.0%} of rows"
    return _too_many_levels(column, sources) if column.levels else None


def _too_many_levels(column: Column, sources: np.ndarray | None) -> str | None:
    count, rows = len(column.levels), len(column.filled)
    if count > rows / 2 or np.median([len(level) for level in column.levels]) > 60:
        return "free text or an identifier"
    if count <= FEW_LEVELS:
        return None
    if (
        sources is not None
        and (pd.Series(column.values).groupby(sources).nunique() <= 1).mean() > 0.9
    ):
        return f"has {count} categories, which only tell the sources apart"
    if count > min(MOST_LEVELS, rows / ROWS_PER_LEVEL):
        return f"has {count:,} categories, too many to learn from"
    return None


def _is_label(column: Column) -> bool:
    return not column.unit and (column.kind == "text" or column.whole)


def _names(column: Column, concept: str) -> bool:
    return _is_label(column) and column.meaning.only(concept, "tag", "year", "amount")


def _is_identifier(column: Column) -> bool:
    if not _is_label(column):
        return False
    named = _names(column, "specimen") or _names(column, "mix")
    tagged = column.meaning.only("tag", "specimen", "source") or column.meaning.words[-1:] == (
        "id",
    )
    return tagged or (named and not _is_category(column))


def _is_category(column: Column) -> bool:
    """'Specimen' may hold cube and cylinder, and 'Mix' mortar and concrete."""
    # Names that differ only in a letter or a small number count specimens.
    stems = {re.sub(r"\b(\d{1,2}|\w)\b|(?<=\D)\d{1,2}\b|\W", "", level) for level in column.levels}
    worded = all(re.search(r"[^\W\d]{3}|[^\x00-\u2fff]", stem) for stem in stems)
    plain = column.says("mix") and not any(map(str.isdigit, "".join(column.levels)))
    return 0 < len(column.levels) <= FEW_LEVELS and (
        plain or (worded and len(stems) == len(column.levels))
    )


def _cites(text: str) -> bool:
    """A standard, such as ASTM C597 (2002), has a number before its year."""
    match = _CITATION.search(text)
    return match is not None and not any(map(str.isdigit, text[: match.start()]))


def _counts_up(column: Column) -> bool:
    steps = np.diff(column.filled)
    return column.distinct > 0.9 * len(column.values) and bool((np.abs(steps) == 1).mean() > 0.7)


def _counts_time(column: Column) -> bool:
    """Years, or the days since 1900 as which spreadsheets store recent dates."""
    if not column.whole or column.unit or column.says("modulus"):
        return False
    low, high = (1900, 2100) if column.says("year") else (40_000, 50_000)
    return bool(low < column.filled.min() and column.filled.max() < high)
