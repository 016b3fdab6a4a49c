"""Table 5 of the compressive-strength paper."""

import pandas as pd

from betonflow.analyses.holdouts import SCORES


def seeds_summary(seeds: pd.DataFrame) -> pd.DataFrame:
    """Return the mean and SD of each test score over the seeds."""
    summary = seeds[SCORES].agg(["mean", "std"]).rename(index={"std": "sd"})
    return summary.reset_index(names="statistic")
