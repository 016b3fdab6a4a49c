"""Printing or writing a command's table. Replacing a file that is not ours needs --force."""

import re
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from betonflow.app.spreadsheets import Dialect, csv_text, write_xlsx
from betonflow.errors import UserError
from betonflow.files import SIGNATURE, atomic_write, write_csv
from betonflow.reading.text import counted

# A CSV file cannot carry a signature, so ours are recognised by the last columns of their header.
# If a user has appended columns, the header no longer matches and the file is protected.
_OUR_HEADER = re.compile(
    rb"(\Wprediction\Wlower\Wupper\W(\w+\W)*warning|^rows\Wtests\W.*\Wcoverage)(\Wdata)?\s*$"
)


def check_output(
    output: Path | None,
    read: Sequence[Path | None],
    *,
    force: bool,
    suffixes: Sequence[str] = (".csv", ".xlsx"),
) -> None:
    """Raise `UserError` unless it is safe to write `output`.

    It needs one of `suffixes`, and must not be one of the files being `read`. An existing file is
    replaced only if betonflow wrote it, or with `force`.
    """
    if output is None:
        return
    if output.suffix.lower() not in suffixes:
        raise UserError(f"{output}: the output's name must end in {' or '.join(suffixes)}.")
    if not output.exists():
        return
    if any(path and path.exists() and output.samefile(path) for path in read):
        raise UserError(f"{output} is being read, and is never overwritten. Name another output.")
    if not (force or _is_ours(output)):
        raise UserError(
            f"{output} exists, and may hold work that would be lost. Name another output, or "
            "replace it with --force."
        )


def _is_ours(path: Path) -> bool:
    """Return whether the file is empty, or is output of betonflow that shows no sign of editing."""
    if not path.is_file():
        return False
    if zipfile.is_zipfile(path):
        # The signature is the zip comment, which a spreadsheet drops when the user saves the file.
        with zipfile.ZipFile(path) as archive:
            return archive.comment == SIGNATURE
    with path.open("rb") as file:
        header = file.readline(10**6)
    return not header or SIGNATURE in header or bool(_OUR_HEADER.search(header))


def write_or_print(
    table: pd.DataFrame,
    output: Path | None,
    dialect: Dialect,
    places: int,
    typed: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table,
) -> list[str]:
    """Print the table, or write it to `output` as CSV or xlsx. Return notes for the user.

    For xlsx, `typed` first converts text cells to numbers, and results show `places` decimals.
    """
    if output is None:
        text, notes = csv_text(table, dialect, terminal=sys.stdout.isatty())
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
        return notes
    notes = []
    with writing(output):
        if output.suffix.lower() == ".xlsx":
            with atomic_write(output) as scratch:
                write_xlsx(typed(table), scratch, places)
        else:
            text, notes = csv_text(table, dialect)
            write_csv(text, output)
    return [*notes, f"Wrote {counted(len(table), 'row')} to {output}."]


@contextmanager
def writing(output: Path) -> Iterator[None]:
    """Turn an `OSError` while writing `output` into a `UserError`."""
    try:
        yield
    except OSError as error:
        hint = " Is it open in another program?" if isinstance(error, PermissionError) else ""
        raise UserError(f"{output} cannot be written: {error.strerror}.{hint}") from None
