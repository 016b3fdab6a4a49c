"""A paper's numbers beside ours, each with a verdict."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtr

from betonflow.config.published import Block

COLUMNS = ["quantity", "published", "reproduced", "spread", "verdict", "note"]
# Two single runs differ with √2 times the spread, so these are about 1.4 and 2.8 of that.
AGREES_WITHIN, DIFFERS_BEYOND = 2, 4
_ODD = 4


def judge(gap: float, spread: float, repeats: int) -> str:
    """The verdict on a gap between two runs, given the spread of our own repeats."""
    if np.isnan(gap) or np.isnan(spread):
        return "not tested"
    if repeats < 3 or AGREES_WITHIN * spread < gap <= DIFFERS_BEYOND * spread:
        return "inconclusive"
    return "agrees" if gap <= AGREES_WITHIN * spread else "differs"


def judge_ratio(ours: float, published: float, repeats: int) -> str:
    """Of two SDs, each from so many repeats, by the F distribution."""
    if np.isnan(ours) or repeats < 3:
        return "not tested" if np.isnan(ours) else "inconclusive"
    p = 2 * fdtr(
        repeats - 1, repeats - 1, (min(ours, published) / max(ours, published, 1e-300)) ** 2
    )
    return "agrees" if p > 0.1 else "differs" if p < 0.01 else "inconclusive"


def usual_spread(values: np.ndarray) -> float:
    """Their SD, but without one that lies far from all the others."""
    others = np.delete(values, np.abs(values - np.median(values)).argmax())
    odd = len(values) > 4 and np.abs(values - others.mean()).max() > _ODD * others.std(ddof=1)
    return float((others if odd else values).std(ddof=1))


def _spread(
    block: Block, row: str, column: str, tables: dict[str, pd.DataFrame]
) -> tuple[float, int]:
    """The standard deviation of our number, and how many repeats it rests on."""
    if not (spread := block.spread) or spread.table not in tables:
        return np.nan, 0
    where = spread.where | ({block.key: row} if spread.by_row else {})
    repeats = select(tables[spread.table], where)[column].dropna().to_numpy()
    if (count := len(repeats)) < 2 or spread.of == "sd":
        return np.nan, count
    return usual_spread(repeats) / (count**0.5 if spread.of == "mean" else 1), count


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
            if block.spread and block.spread.of == "sd":
                verdict = judge_ratio(value, right, repeats)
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
