"""Fitting the blend's trend: the law, and a small factor for each other feature."""

from dataclasses import replace

import numpy as np

from betonflow.models.blend.features import NO_SOURCE, Points
from betonflow.models.blend.fitted import Trend
from betonflow.models.law.estimator import Weighting, fit_law

# The prior SD of the logarithm of all that the other features do to the law, together.
_OTHERS_SD = 0.08


def fit_trend(points: Points, encoded: np.ndarray, y: np.ndarray, recipes: np.ndarray) -> Trend:
    quantities = points.binders, points.ratio, points.days
    sources = None if (points.sources == NO_SOURCE).all() else points.sources
    law, slopes, centre = (
        fit_law(quantities, y, recipes, sources),
        np.zeros(encoded.shape[1]),
        encoded.mean(axis=0),
    )
    # Within one laboratory the process does this better. Between them, a straight line travels.
    if sources is not None and y.any():
        weighted, roots = Weighting(recipes, sources), np.exp(law.log_strength(*quantities) / 2)
        errors = weighted(np.sqrt(y) - roots)
        J = np.column_stack([weighted(column * roots / 2) for column in (encoded - centre).T])
        ridge = max(errors @ errors / weighted.mixes, 1e-9) * len(slopes) / _OTHERS_SD**2
        slopes = np.linalg.solve(J.T @ J + ridge * np.eye(len(slopes)), J.T @ errors)
    law = replace(law, a=law.a - float(centre @ slopes))
    return Trend(law, slopes, encoded.min(axis=0), encoded.max(axis=0))
