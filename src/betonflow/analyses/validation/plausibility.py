"""Do predictions for mixes that a model never saw behave like concrete?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.evaluation.fits import Fit
from betonflow.evaluation.held_out import inner_calibration

SHOWN_MIXES = 6


def plausibility(
    data: Dataset, fits: Sequence[Fit], curves: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """`curves` are those of `fits`. Without an age, only the lowest prediction is known."""
    threshold, lines = data.y.std(ddof=1) / 8, []
    for model in dict.fromkeys(fit.model for fit in fits):
        own = [k for k, fit in enumerate(fits) if fit.model == model]
        curve = pd.concat(
            [curves[k][["group", "predicted"]] for k in own], ignore_index=True
        ).astype(float)
        fall = curve.groupby("group")["predicted"].cummax() - curve["predicted"]
        largest = fall.groupby(curve["group"]).max()
        predicted = [curve["predicted"], *(fits[k].part("test")["predicted"] for k in own)]
        lines.append(
            {"model": model, "share_losing_strength": (largest > threshold).mean()}
            | {"min_prediction": pd.concat(predicted).min()}
            | {"mixes": len(largest), "threshold": threshold}
        )
    return pd.DataFrame(lines)


def example_curves(
    data: Dataset, fits: Sequence[Fit], curves: Sequence[pd.DataFrame], level: float
) -> pd.DataFrame:
    """Curves and measurements of six well-tested mixes, from weak to strong.

    Measurements are the lines whose model is "measured". `first_row` names the mix.
    """
    assert data.schema.age is not None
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
        lower, upper = calibration.interval(values) if calibration else (np.nan, np.nan)
        tables.append(own.assign(model=fit.model, lower=lower, upper=upper))
    table = pd.concat(tables)
    table["first_row"] = table["group"].map(mixes["first_row"])
    return table[["first_row", "model", "age", "value", "lower", "upper"]]
