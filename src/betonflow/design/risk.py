"""The forecast of a mix that a search has chosen."""

from dataclasses import replace

import numpy as np

from betonflow.evaluation.forecast import Forecast
from betonflow.evaluation.intervals import Calibration
from betonflow.models.blend.fitted import Blend

RISK = 0.05
# A search favours the mixes that the model overrates, by about this many SDs of its doubt.
SEARCH_BIAS = 0.5


def after_search(
    blend: Blend, calibration: Calibration, X: np.ndarray, sources: np.ndarray | None
) -> tuple[Forecast, np.ndarray]:
    """The forecast lowered by that bias, and the SD of the model's doubt about each root."""
    predicted, spread = blend.forecast(X, sources)
    forecast, doubt = calibration.forecast(predicted, spread), blend.doubt(predicted, spread)
    doubt *= calibration.unit
    lowered = np.maximum(np.sqrt(predicted) - SEARCH_BIAS * doubt, 0) ** 2
    return replace(forecast, predicted=lowered), doubt
