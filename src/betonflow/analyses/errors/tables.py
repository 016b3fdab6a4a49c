"""Tables of the held-out errors, and the learning curve. An error is predicted − measured."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.evaluation.metrics import scores, taylor
from betonflow.training.records import Fit

WORST_ROW_COUNT = 20
_MAX_PLOTTED_TESTS = 2000


def predictions(fits: Sequence[Fit]) -> pd.DataFrame:
    """Return the test predictions of all the fits in one table."""
    columns = ["row", "id", "part", "measured", "predicted"]
    return pd.concat(
        fit.part("test")[columns].assign(model=fit.model, protocol=fit.split.kind) for fit in fits
    )


def taylor_statistics(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each model's SD ratio, correlation and centred RMSE, for the Taylor diagram."""
    return pd.DataFrame(
        {"protocol": protocol, "model": model}
        | taylor(model_rows["measured"].to_numpy(), model_rows["predicted"].to_numpy())
        for (protocol, model), model_rows in rows.groupby(["protocol", "model"], sort=False)
    )


def _model_errors(data: Dataset, rows: pd.DataFrame, model: str) -> tuple[pd.DataFrame, Dataset]:
    """Return one model's rows with their error and source, and the matching rows of the data."""
    rows = rows[rows["model"] == model].reset_index(drop=True)
    tests = data.take(np.searchsorted(data.ids, rows["id"]))
    names = data.schema.source_names
    rows = rows.assign(error=rows["predicted"] - rows["measured"])
    if tests.sources is not None:
        rows["source"] = [" / ".join(names[k]) for k in tests.sources]
    return rows, tests


def worst_rows(data: Dataset, rows: pd.DataFrame, model: str) -> pd.DataFrame:
    """Return the held-out rows with the largest absolute errors."""
    rows, tests = _model_errors(data, rows, model)
    if data.schema.age is not None:
        rows.insert(1, "age", tests.X[:, data.schema.age])
    worst = rows.loc[rows["error"].abs().nlargest(WORST_ROW_COUNT).index]
    return worst.drop(columns=["id", "part", "protocol"])


def by_source(data: Dataset, rows: pd.DataFrame, model: str) -> pd.DataFrame:
    """Return the number of tests, the bias and the RMSE of each source."""
    records = [
        {"source": source, "tests": len(source_rows), "bias": source_rows["error"].mean()}
        | scores(source_rows["measured"], source_rows["predicted"], ["rmse"])
        for source, source_rows in _model_errors(data, rows, model)[0].groupby("source")
    ]
    return pd.DataFrame(records).sort_values("bias")


def by_input(data: Dataset, rows: pd.DataFrame, model: str) -> pd.DataFrame:
    """Return the inputs of a seeded sample of tests in long format, each with its test's error."""
    rows, tests = _model_errors(data, rows, model)
    sampled = sample_rows(len(rows), _MAX_PLOTTED_TESTS, 0)
    input_count = tests.X.shape[1]
    return pd.DataFrame(
        {"variable": list(data.schema.inputs) * len(sampled), "value": tests.X[sampled].ravel()}
        | {"error": rows["error"].to_numpy()[sampled].repeat(input_count), "of_rows": len(rows)}
    )


def learning_curve(
    data: Dataset, fits: Sequence[Fit], subset_fits: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """Return the held-out RMSE, with its range over the folds, for each training size.

    `fits` were trained on all of each fold's training mixes. `subset_fits` holds the predictions of
    models trained on shares of them. A share that some fold lacks is left out.
    """
    folds = [table.assign(fold=k) for k, table in enumerate(subset_fits)]
    for k, test in enumerate(fit.part("test") for fit in fits):
        mixes = len(np.unique(data.groups[~np.isin(data.ids, test["id"])]))
        folds.append(test.assign(share=1.0, mixes=mixes, fold=k))
    records = []
    for _, rows in pd.concat(folds).groupby("share"):
        squared_errors = (rows["predicted"] - rows["measured"]).astype(float) ** 2
        fold_rmse = squared_errors.groupby(rows["fold"].to_numpy()).mean() ** 0.5
        if len(fold_rmse) == len(fits):
            records.append(
                {
                    "model": fits[0].model,
                    "mixes": round(rows["mixes"].mean()),
                    "rmse": squared_errors.mean() ** 0.5,
                    "rmse_low": fold_rmse.min(),
                    "rmse_high": fold_rmse.max(),
                }
            )
    return pd.DataFrame(records)
