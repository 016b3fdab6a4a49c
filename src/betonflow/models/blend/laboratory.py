"""Making room in a blend for one more laboratory: how it differs, and how its batches do."""

from dataclasses import replace

import numpy as np

from betonflow.models.blend.batches import Scatter, scatter_of
from betonflow.models.blend.fitted import Blend
from betonflow.models.blend.posterior import Sites, Term

# Lengths in the mix, water and age, and the SD: of a laboratory's level, and from mix to mix.
_TERMS = ((100.0, 50.0, 50.0, 0.5), (1.0, 1.0, 4.0, 0.3))
# Shares of their variances, with prior chances: the tests may be the first laboratory's after all.
_SHARES, _CHANCES = np.array([0.003, 0.1, 1]), np.array([0.05, 0.1, 0.85])
_MOST_TESTS = 200


def for_laboratory(blend: Blend, X: np.ndarray, y: np.ndarray, source: int, unit: float) -> Blend:
    """Ready to be given these tests. `unit` is the true SD for a spread of 1."""
    if not any(term.local for term in blend.process.terms):
        blend = _with_terms(blend, X[-_MOST_TESTS:], y[-_MOST_TESTS:], source, unit)
    roots = y ** (1 / blend.target.power)
    level = (roots.mean() or 1) if blend.target.power == 2 else 1
    assumed = Scatter((blend.batch * level) ** 2, blend.specimen**2)
    batch, specimen = np.sqrt(scatter_of(blend.features.transform(X), roots / unit, assumed))
    return blend.changed(batch=float(batch / level), specimen=float(specimen))


def _with_terms(blend: Blend, X: np.ndarray, y: np.ndarray, source: int, unit: float) -> Blend:
    process = blend.process
    ones = np.full(len(process.encoding.origin), (process.encoding.origin.max() + 1) ** 0.5)
    terms = [Term(k * ones, water, age, sd**2, True) for k, water, age, sd in _TERMS]
    points, surprises = blend.surprises(X, y, np.full(len(y), source))
    sites = Sites.of(points, process.encoding)
    usual = process.posterior_covariance(points) + (process.noise or 0) ** 2 * np.eye(len(y))
    other, evidence = process.covariance(sites, sites, terms), np.log(_CHANCES)
    for k, share in enumerate(_SHARES):
        K = unit**2 * (usual + share * other)
        evidence[k] -= (surprises @ np.linalg.solve(K, surprises) + np.linalg.slogdet(K)[1]) / 2
    share = np.average(_SHARES, weights=np.exp(evidence - evidence.max()))
    terms = [replace(term, variance=float(share * term.variance)) for term in terms]
    weights = np.pad(process.weights, ((0, len(terms)), (0, 0)))
    return blend.changed(process=process.changed(terms=(*process.terms, *terms), weights=weights))
