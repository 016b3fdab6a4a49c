"""Fitting the blend's trend: the strength law, with a small log-linear effect of each feature."""

from dataclasses import replace

import numpy as np

from betonflow.models.blend.features import NO_SOURCE, Points
from betonflow.models.blend.fitted import Trend
from betonflow.models.law.estimator import ResidualWeighting, fit_law

# The prior SD of the combined effect of all dry-mix features on log strength.
_FEATURE_EFFECT_SD = 0.08


def fit_trend(points: Points, encoded: np.ndarray, y: np.ndarray, recipes: np.ndarray) -> Trend:
    """Fit the law and then, if there are sources, the slopes of the `encoded` dry-mix features.

    The slopes come from one Gauss–Newton step of ridge regression on the law's residuals.
    """
    quantities = points.binders, points.ratio, points.days
    sources = None if (points.sources == NO_SOURCE).all() else points.sources
    law = fit_law(quantities, y, recipes, sources)
    slopes = np.zeros(encoded.shape[1])
    centre = encoded.mean(axis=0)
    # With one source, the Gaussian process learns these effects better. With several, a linear
    # effect carries over better to a new source.
    if sources is not None and y.any():
        weighted = ResidualWeighting(recipes, sources)
        roots = np.exp(law.log_strength(*quantities) / 2)
        residuals = weighted(np.sqrt(y) - roots)
        J = np.column_stack([weighted(column * roots / 2) for column in (encoded - centre).T])
        ridge = (
            max(residuals @ residuals / weighted.mixes, 1e-9) * len(slopes) / _FEATURE_EFFECT_SD**2
        )
        slopes = np.linalg.solve(J.T @ J + ridge * np.eye(len(slopes)), J.T @ residuals)
    law = replace(law, a=law.a - float(centre @ slopes))
    return Trend(law, slopes, encoded.min(axis=0), encoded.max(axis=0))
