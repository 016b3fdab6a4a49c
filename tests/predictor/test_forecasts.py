"""Refusals, chances, classes and the age to reach a strength, on synthetic plants."""

import numpy as np
import pandas as pd
import pytest
from plants import COLUMNS, DENSITIES, Plant, model_of, plant_model

from betonflow.errors import UserError

MIX = dict(zip(COLUMNS, [330, 40, 0, 180, 4, 1030, 790, 28], strict=True))


def scaled(factor):
    return {name: MIX[name] * factor for name in DENSITIES}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"cement": 0, "slag": 0}, "no binder"),
        ({"water": 0}, "no water"),
        ({"water": 18}, "under a tenth"),
        ({"water": None}, "water is not given"),
        (scaled(1 / 0.593276), "in lb/yd³?"),
        (scaled(0.6), "make 0.59 m³"),
    ],
)
def test_a_mix_that_cannot_exist_gets_only_the_reason(change, said):
    found = plant_model().predict(pd.DataFrame([MIX | change, MIX]), specified=30, reach=20)
    numbers = found.loc[:, "prediction":"age_to_reach"]
    assert numbers.iloc[0].isna().all() and said in found["warning"][0]
    assert numbers.iloc[1].notna().all()


def test_an_odd_volume_is_a_warning():
    row = plant_model().predict(MIX | scaled(1.1)).iloc[0]
    volume = 1.1 * sum(MIX[name] / density for name, density in DENSITIES.items())
    assert row["prediction"] > 0 and f"make {volume:.2f} m³" in row["warning"]


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals_and_chances_hold_on_new_mixes(level):
    tests = Plant().tests(1000, ages=(28,), seed=1)
    found = plant_model().predict(tests, level=level, specified=40)
    held = found["strength"].between(found["lower"], found["upper"]).mean()
    # Coverage may exceed the level: the intervals were calibrated on inner folds, whose models had
    # fewer rows and half the effort.
    assert level - 0.03 < held < level + 0.7 * (1 - level)
    assert found["chance_below"].mean() == pytest.approx((found["strength"] < 40).mean(), abs=0.02)


def test_a_known_source_gets_its_own_level_and_any_other_a_wider_interval():
    levels = np.exp(np.linspace(-0.3, 0.3, 6))
    tests = pd.concat(Plant(level=level).tests(10, seed=k) for k, level in enumerate(levels))
    model = model_of(tests, sources=np.arange(6).repeat(20))
    found = model.predict(pd.DataFrame([MIX] * 4).assign(lab=["lab 0", "Lab 5", "Mine", ""]))
    truth, width = Plant().true([list(MIX.values())]), found["upper"] - found["lower"]
    np.testing.assert_allclose(found["prediction"], truth * [*levels[[0, 5]], 1, 1], rtol=0.1)
    assert width[2] == width[3] > 1.5 * width[0]


def test_the_age_to_reach_is_where_the_lower_limit_crosses_and_within_the_tested_ages():
    model = plant_model()
    age = model.predict(MIX, reach=30)["age_to_reach"].item()
    before, at = (model.predict(MIX | {"age": t})["lower"].item() for t in (age - 0.2, age))
    assert before < 30 <= at
    assert model.predict(MIX, reach=0.5)["age_to_reach"].item() == 3
    never = model.predict(MIX, reach=200).iloc[0]
    assert np.isnan(never["age_to_reach"]) and "at any tested age" in never["warning"]


@pytest.mark.parametrize(
    "asked",
    [
        {"level": 95},
        {"specified": -1},
        {"specified": 4000},
        {"early": {0: 5.0}},
        {"early": {7: "none"}},
    ],
)
def test_a_senseless_question_is_refused(asked):
    with pytest.raises(UserError):
        plant_model().predict(MIX, **asked)


@pytest.mark.parametrize(
    ("specimen", "values", "said"),
    [
        ("cylinder", [30, 35, 41], "its cylinder strength"),
        ("cube", [37, 45, 41], "its cube strength"),
        (None, [37, 45, 41], "which is the stricter"),
    ],
)
def test_each_row_is_judged_against_its_own_class_or_value(specimen, values, said):
    cases = pd.DataFrame([MIX] * 4).assign(required=["C30/37", "c35/45", 41, None])
    found = plant_model().predict(cases, specified="required", specimen=specimen)
    expected = [plant_model().predict(MIX, specified=v)["chance_below"].item() for v in values]
    np.testing.assert_allclose(found["chance_below"], [*expected, np.nan])
    assert said in " ".join(found.attrs["remarks"])


def test_a_cell_that_is_no_class_is_named():
    with pytest.raises(UserError, match="neither a strength nor a class"):
        plant_model().predict(MIX | {"required": "footings"}, specified="required")


def test_a_cold_day_counts_for_less_by_the_maturity_function_of_en_1992():
    model, factor = plant_model(), np.exp(13.65 - 4000 / (273 + 5))
    cold = model.predict(MIX, temperature=5, reach=30).iloc[0]
    usual = model.predict(MIX | {"age": 28 * factor}, reach=30).iloc[0]
    assert cold["prediction"] == pytest.approx(usual["prediction"], rel=0.003)
    assert cold["age_to_reach"] == pytest.approx(usual["age_to_reach"] / factor, rel=0.03)
