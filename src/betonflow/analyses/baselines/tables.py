"""The settings behind Table 6 of the compressive-strength paper."""

from collections.abc import Sequence

import pandas as pd

from betonflow.evaluation.fits import Fit


def chosen_settings(fits: Sequence[Fit]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": fit.model, "parameter": name, "value": value}
        for fit in fits
        for name, value in fit.settings.items()
    )
