"""The batches that still await their result, and each one's chance of falling below its class."""

import numpy as np
import pandas as pd

from betonflow.models.hierarchy.early import Early
from betonflow.monitoring.forecasts import Forecasts
from betonflow.monitoring.records import Records
from betonflow.predictor.answers import Questions, answer
from betonflow.predictor.early_results import learnt_weights
from betonflow.predictor.kept_tests import digests_of
from betonflow.reading.text import keys_of

# A result that is this many days overdue is not coming.
LOST_AFTER_DAYS = 28
_MOST_EARLY_AGES = 12
_UNREADABLE = "No prediction: the model has no result yet of this mix, or of one of its categories."
COLUMNS = ["batch", "mix", "class", "cast", "due", "early_age", "early_result"]
FORECAST = ["prediction", "lower", "upper", "specified", "chance_below", "warning"]


def awaiting_result(records: Records) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the batches without a result: the open ones, and the lost ones."""
    waiting = np.setdiff1d(records.batches.index, records.batch_of_test[~records.is_early])
    overdue = records.today - records.age - records.batches["cast"].to_numpy()[waiting]
    return waiting[overdue <= LOST_AFTER_DAYS], waiting[overdue > LOST_AFTER_DAYS]


def open_batches(records: Records, found: Forecasts | None, factors: np.ndarray) -> pd.DataFrame:
    """List the open batches, worst first. `factors` correct the model's level for each batch."""
    batches = awaiting_result(records)[0]
    table = records.batches.iloc[batches].assign(due=lambda own: own["cast"] + records.age)
    tests = pd.DataFrame(
        {"batch": records.batch_of_test, "days": records.days, "y": records.data.y}
    )
    tests = tests[tests["batch"].isin(batches) & (tests["days"] > 0)].sort_values("days")
    latest = tests.groupby("batch").last()
    table = table.assign(early_age=latest["days"], early_result=latest["y"])
    if found is not None and len(batches):
        table["mix"] = found.mixes[batches]
        table = table.join(_forecast(found, batches, tests, factors[batches]).set_axis(batches))
    table = table.reindex(columns=[*COLUMNS, *FORECAST]).astype({"warning": object})
    # A batch that could not be judged must not hide at the bottom.
    table = table.sort_values("chance_below", ascending=False, kind="stable", na_position="first")
    return table.fillna({"warning": ""}).reset_index(drop=True)


def _forecast(
    found: Forecasts, batches: np.ndarray, tests: pd.DataFrame, factors: np.ndarray
) -> pd.DataFrame:
    """Forecast in the model's own level, by dividing results and limits by `factors`."""
    model, about = found.model, found.records.batches.iloc[batches]
    X, labels, early = found.X[batches], found.labels.take(batches), None
    if len(tests) and model.card.age:
        results = tests.pivot_table("y", "batch", "days").reindex(batches)
        results = results[results.count().nlargest(_MOST_EARLY_AGES).index]
        ages = results.columns.to_numpy(float) / model.columns.age_unit
        early = Early(ages, results.to_numpy() / factors[:, None])
        names = digests_of(keys_of(about["batch"].to_numpy()))
        early = early._replace(weights=learnt_weights(model, X, labels, names, early))
    table = answer(model, X, Questions(), labels, early, about["specified"].to_numpy() / factors)
    table[["prediction", "lower", "upper"]] *= factors[:, None]
    table.loc[~found.is_readable[batches]] = np.nan
    table["warning"] = table["warning"].fillna(_UNREADABLE)
    return table[[name for name in FORECAST if name != "specified"]]
