"""The sentence about how the scores vary with the seed."""

from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, number


def spread_over_seeds(results: Results) -> str:
    """Give the mean and SD of the test scores over the seeds, and the range of the RMSE."""
    table = results.read("seeds")
    if len(table) == 1:
        return (
            "With one seed there is no spread to report. Test R² is "
            f"{fixed(table['r2'].iloc[0], 3)}."
        )
    return (
        f"Over {len(table)} seeds, test R² is {fixed(table['r2'].mean(), 3)} ± "
        f"{fixed(table['r2'].std(), 3)} and RMSE is {number(table['rmse'].mean())} ± "
        f"{results.amount(table['rmse'].std())} (mean ± SD). The luckiest split gives "
        f"{results.amount(table['rmse'].min())} and the unluckiest "
        f"{results.amount(table['rmse'].max())}."
    )
