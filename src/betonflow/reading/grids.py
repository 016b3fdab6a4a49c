"""A file's raw cells, row by row as a spreadsheet shows them, and the limits on their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from betonflow.errors import UserError

MAX_ROWS, MAX_COLUMNS, MAX_MEGABYTES = 100_000, 500, 200
# The number of non-empty rows at the top of a file that are searched for the headers.
HEADER_SEARCH_ROWS = 100


@dataclass(frozen=True)
class Grid:
    """The cells of one text file or sheet. `rows[i]` is the spreadsheet's row `i + 1`.

    `origin` names the file and sheet in messages. Only a text file has a `separator`.
    `encoding_guessed` is true if its encoding had to be guessed.
    """

    origin: str
    rows: list[Sequence[Any]]
    sheet: str | None = None
    separator: str | None = None
    notes: tuple[str, ...] = ()
    encoding_guessed: bool = False


def check_size(origin: str, *, rows: int = 0, columns: int = 0) -> None:
    """Raise `UserError` if a table has too many rows or columns to train on."""
    if rows > MAX_ROWS:
        raise UserError(f"{origin} has over {MAX_ROWS:,} rows, the most that can be trained on.")
    if columns > MAX_COLUMNS:
        raise UserError(f"{origin} has {columns:,} columns; the limit is {MAX_COLUMNS}.")
