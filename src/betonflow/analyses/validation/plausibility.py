"""Checking that the predictions for held-out mixes behave like concrete."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.evaluation.held_out import inner_calibration, spread_of
from betonflow.mix.roles import BINDERS
from betonflow.models.law.formula import REFERENCE_DAYS
from betonflow.training.records import Fit

SHOWN_MIXES = 6


def plausibility(
    data: Dataset, fits: Sequence[Fit], curves: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """Return, for each model, the shares of held-out mixes that respond the wrong way.

    `curves` holds, for each of `fits`, predictions as the age, the water or the cement is varied. A
    mix counts if it loses more than the threshold, an eighth of the target's SD, with age; or gains
    half of that with water; or loses half of that with cement. A share is NaN if the study has no
    input with that role.
    """
    threshold = data.y.std(ddof=1) / 8
    records = []
    for model in dict.fromkeys(fit.model for fit in fits):
        fit_indices = [k for k, fit in enumerate(fits) if fit.model == model]
        curve = pd.concat([curves[k] for k in fit_indices], ignore_index=True).astype(
            {"predicted": float}
        )
        age_loss, water_gain, cement_loss = (
            _largest_fall(curve[curve["varied"] == varied], sign)
            for varied, sign in (("age", 1), ("water", -1), ("cement", 1))
        )
        along_age = curve.loc[curve["varied"] == "age", "predicted"]
        predicted = [along_age, *(fits[k].part("test")["predicted"] for k in fit_indices)]
        records.append(
            {"model": model, "share_losing_strength": (age_loss > threshold).mean()}
            | {"min_prediction": pd.concat(predicted).min()}
            | {"mixes": curve["group"].nunique(), "threshold": threshold}
            | {"share_gaining_with_water": (water_gain > threshold / 2).mean()}
            | {"share_losing_with_cement": (cement_loss > threshold / 2).mean()}
        )
    return pd.DataFrame(records)


def _largest_fall(curve: pd.DataFrame, sign: int) -> pd.Series:
    """Return each mix's largest drop from an earlier peak; with `sign` −1, its largest rise."""
    values = sign * curve["predicted"]
    return (values.groupby(curve["group"]).cummax() - values).groupby(curve["group"]).max()


def monotonicity(fits: Sequence[Fit]) -> pd.DataFrame:
    """Return the monotonicity that the blend guarantees. `fits` are of the blend on all rows."""
    words = {1: "never falls", -1: "never rises", 0: "none"}
    records = [(along, words[sign]) for fit in fits for along, sign in fit.settings.items()]
    return pd.DataFrame(records, columns=["along", "guarantee"])


def efficiency(fits: Sequence[Fit]) -> pd.DataFrame:
    """Return each binder's efficiency factor (k-value) at 7, 28 and 90 days.

    `fits` are of the strength law on all rows.
    """
    records = []
    for fit in fits:
        for role, constants in fit.settings.items():
            if role in BINDERS:
                factor = constants[0]
                exponent = constants[1]
                by_age = [factor * (days / REFERENCE_DAYS) ** exponent for days in (7, 28, 90)]
                records.append((role.replace("_", " "), *by_age))
    return pd.DataFrame(records, columns=["binder", "k_7", "k_28", "k_90"])


def example_curves(
    data: Dataset, fits: Sequence[Fit], curves: Sequence[pd.DataFrame], level: float
) -> pd.DataFrame:
    """Return predicted age curves and measurements for the six mixes tested at the most ages.

    If more mixes tie, the six are spread from weak to strong. Measurements are the rows whose model
    is "measured". `first_row`, the mix's first row in the file, identifies the mix.
    """
    assert data.schema.age is not None
    curves = [c[c["varied"] == "age"].rename(columns={"at": "age"}) for c in curves]
    tests = pd.DataFrame(
        {"group": data.groups, "age": data.X[:, data.schema.age], "value": data.y, "row": data.rows}
    )
    mixes = tests.groupby("group").agg(
        ages=("age", "nunique"), strength=("value", "mean"), first_row=("row", "min")
    )
    with_curves = mixes[mixes.index.isin(pd.concat(curves)["group"])]
    ranked = with_curves.nlargest(SHOWN_MIXES, "ages", keep="all").sort_values(
        "strength", kind="stable"
    )
    steps = np.linspace(0, len(ranked) - 1, min(SHOWN_MIXES, len(ranked))).round().astype(int)
    chosen = ranked.index[steps]
    tables = [tests[tests["group"].isin(chosen)].assign(model="measured")]
    for fit, curve in zip(fits, curves, strict=True):
        chosen_curves = curve[curve["group"].isin(chosen)].rename(columns={"predicted": "value"})
        calibration = inner_calibration(data, fit, level)
        values = chosen_curves["value"].to_numpy(float)
        lower, upper = (
            calibration.interval(values, spread_of(chosen_curves))
            if calibration
            else (np.nan, np.nan)
        )
        tables.append(chosen_curves.assign(model=fit.model, lower=lower, upper=upper))
    table = pd.concat(tables)
    table["first_row"] = table["group"].map(mixes["first_row"])
    return table[["first_row", "model", "age", "value", "lower", "upper"]]
