"""A paper's numbers beside ours, each with a verdict."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.published import Block

COLUMNS = ["quantity", "published", "reproduced", "spread", "verdict", "note"]
# Two single runs differ with √2 times the spread, so these are about 1.4 and 2.8 of that.
AGREES_WITHIN, DIFFERS_BEYOND = 2, 4


def judge(gap: float, spread: float, repeats: int) -> str:
    """The verdict on a gap between two runs, given the spread of our own repeats."""
    if np.isnan(gap) or np.isnan(spread):
        return "not tested"
    if repeats < 3 or AGREES_WITHIN * spread < gap <= DIFFERS_BEYOND * spread:
        return "inconclusive"
    return "agrees" if gap <= AGREES_WITHIN * spread else "differs"


def _spread(
    block: Block, row: str, column: str, tables: dict[str, pd.DataFrame]
) -> tuple[float, int]:
    """The standard deviation of our number, and how many repeats it rests on."""
    if not (spread := block.spread) or spread.table not in tables:
        return np.nan, 0
    where = spread.where | ({block.key: row} if spread.by_row else {})
    repeats = select(tables[spread.table], where)[column].dropna()
    if (count := len(repeats)) < 2:
        return np.nan, count
    return repeats.std() / np.sqrt({"one": 1, "mean": count, "sd": 2 * count - 2}[spread.of]), count


def select(table: pd.DataFrame, where: dict[str, str]) -> pd.DataFrame:
    for column, value in where.items():
        table = table[table[column].astype(str) == value]
    return table


def compare(block: Block, tables: dict[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    errata = {(erratum.row, erratum.column): erratum for erratum in block.errata}
    for row, numbers in block.rows.items():
        ours = select(tables[block.table], {**block.where, block.key: row})
        for column, number in zip(block.columns, numbers, strict=True):
            if number is None:
                continue
            erratum = errata.get((row, column))
            value = ours[column].iloc[0] if len(ours) else np.nan
            right = erratum.corrected if erratum and erratum.corrected is not None else number
            spread, repeats = _spread(block, row, column, tables)
            verdict = judge(abs(value - right), spread, repeats)
            if block.tolerance is not None:
                verdict = "agrees" if abs(value - right) <= block.tolerance else "differs"
            notes = [erratum.note if erratum else "", block.note if len(ours) else "Not run."]
            yield {
                "quantity": f"{block.name}: {row}, {column}",
                "published": number,
                "reproduced": value,
                "spread": spread if len(ours) else np.nan,
                "verdict": verdict,
                "note": " ".join(filter(None, notes)),
            }


def is_papers_data(match: pd.DataFrame) -> bool:
    return bool((match["verdict"] == "agrees").all())
