"""The parts of the hierarchical forecast against literal solves. All data here is synthetic."""

import numpy as np
import pytest
from plants import Plant, plant_model
from scipy.stats import multivariate_normal

from betonflow.models.hierarchy import early
from betonflow.models.hierarchy.early import Early, Joint
from betonflow.models.hierarchy.level import Level, Series
from betonflow.models.hierarchy.model import Labels

DAYS = np.array([3.0, 7.0, 28.0])
RESIDUALS = np.array([-0.5, -0.3])


def covariance_of_tests(fault_variance, mix=None, batch=0.06, own=0.04):
    """The covariance of one batch's tests at `DAYS`, term by term as docs/blend.md gives it."""
    if mix is None:
        mix = 0.08**2 * np.exp(-np.abs(np.log(DAYS[:, None] / DAYS)) / 6)
    weight = (28 / DAYS) ** 0.24
    fault = fault_variance * (np.outer(weight, weight) + 0.3**2 * np.eye(3))
    return mix + batch**2 + own**2 * np.eye(3) + fault


def solve(K, residuals):
    """Return the last test's mean and variance given the others, and their density."""
    gains = np.linalg.solve(K[:2, :2], K[:2, 2])
    density = multivariate_normal(cov=K[:2, :2]).pdf(residuals)
    return gains @ residuals, K[2, 2] - gains @ K[:2, 2], density


def mixture(residuals, **terms):
    usual = np.diag(covariance_of_tests(0, **terms))[:2].mean()
    means, variances, densities = np.transpose(
        [solve(covariance_of_tests(sd**2 * usual, **terms), residuals) for sd in early.FAULT_SDS]
    )
    weights = early.FAULT_CHANCES * densities / (early.FAULT_CHANCES @ densities)
    return weights @ means, weights @ (variances + means**2) - (weights @ means) ** 2


def as_joint(K):
    return Joint(K[None, :2, :2], K[None, 2:, :2], K[2:, 2])


@pytest.mark.parametrize("sd", early.FAULT_SDS)
def test_each_component_of_the_mixture_equals_a_literal_gaussian_solve(sd):
    variance = (0.1 * sd) ** 2
    joint = early.with_fault(
        as_joint(covariance_of_tests(0)), np.array([variance]), DAYS[:2], DAYS[None, 2:]
    )
    shift, left, log_density = early.condition_normal(joint, RESIDUALS[None])
    found = [shift.item(), left.item(), np.exp(log_density.item()) / (2 * np.pi)]
    assert found == pytest.approx(solve(covariance_of_tests(variance), RESIDUALS), rel=1e-10)


def test_the_components_are_weighted_by_bayes_rule():
    found = early.condition(
        as_joint(covariance_of_tests(0)), RESIDUALS[None], DAYS[:2], DAYS[None, 2:]
    )
    assert [part.item() for part in found] == pytest.approx(mixture(RESIDUALS), rel=1e-10)


@pytest.mark.parametrize("residuals", [RESIDUALS, -RESIDUALS / 8])
def test_a_fitted_models_forecast_is_that_mixture_over_its_own_covariances(residuals):
    model = plant_model().hierarchy
    blend, recipe = model.blend, Plant().recipes(1, np.random.default_rng(3))
    X = np.column_stack([recipe.repeat(3, axis=0), DAYS])
    means = model.predict(X)
    # The process is of the standardised square root, and d(log f) = 2 d(√f) / √f.
    to_log = 2 * blend.target.scale / np.sqrt(means)
    mix = blend.process.posterior_covariance(blend.features.transform(X)) * np.outer(to_log, to_log)
    own = 2 * model.scatter.tests / np.sqrt(means)
    shift, variance = mixture(residuals, mix=mix, batch=model.scatter.batch, own=own)

    results = Early(DAYS[:2], means[None, :2] * np.exp(residuals))
    found = model.moments(model.locate(X[2:], Labels.of(1)), results)
    assert found.predicted.item() == pytest.approx(means[2] * np.exp(shift), rel=1e-6)
    assert 4 * found.spread.item() ** 2 / found.predicted.item() == pytest.approx(
        variance, rel=1e-6
    )


def test_unlearning_a_result_restores_the_prior():
    prior, noise, result = covariance_of_tests(0, batch=0, own=0), 0.1**2, 0.2
    gains = prior[0] / (prior[0, 0] + noise)
    posterior, shifts = prior - np.outer(gains, prior[0]), gains * result
    model, at_early, at_target = early.unlearn(
        as_joint(posterior), np.array([[result - shifts[0], np.nan]]), np.array([[noise, np.inf]])
    )
    for found, expected in zip(model, as_joint(prior), strict=True):
        np.testing.assert_allclose(found, expected)
    np.testing.assert_allclose(np.append(at_early, at_target), -shifts)


def series(step, seed=0):
    rng = np.random.default_rng(seed)
    days = np.sort(rng.choice(300, 120, replace=False)).astype(float)
    variances = rng.uniform(0.03, 0.06, 120) ** 2
    return Series(days, step * (days >= 200) + rng.normal(0, variances**0.5), variances)


def test_the_smoother_equals_a_literal_solve_of_a_random_walk():
    (days, means, variances), drift, jump_sd = series(0), 1e-5, 1e-3
    level = Level.estimate(Series(days, means, variances), jump_sd, drift)
    K = (10 * jump_sd) ** 2 + drift * (np.minimum(days[:, None], days) - days[0])
    gains = np.linalg.solve(K + np.diag(variances), K).T
    np.testing.assert_allclose(level.values + level.offset, gains @ means, atol=2e-5)
    np.testing.assert_allclose(level.variances, np.diag(K - gains @ K), rtol=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_jump_is_found_with_its_day_and_size_and_none_where_there_is_none(seed):
    assert not Level.estimate(series(0, seed), 0.1).jumps
    (jump,) = Level.estimate(series(-0.1, seed), 0.1).jumps
    assert jump.day == pytest.approx(200, abs=10)
    assert jump.size == pytest.approx(-0.1, abs=0.025)
