"""Tables that describe the clean data."""

import numpy as np
import pandas as pd

from betonflow.analyses.verdicts import COLUMNS, compare
from betonflow.config.published import Published
from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.data.ingest_record import IngestRecord

SAMPLE_ROWS = 2000


def statistics(data: Dataset, units: list[str]) -> pd.DataFrame:
    """Table 1 of both papers. Categories are described by their codes, as the bond paper does."""
    frame = data.frame()
    inputs = range(len(data.schema.inputs))
    kinds = ["category" if j in data.schema.categorical else "input" for j in inputs]
    columns = {
        "unit": units,
        "min": frame.min(),
        "max": frame.max(),
        "range": frame.max() - frame.min(),
        "mean": frame.mean(),
        "median": frame.median(),
        "sd": frame.std(),
        "skewness": frame.skew(),
        "kind": [*kinds, "target"],
        "blanks": frame.isna().sum(),
    }
    return pd.DataFrame(columns, index=frame.columns).reset_index(names="variable")


def levels(data: Dataset) -> pd.DataFrame:
    """How often each level of each category was tested, and the mean target there."""
    lines = [
        (data.schema.inputs[j], int(code), len(target), target.mean())
        for j in data.schema.categorical
        for code, target in pd.Series(data.y).groupby(data.X[:, j])
    ]
    return pd.DataFrame(lines, columns=["variable", "code", "rows", "mean_target"])


def correlation(data: Dataset) -> pd.DataFrame:
    """Pearson's r for every ordered pair of numeric variables. Codes have no order to correlate."""
    frame = data.frame()
    matrix = frame.drop(columns=frame.columns[list(data.schema.categorical)]).corr()
    pairs = pd.MultiIndex.from_product([matrix.index, matrix.columns], names=["first", "second"])
    return pd.DataFrame({"r": matrix.to_numpy().ravel()}, index=pairs).reset_index()


def sample(data: Dataset, seed: int) -> pd.DataFrame:
    """The rows that figures draw, one line per cell, and how many rows they stand for."""
    shown = data.take(sample_rows(len(data), SAMPLE_ROWS, seed))
    frame = shown.frame()
    return pd.DataFrame(
        {
            "row": shown.rows.repeat(frame.shape[1]),
            "id": shown.ids.repeat(frame.shape[1]),
            "variable": list(frame.columns) * len(frame),
            "value": frame.to_numpy().ravel(),
            "of_rows": len(data),
        }
    )


def overview(data: Dataset, account: IngestRecord, train_fraction: float) -> pd.DataFrame:
    """Counts, and the chance that a random split's test row has its mix in training."""
    siblings = np.bincount(data.groups)[data.groups] - 1
    counts = {
        "rows_read": account.rows_read,
        "rows_without_target": account.rows_without_target,
        "rows": len(data),
        "repeated_rows": data.frame().duplicated().sum(),
        "mixes": len(np.unique(data.groups)),
        "sources": np.nan if data.sources is None else len(np.unique(data.sources)),
        "inputs": len(data.schema.inputs),
        "share_seen": 1 - np.mean((1 - train_fraction) ** siblings),
    }
    return pd.DataFrame([counts])


def data_match(paper: Published, dataset: pd.DataFrame, overview: pd.DataFrame) -> pd.DataFrame:
    """Whether the study's file is the table that the paper describes."""
    rows = overview["rows"].iloc[0]
    count = {"quantity": "Rows", "published": paper.rows, "reproduced": rows}
    count["verdict"] = "agrees" if rows == paper.rows else "differs"
    lines = [count, *compare(paper.statistics, {"dataset": dataset})]
    return pd.DataFrame(lines, columns=COLUMNS).fillna({"note": ""})
