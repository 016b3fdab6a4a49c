"""Finding the rows that are not data: titles, headers and units above, summaries below."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import Any

import numpy as np

from betonflow.config.study import Variable
from betonflow.reading.grids import HEADER_SEARCH_ROWS
from betonflow.reading.headers import matches
from betonflow.reading.text import BLANK, key_of, text_of
from betonflow.reading.units import split_header, unit_of

Lines = list[Sequence[Any]]

_STARTS_AS_NUMBER = re.compile(r"[-+−]?[.,]?\d")
_BARE_AGE = re.compile(r"\d+[ -]?(d|days?|h|天|tage)?", re.I)
_SUMMARY = re.compile(
    r"(mean|average|avg|median|total|sum|count|min(imum)?|max(imum)?|sd|cov|st(d|andard)?\.? ?"
    r"(dev(iation)?)?|mittelwert|summe|moyenne|media|média|promedio)( values?)?:?"
)


def find_header(
    rows: Lines, stated: int | None, wanted: Sequence[Variable]
) -> tuple[int, int] | None:
    """Return the index of the header row, and how many of `wanted` it names.

    `stated` is the row that the user gave, counted from 1. Otherwise the top rows are ranked: by
    the number of wanted columns that they name, then by being mostly words, then by the number of
    filled cells, and the earlier row wins a tie. Return None if all candidates are empty.
    """
    candidates = islice(enumerate(rows), stated - 1, stated) if stated else enumerate(rows)
    ranks = []
    for i, row in islice(((i, row) for i, row in candidates if filled(row)), HEADER_SEARCH_ROWS):
        words = [text_of(cell) for cell in row if _is_word(cell)]
        named = sum(bool(matches(variable, words)) for variable in wanted)
        ranks.append((named, len(words) >= filled(row) / 2, filled(row), -i))
        # Stop at a row that names all wanted columns, or all but one if there are over four.
        enough = len(wanted) - 1 if len(wanted) > 4 else len(wanted)
        if enough > 1 and named >= enough:
            break
    if not ranks:
        return None
    named, _, _, negated_index = max(ranks)
    return -negated_index, named


def read_heading(
    rows: Lines, header: int, body: list[int], wanted: Sequence[Variable]
) -> tuple[list[str], list[str], list[int]]:
    """Read the headers and units, which may be spread over several rows.

    The row above the header row may hold headers of column groups, and the two rows below it may
    hold units or further headers. `body` has the indexes of the non-empty rows below the header.

    Return the headers, the units, and the numbers (from 1) of the rows of `body` that were used.
    """
    # Formatting often stretches a sheet far beyond its last value.
    width = 0
    for row in (rows[i] for i in (header, *body)):
        if row[width:].count("") < len(row) - width and filled(row[width:]):
            width = max(j for j, cell in enumerate(row, 1) if filled([cell]))

    def texts(i: int) -> list[str]:
        return [*map(text_of, rows[i][:width]), *[""] * width][:width]

    sample = [texts(i) for i in body[:20]]
    numeric = [j for j in range(width) if any(_STARTS_AS_NUMBER.match(row[j]) for row in sample)]
    headers, units, used = texts(header), [""] * width, []
    if header and filled(rows[header - 1]) > 1 and _no_numbers(rows[header - 1]):
        units = _units_from_upper_row(texts(header - 1), headers)
        headers = _join_header_rows(texts(header - 1), headers, wanted)
    for i, row in zip(body[:2], sample, strict=False):
        words = [row[j] for j in numeric if _is_word(row[j])]
        if not words or not _no_numbers(row):
            break
        # A header that is merged over two rows stands in both.
        new = [text if text != name else "" for text, name in zip(row, headers, strict=True)]
        unit_cells = sum(bool(unit_of(text)) or text[0] in "([" for text in new if _is_word(text))
        if unit_cells and 2 * unit_cells >= sum(map(_is_word, new)):
            units = [_unit_cell(text) for text in new]
        elif any(new[j] and not headers[j] for j in numeric):
            units = [
                existing or unit
                for existing, unit in zip(units, _units_from_upper_row(headers, row), strict=True)
            ]
            headers = _join_header_rows(headers, row, wanted)
        elif 2 * sum(not _STARTS_AS_NUMBER.match(text) for text in words) <= len(numeric):
            break
        used.append(i + 1)
    return headers, units, used


def find_non_data_rows(rows: Lines, header: int, body: list[int]) -> list[int]:
    """Return the numbers (from 1) of repeated headers, closing remarks and rows like 'Average'."""
    usual_filled = np.median([filled(rows[i]) for i in body[:50]] or 0)
    first_cells = [next(cell for cell in rows[i] if cell != "") for i in body]
    counts = Counter(first_cells)
    labels = {c for c in counts if _is_word(c) and _SUMMARY.fullmatch(key_of(c))}
    skipped, below_table = [], True
    for i, first in zip(reversed(body), reversed(first_cells), strict=True):
        row = rows[i]
        # 'average' may also be a level of a category. So the row counts as a summary only if it is
        # emptier than usual, or if it is below the data and no other row starts with that word.
        summary = first in labels and (
            filled(row) < usual_filled - 1 or (below_table and counts[first] == 1)
        )
        remark = below_table and filled(row) == 1 < filled(rows[header]) - 1 and _is_word(first)
        if summary or remark or row == rows[header]:
            skipped.append(i + 1)
        else:
            below_table = False
    return skipped[::-1]


def has_content(row: Sequence[Any]) -> bool:
    """Return whether a row holds more than blanks and dashes.

    A row of dashes is a horizontal rule, or a row of units that has none.
    """
    return any(not isinstance(cell, str) or cell.strip(" \t\xa0\x00\x1a-–—") for cell in row)


def filled(row: Sequence[Any]) -> int:
    """Count the cells of a row that are not blank."""
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)


def _unit_cell(text: str) -> str:
    return (unit_of(text) or text.strip("()[] ")) if _is_word(text.strip("()[] ")) else ""


def _fill_right(upper: list[str]) -> list[str]:
    """Fill each blank header from its left, since a group's header spans several columns."""
    return list(accumulate(upper, lambda a, b: b or a, initial=""))[1:]


def _units_from_upper_row(upper: list[str], lower: list[str]) -> list[str]:
    """Return the group header's unit for each column whose own header is an age like '7 d'."""
    pairs = zip(_fill_right(upper), lower, strict=True)
    return [split_header(group)[1] if _BARE_AGE.fullmatch(name) else "" for group, name in pairs]


def _join_header_rows(upper: list[str], lower: list[str], wanted: Sequence[Variable]) -> list[str]:
    """Join two rows of headers into one.

    The lower header is used where it is enough. It is prefixed with its group's header if it is a
    duplicate or only an age, as in 'Strength' above '7 days'. The upper header fills any gap.
    """
    counts = Counter(map(key_of, lower))
    groups = _fill_right(upper)

    def is_wanted(name: str) -> bool:
        return any(matches(variable, [name]) for variable in wanted)

    is_age = [bool(_BARE_AGE.fullmatch(name)) for name in lower]
    # If the study asks for an age by its bare header ('7 d'), that group's ages get no prefix.
    unprefixed_groups = {
        g for g, name, age in zip(groups, lower, is_age, strict=True) if age and is_wanted(name)
    }
    joined = []
    for top, group, name, age in zip(upper, groups, lower, is_age, strict=True):
        prefixed = f"{group} {name}".strip()
        needs_prefix = counts[key_of(name)] > 1 or (
            age and (group not in unprefixed_groups or is_wanted(prefixed))
        )
        joined.append(prefixed if name and needs_prefix else name or top)
    return joined


def _is_word(cell: Any) -> bool:
    """Return whether a cell is text that is neither a number nor a word for a blank."""
    if not isinstance(cell, str) or not re.search(r"[^\d\s.,eE+-]|^[eE]$", cell):
        return False
    return key_of(cell) not in BLANK | {"na"}


def _no_numbers(row: Sequence[Any]) -> bool:
    return not any(_STARTS_AS_NUMBER.match(text_of(c)) and not _is_word(c) for c in row)
