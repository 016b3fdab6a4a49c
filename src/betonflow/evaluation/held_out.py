"""Pooling and scoring the held-out predictions of validation folds, and their intervals."""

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

# Forecasts with early results get a calibration of their own if this many were held out.
_FEWEST_UPDATED = 100


def clusters(data: Dataset, protocol: str, ids: pd.Series | np.ndarray) -> np.ndarray:
    """Label the tests `ids` so that tests with correlated errors share a label.

    The labels are sources under the protocol `new_sources`, and otherwise mixes. Where the batches
    of known mixes are held out, they are batches.
    """
    is_own_unit = protocol == "new_sources" or protocol in batch_protocols(data)
    labels = units(data, protocol if is_own_unit else "new_groups")
    return labels[np.searchsorted(data.ids, ids)]


def batch_protocols(data: Dataset) -> tuple[str, ...]:
    """Return the protocols that test the next batch of a known mix."""
    return ("random_rows", "later_batches") if data.register else ()


def spread_of(rows: pd.DataFrame) -> np.ndarray | None:
    """Return the model's uncalibrated SD for each row, or None if it does not give one."""
    if "spread" in rows and rows["spread"].notna().all():
        return rows["spread"].to_numpy(float)
    return None


def calibrate(data: Dataset, protocol: str, held_out: pd.DataFrame, level: float) -> Calibration:
    """Calibrate intervals at `level` on predictions that were held out under `protocol`."""
    return Calibration.learn(
        held_out["measured"].to_numpy(),
        held_out["predicted"].to_numpy(),
        clusters(data, protocol, held_out["id"]),
        level,
        strength=data.schema.strength,
        spread=spread_of(held_out),
    )


def inner_calibration(data: Dataset, fit: Fit, level: float) -> Calibration | None:
    """Calibrate intervals on the out-of-fold predictions of a fit's own training rows.

    Returns None if those rows have too few groups for the level.
    """
    inner, protocol = fit.part("cv"), fit.split.kind
    if len(np.unique(clusters(data, protocol, inner["id"]))) < groups_needed(level):
        return None
    return calibrate(data, protocol, inner, level)


def held_out(data: Dataset, fits: Sequence[Fit], level: float) -> pd.DataFrame:
    """Return the test rows of all `fits` in one table, with their prediction intervals.

    `lower` and `upper` bound the interval. `chance` is the forecast probability of a result below
    the measured one (the probability integral transform). All three are NaN for a model and
    protocol if any of its folds could not be calibrated.
    """
    tables = []
    for fit in fits:
        test = fit.part("test")
        calibration = inner_calibration(data, fit, level)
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
    incomplete = rows["lower"].isna().groupby([rows["protocol"], rows["model"]]).transform("any")
    rows.loc[incomplete, ["lower", "upper", "chance"]] = np.nan
    return rows


def strictest(names: Sequence[str] | pd.Series) -> str:
    """Return the strictest of these validation protocols."""
    return max(set(names), key=PROTOCOLS.index)


def covered(rows: pd.DataFrame) -> pd.Series:
    """Return whether each measurement lies inside its interval."""
    return rows["measured"].between(rows["lower"], rows["upper"])


def interval_scores(rows: pd.DataFrame) -> dict[str, float]:
    """Return the share of measurements inside their intervals, and the intervals' mean width."""
    rows = rows.dropna(subset="lower")
    return {"coverage": covered(rows).mean(), "width": (rows["upper"] - rows["lower"]).mean()}


@dataclass(frozen=True)
class Assessment:
    """A model's validated accuracy, and the calibration that is saved with it.

    Attributes
    ----------
    protocol : the strictest protocol that was run. It gives `r2`, `rmse` and `mae`.
    interval_protocol : the strictest protocol that has enough groups for the intervals' level. It
        gives `calibration`, `coverage` and `width`. The last two are NaN if a fold had too few.
    named_age, named_rmse : for a table with a column for each age, the age that the study names
        and the RMSE at that age.
    known_calibration, known_coverage, known_width : the same for new mixes from a source that the
        model has seen, if the model distinguishes sources.
    batch_protocol, batch_calibration, batch_rmse, batch_coverage, batch_width : the same for the
        next batch of a known mix, in a register.
    early_calibration : for such a batch once it has an early result, if the register has dates.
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
    batch_protocol: str | None = None
    batch_calibration: Calibration | None = None
    early_calibration: Calibration | None = None
    batch_rmse: float = np.nan
    batch_coverage: float = np.nan
    batch_width: float = np.nan


def assess(
    data: Dataset, fits: Sequence[Fit], level: float, age: float | None = None
) -> Assessment:
    """Score one model from its `fits` on the validation folds, and calibrate its intervals."""
    rows = dict(list(held_out(data, fits, level).groupby("protocol")))
    protocol = strictest(list(rows))
    cluster_count = len(np.unique(clusters(data, protocol, data.ids)))
    has_few_sources = protocol == "new_sources" and cluster_count < groups_needed(level)
    interval_protocol = "new_groups" if has_few_sources else protocol
    results: dict[str, Any] = scores(rows[protocol]["measured"], rows[protocol]["predicted"])
    results |= interval_scores(rows[interval_protocol]) | _at_age(data, rows[protocol], age)
    if protocol == "new_sources" and spread_of(mixes := rows["new_groups"]) is not None:
        results |= {f"known_{name}": value for name, value in interval_scores(mixes).items()}
        results["known_calibration"] = calibrate(data, "new_groups", mixes, level)
    if of_batches := set(batch_protocols(data)) & set(rows):
        batches = rows[own := strictest(list(of_batches))]
        results |= {f"batch_{name}": value for name, value in interval_scores(batches).items()}
        results["batch_rmse"] = scores(batches["measured"], batches["predicted"])["rmse"]
        results |= {
            "batch_protocol": own,
            "batch_calibration": calibrate(data, own, batches, level),
        }
    results["early_calibration"] = _early_calibration(data, fits, level)
    calibration = calibrate(data, interval_protocol, rows[interval_protocol], level)
    return Assessment(
        protocol, interval_protocol=interval_protocol, calibration=calibration, **results
    )


def _early_calibration(data: Dataset, fits: Sequence[Fit], level: float) -> Calibration | None:
    parts = [
        fit.part("test").dropna(subset="updated") for fit in fits if "updated" in fit.predictions
    ]
    if sum(map(len, parts)) < _FEWEST_UPDATED:
        return None
    rows = pd.concat(parts)
    return calibrate(
        data,
        "later_batches",
        rows.assign(predicted=rows["updated"], spread=rows["updated_spread"]),
        level,
    )


def _at_age(data: Dataset, rows: pd.DataFrame, age: float | None) -> dict[str, Any]:
    if age is None:
        return {}
    rows = rows[rows["id"].isin(data.ids[data.X[:, data.schema.age] == age])]
    if rows.empty:
        return {}
    return {
        "named_age": age * data.schema.age_unit,
        "named_rmse": scores(rows["measured"], rows["predicted"])["rmse"],
    }
