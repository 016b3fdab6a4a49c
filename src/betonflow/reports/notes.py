"""What fits say about sampling and approximation, carried into the tables that they feed."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd


def note(notes: Iterable[str]) -> str:
    """The sentences, less those that repeat an earlier one with another fold's row count."""
    distinct: dict[str, str] = {}
    for sentence in filter(None, map(str.strip, notes)):
        distinct.setdefault(re.sub(r"[\d,]+", "", sentence), sentence)
    return " ".join(distinct.values())


def table_with_notes(lines: list[dict[str, Any]]) -> pd.DataFrame:
    """A table of the lines, whose `note` column is there only if one of them has a note."""
    table = pd.DataFrame(lines)
    return table if any(table["note"]) else table.drop(columns="note")
