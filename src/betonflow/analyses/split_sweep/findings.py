"""The paragraph about the training share."""

from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, number, percent


def sweep(results: Results) -> str:
    """Give the range of the test RMSE over the training shares, and the share with the lowest."""
    table = results.read("split_sweep")
    if len(table) == 1:
        return "This preset has one training share, so there is nothing to compare."
    best = table.loc[table["rmse"].idxmin()]
    return (
        f"Test RMSE is between {number(table['rmse'].min())} and "
        f"{results.amount(table['rmse'].max())}, and lowest with "
        f"{percent(best['train_fraction'])} of the rows in training. Training R² is "
        f"{fixed(table['train_r2'].mean(), 3)} on average and test R² "
        f"{fixed(table['r2'].mean(), 3)}. Each share is scored on different test rows, and none "
        "is chosen for its score: the rest of this page uses the study's "
        f"{percent(results.study.train_fraction)}."
    )
