"""Printing or writing a command's table. A file that the user has touched needs --force."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from betonflow.app.spreadsheets import Dialect, csv_text, write_xlsx
from betonflow.errors import UserError
from betonflow.files import atomic_write, sha256_of, write_csv, write_text
from betonflow.reading.text import counted


def check_output(
    output: Path | None,
    read: Sequence[Path | None],
    *,
    force: bool,
    suffixes: Sequence[str] = (".csv", ".xlsx"),
) -> None:
    """Raise `UserError` unless it is safe to write `output`.

    It needs one of `suffixes`, and must not be one of the files being `read`. An existing file is
    replaced only if it is exactly as betonflow wrote it, or with `force`.
    """
    if output is None:
        return
    if output.suffix.lower() not in suffixes:
        raise UserError(f"{output}: the output's name must end in {' or '.join(suffixes)}.")
    if not output.exists():
        return
    if any(path and path.exists() and output.samefile(path) for path in read):
        raise UserError(f"{output} is being read, and is never overwritten. Name another output.")
    if not (force or _is_as_written(output)):
        raise UserError(
            f"{output} exists, and may hold work that would be lost. Name another output, or "
            "replace it with --force."
        )


def _is_as_written(path: Path) -> bool:
    """Return whether the file is empty, or is exactly as betonflow once wrote it."""
    return path.is_file() and (path.stat().st_size == 0 or _receipt(path).exists())


def remember_output(path: Path) -> None:
    """Note the file's checksum, so that it may be replaced for as long as nobody changes it."""
    # Without a cache folder, replacing it needs --force, which is safe.
    with suppress(OSError):
        write_text("", _receipt(path))


def _receipt(path: Path) -> Path:
    return user_cache_path("betonflow") / "outputs" / sha256_of(path)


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
        text, notes = csv_text(table, dialect)
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
        return notes
    notes = []
    with writing(output):
        if output.suffix.lower() == ".xlsx":
            with atomic_write(output) as scratch:
                write_xlsx({"Results": typed(table)}, scratch, places)
        else:
            text, notes = csv_text(table, dialect)
            write_csv(text, output)
    remember_output(output)
    return [*notes, f"Wrote {counted(len(table), 'row')} to {output}."]


@contextmanager
def writing(output: Path) -> Iterator[None]:
    """Turn an `OSError` while writing `output` into a `UserError`."""
    try:
        yield
    except OSError as error:
        hint = " Is it open in another program?" if isinstance(error, PermissionError) else ""
        raise UserError(f"{output} cannot be written: {error.strerror}.{hint}") from None
