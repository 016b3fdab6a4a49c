"""Where the held-out errors lie, and what more mixes would do to them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.evaluation.metrics import scores, taylor
from betonflow.training.records import Fit

WORST, _DRAWN = 20, 2000


def predictions(fits: Sequence[Fit]) -> pd.DataFrame:
    columns = ["row", "id", "part", "measured", "predicted"]
    return pd.concat(
        fit.part("test")[columns].assign(model=fit.model, protocol=fit.split.kind) for fit in fits
    )


def taylor_statistics(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {"protocol": protocol, "model": model}
        | taylor(own["measured"].to_numpy(), own["predicted"].to_numpy())
        for (protocol, model), own in rows.groupby(["protocol", "model"], sort=False)
    )


def _errors(data: Dataset, rows: pd.DataFrame, model: str) -> tuple[pd.DataFrame, Dataset]:
    rows = rows[rows["model"] == model].reset_index(drop=True)
    tests, names = data.take(np.searchsorted(data.ids, rows["id"])), data.schema.source_names
    rows = rows.assign(error=rows["predicted"] - rows["measured"])
    if tests.sources is not None:
        rows["source"] = [" / ".join(names[k]) for k in tests.sources]
    return rows, tests


def worst_rows(data: Dataset, rows: pd.DataFrame, model: str) -> pd.DataFrame:
    rows, tests = _errors(data, rows, model)
    if data.schema.age is not None:
        rows.insert(1, "age", tests.X[:, data.schema.age])
    worst = rows.loc[rows["error"].abs().nlargest(WORST).index]
    return worst.drop(columns=["id", "part", "protocol"])


def by_source(data: Dataset, rows: pd.DataFrame, model: str) -> pd.DataFrame:
    lines = [
        {"source": source, "tests": len(own), "bias": own["error"].mean()}
        | scores(own["measured"], own["predicted"], ["rmse"])
        for source, own in _errors(data, rows, model)[0].groupby("source")
    ]
    return pd.DataFrame(lines).sort_values("bias")


def by_input(data: Dataset, rows: pd.DataFrame, model: str) -> pd.DataFrame:
    """A line for each input of a seeded sample of the tests."""
    rows, tests = _errors(data, rows, model)
    drawn, width = sample_rows(len(rows), _DRAWN, 0), tests.X.shape[1]
    return pd.DataFrame(
        {"variable": list(data.schema.inputs) * len(drawn), "value": tests.X[drawn].ravel()}
        | {"error": rows["error"].to_numpy()[drawn].repeat(width), "of_rows": len(rows)}
    )


def learning_curve(
    data: Dataset, fits: Sequence[Fit], subset_fits: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """`fits` are on all of each fold's training mixes, and `subset_fits` on shares of them."""
    folds = [own.assign(fold=k) for k, own in enumerate(subset_fits)]
    for k, test in enumerate(fit.part("test") for fit in fits):
        mixes = len(np.unique(data.groups[~np.isin(data.ids, test["id"])]))
        folds.append(test.assign(share=1.0, mixes=mixes, fold=k))
    lines = []
    for _, own in pd.concat(folds).groupby("share"):
        squares = (own["predicted"] - own["measured"]).astype(float) ** 2
        each = squares.groupby(own["fold"].to_numpy()).mean() ** 0.5
        if len(each) == len(fits):
            lines.append(
                {
                    "model": fits[0].model,
                    "mixes": round(own["mixes"].mean()),
                    "rmse": squares.mean() ** 0.5,
                }
                | {"rmse_low": each.min(), "rmse_high": each.max()}
            )
    return pd.DataFrame(lines)
