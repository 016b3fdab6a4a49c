"""Reading a CSV or TSV file into a grid of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from bs4 import UnicodeDammit

from betonflow.errors import UserError
from betonflow.reading.grids import HEADER_SEARCH_ROWS, MAX_COLUMNS, MAX_ROWS, Grid, check_size
from betonflow.reading.text import quoted, setting

_NUMERAL = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
_MAX_INTERNED_CELLS = 1_000_000


def text_grid(raw: bytes, name: str, encoding: str | None, limited: bool) -> Grid:
    """Decode a text file, detect its separator, and split it into cells.

    `limited` applies the limits on the size of training data.
    """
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
    separator = (
        stated[1] if stated else max("\t;,|", key=lambda mark: _separator_score(lines[:200], mark))
    )
    rows: list[Sequence[Any]] = []
    filled_rows = 0
    seen: dict[str, str] = {}
    for row in _records(lines, separator):
        used = any(row)
        # Most cells of a large table repeat. Keeping one copy of each needs a tenth of the memory.
        intern = seen.setdefault if len(seen) < _MAX_INTERNED_CELLS else seen.get
        # Rows are tuples because the garbage collector stops tracking those, which saves time.
        rows.append(tuple(map(intern, row, row)) if used else ())
        filled_rows += used
        if limited and (filled_rows > MAX_ROWS or len(row) > MAX_COLUMNS):
            check_size(
                name, rows=filled_rows - HEADER_SEARCH_ROWS, columns=len(row) - row.count("")
            )
    return Grid(name, rows, separator=separator, encoding_guessed=guessed)


def _decode(raw: bytes, name: str, encoding: str | None) -> tuple[str, bool]:
    """Return the decoded text, and whether its encoding had to be guessed."""
    if not encoding:
        found = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"])
        return found.unicode_markup or "", not str(found.original_encoding).startswith("utf")
    try:
        return raw.decode(encoding).removeprefix("\ufeff"), False
    except (LookupError, UnicodeError):
        problem = f"{name} cannot be read as {quoted(encoding)}"
        raise UserError(f"{problem}. Correct {setting('encoding')}.") from None


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Yield the cells of each record.

    A quotation mark that does not enclose a cell, as in 6" cube or a ditto mark, is kept as text.
    """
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
    """Parse the record that starts at line `at` as strict CSV.

    Return its cells and the number of lines that it spans. There are no cells if it is not valid.
    """
    onwards = (f"{lines[i]}\n" for i in range(at, len(lines)))
    reader = csv.reader(onwards, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


def _separator_score(lines: list[str], separator: str) -> tuple[int, int]:
    """Score a separator by the numeric cells that it gives, then by the rows that it splits."""
    rows = [row[:50] for row in islice(_records(lines, separator), 200) if len(row) > 1]
    return sum(bool(_NUMERAL.fullmatch(cell)) for row in rows for cell in row), len(rows)
