"""The forecast of a mix that a search has chosen."""

from dataclasses import replace

import numpy as np

from betonflow.forecast.calibration import Calibration
from betonflow.forecast.distribution import Forecast
from betonflow.models.blend.fitted import Blend
from betonflow.models.blend.posterior import MIX_EFFECT_TERM

# A search favours the mixes that the model overrates, by about this many SDs of its doubt.
SEARCH_BIAS = 0.5


def without_mix_effects(blend: Blend) -> Blend:
    """A tested mix's own offset may have been one batch's luck, so here it is only scatter."""
    process, terms = blend.process, list(blend.process.terms)
    own, terms[MIX_EFFECT_TERM] = (
        terms[MIX_EFFECT_TERM],
        replace(terms[MIX_EFFECT_TERM], variance=0),
    )
    # The forecast's batch already has the other half.
    batch = np.hypot(
        blend.batch, blend.target.scale * (own.variance / 2) ** 0.5 / blend.target.centre
    )
    return blend.changed(process=process.changed(terms=tuple(terms)), batch=float(batch))


def selection_adjusted_forecast(
    blend: Blend, calibration: Calibration, X: np.ndarray, sources: np.ndarray | None
) -> tuple[Forecast, np.ndarray]:
    """Lower the forecast by the selection bias. Also return the posterior SD of each root."""
    predicted, spread = blend.forecast(X, sources)
    forecast, doubt = calibration.forecast(predicted, spread), blend.doubt(predicted, spread)
    doubt *= calibration.unit
    lowered = np.maximum(np.sqrt(predicted) - SEARCH_BIAS * doubt, 0) ** 2
    return replace(forecast, predicted=lowered), doubt
