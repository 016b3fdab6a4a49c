"""The rows around the data: titles, headers and units above it, summaries and remarks below."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import Any

import numpy as np

from betonflow.config.study import Variable
from betonflow.reading.grids import TOP_ROWS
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
    """The header's position, and how many of `wanted` it names. `stated` counts from 1."""
    candidates = islice(enumerate(rows), stated - 1, stated) if stated else enumerate(rows)
    ranks = []
    for i, row in islice(((i, row) for i, row in candidates if filled(row)), TOP_ROWS):
        words = [text_of(cell) for cell in row if _is_word(cell)]
        named = sum(bool(matches(variable, words)) for variable in wanted)
        ranks.append((named, len(words) >= filled(row) / 2, filled(row), -i))
        if named >= len(wanted) - (len(wanted) > 4) > 1:
            break
    return (-max(ranks)[3], max(ranks)[0]) if ranks else None


def read_heading(
    rows: Lines, header: int, body: list[int], wanted: Sequence[Variable]
) -> tuple[list[str], list[str], list[int]]:
    """The headers, the units, and the numbers of the rows below the header that went into them."""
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
        units = _band_units(texts(header - 1), headers)
        headers = _join(texts(header - 1), headers, wanted)
    for i, row in zip(body[:2], sample, strict=False):
        said = [row[j] for j in numeric if _is_word(row[j])]
        if not said or not _no_numbers(row):
            break
        # A header that is merged over two rows stands in both.
        new = [text if text != name else "" for text, name in zip(row, headers, strict=True)]
        known = sum(bool(unit_of(text)) or text[0] in "([" for text in new if _is_word(text))
        if known and 2 * known >= sum(map(_is_word, new)):
            units = [_unit_cell(text) for text in new]
        elif any(new[j] and not headers[j] for j in numeric):
            units = [
                own or unit for own, unit in zip(units, _band_units(headers, row), strict=True)
            ]
            headers = _join(headers, row, wanted)
        elif 2 * sum(not _STARTS_AS_NUMBER.match(text) for text in said) <= len(numeric):
            break
        used.append(i + 1)
    return headers, units, used


def not_data(rows: Lines, header: int, body: list[int]) -> list[int]:
    """The numbers of repeated headers, remarks below the table, and rows such as 'Average'."""
    usual = np.median([filled(rows[i]) for i in body[:50]] or 0)
    firsts = [next(cell for cell in rows[i] if cell != "") for i in body]
    counts = Counter(firsts)
    labels = {c for c in counts if _is_word(c) and _SUMMARY.fullmatch(key_of(c))}
    skipped, below_table = [], True
    for i, first in zip(reversed(body), reversed(firsts), strict=True):
        row = rows[i]
        # 'average' may also be a level, and then it heads many rows that are as full as the rest.
        summary = first in labels and (
            filled(row) < usual - 1 or (below_table and counts[first] == 1)
        )
        remark = below_table and filled(row) == 1 < filled(rows[header]) - 1 and _is_word(first)
        if summary or remark or row == rows[header]:
            skipped.append(i + 1)
        else:
            below_table = False
    return skipped[::-1]


def has_content(row: Sequence[Any]) -> bool:
    """A row of dashes is a rule, or says that there are no units."""
    return any(not isinstance(cell, str) or cell.strip(" \t\xa0\x00\x1a-–—") for cell in row)


def filled(row: Sequence[Any]) -> int:
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)


def _unit_cell(text: str) -> str:
    return (unit_of(text) or text.strip("()[] ")) if _is_word(text.strip("()[] ")) else ""


def _bands(upper: list[str]) -> list[str]:
    return list(accumulate(upper, lambda a, b: b or a, initial=""))[1:]


def _band_units(upper: list[str], lower: list[str]) -> list[str]:
    """'7 d' has the unit of the header above it."""
    pairs = zip(_bands(upper), lower, strict=True)
    return [split_header(band)[1] if _BARE_AGE.fullmatch(name) else "" for band, name in pairs]


def _join(upper: list[str], lower: list[str], wanted: Sequence[Variable]) -> list[str]:
    """Two rows of headers as one. The upper fills gaps, and names what '7 days' is of."""
    counts = Counter(map(key_of, lower))
    bands = _bands(upper)

    def asked(name: str) -> bool:
        return any(matches(variable, [name]) for variable in wanted)

    bare = [bool(_BARE_AGE.fullmatch(name)) for name in lower]
    # Ages stay bare under a band where one of them is asked for in that form.
    plain = {b for b, name, age in zip(bands, lower, bare, strict=True) if age and asked(name)}
    joined = []
    for top, band, name, age in zip(upper, bands, lower, bare, strict=True):
        whole = f"{band} {name}".strip()
        vague = counts[key_of(name)] > 1 or (age and (band not in plain or asked(whole)))
        joined.append(whole if name and vague else name or top)
    return joined


def _is_word(cell: Any) -> bool:
    if not isinstance(cell, str) or not re.search(r"[^\d\s.,eE+-]|^[eE]$", cell):
        return False
    return key_of(cell) not in BLANK | {"na"}


def _no_numbers(row: Sequence[Any]) -> bool:
    return not any(_STARTS_AS_NUMBER.match(text_of(c)) and not _is_word(c) for c in row)
