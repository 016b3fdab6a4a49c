from math import isnan, sqrt

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from betonflow.evaluation import comparison
from betonflow.evaluation.comparison import ClusterBootstrap, paired_difference
from betonflow.evaluation.metrics import METRICS, rec_auc, rec_curve, scores


def test_each_metric_by_hand():
    # The mean is 25 and the squares about it sum to 500; the errors are 2, −2, 3 and 1.
    found = scores([10, 20, 30, 40], [12, 18, 33, 41], list(METRICS)[:6])
    assert found == pytest.approx(
        {
            "r2": 1 - 18 / 500,
            "rmse": sqrt(18 / 4),
            "mae": 2,
            "rpd": sqrt(500 / (1 + 9 + 4 + 0)),
            "wi": 1 - 18 / (28**2 + 12**2 + 13**2 + 31**2),
            "rsr": sqrt(18 / 500),
        }
    )


def test_r2_of_a_constant_target_is_undefined():
    assert isnan(scores([0.1] * 3, [1, 2, 3])["r2"])


def test_rec_by_hand_and_its_area_by_integration():
    errors = np.array([2, -2, 3, 1, -9])
    assert rec_curve(errors, np.array([0, 1, 2, 4])).tolist() == [0, 0.2, 0.6, 0.8]
    assert rec_auc(0, errors, 4) == pytest.approx(1 - (2 + 2 + 3 + 1 + 4) / 5 / 4)
    assert rec_auc(0, errors, 4) == pytest.approx(
        rec_curve(errors, np.linspace(0, 4, 9999)).mean(), 1e-3
    )


def test_the_interval_over_seeds_is_that_of_a_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 6))
    expected = stats.ttest_rel(first, second).confidence_interval()
    found = paired_difference(pd.Series(first), pd.Series(second))
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected))


def test_copies_of_a_group_do_not_narrow_the_resampled_interval():
    errors, groups = np.random.default_rng(0).normal(size=(200, 1)), np.arange(200)
    once = ClusterBootstrap.of(errors, groups, 0).interval(0)
    copied = ClusterBootstrap.of(errors.repeat(9, axis=0), groups.repeat(9), 0).interval(0)
    assert copied == pytest.approx(once)
    reference = stats.bootstrap([errors[:, 0]], lambda e: np.sqrt(np.mean(e**2)), rng=1)
    assert once == pytest.approx(tuple(reference.confidence_interval), abs=0.015)


@pytest.mark.parametrize("sources", [3, 5, 13])
def test_equal_models_are_seldom_told_apart_on_few_sources(sources, monkeypatch):
    monkeypatch.setattr(comparison, "RESAMPLES", 100)
    rng, verdicts = np.random.default_rng(0), []
    for trial in range(300):
        groups = np.arange(sources).repeat(rng.integers(5, 40, sources))
        errors = rng.normal(size=(sources, 2))[groups] + rng.normal(size=(len(groups), 2))
        verdicts.append(ClusterBootstrap.of(errors, groups, trial).difference(0, 1)["verdict"])
    assert verdicts.count("inconclusive") >= 0.92 * 300
