"""What a held-out blend gains from an early result, or from a new laboratory's first mixes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.evaluation.held_out import inner_calibration, interval_scores
from betonflow.evaluation.metrics import scores
from betonflow.forecast.calibration import Calibration
from betonflow.models.blend.features import NEW_SOURCE
from betonflow.models.blend.fitted import Blend
from betonflow.models.law.formula import USUAL_DAYS
from betonflow.predictor.early import Early, update
from betonflow.training.records import Fit, FittedEstimator

FEWEST_PAIRS, MOST_ROWS = 10, 400
OWN_MIXES, DRAWS = (1, 2, 3, 5), 2
_COLUMNS = ["given", "method", "measured", "predicted", "lower", "upper"]


def updating(
    data: Dataset, fits: Sequence[Fit], blends: Sequence[FittedEstimator], level: float
) -> pd.DataFrame:
    """`blends` are the estimators of `fits`. A table that allows neither trial gives no lines."""
    parts: list[pd.DataFrame] = []
    for fit, blend in zip(fits, blends, strict=True):
        held_out = np.isin(data.ids, fit.part("test")["id"])
        parts += early_trials(data, held_out, blend.model_, inner_calibration(data, fit, level))
        if fit.split.kind == "new_sources":
            parts += laboratory_trials(data, held_out, blend.model_, fit.split.model_seed)
    return summarise(parts)


def summarise(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(parts or [pd.DataFrame()]).reindex(columns=_COLUMNS)
    lines = [
        (
            *key,
            len(own),
            scores(own["measured"], own["predicted"])["rmse"],
            interval_scores(own)["coverage"],
        )
        for key, own in rows.groupby(["given", "method"], sort=False)
    ]
    table = pd.DataFrame(lines, columns=["given", "method", "tests", "rmse", "coverage"])
    return table.sort_values("given", kind="stable")


def paired_ages(data: Dataset) -> tuple[float, float] | None:
    """The usual age, and the latest well-tested one that is at most a quarter of it."""
    if data.schema.age is None:
        return None
    tests = pd.DataFrame({"group": data.groups, "age": data.X[:, data.schema.age]}).dropna()
    counts, usual = tests["age"].value_counts(), USUAL_DAYS / data.schema.age_unit
    late = usual if counts.get(usual, 0) >= FEWEST_PAIRS else counts.idxmax()
    paired = tests[tests["group"].isin(tests["group"][tests["age"] == late])].drop_duplicates()
    counts = paired["age"][paired["age"].between(1e-9, late / 4)].value_counts()
    enough = counts[counts >= max(FEWEST_PAIRS, counts.max() / 2)]
    return (float(enough.index.max()), float(late)) if len(enough) else None


def _pairs(data: Dataset, ages: tuple[float, float]) -> np.ndarray:
    """The positions of each early test and of its mix's late one. Replicates pair off in order."""
    sides = []
    for age in ages:
        at = np.flatnonzero(data.X[:, data.schema.age] == age)
        side = pd.DataFrame({"group": data.groups[at], "at": at})
        sides.append(side.assign(batch=side.groupby("group").cumcount()))
    return sides[0].merge(sides[1], on=["group", "batch"])[["at_x", "at_y"]].to_numpy()


def early_trials(
    data: Dataset, held_out: np.ndarray, blend: Blend, calibration: Calibration | None
) -> Iterator[pd.DataFrame]:
    """The ratio and the line are learned from the blend's own training rows."""
    if not (ages := paired_ages(data)):
        return
    pairs = _pairs(data, ages)
    taught, (first, late) = (
        data.y[pairs[~held_out[pairs[:, 0]]]],
        pairs[held_out[pairs[:, 0]]][:MOST_ROWS].T,
    )
    if not (len(late) and len(np.unique(taught[:, 0])) > 2):
        return
    X, early = data.X[late], Early(np.array(ages[:1]), data.y[first, None])
    found = update(blend, X, None, early, calibration.unit if calibration else 1)
    methods = {
        "Mix alone": _forecast(*blend.forecast(X), calibration),
        "Usual ratio": {"predicted": data.y[first] * taught[:, 1].sum() / taught[:, 0].sum()},
        "Straight line": {
            "predicted": np.polyval(np.polyfit(taught[:, 0], taught[:, 1], 1), data.y[first])
        },
        "Updated": _forecast(found.predicted, found.spread, calibration),
    }
    given = f"A result at age {ages[0]:g}, for age {ages[1]:g}"
    for method, columns in methods.items():
        yield pd.DataFrame({"given": given, "method": method, "measured": data.y[late]} | columns)


def laboratory_trials(
    data: Dataset,
    held_out: np.ndarray,
    blend: Blend,
    seed: int,
    calibration: Calibration | None = None,
    counts: Sequence[int] = OWN_MIXES,
) -> Iterator[pd.DataFrame]:
    """A source gives its first mixes, in random order, and is scored on those it never gives."""
    assert data.sources is not None
    mixes = pd.Series(data.groups).groupby(data.sources).nunique()
    counts = [count for count in counts if (mixes > count).sum() >= 3]
    rng = np.random.default_rng(seed)
    for source in np.unique(data.sources[held_out]).repeat(DRAWS):
        if not counts or mixes[source] <= counts[-1]:
            continue
        own = data.take(data.sources == source)
        place = rng.permutation(mixes[source])[np.unique(own.groups, return_inverse=True)[1]]
        rest = own.take(np.flatnonzero(place >= counts[-1])[:MOST_ROWS])
        before, number = (
            blend.predict(rest.X),
            blend.process.tests.sources.max(initial=NEW_SOURCE) + 1,
        )
        for count in counts:
            first = own.take(np.flatnonzero(place < count)[:MOST_ROWS])
            adapted = blend.with_tests(first.X, first.y, np.full(len(first), number))
            methods = {
                "Mix alone": {"predicted": before},
                "Rescaled": {"predicted": before * np.mean(first.y / blend.predict(first.X))},
                "Updated": _forecast(
                    *adapted.forecast(rest.X, np.full(len(rest), number)), calibration
                ),
            }
            for method, columns in methods.items():
                given = {"given": f"Own mixes: {count}", "method": method, "measured": rest.y}
                yield pd.DataFrame(given | columns)


def _forecast(
    predicted: np.ndarray, spread: np.ndarray, calibration: Calibration | None
) -> dict[str, Any]:
    lower, upper = calibration.interval(predicted, spread) if calibration else (np.nan, np.nan)
    return {"predicted": predicted, "lower": lower, "upper": upper}
