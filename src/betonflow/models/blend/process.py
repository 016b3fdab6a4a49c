"""Fitting the blend's Gaussian process.

The covariance is noise plus a sum of terms, each a Matérn 3/2 correlation between mixes times one
between log ages. Since mix and age separate, one distance per pair of mixes serves a whole curve.

The hyperparameters travel as one vector of logarithms: for each term a length per feature, a length
in log age and an SD; then the noise's SD. `origin` gives the feature behind each encoded column,
so that the levels of a category share one length and have no order.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize
from scipy.sparse import csr_array

from betonflow.models.blend.features import distinct_rows
from betonflow.models.blend.fitted import Process, matern
from betonflow.models.encoding import Encoding


class Prior(NamedTuple):
    """A term's prior medians, on standardised features and target.

    `length` is per √feature. `freedom` is the prior SD of one feature's log length about the
    level that all of the term's lengths share.
    """

    length: float
    age_length: float
    sd: float
    freedom: float


TERMS = (
    Prior(3.0, 4.0, 1.0, freedom=1.0),  # The broad trend.
    Prior(0.5, 8.0, 0.2, freedom=1.0),  # What a family of similar mixes shares.
    Prior(0.02, 8.0, 0.1, freedom=0.5),  # One batch's own offset, which a new mix does not inherit.
)
_NOISE = 0.15
# Prior SDs of the logarithms: of a term's shared level of lengths, and of everything else.
_SHARED_WIDTH = 1.0
_WIDTH = 1.5
# Keeps the covariance well conditioned where rows repeat exactly.
MIN_NOISE = 0.01


@dataclass(frozen=True)
class Sample:
    """Training rows, with each distinct encoded mix and log age stored once."""

    mixes: np.ndarray
    mix_of_row: np.ndarray
    ages: np.ndarray
    age_of_row: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, ages: np.ndarray, y: np.ndarray) -> Self:
        return cls(*distinct_rows(points), *distinct_rows(ages[:, None]), y)


class Likelihood:
    """The negative log marginal likelihood, less its constant, and its gradient.

    Rasmussen and Williams, Gaussian Processes for Machine Learning, Eq. 5.8 and 5.9.
    """

    def __init__(self, sample: Sample, origin: np.ndarray) -> None:
        self.sample, self.origin = sample, origin
        rows = len(sample.y)
        self._sum_by_mix, self._sum_by_age = (
            csr_array((np.ones(rows), (of_row, np.arange(rows))))
            for of_row in (sample.mix_of_row, sample.age_of_row)
        )
        # Reused between calls: fresh pages would cost more than the arithmetic on them.
        self._factors = np.empty((len(TERMS), 2, rows, rows))
        self._K, self._W = np.empty((2, rows, rows))

    def __call__(self, logs: np.ndarray) -> tuple[float, np.ndarray]:
        sample, K, W = self.sample, self._K, self._W
        parts = []
        for (lengths, age_length, variance), (by_mix, by_age) in zip(
            _terms(logs, self.origin), self._factors, strict=True
        ):
            mixes, ages = sample.mixes / lengths, sample.ages / age_length
            mix_part, mix_decay = matern(mixes, mixes)
            age_part, age_decay = (variance * part for part in matern(ages, ages))
            _by_row(mix_part, sample.mix_of_row, out=by_mix)
            _by_row(age_part, sample.age_of_row, out=by_age)
            parts.append((mixes, mix_decay, ages, age_part, age_decay))
        np.einsum("tij,tij->ij", self._factors[:, 0], self._factors[:, 1], out=K)
        factor, alpha = _solve(K, logs, sample.y)
        value = sample.y @ alpha / 2 + np.log(np.diag(factor)).sum()

        # W = K⁻¹ − ααᵀ. LAPACK fills one triangle of the inverse.
        inverse = dpotri(factor, lower=True, overwrite_c=True)[0].T
        np.copyto(W, inverse)
        np.copyto(W, inverse.T, where=np.tri(len(W), dtype=bool))
        W -= np.outer(alpha, alpha, out=K)
        self._factors *= W
        gradient: list[np.ndarray] = []
        for (mixes, mix_decay, ages, age_part, age_decay), (by_mix, by_age) in zip(
            parts, self._factors, strict=True
        ):
            mix_pairs = self._sum_by_mix @ (self._sum_by_mix @ by_age).T
            age_pairs = self._sum_by_age @ (self._sum_by_age @ by_mix).T
            gradient += [
                np.bincount(self.origin, _length_gradient(mix_pairs * mix_decay, mixes)),
                _length_gradient(age_pairs * age_decay, ages),
                np.vdot(age_pairs, age_part),
            ]
        return value, np.hstack([*gradient, np.trace(W) * np.exp(2 * logs[-1])])


def prior(features: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the normal prior on the logarithms."""
    medians, blocks = [], []
    for term in TERMS:
        medians += [*[term.length * features**0.5] * features, term.age_length, term.sd]
        blocks += [term.freedom**2 * np.eye(features) + _SHARED_WIDTH**2, _WIDTH**2 * np.eye(2)]
    return np.log([*medians, _NOISE]), block_diag(*blocks, _WIDTH**2)


def tune(sample: Sample, origin: np.ndarray, steps: int) -> np.ndarray:
    """The most probable logarithms. The prior keeps a small table from fitting its own noise."""
    centre, covariance = prior(origin.max() + 1)
    precision, likelihood = np.linalg.inv(covariance), Likelihood(sample, origin)

    def per_row(logs: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = likelihood(logs)
        pull = precision @ (logs - centre)
        rows = len(sample.y)
        return (value + pull @ (logs - centre) / 2) / rows, (gradient + pull) / rows

    bounds = np.column_stack([centre - 4, centre + 5])
    options = {"maxfun": steps, "maxcor": 30, "ftol": 1e-5}
    return minimize(per_row, centre, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


def condition(sample: Sample, logs: np.ndarray, encoding: Encoding, knots: np.ndarray) -> Process:
    """The posterior mean at the knots, with the rows of each training mix gathered into one."""
    terms = list(_terms(logs, encoding.origin))
    K = np.zeros((len(sample.y), len(sample.y)))
    for lengths, age_length, variance in terms:
        mixes, ages = sample.mixes / lengths, sample.ages / age_length
        term = _by_row(matern(mixes, mixes)[0], sample.mix_of_row)
        term *= _by_row(variance * matern(ages, ages)[0], sample.age_of_row)
        K += term
    alpha = _solve(K, logs, sample.y)[1]
    weights = np.zeros((len(terms), len(sample.mixes), len(knots)))
    for total, (_, age_length, variance) in zip(weights, terms, strict=True):
        at_knots = variance * matern(sample.ages / age_length, knots[:, None] / age_length)[0]
        np.add.at(total, sample.mix_of_row, alpha[:, None] * at_knots[sample.age_of_row])
    return Process(encoding, sample.mixes, np.array([term[0] for term in terms]), weights)


def _terms(logs: np.ndarray, origin: np.ndarray) -> Iterator[tuple[np.ndarray, float, float]]:
    """Each term's length per encoded column, its length in log age and its variance."""
    for values in np.exp(logs[:-1]).reshape(len(TERMS), -1):
        yield values[origin], values[-2], values[-1] ** 2


def _solve(K: np.ndarray, logs: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add the noise to `K` and factor it in place. Returns the factor and α = K⁻¹y."""
    K[np.diag_indices_from(K)] += np.exp(2 * logs[-1]) + MIN_NOISE**2
    factor = cho_factor(K.T, lower=True, overwrite_a=True, check_finite=False)
    return factor[0], cho_solve(factor, y, check_finite=False)


def _by_row(matrix: np.ndarray, of_row: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    # The default mode would copy through a buffer of its own.
    return matrix.take(of_row, axis=1).take(of_row, axis=0, out=out, mode="clip")


def _length_gradient(G: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(3/2) Σᵢⱼ Gᵢⱼ (pᵢ − pⱼ)² for each column, without forming the differences."""
    return 3 * (G.sum(axis=1) @ points**2 - np.einsum("ij,ij->j", points, G @ points))
