"""Tuning the blend's Gaussian process.

The hyperparameters travel as one vector of logarithms: for each term a length per feature, a length
in water, a length in log age and an SD; then the noise's SD. `origin` gives the feature behind each
encoded column, so that the levels of a category share one length and have no order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize
from scipy.sparse import csr_array

from betonflow.models.blend.posterior import Sites, Term, by_row, matern
from betonflow.models.kernel import squared_distances
from betonflow.models.rounding import round_to_step


class Prior(NamedTuple):
    """A term's prior medians, on standardised features and target.

    `length` is per √feature. `freedom` is the prior SD of one feature's log length about the
    level that all of the term's lengths share.
    """

    length: float
    water_length: float
    age_length: float
    sd: float
    freedom: float
    local: bool = False


MIX_TERMS = (
    Prior(3.0, 1.5, 4.0, 0.6, freedom=1.0),  # The broad trend.
    Prior(0.5, 0.5, 8.0, 0.2, freedom=1.0),  # What a family of similar mixes shares.
    Prior(0.02, 1e4, 8.0, 0.1, freedom=0.5),  # One dry mix's own offset, whatever its water.
)
SOURCE_TERMS = (
    Prior(100.0, 50.0, 50.0, 0.3, freedom=0.1, local=True),  # A source's level.
    Prior(1.0, 1.0, 4.0, 0.3, freedom=0.7, local=True),  # How its mixes differ from others'.
)
_NOISE = 0.15
# Prior SDs of the logarithms: of a term's shared level of lengths, and of everything else.
_SHARED_WIDTH = 1.0
_WIDTH = 1.5
# Keeps the covariance well conditioned where rows repeat exactly.
MIN_NOISE = 0.01


class Likelihood:
    """The negative log marginal likelihood, less its constant, and its gradient.

    Rasmussen and Williams, Gaussian Processes for Machine Learning, Eq. 5.8 and 5.9.
    """

    def __init__(
        self, sites: Sites, y: np.ndarray, origin: np.ndarray, priors: Sequence[Prior]
    ) -> None:
        self.sites, self.y, self.origin, self.priors = sites, y, origin, priors
        self._sum_by_mix, self._sum_by_age = (
            csr_array((np.ones(len(y)), (of_row, np.arange(len(y)))))
            for of_row in (sites.mix_of_row, sites.age_of_row)
        )
        self._water, self._age = ((at[:, None] - at) ** 2 for at in (sites.water, sites.ages))
        self._same_source = sites.sources[:, None] == sites.sources
        # Reused between calls: fresh pages would cost more than the arithmetic on them.
        self._factors = np.empty((len(priors), 2, len(y), len(y)))
        self._K, self._W = np.empty((2, len(y), len(y)))

    def __call__(self, logs: np.ndarray) -> tuple[float, np.ndarray]:
        sites, K, W, parts = self.sites, self._K, self._W, []
        terms = terms_of(logs, self.origin, self.priors)
        for term, (by_mix, by_age) in zip(terms, self._factors, strict=True):
            mixes = sites.mixes / term.lengths
            dry, dry_decay = matern(squared_distances(mixes, mixes), term.smooth)
            wet, wet_decay = matern(self._water / term.water_length**2, term.smooth)
            if term.local:
                wet *= self._same_source
                wet_decay *= self._same_source
            age, age_decay = (
                term.variance * p for p in matern(self._age / term.age_length**2, term.smooth)
            )
            by_row(dry * wet, sites.mix_of_row, sites.mix_of_row, out=by_mix)
            by_row(age, sites.age_of_row, sites.age_of_row, out=by_age)
            parts.append((mixes, dry_decay * wet, wet_decay * dry, age, age_decay))
        np.einsum("tij,tij->ij", self._factors[:, 0], self._factors[:, 1], out=K)
        K[np.diag_indices_from(K)] += noise_of(logs) ** 2
        factor = cho_factor(K.T, lower=True, overwrite_a=True, check_finite=False)
        alpha = cho_solve(factor, self.y, check_finite=False)
        value = self.y @ alpha / 2 + np.log(np.diag(factor[0])).sum()

        # W = K⁻¹ − ααᵀ. LAPACK fills one triangle of the inverse.
        inverse = dpotri(factor[0], lower=True, overwrite_c=True)[0].T
        np.copyto(W, inverse)
        np.copyto(W, inverse.T, where=np.tri(len(W), dtype=bool))
        W -= np.outer(alpha, alpha, out=K)
        self._factors *= W
        gradient: list[np.ndarray] = []
        for term, (mixes, by_dry, by_wet, age, age_decay), (by_mix, by_age) in zip(
            terms, parts, self._factors, strict=True
        ):
            mix_pairs = self._sum_by_mix @ (self._sum_by_mix @ by_age).T
            age_pairs = self._sum_by_age @ (self._sum_by_age @ by_mix).T
            gradient += [
                np.bincount(self.origin, _length_gradient(mix_pairs * by_dry, mixes)),
                1.5 * np.vdot(mix_pairs * by_wet, self._water) / term.water_length**2,
                1.5 * np.vdot(age_pairs * age_decay, self._age) / term.age_length**2,
                np.vdot(age_pairs, age),
            ]
        return value, np.hstack([*gradient, np.trace(W) * np.exp(2 * logs[-1])])


def prior(features: int, priors: Sequence[Prior]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the normal prior on the logarithms."""
    medians, blocks = [], []
    for term in priors:
        medians += [term.length * features**0.5] * features
        medians += [term.water_length, term.age_length, term.sd]
        blocks += [term.freedom**2 * np.eye(features) + _SHARED_WIDTH**2, _WIDTH**2 * np.eye(3)]
    return np.log([*medians, _NOISE]), block_diag(*blocks, _WIDTH**2)


def tune(likelihood: Likelihood, steps: int) -> np.ndarray:
    """The most probable logarithms. The prior keeps a small table from fitting its own noise."""
    centre, covariance = prior(likelihood.origin.max() + 1, likelihood.priors)
    precision, rows = np.linalg.inv(covariance), len(likelihood.y)

    def per_row(logs: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = likelihood(logs)
        pull = precision @ (logs - centre)
        return (value + pull @ (logs - centre) / 2) / rows, (gradient + pull) / rows

    bounds = np.column_stack([centre - 4, centre + 5])
    options = {"maxfun": steps, "maxcor": 30, "ftol": 1e-5}
    found = minimize(per_row, centre, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return round_to_step(found.x)


def terms_of(logs: np.ndarray, origin: np.ndarray, priors: Sequence[Prior]) -> tuple[Term, ...]:
    # One laboratory's surface is smooth. Across several, a smooth one swings between their mixes.
    smooth = not any(about.local for about in priors)
    return tuple(
        Term(values[origin], values[-3], values[-2], values[-1] ** 2, about.local, smooth)
        for values, about in zip(np.exp(logs[:-1]).reshape(len(priors), -1), priors, strict=True)
    )


def noise_of(logs: np.ndarray) -> float:
    return float(np.hypot(np.exp(logs[-1]), MIN_NOISE))


def _length_gradient(G: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(3/2) Σᵢⱼ Gᵢⱼ (pᵢ − pⱼ)² for each column, without forming the differences."""
    return 3 * (G.sum(axis=1) @ points**2 - np.einsum("ij,ij->j", points, G @ points))
