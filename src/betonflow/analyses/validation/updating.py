"""Measuring how much the blend gains from an early-age result or a new laboratory's first mixes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.register import Register
from betonflow.evaluation.held_out import inner_calibration, interval_scores
from betonflow.evaluation.metrics import scores
from betonflow.forecast.calibration import Calibration
from betonflow.models.blend.features import NEW_SOURCE
from betonflow.models.hierarchy.early import Early
from betonflow.models.hierarchy.known_mixes import Columns
from betonflow.models.hierarchy.model import Hierarchy, Labels
from betonflow.models.hierarchy.updating import for_laboratory
from betonflow.models.law.formula import REFERENCE_DAYS
from betonflow.training.records import Fit, FittedEstimator

MIN_PAIRS = 10
MAX_ROWS = 400
OWN_MIX_COUNTS = (1, 2, 3, 5)
DRAWS_PER_SOURCE = 2
_COLUMNS = ["given", "method", "measured", "predicted", "lower", "upper"]


def updating(
    data: Dataset, fits: Sequence[Fit], blends: Sequence[FittedEstimator], level: float
) -> pd.DataFrame:
    """Return the held-out RMSE and coverage before and after updating the blend.

    `blends` are the estimators of `fits`. The table is empty if the data allow neither kind of
    trial.
    """
    parts: list[pd.DataFrame] = []
    for fit, blend in zip(fits, blends, strict=True):
        held_out = np.isin(data.ids, fit.part("test")["id"])
        parts += early_trials(data, held_out, blend, inner_calibration(data, fit, level))
        if fit.split.kind == "new_sources":
            parts += laboratory_trials(data, held_out, blend.hierarchy_, fit.split.model_seed)
    return summarise(parts)


def summarise(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Pool the trials, and return the RMSE and coverage of each method in each scenario."""
    rows = pd.concat(parts or [pd.DataFrame()]).reindex(columns=_COLUMNS)
    records = [
        (
            *key,
            len(trial_rows),
            scores(trial_rows["measured"], trial_rows["predicted"])["rmse"],
            interval_scores(trial_rows)["coverage"],
        )
        for key, trial_rows in rows.groupby(["given", "method"], sort=False)
    ]
    table = pd.DataFrame(records, columns=["given", "method", "tests", "rmse", "coverage"])
    return table.sort_values("given", kind="stable")


def paired_ages(data: Dataset) -> tuple[float, float] | None:
    """Return the early and the late age for the early-result trial, or None if there are none.

    The late age is 28 days or, if that has few tests, the most tested age. The early age is the
    latest one, up to a quarter of the late age, at which enough of the same mixes were tested.
    """
    if data.schema.age is None:
        return None
    tests = pd.DataFrame({"group": data.groups, "age": data.X[:, data.schema.age]}).dropna()
    counts = tests["age"].value_counts()
    standard_age = REFERENCE_DAYS / data.schema.age_unit
    late = standard_age if counts.get(standard_age, 0) >= MIN_PAIRS else counts.idxmax()
    paired = tests[tests["group"].isin(tests["group"][tests["age"] == late])].drop_duplicates()
    counts = paired["age"][paired["age"].between(1e-9, late / 4)].value_counts()
    enough = counts[counts >= max(MIN_PAIRS, counts.max() / 2)]
    return (float(enough.index.max()), float(late)) if len(enough) else None


def _early_late_pairs(data: Dataset, ages: tuple[float, float]) -> np.ndarray:
    """Return the row positions of each early test and of the late test of the same batch.

    In a table without batches, a mix's replicates are paired in the order of their rows.
    """
    sides = []
    for age in ages:
        at = np.flatnonzero(data.X[:, data.schema.age] == age)
        side = pd.DataFrame({"group": data.groups[at], "at": at})
        sides.append(
            side.assign(
                batch=side.groupby("group").cumcount() if data.batches is None else data.batches[at]
            )
        )
    return sides[0].merge(sides[1], on=["group", "batch"])[["at_x", "at_y"]].to_numpy()


def early_trials(
    data: Dataset, held_out: np.ndarray, blend: FittedEstimator, calibration: Calibration | None
) -> Iterator[pd.DataFrame]:
    """Yield predictions of the held-out late tests by four methods, one table for each.

    The methods are the blend alone, a fixed ratio to the early result, a linear regression on it,
    and the blend updated with it. The ratio and the regression use only the blend's training rows.
    """
    if not (ages := paired_ages(data)):
        return
    pairs = _early_late_pairs(data, ages)
    is_held_out = held_out[pairs[:, 0]]
    train_early, train_late = data.y[pairs[~is_held_out]].T
    early_rows, late_rows = pairs[is_held_out][:MAX_ROWS].T
    if not (len(late_rows) and len(np.unique(train_early)) > 2):
        return
    X = data.X[late_rows]
    early_y = data.y[early_rows]
    early = Early(np.array(ages[:1]), early_y[:, None])
    model, late = blend.hierarchy_, data.take(late_rows)
    cases = model.locate(X, blend.labels(len(X), None, late.labels))
    alone = model.moments(cases)
    updated = model.moments(cases, early, calibration.unit if calibration else 1)
    methods = {
        "Mix alone": _with_interval(alone.predicted, alone.spread, calibration),
        "Usual ratio": {"predicted": early_y * train_late.sum() / train_early.sum()},
        "Straight line": {"predicted": np.polyval(np.polyfit(train_early, train_late, 1), early_y)},
        "Updated": _with_interval(updated.predicted, updated.spread, calibration),
    }
    given = f"A result at age {ages[0]:g}, for age {ages[1]:g}"
    for method, columns in methods.items():
        yield pd.DataFrame(
            {"given": given, "method": method, "measured": data.y[late_rows]} | columns
        )


def laboratory_trials(
    data: Dataset,
    held_out: np.ndarray,
    blend: Hierarchy,
    seed: int,
    calibration: Calibration | None = None,
    counts: Sequence[int] = OWN_MIX_COUNTS,
) -> Iterator[pd.DataFrame]:
    """Yield predictions for each held-out source after the blend is given a few of its mixes.

    The source's mixes are shuffled, and the blend gets the first few, for each number in `counts`.
    Every trial is scored on the same remaining mixes, which the blend never gets.
    """
    assert data.sources is not None
    mixes = pd.Series(data.groups).groupby(data.sources).nunique()
    counts = [count for count in counts if (mixes > count).sum() >= 3]
    rng = np.random.default_rng(seed)
    for source in np.unique(data.sources[held_out]).repeat(DRAWS_PER_SOURCE):
        if not counts or mixes[source] <= counts[-1]:
            continue
        source_data = data.take(data.sources == source)
        mix_order = rng.permutation(mixes[source])[
            np.unique(source_data.groups, return_inverse=True)[1]
        ]
        scored = source_data.take(np.flatnonzero(mix_order >= counts[-1])[:MAX_ROWS])
        unadapted = blend.predict(scored.X)
        source_number = blend.blend.process.tests.sources.max(initial=NEW_SOURCE) + 1
        for count in counts:
            supplied = source_data.take(np.flatnonzero(mix_order < count)[:MAX_ROWS])
            one_batch_each = Register(
                supplied.groups,
                supplied.groups,
                np.full(len(supplied), np.nan),
                supplied.y[:, None],
            )
            unit = calibration.unit if calibration else 1
            adapted = for_laboratory(
                blend,
                supplied.X,
                supplied.y,
                one_batch_each,
                Columns.of(data.schema),
                source_number,
                unit,
            ).model
            updated = adapted.moments(
                adapted.locate(scored.X, Labels.of(len(scored), source_number))
            )
            methods = {
                "Mix alone": {"predicted": unadapted},
                "Rescaled": {
                    "predicted": unadapted * np.mean(supplied.y / blend.predict(supplied.X))
                },
                "Updated": _with_interval(updated.predicted, updated.spread, calibration),
            }
            for method, columns in methods.items():
                given = {"given": f"Own mixes: {count}", "method": method, "measured": scored.y}
                yield pd.DataFrame(given | columns)


def _with_interval(
    predicted: np.ndarray, spread: np.ndarray, calibration: Calibration | None
) -> dict[str, Any]:
    lower, upper = calibration.interval(predicted, spread) if calibration else (np.nan, np.nan)
    return {"predicted": predicted, "lower": lower, "upper": upper}
