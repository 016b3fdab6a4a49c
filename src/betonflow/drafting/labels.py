"""Columns that name things rather than describe them: sources, mixes, specimens and remarks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.data.ingest import MIN_GROUPS
from betonflow.drafting import hints
from betonflow.drafting.columns import Column
from betonflow.drafting.roles import ingredient_hint

# Every level is a column to the kernel models, and needs rows to be learnt from.
FEW_LEVELS, MOST_LEVELS, ROWS_PER_LEVEL = 12, 40, 5


def find_source(columns: Sequence[Column]) -> Column | None:
    """A column of references. One that differs in most rows numbers the specimens instead."""
    named = [c for c in columns if _is_label(c) and c.says(hints.SOURCE)]
    cited = [
        c
        for c in columns
        if c.levels
        and not c.says(hints.REMARK)
        and np.mean([_cites(level) for level in c.levels[:100]]) > 0.6
    ]
    return next((c for c in named + cited if 1 < c.distinct <= len(c.values) / 2), None)


def find_mix_names(columns: Sequence[Column]) -> Column | None:
    named = [c for c in columns if _is_label(c) and c.says(hints.GROUP) and not _is_category(c)]
    # Specimens that share a name share a mix.
    shared = [
        c
        for c in columns
        if _is_label(c) and c.says(hints.SPECIMEN) and MIN_GROUPS <= c.distinct <= len(c.values) / 2
    ]
    return max(named + shared, key=lambda c: "mix" in c.words, default=None)


def not_an_input(column: Column, sources: np.ndarray | None) -> str | None:
    """Why a column cannot describe a new case, if it cannot."""
    amount = ingredient_hint(column)
    values = np.nan_to_num(column.values) if amount else column.filled
    if column.kind == "empty":
        return "empty"
    if len(pd.unique(values)) < 2:
        return "constant" if len(values) == len(column.values) else "has one value only"
    if column.kind == "date" or column.says(hints.DATE) or _date_serials(column):
        return "a date"
    if column.says(hints.REMARK):
        return "free text"
    if _is_label(column):
        if column.says(hints.SOURCE):
            return "a reference"
        if column.says(hints.IDENTIFIER) or (
            (column.says(hints.SPECIMEN) or column.says(hints.GROUP)) and not _is_category(column)
        ):
            return "an identifier"
        if column.whole and not amount and _counts_up(column):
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


def _is_category(column: Column) -> bool:
    """'Specimen' may hold cube and cylinder, and 'Mix' mortar and concrete."""
    return 0 < len(column.levels) <= FEW_LEVELS and not any(
        map(str.isdigit, "".join(column.levels))
    )


def _cites(text: str) -> bool:
    """A standard, such as ASTM C597 (2002), has a number before its year."""
    match = hints.CITATION.search(text)
    return match is not None and not any(map(str.isdigit, text[: match.start()]))


def _counts_up(column: Column) -> bool:
    steps = np.diff(column.filled)
    return column.distinct > 0.9 * len(column.values) and bool((np.abs(steps) == 1).mean() > 0.7)


def _date_serials(column: Column) -> bool:
    """Spreadsheets count days from 1900, which puts recent years in the forty thousands."""
    if not column.whole or column.unit or column.says(hints.KINDS["modulus"]):
        return False
    return bool(column.filled.min() > 40_000 and column.filled.max() < 50_000)
