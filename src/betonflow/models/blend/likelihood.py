"""Tuning the hyperparameters of the blend's Gaussian process by marginal likelihood.

The hyperparameters are passed as one vector of logarithms, `logs`. For each term it holds a length
scale per feature, one for water, one for log age, and an SD. The noise SD comes last. `origin` maps
each encoded column to its feature, so that the one-hot columns of a category share one length
scale.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize
from scipy.sparse import csr_array

from betonflow.models.blend.posterior import Sites, Term, error_covariance, expand_to_rows, matern
from betonflow.models.kernel import squared_distances
from betonflow.models.rounding import round_to_step


class Prior(NamedTuple):
    """The prior medians of one term's hyperparameters, for standardised features and target.

    `length` is multiplied by the square root of the number of features. `log_length_sd` is the
    prior SD of one feature's log length scale about the level that all features share.
    """

    length: float
    water_length: float
    age_length: float
    sd: float
    log_length_sd: float
    local: bool = False


MIX_TERMS = (
    # The broad trend.
    Prior(3.0, 1.5, 4.0, 0.6, log_length_sd=1.0),
    # What a family of similar mixes shares.
    Prior(0.5, 0.5, 8.0, 0.2, log_length_sd=1.0),
    # The random effect of one dry mix, which is the same at any water.
    Prior(0.02, 1e4, 8.0, 0.1, log_length_sd=0.5),
)
SOURCE_TERMS = (
    # The random effect of a source, which is nearly the same for all of its rows.
    Prior(100.0, 50.0, 50.0, 0.3, log_length_sd=0.1, local=True),
    # How a source's response to the mix differs from that of other sources.
    Prior(1.0, 1.0, 4.0, 0.3, log_length_sd=0.7, local=True),
)
_PRIOR_NOISE = 0.15
# Prior SDs on the log scale: of the level that a term's feature length scales share, and of each
# other hyperparameter.
_SHARED_LOG_SD = 1.0
_LOG_SD = 1.5
# Keeps the covariance well conditioned where rows repeat exactly.
MIN_NOISE = 0.01


class Likelihood:
    """Computes the negative log marginal likelihood, up to a constant, and its gradient.

    Rasmussen and Williams, Gaussian Processes for Machine Learning, Eq. 5.8 and 5.9.
    """

    def __init__(
        self,
        sites: Sites,
        y: np.ndarray,
        origin: np.ndarray,
        priors: Sequence[Prior],
        errors: np.ndarray | None = None,
    ) -> None:
        """`errors` are those of `error_covariance`, for tests that are means with known errors."""
        self._known_errors = None if errors is None else error_covariance(sites, errors)
        self.prior_noise = _PRIOR_NOISE if errors is None else MIN_NOISE
        self.sites, self.y, self.origin, self.priors = sites, y, origin, priors
        self._sum_by_mix, self._sum_by_age = (
            csr_array((np.ones(len(y)), (of_row, np.arange(len(y)))))
            for of_row in (sites.mix_of_row, sites.age_of_row)
        )
        self._water_squares, self._age_squares = (
            (at[:, None] - at) ** 2 for at in (sites.water, sites.ages)
        )
        self._same_source = sites.sources[:, None] == sites.sources
        # These buffers are reused, because allocating them would cost more than the arithmetic.
        self._factors = np.empty((len(priors), 2, len(y), len(y)))
        self._K, self._W = np.empty((2, len(y), len(y)))

    def __call__(self, logs: np.ndarray) -> tuple[float, np.ndarray]:
        sites, K, W = self.sites, self._K, self._W
        parts = []
        terms = unpack_terms(logs, self.origin, self.priors)
        for term, (mix_factor, age_factor) in zip(terms, self._factors, strict=True):
            mixes = sites.mixes / term.lengths
            mix_corr, mix_slope = matern(squared_distances(mixes, mixes), term.smooth)
            water_corr, water_slope = matern(
                self._water_squares / term.water_length**2, term.smooth
            )
            if term.local:
                water_corr *= self._same_source
                water_slope *= self._same_source
            age_cov, age_slope = matern(self._age_squares / term.age_length**2, term.smooth)
            age_cov, age_slope = term.variance * age_cov, term.variance * age_slope
            expand_to_rows(
                mix_corr * water_corr, sites.mix_of_row, sites.mix_of_row, out=mix_factor
            )
            expand_to_rows(age_cov, sites.age_of_row, sites.age_of_row, out=age_factor)
            parts.append(
                (mixes, mix_slope * water_corr, water_slope * mix_corr, age_cov, age_slope)
            )
        np.einsum("tij,tij->ij", self._factors[:, 0], self._factors[:, 1], out=K)
        K[np.diag_indices_from(K)] += unpack_noise(logs) ** 2
        if self._known_errors is not None:
            K += self._known_errors
        factor = cho_factor(K.T, lower=True, overwrite_a=True, check_finite=False)
        alpha = cho_solve(factor, self.y, check_finite=False)
        value = self.y @ alpha / 2 + np.log(np.diag(factor[0])).sum()

        # W = K⁻¹ − ααᵀ. LAPACK fills one triangle of the inverse.
        inverse = dpotri(factor[0], lower=True, overwrite_c=True)[0].T
        np.copyto(W, inverse)
        np.copyto(W, inverse.T, where=np.tri(len(W), dtype=bool))
        W -= np.outer(alpha, alpha, out=K)
        # Each derivative is tr(W ∂K)/2. Summing over the rows of each mix and each age first makes
        # the matrices that remain much smaller.
        self._factors *= W
        gradient: list[np.ndarray] = []
        for term, (mixes, mix_derivative, water_derivative, age_cov, age_slope), (
            mix_factor,
            age_factor,
        ) in zip(terms, parts, self._factors, strict=True):
            mix_pairs = self._sum_by_mix @ (self._sum_by_mix @ age_factor).T
            age_pairs = self._sum_by_age @ (self._sum_by_age @ mix_factor).T
            gradient += [
                np.bincount(self.origin, _length_gradient(mix_pairs * mix_derivative, mixes)),
                1.5
                * np.vdot(mix_pairs * water_derivative, self._water_squares)
                / term.water_length**2,
                1.5 * np.vdot(age_pairs * age_slope, self._age_squares) / term.age_length**2,
                np.vdot(age_pairs, age_cov),
            ]
        return value, np.hstack([*gradient, np.trace(W) * np.exp(2 * logs[-1])])


def hyperprior(
    features: int, priors: Sequence[Prior], noise: float = _PRIOR_NOISE
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and covariance of the normal prior on the log hyperparameters."""
    medians, blocks = [], []
    for term in priors:
        medians += [term.length * features**0.5] * features
        medians += [term.water_length, term.age_length, term.sd]
        blocks += [
            term.log_length_sd**2 * np.eye(features) + _SHARED_LOG_SD**2,
            _LOG_SD**2 * np.eye(3),
        ]
    return np.log([*medians, noise]), block_diag(*blocks, _LOG_SD**2)


def tune(likelihood: Likelihood, steps: int) -> np.ndarray:
    """Return the log hyperparameters at the posterior mode, in about `steps` evaluations.

    The prior keeps the process from overfitting a small table.
    """
    centre, covariance = hyperprior(
        likelihood.origin.max() + 1, likelihood.priors, likelihood.prior_noise
    )
    precision = np.linalg.inv(covariance)
    rows = len(likelihood.y)

    def loss_per_row(logs: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = likelihood(logs)
        prior_gradient = precision @ (logs - centre)
        return (value + prior_gradient @ (logs - centre) / 2) / rows, (
            gradient + prior_gradient
        ) / rows

    bounds = np.column_stack([centre - 4, centre + 5])
    options = {"maxfun": steps, "maxcor": 30, "ftol": 1e-5}
    solution = minimize(
        loss_per_row, centre, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return round_to_step(solution.x)


def unpack_terms(logs: np.ndarray, origin: np.ndarray, priors: Sequence[Prior]) -> tuple[Term, ...]:
    """Build the covariance terms from the vector of log hyperparameters."""
    # Matérn 5/2 suits a single source. With several, it overshoots between their mixes, so the
    # rougher 3/2 is used.
    smooth = not any(term_prior.local for term_prior in priors)
    return tuple(
        Term(values[origin], values[-3], values[-2], values[-1] ** 2, term_prior.local, smooth)
        for values, term_prior in zip(
            np.exp(logs[:-1]).reshape(len(priors), -1), priors, strict=True
        )
    )


def unpack_noise(logs: np.ndarray) -> float:
    """Return the noise SD from the vector of log hyperparameters. It is at least `MIN_NOISE`."""
    return float(np.hypot(np.exp(logs[-1]), MIN_NOISE))


def _length_gradient(G: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return (3/2) Σᵢⱼ Gᵢⱼ (pᵢ − pⱼ)² for each column p, without forming the differences."""
    return 3 * (G.sum(axis=1) @ points**2 - np.einsum("ij,ij->j", points, G @ points))
