"""A CSV or TSV file as a grid."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from bs4 import UnicodeDammit

from betonflow.errors import UserError
from betonflow.reading.grids import MAX_COLUMNS, MAX_ROWS, TOP_ROWS, Grid, refuse_size
from betonflow.reading.text import quoted, setting

_NUMERAL = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
_SHARED_CELLS = 1_000_000


def text_grid(raw: bytes, name: str, encoding: str | None, limited: bool) -> Grid:
    text, guessed = _decode(raw, name, encoding)
    if text.count("\0", 0, 1000) > 50 or text.startswith("%PDF"):
        raise UserError(
            f"{name} is not a CSV, TSV, xlsx, xls or ods file. If it is text, name its encoding "
            f"with {setting('encoding')}."
        )
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    del text
    # Excel obeys a first line such as `sep=;` and does not show it.
    if stated := re.fullmatch(r'"?sep=(.)"?[,;\t]*', lines[0], re.I):
        del lines[0]
    separator = stated[1] if stated else max("\t;,|", key=lambda mark: _fit(lines[:200], mark))
    rows: list[Sequence[Any]] = []
    filled, seen = 0, dict[str, str]()
    for row in _records(lines, separator):
        used = any(row)
        # Most cells of a large table repeat, and one copy of each is a tenth of the memory.
        share = seen.setdefault if len(seen) < _SHARED_CELLS else seen.get
        # As tuples, the garbage collector does not walk through them again and again.
        rows.append(tuple(map(share, row, row)) if used else ())
        filled += used
        if limited and (filled > MAX_ROWS or len(row) > MAX_COLUMNS):
            refuse_size(name, rows=filled - TOP_ROWS, columns=len(row) - row.count(""))
    return Grid(name, rows, separator=separator, guessed_letters=guessed)


def _decode(raw: bytes, name: str, encoding: str | None) -> tuple[str, bool]:
    """The text, and whether its code page is a guess."""
    if not encoding:
        found = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"])
        return found.unicode_markup or "", not str(found.original_encoding).startswith("utf")
    try:
        return raw.decode(encoding).removeprefix("\ufeff"), False
    except (LookupError, UnicodeError):
        problem = f"{name} cannot be read as {quoted(encoding)}"
        raise UserError(f"{problem}. Correct {setting('encoding')}.") from None


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    """A quotation mark that does not enclose a cell, as in 6" cube or a ditto, is text."""
    mark = re.escape(separator)
    cell = re.compile(rf' *"((?:[^"]|"")*)" *(?={mark}|$)|[^{mark}]*')
    at = width = 0
    while at < len(lines):
        line, taken = lines[at], 1
        if '"' not in line:
            row = line.split(separator)
        else:
            row, taken = _quoted_record(lines, at, separator)
            # Ditto marks on two rows look like one cell that holds a line break.
            whole_rows = all(len(each.split(separator)) >= width for each in lines[at : at + taken])
            if not row or (taken > 1 and width > 2 and whole_rows):
                row, taken, start = [], 1, 0
                while start <= len(line) and (found := cell.match(line, start)):
                    row.append(found[0] if found[1] is None else found[1].replace('""', '"'))
                    start = found.end() + 1
        at, width = at + taken, len(row)
        yield row


def _quoted_record(lines: list[str], at: int, separator: str) -> tuple[list[str], int]:
    """The record that starts there and the lines that it takes; no cells if it breaks the rules."""
    onwards = (f"{lines[i]}\n" for i in range(at, len(lines)))
    reader = csv.reader(onwards, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """The right separator leaves the most cells that are numbers, whatever the decimal mark."""
    rows = [row[:50] for row in islice(_records(lines, separator), 200) if len(row) > 1]
    return sum(bool(_NUMERAL.fullmatch(cell)) for row in rows for cell in row), len(rows)
