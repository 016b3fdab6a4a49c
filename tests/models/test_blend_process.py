"""The blend's Gaussian process against scikit-learn's kernels and finite differences."""

import numpy as np
import pytest
from betonflow.models.blend.process import (
    MIN_NOISE,
    TERMS,
    Likelihood,
    Sample,
    condition,
    prior,
    tune,
)
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from betonflow.models.encoding import Encoding


@pytest.fixture
def problem():
    """Synthetic rows with repeated mixes and ages, a category, and arbitrary hyperparameters."""
    rng = np.random.default_rng(0)
    mixes = np.column_stack([rng.normal(size=(15, 2)), rng.integers(1, 4, 15)])
    mixes, ages = mixes[rng.integers(0, 15, 50)], rng.choice([0.0, 1.0, 2.5, 4.0], 50)
    encoding, y = Encoding.learn(mixes, [2]), rng.normal(size=50)
    logs = rng.normal(0, 0.7, len(prior(3)[0]))
    return mixes, ages, encoding, Sample.of(encoding.transform(mixes), ages, y), logs


def literal_covariance(logs, encoding, mixes, ages, other_mixes, other_ages):
    A, B = encoding.transform(mixes), encoding.transform(other_mixes)
    return sum(
        term[-1] ** 2
        * Matern(term[encoding.origin], nu=1.5)(A, B)
        * Matern(term[-2], nu=1.5)(ages[:, None], other_ages[:, None])
        for term in np.exp(logs[:-1]).reshape(len(TERMS), -1)
    )


def noisy_covariance(logs, encoding, mixes, ages):
    noise = np.exp(2 * logs[-1]) + MIN_NOISE**2
    return literal_covariance(logs, encoding, mixes, ages, mixes, ages) + noise * np.eye(len(ages))


def test_likelihood_is_the_normal_density(problem):
    mixes, ages, encoding, sample, logs = problem
    density = multivariate_normal(cov=noisy_covariance(logs, encoding, mixes, ages))
    expected = -density.logpdf(sample.y) - len(ages) / 2 * np.log(2 * np.pi)
    assert Likelihood(sample, encoding.origin)(logs)[0] == pytest.approx(expected, rel=1e-10)


def test_gradient_matches_finite_differences(problem):
    _, _, encoding, sample, logs = problem
    likelihood = Likelihood(sample, encoding.origin)
    expected = approx_fprime(logs, lambda at: likelihood(at)[0], 1e-6)
    np.testing.assert_allclose(likelihood(logs)[1], expected, rtol=1e-4, atol=1e-4)


def test_curves_match_a_literal_solve(problem):
    mixes, ages, encoding, sample, logs = problem
    knots = np.array([0.0, 1.7, 4.0])
    new = np.array([[0.3, -1.0, 2], [2.0, 0.1, 9], mixes[0]])
    cross = literal_covariance(logs, encoding, new.repeat(3, 0), np.tile(knots, 3), mixes, ages)
    expected = cross @ np.linalg.solve(noisy_covariance(logs, encoding, mixes, ages), sample.y)
    curves = condition(sample, logs, encoding, knots).curves(new)
    np.testing.assert_allclose(curves.ravel(), expected, atol=1e-9)


def test_renumbering_levels_changes_nothing(problem):
    mixes, ages, _, sample, _ = problem
    renumbered = mixes.copy()
    renumbered[:, 2] = np.array([0, 50, 7, 20])[mixes[:, 2].astype(int)]
    curves = []
    for table in (mixes, renumbered):
        encoding = Encoding.learn(table, [2])
        rows = Sample.of(encoding.transform(table), ages, sample.y)
        logs = tune(rows, encoding.origin, 10)
        curves.append(condition(rows, logs, encoding, np.array([0.0, 4.0])).curves(table))
    np.testing.assert_allclose(*curves, atol=1e-6)


def test_tuning_finds_the_planted_input_and_noise():
    rng = np.random.default_rng(1)
    points = rng.normal(size=(150, 3))
    y = np.sin(2 * points[:, 0]) + rng.normal(0, 0.3, 150)
    values = np.exp(tune(Sample.of(points, np.zeros(150), y), np.arange(3), 60))
    terms = values[:-1].reshape(len(TERMS), -1)
    strongest = terms[terms[:, -1].argmax()]
    assert strongest[0] < strongest[1:3].min() / 4
    # No mix repeats, so the short-range terms cannot be told from noise.
    rough = np.linalg.norm([values[-1], *np.sort(terms[:, -1])[:-1]])
    assert rough == pytest.approx(0.3, rel=0.25)
