"""The table within a file: its sheet, its headers and units, and the rows that are data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from betonflow.data.grids import TOP_ROWS, Grid, read_grids, refuse_size
from betonflow.data.headers import matches
from betonflow.data.text import BLANK, key_of, listed, quoted, rows_named, setting, text_of
from betonflow.data.units import split_header, unit_of
from betonflow.errors import UserError
from betonflow.study import Layout, Variable

_STARTS_AS_NUMBER = re.compile(r"[-+−]?[.,]?\d")
_SUMMARY = re.compile(
    r"(mean|average|avg|median|total|sum|count|min(imum)?|max(imum)?|sd|cov|st(d|andard)?\.? ?"
    r"(dev(iation)?)?|mittelwert|summe|moyenne|media|média|promedio)( values?)?:?"
)


@dataclass(frozen=True)
class Table:
    """Cells as they were found, with "" for an empty one. `rows` is how messages name each row.

    `units` come from a row of units, `decimal` is the mark that the user stated, and `separator`
    is that of a text file.
    """

    origin: str
    headers: tuple[str, ...]
    units: tuple[str, ...]
    rows: np.ndarray
    cells: np.ndarray
    decimal: str | None = None
    separator: str | None = None
    sheet: str | None = None
    notes: tuple[str, ...] = ()

    def take(self, which: np.ndarray) -> Self:
        return replace(self, rows=self.rows[which], cells=self.cells[which])

    def unit(self, column: int) -> str:
        return split_header(self.headers[column])[1] or self.units[column]

    def fault(self, row: int, column: int, problem: str) -> UserError:
        """An error about one cell, whose content starts the sentence."""
        place = f"{self.origin}, row {self.rows[row]}, column {quoted(self.headers[column])}"
        return UserError(f"{place}: {quoted(self.cells[row, column])} {problem}.")

    def locate(self, variables: Sequence[Variable]) -> list[int]:
        """Each variable's column."""
        found = [matches(variable, self.headers) for variable in variables]
        if missing := [v.column for v, at in zip(variables, found, strict=True) if not at]:
            taken = {j for columns in found for j in columns}
            others = {key_of(h): h for j, h in enumerate(self.headers) if h and j not in taken}
            close = get_close_matches(key_of(missing[0]), others, n=1)
            hint = f" Is {quoted(others[close[0]])} meant?" if close else ""
            have = listed([quoted(header) for header in self.headers if header] or ["none"], 30)
            raise UserError(
                f"{self.origin} has no column {listed([quoted(name) for name in missing], 10)}."
                f"{hint} Its columns are {have}."
            )
        uses = Counter(j for columns in found for j in columns)
        for variable, columns in zip(variables, found, strict=True):
            if len(columns) > 1:
                both = listed([f"{quoted(self.headers[j])} (column {j + 1})" for j in columns])
                name = quoted(variable.column)
                raise UserError(f"{self.origin}: {both} could each be {name}. Rename one.")
            if uses[columns[0]] > 1:
                name = quoted(self.headers[columns[0]])
                raise UserError(f"{self.origin}: the column {name} is asked for in two ways.")
        return [columns[0] for columns in found]


def open_table(
    path: Path, layout: Layout, wanted: Sequence[Variable], *, name: str, limited: bool = True
) -> Table:
    """Read the table whose headers best match `wanted`. `limited` applies the training limits."""
    best: list[tuple[Grid, int]] = []
    most = -1
    for grid in read_grids(path, name, layout, limited=limited):
        if header := _find_header(grid, layout.header_row, wanted):
            row, score = header
            if score > most:
                best, most = [], score
            if score == most:
                best.append((grid, row))
    if not best and layout.header_row:
        raise UserError(
            f"{name}: row {layout.header_row} is empty. Correct {setting('header_row')}."
        )
    if not best:
        raise UserError(f"{name} is empty.")
    if len(best) > 1:
        sheets = listed([quoted(grid.sheet) for grid, _ in best], 20)
        problem = "each have" if most else "all lack"
        raise UserError(
            f"{name}: the sheets {sheets} {problem} the column {quoted(wanted[0].column)}. "
            f"Choose one with {setting('sheet')}."
        )
    return _cut(*best[0], layout, limited)


def _find_header(
    grid: Grid, stated: int | None, wanted: Sequence[Variable]
) -> tuple[int, int] | None:
    """The header's position, and how many of `wanted` it names."""
    start, count = (stated - 1, 1) if stated else (0, None)
    rows = islice(enumerate(grid.rows), start, count and start + count)
    ranks = []
    for i, row in islice(((i, row) for i, row in rows if _filled(row)), TOP_ROWS):
        words = list({text_of(cell) for cell in row if _is_word(cell)})
        named = sum(bool(matches(variable, words)) for variable in wanted)
        ranks.append((named, len(words) >= _filled(row) / 2, _filled(row), -i))
        if named == len(wanted) > 1:
            break
    return (-max(ranks)[3], max(ranks)[0]) if ranks else None


def _cut(grid: Grid, header: int, layout: Layout, limited: bool) -> Table:
    notes = list(grid.notes)
    body = [i for i in range(header + 1, len(grid.rows)) if _has_content(grid.rows[i])]
    if limited:
        refuse_size(grid.origin, rows=len(body) - TOP_ROWS)
    if grid.separator:
        notes += _check_lengths(grid, header, body)
    width = max(len(grid.rows[i]) for i in (header, *body))
    headers, units, used = _read_heading(grid, header, body, width)
    if above := [i + 1 for i in range(header) if _has_content(grid.rows[i])]:
        notes.append(
            f"The headers are in row {header + 1}; no data is read from {rows_named(above)}."
        )
    if used:
        notes.append(f"Read as units or further headers, not as data: {rows_named(used)}.")
    body = body[len(used) :]
    if skipped := _not_data(grid, header, body):
        notes.append(f"Left out as summaries, remarks or repeated headers: {rows_named(skipped)}.")
        body = sorted(set(body) - {row - 1 for row in skipped})
    if not body:
        raise UserError(f"{grid.origin} has no rows of data below the headers in row {header + 1}.")
    # Formatting often stretches a sheet far beyond its last value.
    while not headers[width - 1] and not any(any(grid.rows[i][width - 1 : width]) for i in body):
        width -= 1
    if limited:
        refuse_size(grid.origin, rows=len(body), columns=width)
    cells = np.full((len(body), width), "", object)
    for position, i in enumerate(body):
        cells[position, : len(grid.rows[i])] = grid.rows[i][:width]
    return Table(
        grid.origin,
        tuple(headers[:width]),
        tuple(units[:width]),
        np.array(body) + 1,
        cells,
        layout.decimal,
        grid.separator,
        grid.sheet,
        tuple(notes),
    )


def _check_lengths(grid: Grid, header: int, body: list[int]) -> list[str]:
    """A separator within a cell shifts every later cell into the wrong column."""
    width = len(grid.rows[header])
    for i in body:
        if _has_content(grid.rows[i][width:]) and _filled(grid.rows[i]) > 1:
            raise UserError(
                f"{grid.origin}, row {i + 1} has {len(grid.rows[i])} cells, but the headers in row "
                f"{header + 1} have {width}. Put quotes around a cell that holds "
                f"{grid.separator!r}, or give the right {setting('header_row')}."
            )
    short = [i + 1 for i in body if len(grid.rows[i]) < width and _filled(grid.rows[i]) > 1]
    note = "Fewer cells than headers, so the last columns are taken as blank"
    return [f"{note}: {rows_named(short)}."] if short and any(grid.rows[header][-1:]) else []


def _read_heading(
    grid: Grid, header: int, body: list[int], width: int
) -> tuple[list[str], list[str], list[int]]:
    """The headers, the units, and the numbers of the rows below the header that went into them."""

    def texts(i: int) -> list[str]:
        return [*map(text_of, grid.rows[i]), *[""] * width][:width]

    sample = [texts(i) for i in body[:20]]
    numeric = [j for j in range(width) if any(_STARTS_AS_NUMBER.match(row[j]) for row in sample)]
    headers, units, used = texts(header), [""] * width, []
    if header and _filled(grid.rows[header - 1]) > 1 and _all_words(grid.rows[header - 1]):
        headers = _join(texts(header - 1), headers)
    for i, row in zip(body[:2], sample, strict=False):
        said = [row[j] for j in numeric if _is_word(row[j])]
        if not said or not _all_words(row):
            break
        new = [text if text != name else "" for text, name in zip(row, headers, strict=True)]
        known = sum(bool(unit_of(text)) or text[0] in "([" for text in new if _is_word(text))
        if known and 2 * known >= sum(map(_is_word, new)):
            units = [_unit_cell(text) for text in new]
        elif any(new[j] and not headers[j] for j in numeric):
            headers = _join(headers, row)
        elif 2 * len(said) <= len(numeric):
            break
        used.append(i + 1)
    return headers, units, used


def _unit_cell(text: str) -> str:
    return (unit_of(text) or text.strip("()[] ")) if _is_word(text.strip("()[] ")) else ""


def _join(upper: list[str], lower: list[str]) -> list[str]:
    """Two rows of headers as one. The upper fills gaps, and tells equal lower ones apart."""
    counts, joined, group = Counter(map(key_of, lower)), [], ""
    for top, name in zip(upper, lower, strict=True):
        group = top or group
        vague = counts[key_of(name)] > 1 or _STARTS_AS_NUMBER.match(name)
        joined.append(f"{group} {name}".strip() if name and vague else name or top)
    return joined


def _not_data(grid: Grid, header: int, body: list[int]) -> list[int]:
    """Repeated headers, remarks below the table, and rows such as 'Average'."""
    heading = grid.rows[header]
    full = np.median([_filled(grid.rows[i]) for i in body[:50]] or 0)
    skipped, below_table = [], True
    firsts = [next(cell for cell in grid.rows[i] if cell != "") for i in body]
    labels = {c for c in set(firsts) if isinstance(c, str) and _SUMMARY.fullmatch(key_of(c))}
    counts = Counter(firsts)
    for i, first in zip(reversed(body), reversed(firsts), strict=True):
        row = grid.rows[i]
        # 'average' may also be a level, and then it heads many rows that are as full as the rest.
        summary = first in labels and (
            _filled(row) < full - 1 or (below_table and counts[first] == 1)
        )
        remark = below_table and _filled(row) == 1 < _filled(heading) - 1 and _is_word(first)
        if summary or remark or row == heading:
            skipped.append(i + 1)
        else:
            below_table = False
    return skipped[::-1]


def _is_word(cell: Any) -> bool:
    if not isinstance(cell, str) or key_of(cell) in BLANK:
        return False
    return bool(re.search(r"[^\d\s.,eE+-]|^[eE]$", cell))


def _all_words(row: list[Any]) -> bool:
    return not any(_STARTS_AS_NUMBER.match(text_of(c)) and not _is_word(c) for c in row)


def _has_content(row: list[Any]) -> bool:
    return any(not isinstance(cell, str) or cell.strip(" \t\xa0\x00\x1a") for cell in row)


def _filled(row: list[Any]) -> int:
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)
