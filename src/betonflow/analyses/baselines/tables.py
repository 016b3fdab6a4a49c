"""The hyperparameters of the baselines in Table 6 of the compressive-strength paper."""

from collections.abc import Sequence

import pandas as pd

from betonflow.training.records import Fit


def chosen_settings(fits: Sequence[Fit]) -> pd.DataFrame:
    """Return one row for each setting that each fit chose."""
    records = [(fit.model, name, value) for fit in fits for name, value in fit.settings.items()]
    return pd.DataFrame(records, columns=["model", "parameter", "value"])
