"""Carrying the notes of fits, on sampling and approximation, into the tables made from them."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd


def merge_notes(notes: Iterable[str]) -> str:
    """Join notes into one text. Of notes that differ only in their numbers, keep the first."""
    distinct: dict[str, str] = {}
    for sentence in filter(None, map(str.strip, notes)):
        distinct.setdefault(re.sub(r"[\d,]+", "", sentence), sentence)
    return " ".join(distinct.values())


def table_with_notes(records: list[dict[str, Any]]) -> pd.DataFrame:
    """Return the records as a table, without the `note` column if every note is empty."""
    table = pd.DataFrame(records)
    return table if any(table["note"]) else table.drop(columns="note")
