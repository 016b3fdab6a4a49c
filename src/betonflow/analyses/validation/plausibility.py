"""Do predictions for mixes that a model never saw behave like concrete?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.evaluation.held_out import inner_calibration, spread_of
from betonflow.mix.roles import BINDERS
from betonflow.models.law.formula import USUAL_DAYS
from betonflow.training.records import Fit

SHOWN_MIXES = 6


def plausibility(
    data: Dataset, fits: Sequence[Fit], curves: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """`curves` are those of `fits`. What the study has no role for is blank."""
    threshold, lines = data.y.std(ddof=1) / 8, []
    for model in dict.fromkeys(fit.model for fit in fits):
        own = [k for k, fit in enumerate(fits) if fit.model == model]
        curve = pd.concat([curves[k] for k in own], ignore_index=True).astype({"predicted": float})
        age, water, cement = (
            _largest_fall(curve[curve["varied"] == varied], sign)
            for varied, sign in (("age", 1), ("water", -1), ("cement", 1))
        )
        aged = curve.loc[curve["varied"] == "age", "predicted"]
        predicted = [aged, *(fits[k].part("test")["predicted"] for k in own)]
        lines.append(
            {"model": model, "share_losing_strength": (age > threshold).mean()}
            | {"min_prediction": pd.concat(predicted).min()}
            | {"mixes": curve["group"].nunique(), "threshold": threshold}
            | {"share_gaining_with_water": (water > threshold / 2).mean()}
            | {"share_losing_with_cement": (cement > threshold / 2).mean()}
        )
    return pd.DataFrame(lines)


def _largest_fall(curve: pd.DataFrame, sign: int) -> pd.Series:
    values = sign * curve["predicted"]
    return (values.groupby(curve["group"]).cummax() - values).groupby(curve["group"]).max()


def directions(fits: Sequence[Fit]) -> pd.DataFrame:
    """`fits` are of the blend, on all rows."""
    words = {1: "never falls", -1: "never rises", 0: "none"}
    lines = [(along, words[way]) for fit in fits for along, way in fit.settings.items()]
    return pd.DataFrame(lines, columns=["along", "guarantee"])


def efficiency(fits: Sequence[Fit]) -> pd.DataFrame:
    """`fits` are of the law, on all rows."""
    lines = [
        (
            role.replace("_", " "),
            *(found[0] * (days / USUAL_DAYS) ** found[1] for days in (7, 28, 90)),
        )
        for fit in fits
        for role, found in fit.settings.items()
        if role in BINDERS
    ]
    return pd.DataFrame(lines, columns=["binder", "k_7", "k_28", "k_90"])


def example_curves(
    data: Dataset, fits: Sequence[Fit], curves: Sequence[pd.DataFrame], level: float
) -> pd.DataFrame:
    """Curves and measurements of six well-tested mixes, from weak to strong.

    Measurements are the lines whose model is "measured". `first_row` names the mix.
    """
    assert data.schema.age is not None
    curves = [c[c["varied"] == "age"].rename(columns={"at": "age"}) for c in curves]
    tests = pd.DataFrame(
        {"group": data.groups, "age": data.X[:, data.schema.age], "value": data.y, "row": data.rows}
    )
    mixes = tests.groupby("group").agg(
        ages=("age", "nunique"), strength=("value", "mean"), first_row=("row", "min")
    )
    drawn = mixes[mixes.index.isin(pd.concat(curves)["group"])]
    ranked = drawn.nlargest(SHOWN_MIXES, "ages", keep="all").sort_values("strength", kind="stable")
    steps = np.linspace(0, len(ranked) - 1, min(SHOWN_MIXES, len(ranked))).round().astype(int)
    chosen = ranked.index[steps]
    tables = [tests[tests["group"].isin(chosen)].assign(model="measured")]
    for fit, curve in zip(fits, curves, strict=True):
        own = curve[curve["group"].isin(chosen)].rename(columns={"predicted": "value"})
        calibration = inner_calibration(data, fit, level)
        values = own["value"].to_numpy(float)
        lower, upper = (
            calibration.interval(values, spread_of(own)) if calibration else (np.nan, np.nan)
        )
        tables.append(own.assign(model=fit.model, lower=lower, upper=upper))
    table = pd.concat(tables)
    table["first_row"] = table["group"].map(mixes["first_row"])
    return table[["first_row", "model", "age", "value", "lower", "upper"]]
