"""Normalising the text of cells, recognising blanks, and formatting lists for messages."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.study import fold_text
from betonflow.files import unescape_formula

# These say that there is a value but nobody knows it, so they never stand for zero.
_NOT_KNOWN = frozenset(["?", "unknown", "missing", "n/r", "n.r", "not reported", "not given"])
DASHES = frozenset(["-", "--", "---", "–", "—", "−", "/"])
BLANK = _NOT_KNOWN | DASHES | {"", "n/a", "n.a", "nan", "null"}
# More words mean "unknown" in a numeric column. In a category they may be real levels: NA can be
# natural aggregate, and X a direction.
UNKNOWN_NUMBER = _NOT_KNOWN | {"nr", "x", "xx", "×", "nd", "n.d", "tbd", "未知"}
BLANK_NUMBER = BLANK | UNKNOWN_NUMBER | {"na"}
# The level of a category's blank cells.
BLANK_LEVEL = "(blank)"
# Stands in a grid for a formula that has no saved value.
UNSAVED = "=…"
FORMULA_ERROR = re.compile(r"#(n/a|nv|div/0!|(value|wert|ref|num|null|spill|calc)!|name\?)|err:\d+")
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


def text_of(cell: Any) -> str:
    """Return a cell as one line of text, without control characters or stray spaces.

    A whole number such as 12.0 is shown as 12.
    """
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", _CONTROLS.sub(" ", text)))
    # As a spreadsheet does, drop the apostrophe that keeps a text from being a formula.
    return " ".join((unescape_formula(text) if text.startswith("'") else text).split())


def key_of(cell: Any) -> str:
    """Normalise a cell for comparison, ignoring case, character width and a final full stop."""
    return fold_text(unicodedata.normalize("NFKC", text_of(cell))).rstrip(".")


def distinct(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's index among the distinct cells, and those distinct cells.

    This lets a caller parse each distinct cell only once.
    """
    return pd.factorize(cells, use_na_sentinel=False)


def keys_of(cells: np.ndarray) -> np.ndarray:
    """Return `key_of` for every cell, with "" for any cell that means a blank."""
    which, values = distinct(cells)
    return np.array(["" if key in BLANK else key for key in map(key_of, values)], object)[which]


def quoted(cell: Any) -> str:
    """Return a cell in single quotes for a message, shortened to 70 characters."""
    text = text_of(cell)
    return f"'{text}'" if len(text) <= 70 else f"'{text[:69]}…'"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as '1 row' or '3 mixes'."""
    plural = "es" if noun.endswith(("x", "ch", "ss")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def listed(items: Sequence[object] | np.ndarray, most: int = 5) -> str:
    """Join items as 'a, b and c', or as 'a, b and 7 more' if there are over `most`."""
    shown = [str(item) for item in items[:most]]
    if len(items) > most:
        return f"{', '.join(shown)} and {len(items) - most:,} more"
    last = shown.pop() if shown else ""
    return f"{', '.join(shown)} and {last}" if shown else last


def rows_named(rows: Sequence[object] | np.ndarray) -> str:
    """Name rows for a message, such as 'row 4' or 'rows 4 and 7'."""
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"


def setting(key: str) -> str:
    """Name a layout setting for a message, both as an option and as a key of a study file."""
    return f"--{key.replace('_', '-')} (`data.{key}` in a study file)"
