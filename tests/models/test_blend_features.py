"""The blend's ratios, knots and isotonic curves."""

import numpy as np
import pytest
from sklearn.isotonic import isotonic_regression

from betonflow.models.blend.features import MAX_KNOTS, AgeAxis, MixFeatures, isotonic


def test_ratios_by_hand_add_up_columns_that_share_a_role():
    X = np.array([[100.0, 100, 100, 150], [300, 100, 100, 250]])
    features = MixFeatures.learn(X, ("cement", "cement", "slag", "water"), ())
    # The pads are a twentieth of the mean water (200), binder (400) and cement (300).
    ratios = [np.log(160 / 320), np.log(160 / 215), 300, 100 / 320]
    np.testing.assert_allclose(features.transform(X)[0], [100, 150, *ratios])


def test_plain_cement_has_one_water_ratio():
    X = np.array([[300.0, 0, 150], [400, 0, 170]])
    assert MixFeatures.learn(X, ("cement", "slag", "water"), ()).transform(X).shape == (2, 3)


def test_only_a_skewed_number_without_a_role_is_bent():
    rng = np.random.default_rng(0)
    skewed, even = rng.lognormal(size=200), rng.uniform(1, 10, 200)
    X = np.column_stack([skewed, even, skewed, skewed.round() + 1])
    features = MixFeatures.learn(X, (None, None, "water", None), (3,))
    assert list(features.bend > 0) == [True, False, False, False]
    assert np.isfinite(features.transform(np.array([[0.0] * 4, [-5.0] * 4]))).all()


def test_isotonic_matches_scikit_learn():
    rng = np.random.default_rng(0)
    curves, weights = rng.normal(size=(200, 7)), rng.integers(1, 50, 7).astype(float)
    expected = [isotonic_regression(curve, sample_weight=weights) for curve in curves]
    np.testing.assert_allclose(isotonic(curves, weights), expected, atol=1e-12)


def test_knots_keep_the_ends_and_the_usual_ages():
    ages = np.concatenate([np.repeat([3.0, 7, 28, 91], 100), np.arange(1, 366)])
    axis = AgeAxis.learn(ages[:, None], ("age",))
    assert len(axis.knots) == MAX_KNOTS
    assert {1, 3, 7, 28, 91, 365} <= set(np.exp(axis.knots).round())
    assert axis.counts.sum() == len(ages)


def test_a_curve_is_read_in_log_age_and_is_level_beyond_the_tests():
    axis = AgeAxis.learn(np.array([[7.0], [28.0]]), ("age",))
    at = axis.position(np.array([[0.0], [7], [14], [28], [1000]]))
    read = axis.read(np.array([[20.0, 30.0]]), np.zeros(5, int), at)
    assert read == pytest.approx([20, 20, 25, 30, 30])
