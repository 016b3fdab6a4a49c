"""A file's cells, row by row as a spreadsheet shows them, before anything is understood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from betonflow.errors import UserError

MAX_ROWS, MAX_COLUMNS, MAX_MEGABYTES = 100_000, 500, 200
# How far down the headers are looked for.
TOP_ROWS = 100


@dataclass(frozen=True)
class Grid:
    """`rows[i]` is the spreadsheet's row `i + 1`. Only a text file has a `separator`.

    `guessed_letters` says that the file's bytes do not tell which letters are meant.
    """

    origin: str
    rows: list[Sequence[Any]]
    sheet: str | None = None
    separator: str | None = None
    notes: tuple[str, ...] = ()
    guessed_letters: bool = False


def refuse_size(origin: str, *, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"{origin} has over {MAX_ROWS:,} rows, the most that can be trained on.")
    if columns > MAX_COLUMNS:
        raise UserError(f"{origin} has {columns:,} columns; the limit is {MAX_COLUMNS}.")
