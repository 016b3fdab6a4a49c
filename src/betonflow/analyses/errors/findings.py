"""The conclusion to draw from the learning curve."""

import pandas as pd

from betonflow.reports.results import Results
from betonflow.reports.wording import model_label, percent

_MIN_WORTHWHILE_GAIN = 0.05


def value_of_more_tests(results: Results) -> str:
    """Say whether more mixes would help, judging by the last step of the learning curve."""
    curve = (
        results.read("learning_curve") if results.has_table("learning_curve") else pd.DataFrame()
    )
    if len(curve) < 2:
        return "There are too few mixes for a learning curve, so more would surely help."
    previous, last = curve.iloc[-2], curve.iloc[-1]
    gain = 1 - last["rmse"] / previous["rmse"]
    conclusion = (
        f"That is {percent(gain)} less, so more mixes would probably help."
        if gain > _MIN_WORTHWHILE_GAIN
        else "That is little or no gain, so more mixes like these would hardly help."
    )
    return (
        f"From {previous['mixes']:,} training mixes to {last['mixes']:,}, the RMSE of "
        f"{model_label(last['model'])} on new mixes goes from {results.amount(previous['rmse'])} "
        f"to {results.amount(last['rmse'])}. {conclusion}"
    )
