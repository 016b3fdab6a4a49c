"""Findings about the seeds."""

from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, number


def seeds(results: Results) -> str:
    lines = results.read("seeds")
    if len(lines) == 1:
        return (
            "With one seed there is no spread to report. Test R² is "
            f"{fixed(lines['r2'].iloc[0], 3)}."
        )
    return (
        f"Over {len(lines)} seeds, test R² is {fixed(lines['r2'].mean(), 3)} ± "
        f"{fixed(lines['r2'].std(), 3)} and RMSE is {number(lines['rmse'].mean())} ± "
        f"{results.amount(lines['rmse'].std())} (mean ± SD). The luckiest split gives "
        f"{results.amount(lines['rmse'].min())} and the unluckiest "
        f"{results.amount(lines['rmse'].max())}."
    )
