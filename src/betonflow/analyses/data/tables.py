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
    """Return summary statistics of each variable (Table 1 of both papers).

    A category is summarised by its numeric codes, as in the bond paper.
    """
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
    """Return the number of rows and the mean target for each level of each category."""
    records = [
        (data.schema.inputs[j], int(code), len(target), target.mean())
        for j in data.schema.categorical
        for code, target in pd.Series(data.y).groupby(data.X[:, j])
    ]
    return pd.DataFrame(records, columns=["variable", "code", "rows", "mean_target"])


def correlation(data: Dataset) -> pd.DataFrame:
    """Return Pearson's r for every ordered pair of numeric variables. Categories are left out."""
    frame = data.frame()
    matrix = frame.drop(columns=frame.columns[list(data.schema.categorical)]).corr()
    pairs = pd.MultiIndex.from_product([matrix.index, matrix.columns], names=["first", "second"])
    return pd.DataFrame({"r": matrix.to_numpy().ravel()}, index=pairs).reset_index()


def sample(data: Dataset, seed: int) -> pd.DataFrame:
    """Return a seeded sample of the rows for plotting, in long format.

    The column `of_rows` holds the number of rows that the sample was drawn from.
    """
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


def overview(data: Dataset, ingest_record: IngestRecord, train_fraction: float) -> pd.DataFrame:
    """Return the counts of rows, mixes, sources and inputs.

    `share_seen` is the expected share of a random split's test rows whose mix is also in training.
    """
    other_rows_of_mix = np.bincount(data.groups)[data.groups] - 1
    counts = {
        "rows_read": ingest_record.rows_read,
        "rows_without_target": ingest_record.rows_without_target,
        "rows": len(data),
        "repeated_rows": data.frame().duplicated().sum(),
        "mixes": len(np.unique(data.groups)),
        "sources": np.nan if data.sources is None else len(np.unique(data.sources)),
        "inputs": len(data.schema.inputs),
        "share_seen": 1 - np.mean((1 - train_fraction) ** other_rows_of_mix),
    }
    return pd.DataFrame([counts])


def data_match(paper: Published, dataset: pd.DataFrame, overview: pd.DataFrame) -> pd.DataFrame:
    """Compare the row count and statistics of the data with those that the paper reports."""
    rows = overview["rows"].iloc[0]
    count = {"quantity": "Rows", "published": paper.rows, "reproduced": rows}
    count["verdict"] = "agrees" if rows == paper.rows else "differs"
    records = [count, *compare(paper.statistics, {"dataset": dataset})]
    return pd.DataFrame(records, columns=COLUMNS).fillna({"note": ""})
