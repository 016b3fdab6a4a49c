"""The papers' numbers beside ours, each with a verdict."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from betonflow.published import Block, Published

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
    repeats = _select(tables[spread.table], where)[column].dropna()
    if (count := len(repeats)) < 2:
        return np.nan, count
    return repeats.std() / np.sqrt({"one": 1, "mean": count, "sd": 2 * count - 2}[spread.of]), count


def _select(table: pd.DataFrame, where: dict[str, str]) -> pd.DataFrame:
    for column, value in where.items():
        table = table[table[column].astype(str) == value]
    return table


def _compare(block: Block, tables: dict[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    errata = {(erratum.row, erratum.column): erratum for erratum in block.errata}
    for row, numbers in block.rows.items():
        ours = _select(tables[block.table], {**block.where, block.key: row})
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


def data_match(
    paper: dict[str, Any], dataset: pd.DataFrame, overview: pd.DataFrame
) -> pd.DataFrame:
    """Whether the study's file is the table that the paper describes."""
    published, rows = Published.model_validate(paper), overview["rows"].iloc[0]
    count = {"quantity": "Rows", "published": published.rows, "reproduced": rows}
    count["verdict"] = "agrees" if rows == published.rows else "differs"
    lines = [count, *_compare(published.statistics, {"dataset": dataset})]
    return pd.DataFrame(lines, columns=COLUMNS).fillna({"note": ""})


def is_papers_data(match: pd.DataFrame) -> bool:
    return bool((match["verdict"] == "agrees").all())


def comparison(
    paper: dict[str, Any],
    data_match: pd.DataFrame,
    claims: pd.DataFrame,
    departure: str = "",
    **tables: pd.DataFrame,
) -> pd.DataFrame:
    """The data's statistics, then the results that `tables` hold, then the papers' claims.

    `departure` says how the run's protocol is not the paper's; its results are then not judged.
    """
    blocks = [block for block in Published.model_validate(paper).results if block.table in tables]
    lines = [line for block in blocks for line in _compare(block, tables)]
    results = pd.DataFrame(lines, columns=COLUMNS)
    if reason := (departure if is_papers_data(data_match) else "The data are not the paper's."):
        results = results.assign(
            verdict="not tested", note=(f"{reason} " + results["note"]).str.strip()
        )
    tested = claims.assign(
        quantity="Claim: " + claims["claim"].astype(str),
        reproduced=claims["difference"],
        note="Difference in RMSE; " + claims["evidence"].astype(str) + ".",
    )
    return pd.concat([data_match, results, tested.reindex(columns=COLUMNS)])


def earlier_studies(
    paper: dict[str, Any], hybrids: pd.DataFrame, data_match: pd.DataFrame, model: str
) -> pd.DataFrame:
    """Table 4 of the bond paper, with our run of its model as the last line."""
    ours = _select(hybrids, {"model": model, "part": "test"}).iloc[0]
    same = is_papers_data(data_match)
    line = {"study": "This run", "method": model, "r2": ours["r2"], "rmse": ours["rmse"]}
    line["note"] = "Our own test rows." if same else "Not comparable: the data are not the paper's."
    return pd.DataFrame([*paper["earlier_studies"], line])
