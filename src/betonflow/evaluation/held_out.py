"""The held-out predictions of a protocol's folds, and the intervals that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.splits import PROTOCOLS, units
from betonflow.evaluation.metrics import scores
from betonflow.forecast.calibration import Calibration, groups_needed
from betonflow.training.records import Fit


def clusters(data: Dataset, protocol: str, ids: pd.Series | np.ndarray) -> np.ndarray:
    """What errs together, for the given tests: sources under `new_sources`, else mixes."""
    labels = units(data, "new_sources" if protocol == "new_sources" else "new_groups")
    return labels[np.searchsorted(data.ids, ids)]


def spread_of(rows: pd.DataFrame) -> np.ndarray | None:
    """That of a model which gives one."""
    return (
        rows["spread"].to_numpy(float)
        if "spread" in rows and rows["spread"].notna().all()
        else None
    )


def calibrate(data: Dataset, protocol: str, held_out: pd.DataFrame, level: float) -> Calibration:
    return Calibration.learn(
        held_out["measured"].to_numpy(),
        held_out["predicted"].to_numpy(),
        clusters(data, protocol, held_out["id"]),
        level,
        strength=data.schema.strength,
        spread=spread_of(held_out),
    )


def inner_calibration(data: Dataset, fit: Fit, level: float) -> Calibration | None:
    """Intervals from the fold's training rows alone; None if those cannot support the level."""
    inner, protocol = fit.part("cv"), fit.split.kind
    if len(np.unique(clusters(data, protocol, inner["id"]))) < groups_needed(level):
        return None
    return calibrate(data, protocol, inner, level)


def held_out(data: Dataset, fits: Sequence[Fit], level: float) -> pd.DataFrame:
    """Every test row of every fit, with `lower` and `upper` if all its folds can be calibrated.

    `chance` is the one that was stated for a test below what was measured.
    """
    tables = []
    for fit in fits:
        test, calibration = fit.part("test"), inner_calibration(data, fit, level)
        rows = test.reindex(
            columns=["row", "id", "measured", "predicted", "spread", "lower", "upper", "chance"]
        )
        if calibration:
            forecast = calibration.forecast(test["predicted"].to_numpy(), spread_of(test))
            rows["lower"], rows["upper"] = forecast.interval(level)
            rows["chance"] = forecast.chance_below(test["measured"].to_numpy())
        identity = {"protocol": fit.split.kind, "model": fit.model, "seed": fit.split.seed}
        tables.append(pd.DataFrame(identity | {"fold": fit.split.index} | dict(rows)))
    rows = pd.concat(tables, ignore_index=True)
    partial = rows["lower"].isna().groupby([rows["protocol"], rows["model"]]).transform("any")
    rows.loc[partial, ["lower", "upper", "chance"]] = np.nan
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
    `named_rmse` is the RMSE at `named_age`, for a table with a column for each age. The `known`
    ones are for new mixes from a source that the model has seen, if it tells sources apart.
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
    known_calibration: Calibration | None = None
    known_coverage: float = np.nan
    known_width: float = np.nan


def assess(
    data: Dataset, fits: Sequence[Fit], level: float, age: float | None = None
) -> Assessment:
    """From the folds of one model."""
    rows = dict(list(held_out(data, fits, level).groupby("protocol")))
    protocol = strictest(list(rows))
    sources = len(np.unique(clusters(data, protocol, data.ids)))
    calibrating = protocol if sources >= groups_needed(level) else "new_groups"
    found: dict[str, Any] = scores(rows[protocol]["measured"], rows[protocol]["predicted"])
    found |= interval_scores(rows[calibrating]) | _at_age(data, rows[protocol], age)
    if protocol == "new_sources" and spread_of(mixes := rows["new_groups"]) is not None:
        found |= {f"known_{name}": value for name, value in interval_scores(mixes).items()}
        found["known_calibration"] = calibrate(data, "new_groups", mixes, level)
    calibration = calibrate(data, calibrating, rows[calibrating], level)
    return Assessment(protocol, interval_protocol=calibrating, calibration=calibration, **found)


def _at_age(data: Dataset, rows: pd.DataFrame, age: float | None) -> dict[str, Any]:
    if age is None:
        return {}
    rows = rows[rows["id"].isin(data.ids[data.X[:, data.schema.age] == age])]
    return {"named_age": age, "named_rmse": scores(rows["measured"], rows["predicted"])["rmse"]}
