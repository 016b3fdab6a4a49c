"""A file's cells, row by row as a spreadsheet shows them, before anything is understood."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from betonflow.config.study import Layout
from betonflow.errors import UserError
from betonflow.reading.percentages import show_percentages
from betonflow.reading.text import key_of, listed, quoted, setting

MAX_ROWS, MAX_COLUMNS, MAX_MEGABYTES = 100_000, 500, 200
# How far down the headers are looked for.
TOP_ROWS = 100

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A table has too few words to tell further code pages from these, so they have to be named.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NUMERAL = re.compile(r"\s*[-+]?\d[\d.,]*\s*")


@dataclass(frozen=True)
class Grid:
    """`rows[i]` is the spreadsheet's row `i + 1`. Only a text file has a `separator`."""

    origin: str
    rows: list[list[Any]]
    sheet: str | None = None
    separator: str | None = None
    notes: tuple[str, ...] = ()


def read_grids(path: Path, name: str, layout: Layout, *, limited: bool) -> Iterator[Grid]:
    """A text file's grid, or one for each sheet that could be meant. Errors call it `name`."""
    try:
        size = path.stat().st_size
        if limited and size > MAX_MEGABYTES * 10**6:
            raise UserError(f"{name} has {size / 1e6:,.0f} MB; the limit is {MAX_MEGABYTES} MB.")
        raw = path.read_bytes()
    except OSError as error:
        raise UserError(f"{name}: {error.strerror}.") from None
    if not raw:
        raise UserError(f"{name} is empty.")
    # The content decides, since many programs export text under the name .xls.
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from _sheets(raw, name, layout.sheet)
    elif path.suffix.lower() in _WORKBOOKS and raw.lstrip()[:1] == b"<":
        raise UserError(f"{name} is a web page, not a workbook. Open it and save it as xlsx.")
    else:
        yield _text_grid(raw, name, layout.encoding, limited)


def refuse_size(origin: str, *, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"{origin} has over {MAX_ROWS:,} rows, the most that can be trained on.")
    if columns > MAX_COLUMNS:
        raise UserError(f"{origin} has {columns:,} columns; the limit is {MAX_COLUMNS}.")


def _text_grid(raw: bytes, name: str, encoding: str | None, limited: bool) -> Grid:
    text, notes = _decode(raw, name, encoding)
    if text.count("\0", 0, 1000) > 50 or text.startswith("%PDF"):
        raise _not_a_table(name)
    # Excel obeys a first line such as `sep=;` and does not show it.
    stated = re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', text, re.I)
    text = text[stated.end() :] if stated else text
    separator = stated[1] if stated else max("\t;,|", key=lambda mark: _fit(text[:65_536], mark))
    rows: list[list[Any]] = []
    filled = 0
    try:
        for row in _records(text, separator, strict=True):
            used = any(row)
            rows.append(row if used else [])
            filled += used
            if limited and (filled > MAX_ROWS or len(row) > MAX_COLUMNS):
                refuse_size(name, rows=filled - TOP_ROWS, columns=len(row) - row.count(""))
    except csv.Error:
        raise UserError(
            f"{name}, row {len(rows) + 1}: a quotation mark opens a cell and does not close it."
        ) from None
    return Grid(name, rows, separator=separator, notes=notes)


def _decode(raw: bytes, name: str, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff"), ()
        except (LookupError, UnicodeError):
            problem = f"{name} cannot be read as {quoted(encoding)}"
            raise UserError(f"{problem}. Correct {setting('encoding')}.") from None
    best = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=10).best()
    if best is None:
        raise _not_a_table(name)
    note = (
        f"The text was read as {best.encoding}; if letters look wrong, use {setting('encoding')}."
    )
    return str(best), () if best.encoding.startswith("utf") else (note,)


def _not_a_table(name: str) -> UserError:
    return UserError(
        f"{name} is not a CSV, TSV, xlsx, xls or ods file. If it is text, name its encoding with "
        f"{setting('encoding')}."
    )


def _records(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """The right separator leaves the most cells that are numbers, whatever the decimal mark."""
    rows = [row for row in islice(_records(sample, separator, strict=False), 200) if len(row) > 1]
    return sum(bool(_NUMERAL.fullmatch(cell)) for row in rows for cell in row), len(rows)


def _sheets(raw: bytes, name: str, wanted: str | None) -> Iterator[Grid]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            chosen = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        elif not (chosen := [s.name for s in sheets if key_of(s.name) == key_of(wanted)]):
            raise UserError(
                f"{name} has no sheet {quoted(wanted)}. Choose from "
                f"{listed([quoted(s.name) for s in sheets], 20)} with {setting('sheet')}."
            )
        for title in chosen:
            origin = f"{name}, sheet {quoted(title)}" if len(sheets) > 1 else name
            yield _sheet_grid(book, title, origin, raw)
    except CalamineError as error:
        raise UserError(
            f"{name} cannot be opened as a workbook ({error}). Is it damaged, or locked?"
        ) from None


def _sheet_grid(book: CalamineWorkbook, title: str, origin: str, workbook: bytes) -> Grid:
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, ranges = book.get_sheet_by_name(title, load_merged_cells=False), []
    rows: list[list[Any]] = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    show_percentages(workbook, sheet.name, rows)
    merged = 0
    for (top, left), (bottom, _) in ranges:
        if top < min(bottom, len(rows)) and left < len(rows[top]):
            merged += 1
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    note = f"Cells merged over several rows ({merged:,}) give their value to each of those rows."
    return Grid(origin, rows, sheet=sheet.name, notes=(note,) if merged else ())
