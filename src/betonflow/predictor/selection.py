"""The forecast of a mix that a search has chosen."""

from dataclasses import replace

import numpy as np

from betonflow.forecast.calibration import Calibration
from betonflow.forecast.distribution import Forecast
from betonflow.models.blend.posterior import MIX_EFFECT_TERM
from betonflow.models.hierarchy.model import Hierarchy, Labels

# A search favours the mixes that the model overrates, by about this many SDs of its doubt.
SEARCH_BIAS = 0.5


def without_mix_effects(model: Hierarchy) -> Hierarchy:
    """Count each mix's random effect as batch variance, since its one batch may have been lucky."""
    if model.mixes:
        return model
    blend = model.blend
    process, terms = blend.process, list(blend.process.terms)
    own, terms[MIX_EFFECT_TERM] = (
        terms[MIX_EFFECT_TERM],
        replace(terms[MIX_EFFECT_TERM], variance=0),
    )
    # The forecast's batch already has the other half.
    batch = np.hypot(
        model.scatter.batch,
        2 * blend.target.scale * (own.variance / 2) ** 0.5 / blend.target.centre,
    )
    blend = blend.changed(process=process.changed(terms=tuple(terms)))
    return replace(model, blend=blend, scatter=replace(model.scatter, batch=float(batch)))


def selection_adjusted_forecast(
    model: Hierarchy, calibration: Calibration, X: np.ndarray, labels: Labels
) -> tuple[Forecast, np.ndarray]:
    """Lower the forecast by the selection bias. Also return the posterior SD of each root."""
    found = model.moments(model.locate(X, labels))
    doubt = calibration.unit * found.model_spread
    lowered = np.maximum(np.sqrt(found.predicted) - SEARCH_BIAS * doubt, 0) ** 2
    return replace(calibration.forecast(found.predicted, found.spread), predicted=lowered), doubt
