"""Tests of the blend's Gaussian process against scikit-learn's kernels and finite differences."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from betonflow.models.blend.features import Points
from betonflow.models.blend.likelihood import (
    MIX_TERMS,
    SOURCE_TERMS,
    Likelihood,
    hyperprior,
    tune,
    unpack_noise,
    unpack_terms,
)
from betonflow.models.blend.posterior import Process, ProcessSurfaces, Sites, matern
from betonflow.models.encoding import Encoding

PRIORS = MIX_TERMS + SOURCE_TERMS
RNG = np.random.default_rng(0)


def points(mixes, water, age, sources):
    return Points(mixes, water, water, age, water, age, sources)


# Synthetic rows with repeated mixes and ages, a category, and arbitrary hyperparameters.
RECIPES = np.column_stack([RNG.normal(size=(15, 2)), RNG.integers(1, 4, 15), RNG.normal(size=15)])
RECIPES = RECIPES[RNG.integers(0, 15, 50)]
ROWS = points(RECIPES[:, :3], RECIPES[:, 3], RNG.choice([0, 1, 2.5, 4], 50), RNG.integers(0, 3, 50))
Y, ENCODING = RNG.normal(size=50), Encoding.learn(ROWS.mixes, [2])
LOGS = RNG.normal(0, 0.7, len(hyperprior(3, PRIORS)[0]))


def reference_covariance(a, b=None):
    """Build the covariance from scikit-learn's kernels. Without `b`, it includes the noise."""
    noise = 0
    if b is None:
        b = a
        noise = unpack_noise(LOGS) ** 2 * np.eye(len(a.age))
    return noise + sum(
        term[-1] ** 2
        * Matern(term[ENCODING.origin], nu=1.5)(*map(ENCODING.transform, (a.mixes, b.mixes)))
        * Matern(term[-3], nu=1.5)(a.water[:, None], b.water[:, None])
        * Matern(term[-2], nu=1.5)(a.age[:, None], b.age[:, None])
        * (a.sources[:, None] == b.sources if term_prior.local else 1)
        for term, term_prior in zip(np.exp(LOGS[:-1]).reshape(len(PRIORS), -1), PRIORS, strict=True)
    )


def errors(count):
    return np.tile([unpack_noise(LOGS), 0], (count, 1))


def conditioned(rows, y):
    terms, sites = unpack_terms(LOGS, ENCODING.origin, PRIORS), Sites.of(rows, ENCODING)
    process = Process(ENCODING, terms, unpack_noise(LOGS), sites, np.empty(0), errors(len(y)))
    return process.changed(weights=np.tile(process.solve(y), (len(terms), 1)))


def test_likelihood_is_the_normal_density_and_its_gradient_matches_finite_differences():
    likelihood = Likelihood(Sites.of(ROWS, ENCODING), Y, ENCODING.origin, PRIORS)
    expected = -multivariate_normal(cov=reference_covariance(ROWS)).logpdf(Y) - 25 * np.log(
        2 * np.pi
    )
    assert likelihood(LOGS)[0] == pytest.approx(expected, rel=1e-10)
    smooth = Likelihood(Sites.of(ROWS, ENCODING), Y, ENCODING.origin, MIX_TERMS)
    for each, logs in ((likelihood, LOGS), (smooth, LOGS[:19])):
        slopes = approx_fprime(logs, lambda at, each=each: each(at)[0], 1e-6)
        np.testing.assert_allclose(each(logs)[1], slopes, rtol=1e-4, atol=1e-4)
    expected = Matern(1, nu=2.5)(Y[:, None])
    np.testing.assert_allclose(matern((Y[:, None] - Y) ** 2, True)[0], expected, atol=1e-12)


@pytest.mark.parametrize("first", [50, 41])
def test_conditioning_at_once_or_in_two_steps_equals_a_direct_solve(first):
    old, more = ROWS.take(slice(first)), ROWS.take(slice(first, None))
    process = conditioned(old, Y[:first])
    if first < 50:
        before = reference_covariance(more, old) @ np.linalg.solve(
            reference_covariance(old), Y[:first]
        )
        process = process.with_tests(more, Y[first:] - before, errors(50 - first))
    mixes, sources = np.array([[0.3, -1, 2], [2, 0.1, 9], ROWS.mixes[0]]), np.array([1, -1, 2])
    waters, ages = np.array([-0.5, 1]), np.array([0, 1.7, 4])
    w, t, m = np.indices((2, 3, 3)).reshape(3, -1)
    new = points(mixes[m], waters[w], ages[t], sources[m])
    gains = np.linalg.solve(reference_covariance(ROWS), reference_covariance(ROWS, new)).T
    surfaces = ProcessSurfaces(process, waters, ages)(ENCODING.transform(mixes), sources)
    np.testing.assert_allclose(surfaces.ravel(), gains @ Y, atol=1e-8)
    expected = reference_covariance(new, new) - gains @ reference_covariance(ROWS, new)
    np.testing.assert_allclose(process.posterior_covariance(new), expected, atol=1e-8)
    among, to_knots = process.covariance_across_ages(new.take(slice(1)), ages[None], ages[::-1])
    np.testing.assert_allclose(among[0], expected[:9:3, :9:3], atol=1e-8)
    np.testing.assert_allclose(to_knots[0], expected[6::-3, :6:3], atol=1e-8)


def test_tuning_finds_the_planted_input_and_noise():
    rng, zeros = np.random.default_rng(1), np.zeros(150)
    X = rng.normal(size=(150, 3))
    y = np.sin(2 * X[:, 0]) + rng.normal(0, 0.3, 150)
    sites = Sites.of(points(X, zeros, zeros, zeros), Encoding.learn(X))
    values = np.exp(tune(Likelihood(sites, y, np.arange(3), MIX_TERMS), 60))
    terms = values[:-1].reshape(len(MIX_TERMS), -1)
    strongest = terms[terms[:, -1].argmax()]
    assert strongest[0] < strongest[1:3].min() / 4
    # No mix repeats, so the short-range terms cannot be told from noise.
    noise_sd = np.linalg.norm([values[-1], *np.sort(terms[:, -1])[:-1]])
    assert noise_sd == pytest.approx(0.3, rel=0.25)


def test_a_thinned_process_keeps_its_mean_and_has_the_variance_of_the_tests_that_it_kept():
    process = conditioned(ROWS, Y)
    thinned, cases = process.thinned(20), ROWS.take(slice(5))
    means = [
        ProcessSurfaces(each, np.zeros(1), np.ones(1))(process.tests.mixes, process.tests.sources)
        for each in (process, thinned)
    ]
    np.testing.assert_allclose(*means, atol=1e-10)
    kept = ROWS.take(np.isin(process.tests.mix_of_row, thinned.observed.mix_of_row))
    assert 10 < len(thinned.errors) <= 20
    variances = [
        np.diag(each.posterior_covariance(cases))
        for each in (conditioned(kept, Y[: len(kept.age)]), thinned, process)
    ]
    assert (variances[1] >= variances[0] - 1e-9).all() and (
        variances[0] >= variances[2] - 1e-9
    ).all()
