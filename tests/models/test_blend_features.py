"""Tests of the blend's ratios, knots and isotonic regression."""

import numpy as np
from sklearn.isotonic import isotonic_regression

from betonflow.models.blend.axes import MAX_KNOTS, Axis, isotonic
from betonflow.models.blend.features import MixFeatures


def test_ratios_by_hand_add_up_columns_that_share_a_role():
    X = np.array([[100.0, 100, 100, 150], [300, 100, 100, 250]])
    features = MixFeatures.learn(X, ("cement", "cement", "slag", "water"), ())
    # The pads are a twentieth of the mean binder (400) and cement (300).
    ratios = [300, np.log(215 / 320), 100 / 320]
    np.testing.assert_allclose(features.transform(X)[0], [100, *ratios])


def test_only_a_skewed_numeric_input_without_a_role_gets_the_asinh_transform():
    rng = np.random.default_rng(0)
    skewed, even = rng.lognormal(size=200), rng.uniform(1, 10, 200)
    X = np.column_stack([skewed, even, skewed, skewed.round() + 1])
    features = MixFeatures.learn(X, (None, None, "cement", None), (3,))
    assert list(features.bend > 0) == [True, False, False, False]
    assert np.isfinite(features.transform(np.array([[0.0] * 4, [-5.0] * 4]))).all()


def test_isotonic_matches_scikit_learn():
    rng = np.random.default_rng(0)
    curves, weights = rng.normal(size=(200, 7)), rng.integers(1, 50, 7).astype(float)
    expected = [isotonic_regression(curve, sample_weight=weights) for curve in curves]
    np.testing.assert_allclose(isotonic(curves.T, weights).T, expected, atol=1e-12)


def test_knots_keep_the_ends_and_the_usual_ages():
    ages = np.concatenate([np.repeat([3.0, 7, 28, 91], 100), np.arange(1, 366)])
    axis = Axis.learn(np.log(ages))
    assert len(axis.knots) == MAX_KNOTS
    assert {1, 3, 7, 28, 91, 365} <= set(np.exp(axis.knots).round())
    assert axis.counts.sum() == len(ages)
