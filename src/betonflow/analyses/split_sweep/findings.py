"""Findings about the training share."""

from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, number, percent


def sweep(results: Results) -> str:
    lines = results.read("split_sweep")
    if len(lines) == 1:
        return "This preset has one training share, so there is nothing to compare."
    best = lines.loc[lines["rmse"].idxmin()]
    return (
        f"Test RMSE is between {number(lines['rmse'].min())} and "
        f"{results.amount(lines['rmse'].max())}, and lowest with "
        f"{percent(best['train_fraction'])} of the rows in training. Training R² is "
        f"{fixed(lines['train_r2'].mean(), 3)} on average and test R² "
        f"{fixed(lines['r2'].mean(), 3)}. Each share is scored on different test rows, and none "
        "is chosen for its score: the rest of this page uses the study's "
        f"{percent(results.study.train_fraction)}."
    )
