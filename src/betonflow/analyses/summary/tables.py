"""The headline table of the saved models."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.data.dataset import Dataset
from betonflow.evaluation.held_out import assess
from betonflow.reports.notes import merge_notes, table_with_notes
from betonflow.training.records import Fit


def headline(data: Dataset, fits: Sequence[Fit], level: float, legend: Legend) -> pd.DataFrame:
    """Return the held-out scores and interval coverage that are stored with each saved model.

    `data_width` is the width of the central interval that holds the share `level` of all the
    measurements, for comparison with the width of the prediction intervals.
    """
    records = []
    for model in dict.fromkeys(fit.model for fit in fits):
        model_fits = [fit for fit in fits if fit.model == model]
        notes = merge_notes(sentence for fit in model_fits for sentence in fit.notes)
        records.append(
            {
                "model": model,
                **vars(assess(data, model_fits, level, legend.named_age)),
                "level": level,
                "data_width": np.ptp(np.quantile(data.y, [(1 - level) / 2, (1 + level) / 2])),
                "note": notes,
            }
        )
    table = table_with_notes(records)
    table = table.drop(columns=table.filter(like="calibration").columns)
    optional = table.filter(regex="^(named|known|batch)_")
    return table.drop(columns=optional.columns[optional.isna().all()])
