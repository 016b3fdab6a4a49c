"""Writing files atomically, and reading and writing the tables that pass between jobs."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | os.PathLike[str]
# Marks an output file as betonflow's own, so that it may be overwritten without --force.

# These columns hold users' text, which stays text even where it reads "1", "NA" or "None".
TEXT_COLUMNS = ("variable", "feature", "first", "second", "label", "unit", "source", "note")


# Text that a spreadsheet would run as a formula: it starts with =, @, + or -. A leading + or - is
# allowed if it stands alone, is a row of dashes, or is the sign of a number (with or without unit).
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!-*\s*$|[\d.,' ]+(?:[eE][-+]?\d+)?[\w%°/ ]*$))")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path to write to, and rename it to `path` if the block succeeds.

    The temporary file has the same suffix as `path`. If the block raises, `path` is left unchanged.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        # Name the destination in the error. A full disk gives no file name, and the temporary
        # file's name would mean nothing to the user.
        if error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: StrPath) -> None:
    with atomic_write(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(content: Any, path: StrPath) -> None:
    write_text(json.dumps(content, ensure_ascii=False) + "\n", path)


def read_json(path: StrPath) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def mark_synthetic(table: pd.DataFrame, *, synthetic: bool) -> pd.DataFrame:
    """Add a column `data` with "synthetic" in every row, if the data is synthetic."""
    return table.assign(data="synthetic") if synthetic else table


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if _FORMULA.match(text.lstrip("'")) else text


def unescape_formula(text: str) -> str:
    """Remove the apostrophe that `escape_formula` added, if there is one."""
    return text[1:] if escape_formula(text[1:]) == text else text


def write_csv(text: str, path: StrPath) -> None:
    """Write CSV text as UTF-8. Non-ASCII text gets a byte-order mark, which Excel needs."""
    with atomic_write(path) as scratch:
        scratch.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def write_table(table: pd.DataFrame, path: StrPath, *, synthetic: bool = False) -> None:
    """Write a table as CSV, escaping any text that a spreadsheet would run as a formula."""
    safe = _map_texts(mark_synthetic(table, synthetic=synthetic), escape_formula)
    write_csv(safe.to_csv(index=False, lineterminator="\n"), path)


def read_table(path: StrPath) -> pd.DataFrame:
    """Read a table that `write_table` wrote, with every digit and every text unchanged."""
    import pandas as pd

    table = pd.read_csv(
        path, dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""]
    )
    table = _map_texts(table, unescape_formula)
    return table.fillna(dict.fromkeys(TEXT_COLUMNS, ""))


def _map_texts(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """Apply `change` to every text cell and every column name."""
    for name in table.select_dtypes(["object", "str"]):
        texts = [cell for cell in table[name].unique() if isinstance(cell, str)]
        if changed := {text: change(text) for text in texts if change(text) != text}:
            table = table.assign(**{name: table[name].replace(changed)})
    return table.rename(columns=lambda name: change(str(name)))


def sha256_of(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
