"""Reading the columns that are labels: sources, mixes, batches, dates, names and remarks."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from betonflow.data.groups import label_rows
from betonflow.data.splits import MIN_GROUPS
from betonflow.drafting.columns import FEW_LEVELS, Column, Kind
from betonflow.drafting.readings import (
    Reading,
    Topic,
    Use,
    column_used_as,
    header_says,
    values_show,
)
from betonflow.mix.classes import parse_class
from betonflow.reading.measurements import MOST_SPECIMENS
from betonflow.reading.quantities import names_casting_date, names_label, names_testing_date

# Every level is a column to the kernel models, and needs a few rows to be learnt from.
_MOST_LEVELS, _ROWS_PER_LEVEL = 60, 3
_CITATION = re.compile(r"\bet al\b|[^\W\d]\W+\(?(19|20)\d\d[a-z]?\)|doi\.org|^\[\d+\]$")


def find_label_columns(
    columns: Sequence[Column], choices: Mapping[Column, Reading]
) -> dict[Column, Reading]:
    """Find the source, casting date, batch, mix code and class, unless the user has named them."""
    found: dict[Column, Reading] = {}

    def column_for(use: Use) -> Column | None:
        return column_used_as(use, {**choices, **found})

    def free() -> list[Column]:
        return [
            column for column in columns if column not in found and column.kind is not Kind.EMPTY
        ]

    if not column_for(Use.SOURCE):
        found |= _source(free())
    if not column_for(Use.DATE):
        found |= _casting_date(free())
    if not column_for(Use.BATCH):
        found |= _batch(free(), column_for(Use.DATE))
    is_register = bool(column_for(Use.DATE) or column_for(Use.BATCH))
    if not column_for(Use.MIX):
        found |= _mix_code(free(), is_register=is_register)
    if is_register and not column_for(Use.CLASS):
        found |= _strength_class(free())
    return found


def read_name(column: Column) -> Reading | None:
    """Return the reading of a column that only names or numbers the rows, or else None."""
    rows = len(column.filled)
    if column.kind is Kind.DATE:
        return Reading(Use.LEFT_OUT, values_show("a date"))
    if (
        column.says("year")
        and column.is_whole
        and 1900 < column.filled.min() <= column.filled.max() < 2100
    ):
        return Reading(Use.LEFT_OUT, header_says("a year") + values_show("it holds years"))
    if _counts_up(column):
        return Reading(Use.LEFT_OUT, values_show("a row number"))
    if column.unit or column.distinct == 1:
        return None
    is_text = column.kind is Kind.TEXT
    if is_text and column.says("remark"):
        is_free = column.distinct > FEW_LEVELS or rows < 0.8 * len(column.values)
        return Reading(
            Use.LEFT_OUT, header_says("a remark") + values_show("free text", is_free), Topic.LABEL
        )
    if is_text and (column.distinct > max(rows / 2, 3) or _is_prose(column)):
        return Reading(Use.LEFT_OUT, values_show("free text or an identifier"))
    if _header_is_a_name(column):
        many = column.distinct > FEW_LEVELS and (
            is_text or column.is_whole or column.distinct > 0.9 * rows
        )
        evidence = header_says("an identifier") + values_show(
            "it holds names",
            many or (is_text and column.says("bookkeeping") and column.distinct > 2),
        )
        return Reading(Use.LEFT_OUT, evidence, Topic.LABEL)
    if is_text and column.distinct > max(FEW_LEVELS, min(_MOST_LEVELS, rows / _ROWS_PER_LEVEL)):
        evidence = values_show(f"has {column.distinct:,} categories, too many to learn from")
        return Reading(Use.LEFT_OUT, evidence, Topic.LABEL)
    return None


def _source(columns: Sequence[Column]) -> dict[Column, Reading]:
    """Of several columns of references, take the one that tells the most sources apart."""
    readings = {}
    for column in columns:
        named = _can_be_label(column) and names_label(column.meaning, "source")
        cites = bool(column.levels) and not column.says("remark", "coded") and _cites(column)
        # A column that differs in nearly every row numbers the specimens instead.
        if (named or cites) and 1 < column.distinct <= 0.7 * len(column.values):
            shared = column.distinct <= len(column.values) / 2
            evidence = header_says("its header", named) + values_show("holds references", shared)
            readings[column] = Reading(Use.SOURCE, evidence, Topic.LABEL)
    best = max(readings, key=lambda c: (readings[c].is_sure, c.distinct), default=None)
    return {best: readings[best]} if best else {}


def _casting_date(columns: Sequence[Column]) -> dict[Column, Reading]:
    dates = [column for column in columns if column.kind is Kind.DATE and column.distinct > 1]
    named = [column for column in dates if names_casting_date(column.meaning)]
    others = [c for c in dates if c.meaning.only("date") and not names_testing_date(c.meaning)]
    if not (candidates := named or others):
        return {}
    evidence = header_says("the casting date", len(named) == 1) + values_show("holds dates")
    return {candidates[0]: Reading(Use.DATE, evidence, Topic.LABEL)}


def _batch(columns: Sequence[Column], date: Column | None) -> dict[Column, Reading]:
    """In a table with dates, a sample's number can stand in for a ticket's."""
    labels = [column for column in columns if _can_be_label(column)]
    named = [column for column in labels if names_label(column.meaning, "batch")]
    samples = [
        c for c in labels if date and c.says("sample") and names_label(c.meaning, "specimen")
    ]
    for column in (*named, *samples):
        filled = ~np.isnan(column.values)
        sizes = np.bincount(label_rows([c.values[filled] for c in (column, date) if c]))
        if len(sizes) >= MIN_GROUPS and sizes.max() <= MOST_SPECIMENS:
            evidence = header_says("its header", column in named) + values_show(
                "a few rows have each name"
            )
            return {column: Reading(Use.BATCH, evidence, Topic.LABEL)}
    return {}


def _mix_code(columns: Sequence[Column], *, is_register: bool) -> dict[Column, Reading]:
    """Rows that share a name share a mix. A few names are mixes only at a plant."""
    binder = next((column for column in columns if column.ingredients == ("cement",)), None)
    found = []
    for column in filter(_can_be_label, columns):
        named = names_label(column.meaning, "mix") or names_label(column.meaning, "batch")
        if not (named or column.meaning.only("specimen")) or column.distinct > 0.7 * len(
            column.values
        ):
            continue
        at_a_plant = named and is_register and (binder is None or _is_steady_within(binder, column))
        if at_a_plant or (column.distinct >= MIN_GROUPS and not _holds_words_for_kinds(column)):
            found.append(column)
    if not found:
        return {}
    best = max(found, key=lambda column: (column.says("mix"), not column.says("specimen")))
    is_one_mix = binder is None or _is_steady_within(binder, best)
    evidence = header_says("its header") + values_show("rows share its names", is_one_mix)
    return {best: Reading(Use.MIX, evidence, Topic.LABEL)}


def _strength_class(columns: Sequence[Column]) -> dict[Column, Reading]:
    for column in columns:
        holds_classes = (
            bool(column.levels) and np.mean([bool(parse_class(t)) for t in column.levels]) > 0.5
        )
        named = (
            column.says("specified") and not column.is_of_a_material and not column.says("fresh")
        )
        names_strength = named and column.says("strength", "characteristic")
        # In a register, a strength with only a few round values, such as f'c, is the specified one.
        names_strength |= (
            column.test == "compressive"
            and column.is_whole
            and column.distinct <= FEW_LEVELS
            and not (column.filled % 5).any()
        )
        if holds_classes or (names_strength and column.distinct <= 30):
            evidence = header_says("the specified strength", named) + values_show(
                "holds classes", holds_classes or column.is_whole
            )
            return {column: Reading(Use.CLASS, evidence, Topic.LABEL)}
    return {}


def _can_be_label(column: Column) -> bool:
    return not column.unit and (column.kind is Kind.TEXT or column.is_whole)


def _header_is_a_name(column: Column) -> bool:
    meaning = column.meaning
    if any(names_label(meaning, concept) for concept in ("source", "batch", "tag")):
        return True
    if (
        names_label(meaning, "specimen")
        or names_label(meaning, "mix")
        or meaning.only("tag", "specimen", "mix")
    ):
        is_measurement = column.is_number and not column.is_whole and not column.says("tag")
        return not (is_measurement or _holds_words_for_kinds(column))
    is_numbered = meaning.words[-1:] == ("id",) or (
        column.says("tag") and column.distinct > 0.9 * len(column.values)
    )
    is_bookkeeping = column.says("bookkeeping") and not column.says(
        "temperature", "curing", "geometry"
    )
    return _can_be_label(column) and (is_numbered or is_bookkeeping)


def _holds_words_for_kinds(column: Column) -> bool:
    """Return whether the levels are words, such as cube and cylinder, and not names such as S1."""
    if not 0 < len(column.levels) <= FEW_LEVELS:
        return False
    stems = {re.sub(r"\b(\d{1,2}|\w)\b|(?<=\D)\d{1,2}\b|\W", "", level) for level in column.levels}
    are_words = all(re.search(r"[^\W\d]{3}|[^\x00-\u2fff]", stem) for stem in stems)
    has_no_digits = column.says("mix") and not re.search(r"\d", "".join(column.levels))
    return has_no_digits or (are_words and len(stems) == len(column.levels))


def _is_steady_within(amount: Column, names: Column) -> bool:
    """Return whether an amount stays near its median under each name, as it does for one mix."""
    medians = pd.Series(amount.values).groupby(names.values).transform("median").to_numpy()
    return bool(np.isclose(amount.values, medians, rtol=0.1, equal_nan=True).mean() >= 0.9)


def _cites(column: Column) -> bool:
    """A standard, such as ASTM C597 (2002), has a number before its year, and is no citation."""
    found = [(text, _CITATION.search(text)) for text in column.levels[:100]]
    cited = sum(bool(m and not re.search(r"\d", text[: m.start()])) for text, m in found)
    return cited > 0.6 * len(found)


def _is_prose(column: Column) -> bool:
    return bool(np.median([len(level) for level in column.levels]) > 60)


def _counts_up(column: Column) -> bool:
    if not column.is_whole or column.unit or column.distinct <= 0.9 * len(column.values):
        return False
    return not column.ingredients and bool((np.abs(np.diff(column.filled)) == 1).mean() > 0.7)
