"""What the saved models say of themselves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.data.dataset import Dataset
from betonflow.evaluation.held_out import assess
from betonflow.reports.notes import note, table_with_notes
from betonflow.training.records import Fit


def headline(data: Dataset, fits: Sequence[Fit], level: float, legend: Legend) -> pd.DataFrame:
    """What each saved model's file says of it."""
    lines = []
    for model in dict.fromkeys(fit.model for fit in fits):
        own = [fit for fit in fits if fit.model == model]
        said = note(sentence for fit in own for sentence in fit.notes)
        lines.append(
            {
                "model": model,
                **vars(assess(data, own, level, legend.named_age)),
                "level": level,
                "data_width": np.ptp(np.quantile(data.y, [(1 - level) / 2, (1 + level) / 2])),
                "note": said,
            }
        )
    table = table_with_notes(lines).drop(columns=["calibration", "known_calibration"])
    optional = table.filter(regex="^(named|known)_")
    return table.drop(columns=optional.columns[optional.isna().all()])
