"""The forecast of a mix that a search has chosen, which is biased upwards by that choice."""

from dataclasses import replace

import numpy as np

from betonflow.forecast.distribution import Forecast
from betonflow.models.blend.posterior import MIX_EFFECT_TERM
from betonflow.models.hierarchy.model import Hierarchy

# A search favours the mixes that the model overrates (the optimiser's curse), by about this many
# posterior SDs. Without it, designs for synthetic plants fail more often than they say.
SEARCH_BIAS = 0.5


def without_search_bias(forecast: Forecast, posterior_sd: np.ndarray) -> Forecast:
    """Lower a forecast by that bias. `posterior_sd` is on the square-root scale."""
    root = np.sqrt(forecast.predicted) - SEARCH_BIAS * posterior_sd
    return replace(forecast, predicted=np.maximum(root, 0) ** 2)


def without_mix_effects(model: Hierarchy) -> Hierarchy:
    """Count each mix's random effect as batch variance.

    A mix that was cast once may have had a lucky batch, and a search would find just those mixes. A
    register's model can tell a mix from its batches, and stays as it is.
    """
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
