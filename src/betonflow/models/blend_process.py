"""Fitting the blend's Gaussian process.

The covariance is a sum of terms, each a Matérn 3/2 correlation between mixes times one between log
ages, plus noise. Since mix and age separate, one distance per pair of mixes serves a whole curve.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize

from betonflow.models.blend_features import distinct_rows
from betonflow.models.blend_model import Coordinates, Process, matern

# Prior medians, a row per term: the length between mixes (per √feature), the length in log age,
# and the SD. The first term is the broad trend; the second is each mix's own departure from it.
_TERMS = np.array([[3.0, 4.0, 1.0], [0.3, 8.0, 0.2]])
_NOISE = 0.15
_PRIOR_WIDTH = 1.5
# Keeps the covariance well conditioned where rows repeat exactly.
_MIN_NOISE = 0.01


@dataclass(frozen=True)
class Sample:
    """Training rows, with each distinct mix and age stored once."""

    mixes: np.ndarray
    mix_of_row: np.ndarray
    ages: np.ndarray
    age_of_row: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, ages: np.ndarray, y: np.ndarray) -> Self:
        return cls(*distinct_rows(points), *distinct_rows(ages[:, None]), y)


@dataclass(frozen=True)
class Covariance:
    """The hyperparameters: for each term a length per coordinate, an age length and a variance."""

    lengths: np.ndarray
    age_lengths: np.ndarray
    variances: np.ndarray
    noise: float

    @classmethod
    def from_logs(cls, logs: np.ndarray, origin: np.ndarray) -> Self:
        """Unpack log lengths and log SDs. The levels of a category share one length."""
        terms = np.exp(logs[:-1]).reshape(len(_TERMS), -1)
        noise = float(np.exp(2 * logs[-1])) + _MIN_NOISE**2
        return cls(terms[:, origin], terms[:, -2], terms[:, -1] ** 2, noise)


def learn_coordinates(mixes: np.ndarray, is_category: np.ndarray) -> Coordinates:
    columns: list[tuple[float, ...]] = []
    for j, column in enumerate(mixes.T):
        if is_category[j]:
            columns += [(j, code, 0, 1) for code in np.unique(column)]
        else:
            columns.append((j, np.nan, column.mean(), column.std() if np.ptp(column) else 1))
    origin, level, centre, scale = np.reshape(columns, (-1, 4)).T
    return Coordinates(origin.astype(int), level, centre, scale)


def prior_centre(features: int) -> np.ndarray:
    lengths = np.tile(_TERMS[:, :1] * np.sqrt(features), features)
    return np.log(np.append(np.column_stack([lengths, _TERMS[:, 1:]]), _NOISE))


def likelihood(logs: np.ndarray, sample: Sample, origin: np.ndarray) -> tuple[float, np.ndarray]:
    """The negative log marginal likelihood, less its constant, and its gradient in `logs`.

    Rasmussen and Williams, Gaussian Processes for Machine Learning, Eq. 5.8 and 5.9.
    """
    covariance = Covariance.from_logs(logs, origin)
    K, parts = np.diag(np.full(len(sample.y), covariance.noise)), []
    for lengths, age_length, variance in zip(
        covariance.lengths, covariance.age_lengths, covariance.variances, strict=True
    ):
        mixes, ages = sample.mixes / lengths, sample.ages / age_length
        by_mix, mix_decay = (_by_row(m, sample.mix_of_row) for m in matern(mixes, mixes))
        by_age, age_decay = (_by_row(variance * m, sample.age_of_row) for m in matern(ages, ages))
        term = by_mix * by_age
        K += term
        mix_decay *= by_age
        age_decay *= by_mix
        parts.append((term, mixes, mix_decay, ages, age_decay))
    factor = cho_factor(K.T, lower=True, overwrite_a=True, check_finite=False)
    alpha = cho_solve(factor, sample.y, check_finite=False)
    value = sample.y @ alpha / 2 + np.log(np.diag(factor[0])).sum()
    inverse = np.tril(dpotri(factor[0], lower=True, overwrite_c=True)[0])
    W = inverse + inverse.T
    np.fill_diagonal(W, np.diag(inverse))
    W -= np.outer(alpha, alpha)
    features = (len(logs) - 1) // len(_TERMS) - 2
    gradient = []
    for term, mixes, mix_decay, ages, age_decay in parts:
        by_coordinate = _length_gradient(W * mix_decay, mixes[sample.mix_of_row])
        gradient += [
            np.bincount(origin, by_coordinate, features),
            _length_gradient(W * age_decay, ages[sample.age_of_row]),
            [np.vdot(W, term)],
        ]
    return value, np.concatenate([*gradient, [np.trace(W) * np.exp(2 * logs[-1])]])


def tune(sample: Sample, origin: np.ndarray, steps: int) -> Covariance:
    """The most probable hyperparameters under a log-normal prior, which steadies small tables."""
    centre = prior_centre(len(np.unique(origin)))

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = likelihood(logs, sample, origin)
        away = (logs - centre) / _PRIOR_WIDTH
        rows = len(sample.y)
        return (value + away @ away / 2) / rows, (gradient + away / _PRIOR_WIDTH) / rows

    bounds = np.column_stack([centre - 5, centre + 5])
    options = {"maxfun": steps, "maxcor": 30, "ftol": 1e-5}
    best = minimize(objective, centre, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return Covariance.from_logs(best.x, origin)


def condition(
    sample: Sample, covariance: Covariance, coordinates: Coordinates, knots: np.ndarray
) -> Process:
    """The posterior mean at the knots, with the rows of each training mix gathered into one."""
    K, at_knots = np.diag(np.full(len(sample.y), covariance.noise)), []
    for lengths, age_length, variance in zip(
        covariance.lengths, covariance.age_lengths, covariance.variances, strict=True
    ):
        mixes, ages = sample.mixes / lengths, sample.ages / age_length
        term = _by_row(matern(mixes, mixes)[0], sample.mix_of_row)
        term *= _by_row(variance * matern(ages, ages)[0], sample.age_of_row)
        K += term
        at_knots.append(variance * matern(ages, knots[:, None] / age_length)[0])
    alpha = cho_solve(cho_factor(K.T, lower=True, overwrite_a=True), sample.y)
    weights = np.zeros((len(at_knots), len(sample.mixes), len(knots)))
    for total, by_age in zip(weights, at_knots, strict=True):
        np.add.at(total, sample.mix_of_row, alpha[:, None] * by_age[sample.age_of_row])
    return Process(coordinates, sample.mixes, covariance.lengths, weights, np.zeros(len(knots)))


def _by_row(matrix: np.ndarray, of_row: np.ndarray) -> np.ndarray:
    return matrix.take(of_row, axis=1).take(of_row, axis=0)


def _length_gradient(G: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(3/2) Σᵢⱼ Gᵢⱼ (pᵢ − pⱼ)² for each coordinate, without forming the differences."""
    return 3 * (G.sum(axis=1) @ points**2 - np.einsum("ij,ij->j", points, G @ points))
