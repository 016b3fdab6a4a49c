"""Forecasts that are given a batch's early results. All data here is synthetic."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plants import COLUMNS, Plant, plant_model
from registers import AMOUNTS, Works, model_of_register

seeded = settings(max_examples=25, deadline=None, derandomize=True)
MIX = dict(zip(COLUMNS, [330, 40, 0, 180, 4, 1030, 790, 28], strict=True))


@cache
def models():
    """Each model with some mixes that it is to be asked about, the age last."""
    works, lab = Works(mixes=12), Plant(level=0.8)
    of_plant = model_of_register(works.history(200))
    new = Plant().recipes(20, np.random.default_rng(5))
    known = works.book[AMOUNTS].to_numpy()
    return [
        (plant_model(), new),
        (plant_model().adapt(lab.tests(4)), new),
        (of_plant, np.vstack([known[:10], new[:10]])),
    ]


def forecasts(which, mix, early_age, shares, ages=28):
    """Forecast a mix at `ages`, given results that are these `shares` of the expected one."""
    model, mixes = models()[which]
    headers = [item.column for item in model.card.inputs]
    case = dict(zip(headers, [*mixes[mix], early_age], strict=True))
    expected = model.predict(case)["prediction"].item()
    ages, results = np.broadcast_arrays(ages, np.multiply(shares, expected))
    cases = pd.DataFrame(case | {headers[-1]: ages, "result": results})
    return model.predict(cases, early={early_age: "result"})["prediction"].to_numpy()


cases = given(st.integers(0, 2), st.integers(0, 19), st.sampled_from([3, 7, 14]))


@seeded
@cases
def test_the_forecast_rises_with_the_result_by_at_most_two_per_cent_for_each(which, mix, age):
    shares = np.geomspace(0.15, 1.8, 120)
    slopes = np.diff(np.log(forecasts(which, mix, age, shares))) / np.diff(np.log(shares))
    assert 0 < slopes.min() <= slopes.max() <= 2


@seeded
@cases
def test_at_least_a_third_of_a_shortfall_by_half_lasts(which, mix, age):
    low, usual = forecasts(which, mix, age, [0.5, 1])
    assert np.log(low / usual) / np.log(0.5) >= 1 / 3


@seeded
@given(st.integers(0, 2), st.integers(0, 19), st.sampled_from([1, 3, 7]), st.floats(0.1, 2))
def test_strength_never_falls_with_age_after_an_early_result(which, mix, age, share):
    assert np.diff(forecasts(which, mix, age, share, np.geomspace(0.5, 400, 60))).min() >= -1e-9


def test_each_row_has_its_own_results_and_a_blank_is_none():
    rows = pd.DataFrame([MIX] * 3).assign(a=[19, None, None], b=[29, 27, None])
    together = plant_model().predict(rows, early={3: "a", 7: "b"})
    alone = pd.concat(plant_model().predict(MIX, early=e) for e in ({3: 19, 7: 29}, {7: 27}, {}))
    numbers = ["prediction", "lower", "upper"]
    np.testing.assert_allclose(together[numbers], alone[numbers])


def test_a_result_far_from_what_was_expected_is_flagged_and_followed():
    usual, early = (
        plant_model().predict(MIX | {"age": age})["prediction"].item() for age in (28, 7)
    )
    row = plant_model().predict(MIX, early={7: 0.27 * early}, specified=0.7 * usual).iloc[0]
    assert row["prediction"] < 0.5 * usual and row["chance_below"] > 0.8
    assert "far from the" in row["warning"]
    psi = plant_model().predict(MIX, early={7: 145 * early}).iloc[0]
    assert np.isnan(psi["prediction"]) and "Check its unit" in psi["warning"]


def test_a_result_before_the_tested_ages_is_flagged_and_moves_the_forecast_little():
    usual, day = (plant_model().predict(MIX | {"age": t})["prediction"].item() for t in (28, 1))
    row = plant_model().predict(MIX, early={1: 3 * day}).iloc[0]
    assert usual < row["prediction"] < 2 * usual
    assert "outside the tested ages" in row["warning"]


def test_named_batches_teach_an_adapted_model_as_much_as_a_line_for_each_mix():
    plant, rng = Plant(batch=0.08), np.random.default_rng(0)
    recipes = plant.recipes(5, rng)
    past, new = (plant.cast(np.tile(recipes, (n, 1)), rng) for n in (200, 1000))
    model = plant_model().adapt(past.assign(batch=[f"B{k // 2}" for k in range(len(past))]))
    batches = new[1::2].assign(early=new["strength"][::2].to_numpy())
    parts = []
    for k in range(5):
        own, old = batches[k::5], past["strength"].to_numpy().reshape(200, 5, 2)[:, k]
        found = model.predict(own, early={7: "early"}, specified=(limit := 0.9 * old[:, 1].mean()))
        line = np.polyval(np.polyfit(*old.T, 1), own["early"])
        parts.append(found.assign(line=line, failed=own["strength"] < limit))
    table = pd.concat(parts)
    ours, lines = (
        np.linalg.norm(table[name] - table["strength"]) for name in ("prediction", "line")
    )
    assert ours < 1.03 * lines
    bins = pd.cut(table["chance_below"], [0, 0.02, 0.3, 1])
    means = table.groupby(bins)[["chance_below", "failed"]].mean()
    assert means["chance_below"].tolist() == pytest.approx(means["failed"].tolist(), abs=0.08)
