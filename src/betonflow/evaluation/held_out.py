"""The held-out predictions of a protocol's folds, and the intervals that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.splits import PROTOCOLS, units
from betonflow.evaluation.fits import Fit
from betonflow.evaluation.intervals import Calibration, groups_needed
from betonflow.evaluation.metrics import scores


def clusters(data: Dataset, protocol: str, ids: pd.Series | np.ndarray) -> np.ndarray:
    """What errs together, for the given tests: sources under `new_sources`, else mixes."""
    labels = units(data, "new_sources" if protocol == "new_sources" else "new_groups")
    return labels[np.searchsorted(data.ids, ids)]


def calibrate(data: Dataset, protocol: str, held_out: pd.DataFrame, level: float) -> Calibration:
    return Calibration.learn(
        held_out["measured"].to_numpy(),
        held_out["predicted"].to_numpy(),
        clusters(data, protocol, held_out["id"]),
        level,
        strength=data.schema.strength,
    )


def inner_calibration(data: Dataset, fit: Fit, level: float) -> Calibration | None:
    """Intervals from the fold's training rows alone; None if those cannot support the level."""
    inner, protocol = fit.part("cv"), fit.split.kind
    if len(np.unique(clusters(data, protocol, inner["id"]))) < groups_needed(level):
        return None
    return calibrate(data, protocol, inner, level)


def held_out(data: Dataset, fits: Sequence[Fit], level: float) -> pd.DataFrame:
    """Every test row of every fit, with `lower` and `upper` if all its folds can be calibrated."""
    tables = []
    for fit in fits:
        test, calibration = fit.part("test"), inner_calibration(data, fit, level)
        predicted = test["predicted"].to_numpy()
        lower, upper = calibration.interval(predicted) if calibration else (np.nan, np.nan)
        identity = {"protocol": fit.split.kind, "model": fit.model, "seed": fit.split.seed}
        columns = {
            "fold": fit.split.index,
            "row": test["row"],
            "id": test["id"],
            "measured": test["measured"],
        }
        limits = {"predicted": predicted, "lower": lower, "upper": upper}
        tables.append(pd.DataFrame(identity | columns | limits))
    rows = pd.concat(tables, ignore_index=True)
    partial = rows["lower"].isna().groupby([rows["protocol"], rows["model"]]).transform("any")
    rows.loc[partial, ["lower", "upper"]] = np.nan
    return rows


def strictest(names: Sequence[str] | pd.Series) -> str:
    return max(set(names), key=PROTOCOLS.index)


def covered(rows: pd.DataFrame) -> pd.Series:
    return rows["measured"].between(rows["lower"], rows["upper"])


def interval_scores(rows: pd.DataFrame) -> dict[str, float]:
    """The share of measurements inside their intervals, and the intervals' mean width."""
    rows = rows.dropna(subset="lower")
    return {"coverage": covered(rows).mean(), "width": (rows["upper"] - rows["lower"]).mean()}


@dataclass(frozen=True)
class Assessment:
    """A model's scores under the strictest `protocol`, and the intervals that it is saved with.

    Those are calibrated under `interval_protocol`, the strictest with groups enough for the level,
    and `coverage` and `width` were measured under it; they are NaN if a fold had too few groups.
    `named_rmse` is the RMSE at `named_age`, for a table with a column for each age.
    """

    protocol: str
    r2: float
    rmse: float
    mae: float
    interval_protocol: str
    coverage: float
    width: float
    calibration: Calibration
    named_age: float = np.nan
    named_rmse: float = np.nan


def assess(
    data: Dataset, fits: Sequence[Fit], level: float, age: float | None = None
) -> Assessment:
    """From the folds of one model."""
    rows = dict(list(held_out(data, fits, level).groupby("protocol")))
    protocol = strictest(list(rows))
    sources = len(np.unique(clusters(data, protocol, data.ids)))
    calibrating = protocol if sources >= groups_needed(level) else "new_groups"
    return Assessment(
        protocol=protocol,
        **scores(rows[protocol]["measured"], rows[protocol]["predicted"]),
        interval_protocol=calibrating,
        **interval_scores(rows[calibrating]),
        calibration=calibrate(data, calibrating, rows[calibrating], level),
        **_at_age(data, rows[protocol], age),
    )


def _at_age(data: Dataset, rows: pd.DataFrame, age: float | None) -> dict[str, float]:
    if age is None:
        return {}
    rows = rows[rows["id"].isin(data.ids[data.X[:, data.schema.age] == age])]
    return {"named_age": age, "named_rmse": scores(rows["measured"], rows["predicted"])["rmse"]}
