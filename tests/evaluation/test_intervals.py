import numpy as np
import pytest

from betonflow.errors import UserError
from betonflow.forecast.calibration import Calibration


def grouped_errors(rng, groups, size):
    """Simulate errors that grow with the prediction and are strongly correlated within groups."""
    predicted = rng.uniform(10, 80, groups * size)
    noise = rng.normal(size=groups).repeat(size) + 0.4 * rng.normal(size=groups * size)
    return predicted * (1 + 0.1 * noise), predicted, np.arange(groups).repeat(size)


def covered(calibration, measured, predicted):
    lower, upper = calibration.interval(predicted)
    return (lower <= measured) & (measured <= upper)


@pytest.mark.parametrize("groups", [12, 100])
def test_new_groups_are_covered_at_the_level_even_with_few_groups(groups):
    rng, shares = np.random.default_rng(0), []
    for _ in range(200):
        calibration = Calibration.learn(*grouped_errors(rng, groups, 10), 0.9)
        shares.append(covered(calibration, *grouped_errors(rng, 200, 1)[:2]).mean())
    assert 0.89 <= np.mean(shares) <= 0.91 + 1 / groups


def test_intervals_widen_where_errors_do():
    rng = np.random.default_rng(1)
    calibration = Calibration.learn(*grouped_errors(rng, 2000, 1), 0.9)
    measured, predicted, _ = grouped_errors(rng, 9000, 1)
    inside = covered(calibration, measured, predicted)
    assert [inside[predicted < 30].mean(), inside[predicted > 60].mean()] == pytest.approx(
        [0.9] * 2, abs=0.03
    )


def test_many_rows_of_few_groups_cannot_support_a_level():
    rng = np.random.default_rng(0)
    assert Calibration.learn(*grouped_errors(rng, 9, 50), 0.9).level == 0.9
    with pytest.raises(UserError, match=r"at least 9 held-out groups, and there are 8.*0\.88"):
        Calibration.learn(*grouped_errors(rng, 8, 50), 0.9)


@pytest.mark.parametrize(("strength", "lowest"), [(True, 0), (False, -8)])
def test_only_a_strength_stops_at_zero(strength, lowest):
    predicted = np.arange(20.0)
    calibration = Calibration.learn(predicted + 5, predicted, predicted, 0.9, strength=strength)
    assert calibration.interval(np.array([-3.0]))[0] == pytest.approx([lowest])


def test_one_large_source_does_not_set_the_intervals_for_all():
    rng, shares = np.random.default_rng(0), []

    def sources(sizes):
        labels = np.arange(len(sizes)).repeat(sizes)
        roots = 6 + rng.normal(0, 0.6, len(sizes))[labels] + rng.normal(0, 0.3, len(labels))
        return roots**2, np.full(len(labels), 36.0), labels

    for _ in range(100):
        measured, predicted, labels = sources([1000] + [8] * 19)
        calibration = Calibration.learn(measured, predicted, labels, 0.9, spread=0 * predicted + 1)
        measured, predicted, _ = sources([1] * 200)
        lower, upper = calibration.interval(predicted, np.ones(200))
        shares.append(np.mean((lower <= measured) & (measured <= upper)))
    assert 0.88 <= np.mean(shares) <= 0.96


@pytest.mark.parametrize("spread", [None, np.ones(3000)])
def test_probabilities_and_quantiles_agree_with_each_other_and_with_the_data(spread):
    measured, predicted, groups = grouped_errors(np.random.default_rng(0), 3000, 1)
    calibration = Calibration.learn(measured, predicted, groups, 0.9, spread=spread)
    forecast = calibration.forecast(predicted, spread)
    for chance in (0.01, 0.05, 0.3, 0.8):
        assert forecast.chance_below(forecast.quantile(chance)) == pytest.approx(chance)
        assert np.mean(measured < forecast.quantile(chance)) == pytest.approx(chance, abs=0.02)
