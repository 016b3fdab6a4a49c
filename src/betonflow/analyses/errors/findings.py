"""Findings about where the errors lie."""

from betonflow.reports.results import Results
from betonflow.reports.wording import label, percent

_WORTHWHILE = 0.05


def more_tests(results: Results) -> str:
    lines = results.read("learning_curve")
    if len(lines) < 2:
        return "There are too few mixes for a learning curve, so more would surely help."
    before, now = lines.iloc[-2], lines.iloc[-1]
    gain = 1 - now["rmse"] / before["rmse"]
    reading = (
        f"That is {percent(gain)} less, so more mixes would probably help."
        if gain > _WORTHWHILE
        else "That is little or no gain, so more mixes like these would hardly help."
    )
    return (
        f"From {before['mixes']:,} training mixes to {now['mixes']:,}, the RMSE of "
        f"{label(now['model'])} on new mixes goes from {results.amount(before['rmse'])} to "
        f"{results.amount(now['rmse'])}. {reading}"
    )
