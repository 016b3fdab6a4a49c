"""Refusals, chances, early results and the age to reach a strength, on synthetic plants."""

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


def test_early_results_match_a_direct_solve_and_each_row_has_its_own():
    model, cases = (
        plant_model(),
        pd.DataFrame([MIX] * 3).assign(a=[19, None, None], b=[29, 27, None]),
    )
    found = model.predict(cases, early={3: "a", 7: "b"})["prediction"]
    tests = np.array([[[*list(MIX.values())[:-1], age] for age in (3, 7, 28)]], float)
    (mean,), (K,) = model.predictor.moments(tests)
    both = mean[2] + K[2, :2] @ np.linalg.solve(K[:2, :2], np.sqrt([19, 29]) - mean[:2])
    one = mean[2] + K[2, 1] / K[1, 1] * (27**0.5 - mean[1])
    np.testing.assert_allclose(found, np.square([both, one, mean[2]]), rtol=1e-8)


def test_a_break_far_from_what_was_expected_is_flagged_and_believed():
    usual, early = (
        plant_model().predict(MIX | {"age": age})["prediction"].item() for age in (28, 7)
    )
    row = plant_model().predict(MIX, early={7: 0.27 * early}, specified=0.7 * usual).iloc[0]
    assert row["prediction"] < 0.45 * usual and row["chance_below"] > 0.95
    assert "far from the" in row["warning"]
    psi = plant_model().predict(MIX, early={7: 145 * early}).iloc[0]
    assert np.isnan(psi["prediction"]) and "Check its unit" in psi["warning"]


@pytest.mark.parametrize("learn", [model_of, lambda tests: plant_model().adapt(tests)])
def test_an_early_result_updates_its_batch_of_a_recipe_cast_many_times(learn):
    plant, rng = Plant(batch=0.08), np.random.default_rng(0)
    recipes = plant.recipes(5, rng)
    past, new = (plant.cast(np.tile(recipes, (n, 1)), rng) for n in (200, 1000))
    batches = new[1::2].assign(early=new["strength"][::2].to_numpy())
    model, errors, stated, failed = learn(past), {"ours": [], "line": []}, [], []
    for k in range(5):
        own, old = batches[k::5], past["strength"].to_numpy().reshape(200, 5, 2)[:, k]
        found = model.predict(own, early={7: "early"}, specified=(limit := 0.9 * old[:, 1].mean()))
        errors["ours"] += [*(found["prediction"] - own["strength"])]
        errors["line"] += [*(np.polyval(np.polyfit(*old.T, 1), own["early"]) - own["strength"])]
        stated, failed = [*stated, *found["chance_below"]], [*failed, *(own["strength"] < limit)]
    assert np.linalg.norm(errors["ours"]) < 1.03 * np.linalg.norm(errors["line"])
    table = pd.DataFrame({"stated": stated, "failed": failed})
    means = table.groupby(pd.cut(table["stated"], [0, 0.02, 0.3, 1])).mean()
    np.testing.assert_allclose(means["stated"], means["failed"], atol=0.08)


def test_the_age_to_reach_is_where_the_lower_limit_crosses_and_within_the_tested_ages():
    model = plant_model()
    age = model.predict(MIX, reach=30)["age_to_reach"].item()
    before, at = (model.predict(MIX | {"age": t})["lower"].item() for t in (age - 0.2, age))
    assert before < 30 <= at
    assert model.predict(MIX, reach=0.5)["age_to_reach"].item() == 3
    never = model.predict(MIX, reach=200).iloc[0]
    assert np.isnan(never["age_to_reach"]) and "at any tested age" in never["warning"]


@pytest.mark.parametrize(
    "asked", [{"level": 95}, {"specified": -1}, {"early": {0: 5.0}}, {"early": {7: "none"}}]
)
def test_a_senseless_question_is_refused(asked):
    with pytest.raises(UserError):
        plant_model().predict(MIX, **asked)
