"""The model that a search for a mix is given."""

from dataclasses import replace

import numpy as np

from betonflow.models.blend.posterior import MIX_EFFECT_TERM
from betonflow.models.hierarchy.model import Hierarchy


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
