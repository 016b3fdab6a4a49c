"""Judging whether our results agree with the numbers that a paper reports."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtr

from betonflow.config.published import Block

COLUMNS = ["quantity", "published", "reproduced", "spread", "verdict", "note"]
# In SDs of one run. The difference between two runs has an SD that is √2 times larger, so these
# limits are about 1.4 and 2.8 SDs of the difference.
AGREES_WITHIN, DIFFERS_BEYOND = 2, 4
_OUTLIER_SDS = 4


def judge_difference(gap: float, spread: float, repeats: int) -> str:
    """Return the verdict on the gap between our number and the paper's.

    `spread` is the SD of our number, estimated from `repeats` seeds or folds.
    """
    if np.isnan(gap) or np.isnan(spread):
        return "not tested"
    if repeats < 3 or AGREES_WITHIN * spread < gap <= DIFFERS_BEYOND * spread:
        return "inconclusive"
    return "agrees" if gap <= AGREES_WITHIN * spread else "differs"


def judge_sd_ratio(ours: float, published: float, repeats: int) -> str:
    """Return the verdict of a two-sided F-test on two SDs, each from `repeats` values."""
    if np.isnan(ours):
        return "not tested"
    if repeats < 3:
        return "inconclusive"
    variance_ratio = (min(ours, published) / max(ours, published, 1e-300)) ** 2
    p = 2 * fdtr(repeats - 1, repeats - 1, variance_ratio)
    return "agrees" if p > 0.1 else "differs" if p < 0.01 else "inconclusive"


def sd_without_outlier(values: np.ndarray) -> float:
    """Return the SD of the values. Of five or more, leave out one that is far from all others."""
    others = np.delete(values, np.abs(values - np.median(values)).argmax())
    has_outlier = len(values) > 4 and np.abs(
        values - others.mean()
    ).max() > _OUTLIER_SDS * others.std(ddof=1)
    return float((others if has_outlier else values).std(ddof=1))


def _sd_of_repeats(
    block: Block, row: str, column: str, tables: dict[str, pd.DataFrame]
) -> tuple[float, int]:
    """Return the SD of our number over seeds or folds, and how many of those there are.

    For a published mean this is the standard error. It is NaN for a published SD, and where there
    are no repeats.
    """
    if not (spread := block.spread) or spread.table not in tables:
        return np.nan, 0
    where = spread.where | ({block.key: row} if spread.by_row else {})
    repeats = select_rows(tables[spread.table], where)[column].dropna().to_numpy()
    if (count := len(repeats)) < 2 or spread.of == "sd":
        return np.nan, count
    return sd_without_outlier(repeats) / (count**0.5 if spread.of == "mean" else 1), count


def select_rows(table: pd.DataFrame, where: dict[str, str]) -> pd.DataFrame:
    """Return the rows whose columns, compared as text, have the values in `where`."""
    for column, value in where.items():
        table = table[table[column].astype(str) == value]
    return table


def compare(block: Block, tables: dict[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    """Yield each number of one published table, with our value and a verdict.

    A known misprint is shown as printed, but is judged by its corrected value.
    """
    errata = {(erratum.row, erratum.column): erratum for erratum in block.errata}
    for row, numbers in block.rows.items():
        ours = select_rows(tables[block.table], {**block.where, block.key: row})
        for column, number in zip(block.columns, numbers, strict=True):
            if number is None:
                continue
            erratum = errata.get((row, column))
            value = ours[column].iloc[0] if len(ours) else np.nan
            expected = erratum.corrected if erratum and erratum.corrected is not None else number
            spread, repeats = _sd_of_repeats(block, row, column, tables)
            verdict = judge_difference(abs(value - expected), spread, repeats)
            if block.spread and block.spread.of == "sd":
                verdict = judge_sd_ratio(value, expected, repeats)
            if block.tolerance is not None and len(ours):
                verdict = "agrees" if abs(value - expected) <= block.tolerance else "differs"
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
    """Return whether every statistic in the `data_match` table agrees with the paper's."""
    return bool((match["verdict"] == "agrees").all())
