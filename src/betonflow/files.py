"""Files that appear whole or not at all, and the tables that pass between jobs."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | os.PathLike[str]

# These columns hold users' text, which stays text even where it reads "1", "NA" or "None".
TEXT_COLUMNS = ("variable", "feature", "first", "second", "label", "unit", "source", "note")


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if nothing is raised."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        # A full disk names no file, and the scratch file's name would mean nothing.
        if error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: StrPath) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(content: Any, path: StrPath) -> None:
    write_text(json.dumps(content, ensure_ascii=False) + "\n", path)


def read_json(path: StrPath) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def marked(table: pd.DataFrame, *, synthetic: bool) -> pd.DataFrame:
    """A table that was made from generated data says so on every row."""
    return table.assign(data="synthetic") if synthetic else table


def write_table(table: pd.DataFrame, path: StrPath, *, synthetic: bool = False) -> None:
    with atomic(path) as scratch:
        marked(table, synthetic=synthetic).to_csv(scratch, index=False, lineterminator="\n")


def read_table(path: StrPath) -> pd.DataFrame:
    """Read what `write_table` wrote, with every digit and every text as it was."""
    import pandas as pd

    table = pd.read_csv(
        path, dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""]
    )
    return table.fillna(dict.fromkeys(TEXT_COLUMNS, ""))
