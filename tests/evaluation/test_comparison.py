import numpy as np
import pandas as pd
import pytest
from scipy.stats import t, ttest_rel

from betonflow.evaluation.comparison import difference_over_seeds_and_rows, holm, paired_difference
from betonflow.evaluation.metrics import scores, taylor


def test_mape_a20_and_the_taylor_statistics_by_hand():
    measured, predicted = np.array([10.0, 20, 40, 0]), np.array([12.5, 16, 40, 1.5])
    found = scores(measured, predicted, ["mape", "a20"])
    # 25%, 20% and 0% off; measured over predicted is 0.8, 1.25, 1 and 0.
    assert found == pytest.approx({"mape": 15, "a20": 0.5})
    found = taylor(np.array([1.0, 2, 3]), np.array([2.0, 6, 4]))
    assert found == pytest.approx({"sd_ratio": 2, "correlation": 0.5, "centred_rmse": 3**0.5})


def test_holms_correction_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_p_value_is_a_paired_t_tests_with_a_correction_for_overlapping_splits():
    first, second = pd.Series([4.0, 5.1, 4.4, 6.0]), pd.Series([4.5, 5.2, 5.3, 6.4])
    plain = ttest_rel(first, second)
    assert paired_difference(first, second)["p"] == pytest.approx(plain.pvalue)
    corrected = plain.statistic * np.sqrt(0.25 / (0.25 + 0.2 / 0.8))
    assert paired_difference(first, second, 0.8)["p"] == pytest.approx(2 * t.cdf(corrected, 3))


def test_seeds_that_agree_do_not_hide_the_sampling_error_of_the_test_rows():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(40):
        first, second = (np.tile(rng.normal(size=(100, 1)) ** 2, 30) for _ in range(2))
        verdicts.append(difference_over_seeds_and_rows(first, second, np.arange(100), 0)["verdict"])
    assert verdicts.count("inconclusive") >= 35
    assert (
        difference_over_seeds_and_rows(first, 4 * second, np.arange(100), 0)["verdict"] == "better"
    )
