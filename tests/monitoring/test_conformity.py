"""Verdicts against worked examples and hand calculations, on each side of each limit."""

import numpy as np
import pytest

from betonflow.errors import UserError
from betonflow.monitoring.conformity import CONFORMS, FAILS, NO_RULE, TOO_FEW, assess_class
from betonflow.monitoring.rules import CODES, load_rules


def assessed(code, unit, specified, results, days_apart=3, period_from=-1):
    cast = days_apart * np.arange(len(results), dtype=float)
    rules = load_rules(code, unit)[0]
    return assess_class(np.array(results, float), cast, specified, period_from, rules, unit)


def test_the_worked_example_of_aci_318():
    line = assessed("aci318", "psi", 4000, [3950, 4100, 4050, 3800])
    assert line["criterion_mean"] == pytest.approx(3983.33, abs=0.01)
    assert (line["lowest"], line["lowest_limit"], line["verdict"]) == (3800, 3500, FAILS)
    assert assessed("aci318", "psi", 4000, [3950, 4100, 4050])["verdict"] == CONFORMS


@pytest.mark.parametrize(
    ("code", "unit", "specified", "passing", "step"),
    [
        # The first result is at its limit.
        ("en206", "MPa", 30, [26, 40, 40], 0.1),
        ("aci318", "psi", 4000, [3500, 5000, 5000], 10),
        ("aci318", "psi", 5000, [4500, 6000, 6000], 10),
        ("aci318", "psi", 6000, [5400, 7000, 7000], 10),
        ("aci318", "MPa", 28, [24.5, 35, 35], 0.1),
        ("aci318", "MPa", 35, [31.5, 40, 40], 0.1),
        ("aci318", "MPa", 41, [36.9, 50, 50], 0.1),
        # The mean of three is at its limit.
        ("en206", "MPa", 30, [33.7, 34.1, 34.2], 0.1),
        ("aci318", "psi", 4000, [3900, 4000, 4100], 10),
        ("aci318", "MPa", 28, [27.7, 28.1, 28.2], 0.1),
    ],
)
def test_a_result_at_a_limit_passes_and_one_just_below_fails(code, unit, specified, passing, step):
    assert assessed(code, unit, specified, passing)["verdict"] == CONFORMS
    assert assessed(code, unit, specified, [passing[0] - step, *passing[1:]])["verdict"] == FAILS


def with_moments(count, mean, sd):
    values = np.resize([-1.0, 1, 0, 0.5, -0.5], count)
    return list(mean + sd * (values - values.mean()) / values.std(ddof=1))


@pytest.mark.parametrize(("mean", "verdict"), [(29.59, CONFORMS), (29.58, FAILS)])
def test_continuous_production_takes_sigma_from_the_earlier_results(mean, verdict):
    # 25 + 1.48 × 3.1 = 29.588. The period's own SD, 2.2, would ask for only 28.3.
    line = assessed("en206", "MPa", 25, with_moments(35, 33, 3.1) + with_moments(15, mean, 2.2))
    assert (line["criterion"], line["verdict"]) == ("mean of the last 15", verdict)
    assert line["criterion_limit"] == pytest.approx(29.588)


@pytest.mark.parametrize(
    ("ratio", "is_kept"), [(0.62, False), (0.64, True), (1.36, True), (1.38, False)]
)
def test_sigma_is_kept_while_the_sd_is_within_its_limits(ratio, is_kept):
    results = with_moments(35, 40, 3) + with_moments(15, 40, 3 * ratio)
    expected = 3 if is_kept else np.std(results[-35:], ddof=1)
    assert assessed("en206", "MPa", 25, results)["sigma"] == pytest.approx(expected)


@pytest.mark.parametrize(("count", "days_apart"), [(49, 3), (50, 2)])
def test_production_is_initial_without_35_earlier_results_over_three_months(count, days_apart):
    line = assessed("en206", "MPa", 25, with_moments(count, 35, 2), days_apart)
    assert (line["criterion"], line["criterion_limit"]) == ("lowest mean of three", 29)


def test_an_old_failure_leaves_the_period():
    results = [20, *[40] * 15]
    assert assessed("en206", "MPa", 30, results, period_from=-1)["verdict"] == FAILS
    assert assessed("en206", "MPa", 30, results, period_from=40)["verdict"] == CONFORMS


@pytest.mark.parametrize(
    ("unit", "results", "verdict"),
    [
        ("MPa", [], TOO_FEW),
        ("MPa", [40, 40], TOO_FEW),
        ("MPa", [20], FAILS),
        ("psi", [40] * 3, NO_RULE),
    ],
)
def test_no_verdict_is_given_without_grounds(unit, results, verdict):
    assert assessed("en206", unit, 30, results)["verdict"] == verdict


@pytest.mark.parametrize(
    ("specified", "sd", "results", "expected"),
    [
        (4000, 400, 30, 4000 + 1.34 * 400),
        (4000, 600, 30, 4000 + 2.33 * 600 - 500),
        (6000, 800, 20, 0.9 * 6000 + 2.33 * 1.08 * 800),
        (4000, 400, 15, 4000 + 1.34 * 1.16 * 400),
        (2500, 400, 14, 3500),
        (3000, 400, 14, 4200),
        (5000, 400, 14, 6200),
        (6000, 400, 14, 7300),
    ],
)
def test_the_required_mean_of_aci_301(specified, sd, results, expected):
    rules = load_rules(None, "psi")[0]
    assert rules.required_mean("psi", specified, sd, results) == pytest.approx(expected)


def test_a_copy_of_the_rules_can_be_changed_and_is_checked(tmp_path):
    annex, text = tmp_path / "annex.yaml", CODES["en206"].read_text("utf-8")
    annex.write_text(text.replace("margin: -4", "margin: -3"), "utf-8")
    assert assessed(annex, "MPa", 30, [26.5, 40, 40])["verdict"] == FAILS
    annex.write_text(text.replace("each_result", "each_reslut"), "utf-8")
    with pytest.raises(UserError, match="each_reslut"):
        load_rules(annex, "MPa")


def test_a_failure_stays_in_the_period_when_production_becomes_continuous():
    results = with_moments(106, 40, 2)
    results[88] = 20
    assert assessed("en206", "MPa", 30, results, days_apart=1, period_from=15)["verdict"] == FAILS


def test_a_class_that_the_rules_do_not_cover_gets_no_verdict(tmp_path):
    text = CODES["aci318"].read_text("utf-8").replace("[{margin: 0}]", "[{below: 30}]")
    (annex := tmp_path / "annex.yaml").write_text(text, "utf-8")
    assert assessed(annex, "MPa", 40, [38, 38, 38])["verdict"] == NO_RULE
