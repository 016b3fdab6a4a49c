"""Models of a plant's register: known mixes, dates, and tests that count once. All is synthetic."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from plants import Plant, plant_model
from registers import (
    AMOUNTS,
    CUBES,
    EARLY,
    MEAN,
    START,
    Works,
    as_known_on,
    data_of_register,
    model_of_register,
    per_specimen,
)

from betonflow import design_mix
from betonflow.data.splits import Split
from betonflow.errors import UserError
from betonflow.models import builders
from betonflow.models.spec import ModelSpec, import_path
from betonflow.training.fitting import fit_and_predict

STEADY, TODAY = Works(mixes=6), 300
FALLEN = replace(STEADY, loss=0.1, since=TODAY - 45)
NUMBERS = ["prediction", "lower", "upper"]


@cache
def model(works=STEADY):
    return model_of_register(as_known_on(works.history(TODAY), TODAY))


def next_batches(works=STEADY, count=1000, days=7):
    return works.cast(TODAY + np.arange(count) % days, draw=1)


def remarks(result):
    return " ".join(result.attrs["remarks"] if isinstance(result, pd.DataFrame) else result.remarks)


@pytest.mark.parametrize("works", [STEADY, FALLEN], ids=["steady", "after a loss"])
@pytest.mark.parametrize("early", [{}, {7: EARLY}], ids=["the mix alone", "with 7 days"])
def test_the_next_batches_are_forecast_at_current_production(works, early):
    batches = next_batches(works)
    found = model(works).predict(batches, early=early)
    best = np.linalg.norm(batches.attrs["expected"] - found[MEAN])
    assert np.linalg.norm(found["prediction"] - found[MEAN]) < (0.8 if early else 1.2) * best
    assert 0.84 < found[MEAN].between(found["lower"], found["upper"]).mean() < 0.96
    assert set(found["interval_for"]) == {"next batch"}


def test_weighing_noise_is_no_effect_and_a_code_needs_no_amounts():
    batch = STEADY.book[:1]
    sandier = batch.assign(**{AMOUNTS[-1]: batch[AMOUNTS[-1]] + 8})
    usual, *others = (
        model().predict(case)[NUMBERS]
        for case in (batch, sandier, sandier[AMOUNTS], batch[["Mix code"]])
    )
    for found in others:
        np.testing.assert_allclose(found, usual, rtol=0.01)


def test_a_model_of_few_mixes_makes_no_claim_about_another():
    other = pd.DataFrame(Plant().recipes(1, np.random.default_rng(9)), columns=AMOUNTS)
    row = model().predict(other).iloc[0]
    assert np.isnan(row["prediction"]) and "too few mixes" in row["warning"]
    assert "new mixes" not in model().card.error_statement


def test_a_register_with_codes_and_no_amounts_gets_a_model_of_its_mixes():
    coded = model_of_register(STEADY.history(TODAY).drop(columns=AMOUNTS))
    found = coded.predict(pd.DataFrame({"Mix code": STEADY.book["Mix code"]}))
    truth = STEADY.expected(STEADY.book[AMOUNTS].to_numpy(), np.zeros(6))
    np.testing.assert_allclose(found["prediction"], truth, rtol=0.03)
    with pytest.raises(UserError, match="'M999' is not among"):
        coded.predict({"Mix code": "M999"})


def test_a_new_mix_gets_a_wider_interval_than_the_next_batch():
    works = Works(mixes=12)
    recipes = np.vstack([known := works.book[AMOUNTS].to_numpy()[:1], known * [1.15, *[1] * 6]])
    found = model_of_register(works.history(200)).predict(pd.DataFrame(recipes, columns=AMOUNTS))
    assert found["interval_for"].tolist() == ["next batch", "new mix"]
    batch, mix = (found["upper"] - found["lower"]) / found["prediction"]
    assert mix > 1.1 * batch


def test_shuffling_a_files_rows_changes_nothing():
    table, cases = as_known_on(STEADY.history(TODAY), TODAY), next_batches(count=20)
    tests = Plant(level=0.8).tests(8)
    for first, second, asked, early in [
        (model(), model_of_register(table.sample(frac=1, random_state=0)), cases, {7: EARLY}),
        (model().adapt(cases), model().adapt(cases[::-1]), cases, {7: 20}),
        (plant_model().adapt(tests), plant_model().adapt(tests[::-1]), tests, {3: 10}),
    ]:
        np.testing.assert_allclose(
            *(each.predict(asked, early=early)[NUMBERS] for each in (first, second)), rtol=1e-6
        )


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_later_batch_is_validated_with_only_the_results_known_by_its_casting(share):
    data, split = data_of_register(STEADY.history(TODAY)), Split("later_batches", 0, index=1)
    spec = ModelSpec("blend", import_path(builders.blend), {"effort": "quick"})
    fold_of = split.assign_rows(data, 3)
    dates, day = data.dates[fold_of == 1], np.quantile(data.dates[fold_of == 1], share)
    spoilt = replace(data, y=np.where(data.testing_dates >= day, 0.7 * data.y, data.y))
    before, after = (
        fit_and_predict(spec, split, *split.train_test(each, fold_of), history=each)[0]
        .part("test")["predicted"]
        .to_numpy()
        for each in (data, spoilt)
    )
    np.testing.assert_allclose(after[dates <= day], before[dates <= day], rtol=1e-9)
    assert (after / before)[dates > day + 21].max() < 0.9


def test_score_says_by_how_much_results_have_fallen_and_since_when():
    days = TODAY + np.arange(120)
    assert "The model holds" in remarks(model().score(STEADY.cast(days, draw=1)))
    said = remarks(model().score(replace(STEADY, loss=0.1, since=360).cast(days, draw=1)))
    assert (START + pd.Timedelta(days=360)).strftime("%F") == "2026-01-01"
    assert re.search("about (9|10|11)% lower than forecast since 1 January 2026", said)
    assert "The model holds" not in said


def test_a_test_counts_once_whatever_files_and_layouts_bring_it():
    batches = next_batches(count=30)
    once = model().adapt(batches)
    again = model().adapt(batches[:20]).adapt(batches[10:]).adapt(per_specimen(batches[5:15]))
    assert once.card.adaptation.tests == again.card.adaptation.tests == 60
    np.testing.assert_allclose(*(m.predict(batches)[NUMBERS] for m in (once, again)), rtol=1e-6)


def test_new_batches_with_the_results_of_earlier_ones_are_new():
    batches = next_batches(count=10)
    later = batches.assign(**{"Ticket no": batches["Ticket no"] + 9000})
    assert model().adapt(batches).adapt(later).card.adaptation.tests == 40


def test_a_correction_replaces_the_wrong_result():
    right = next_batches(count=10).drop(columns=MEAN)
    wrong = right.copy()
    wrong.loc[3, CUBES] += 30
    corrected = model().adapt(wrong).adapt(right[3:4])
    assert "These correct" in remarks(corrected)
    found, expected = (m.predict(right)[NUMBERS] for m in (corrected, model().adapt(right)))
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize("share", [0.5, 0.7, 0.88])
def test_an_early_result_that_the_model_has_learnt_counts_once(share):
    batch = as_known_on(next_batches(count=1), TODAY + 10)
    batch[EARLY] *= share
    unseen, seen = (
        each.predict(batch, early={7: EARLY}).iloc[0] for each in (model(), model().adapt(batch))
    )
    assert seen["prediction"] == pytest.approx(unseen["prediction"], rel=0.01)
    assert ("far from the" in seen["warning"]) == (share < 0.8)


@pytest.mark.parametrize("share", [0.3, 0.7, 0.8, 1.4])
def test_one_bad_specimen_at_the_end_of_a_register_is_no_change_of_level(share):
    batch = as_known_on(next_batches(count=1), TODAY + 10)
    batch[EARLY] *= share
    found, expected = (
        m.predict(STEADY.book)["prediction"] for m in (model().adapt(batch), model())
    )
    np.testing.assert_allclose(found, expected, rtol=0.01)


def test_a_file_without_batch_names_is_told_what_was_assumed():
    said = remarks(model().adapt(per_specimen(next_batches(count=9)).drop(columns="Ticket no")))
    assert "one recipe and casting date are taken for one batch" in said


def test_a_mix_is_designed_from_a_registers_recipes_but_not_from_too_few():
    with pytest.raises(UserError, match="only its own 6 mixes"):
        design_mix(model(), 30)
    table = Works(mixes=12).history(200)
    table.insert(5, "Slump (mm)", np.random.default_rng(0).integers(80, 160, len(table)))
    best = design_mix(found := model_of_register(table), 30).iloc[0]
    assert Plant().chance_below([[*best[AMOUNTS], 28]], 30) < 0.1
    assert np.isnan(best["Slump (mm)"])
    with pytest.raises(UserError, match="cannot be set"):
        design_mix(found, 30, settings={"Slump (mm)": 125})
    fluid = found.predict({"Mix code": "M120", "Slump (mm)": 280})
    assert "Outside the tested range: Slump" in fluid["warning"].item()


def test_the_cement_that_is_designed_for_a_known_mix_is_near_what_it_truly_needs():
    works = Works(mixes=12)
    table = works.history(500)
    blended = table[(table[AMOUNTS[1:3]] > 0).all(axis=1)]
    recipe = works.book.set_index("Mix code").loc[blended["Mix code"].mode()[0], AMOUNTS]
    cements = np.arange(0.8 * recipe.iloc[0], 1.2 * recipe.iloc[0])
    variants = np.column_stack([cements, np.tile(recipe.iloc[1:], (len(cements), 1))])
    scatter = np.hypot(works.batch, works.specimen / 2**0.5)
    assured = works.expected(variants, np.zeros(len(cements))) * np.exp(-1.645 * scatter)
    needed = 0.97 * recipe.iloc[0]
    limits = [f"{name}={recipe[name]:.0f}" for name in AMOUNTS[1:4]]
    best = design_mix(model_of_register(table), np.interp(needed, cements, assured), limits=limits)
    assert best[AMOUNTS[0]][0] == pytest.approx(needed, rel=0.05)


def test_the_failures_that_are_expected_are_those_that_happen():
    batches = next_batches(count=4000)
    limits = 0.92 * np.array(batches.attrs["expected"])
    found = model().predict(batches.assign(limit=limits), specified="limit")
    assert found["chance_below"].sum() == pytest.approx((found[MEAN] < limits).sum(), rel=0.35)


def later_months(change=lambda table: table):
    """Three further months, with a `change` made to the batches of the mix M100."""
    table = STEADY.cast(TODAY + np.arange(110) * 90 // 110, draw=2).drop(columns=MEAN)
    is_changed = table["Mix code"] == "M100"
    table.loc[is_changed] = change(table[is_changed].copy())
    return table


def scaled(columns, factor):
    return lambda table: table.assign(**{name: table[name] * factor for name in columns})


def test_a_lasting_loss_in_one_mix_is_named_by_score_and_followed_by_adapt():
    table = later_months(scaled([EARLY, *CUBES], 0.8))
    assert re.search("about (19|20|21)% lower than forecast in M100", remarks(model().score(table)))
    after, before = (m.predict(STEADY.book)["prediction"] for m in (model().adapt(table), model()))
    np.testing.assert_allclose(after / before, [0.8, *[1] * 5], rtol=0.04)


def test_a_code_stands_for_the_recipe_of_its_latest_batches():
    def leaner(table):
        return scaled([EARLY, *CUBES], 0.9)(scaled(AMOUNTS[:3], 0.92)(table))

    adapted = model().adapt(later_months(leaner)[:50])
    after, before = (
        m.predict({"Mix code": "M100"})["prediction"].item() for m in (adapted, model())
    )
    assert after / before == pytest.approx(0.9, abs=0.03)


def test_results_at_a_new_age_are_learnt():
    table = later_months()
    table["56 d (MPa)"] = 1.25 * table[CUBES].mean(axis=1)
    cases = pd.concat(STEADY.book.assign(Age=age) for age in (28, 56))
    at_28, at_56 = model().adapt(table).predict(cases)["prediction"].to_numpy().reshape(2, -1)
    np.testing.assert_allclose(at_56 / at_28, 1.25, rtol=0.05)


def test_a_code_with_only_its_water_keeps_that_water():
    wetter = STEADY.book[:1].assign(**{AMOUNTS[3]: STEADY.book[AMOUNTS[3]][0] + 15})
    blank = wetter.assign(**dict.fromkeys(set(AMOUNTS) - {AMOUNTS[3]}))
    found, expected = (model().predict(case)["prediction"].item() for case in (blank, wetter))
    assert found == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("column", "factor", "said"), [(0, 0.9, "more than weighing"), (3, 1.3, "too few mixes")]
)
def test_a_code_does_not_vouch_for_other_amounts(column, factor, said):
    assert said in model().predict(scaled([AMOUNTS[column]], factor)(STEADY.book[:1]))["warning"][0]


def test_two_mixes_that_differ_only_in_water_are_both_known():
    table = STEADY.history(200)
    wetter = table[table["Mix code"] == "M100"].assign(
        **{"Mix code": "W", "Ticket no": lambda t: -t["Ticket no"]}
    )
    wetter = scaled([AMOUNTS[3]], 1.15)(scaled([EARLY, *CUBES, MEAN], 0.85)(wetter))
    recipes = pd.concat([STEADY.book[:1], scaled([AMOUNTS[3]], 1.15)(STEADY.book[:1])])[AMOUNTS]
    dry, wet = model_of_register(pd.concat([table, wetter], ignore_index=True)).predict(recipes)[
        "prediction"
    ]
    assert wet / dry == pytest.approx(0.85, abs=0.03)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda t: t.drop(columns="Cast date"), "no casting dates"),
        (lambda t: t.replace({t["Cast date"][0]: pd.Timestamp("2062-01-05")}), "5 January 2062"),
        (lambda t: t.rename(columns=lambda h: h.replace("cube", "cylinder")), "a model for each"),
    ],
)
def test_tests_that_would_mislead_a_plants_model_are_refused(change, said):
    with pytest.raises(UserError, match=said):
        model().adapt(change(next_batches(count=7)))


def test_a_corrected_date_or_a_ticket_with_leading_zeros_is_the_same_test():
    batches = next_batches(count=10)
    again = batches.assign(**{"Ticket no": [f"00{ticket}" for ticket in batches["Ticket no"]]})
    again.loc[0, "Cast date"] += pd.Timedelta(days=20)
    assert model().adapt(again).adapt(batches).card.as_of == model().adapt(batches).card.as_of
    assert model().adapt(again).adapt(batches).card.adaptation.tests == 20


def test_codes_stay_with_their_mixes_when_a_correction_empties_one():
    table = STEADY.history(200)
    weakest = table[table[MEAN] == table[MEAN].min()][:1]
    slip = scaled([AMOUNTS[0]], 0.7)(scaled([EARLY, *CUBES, MEAN], 0.6)(weakest)).assign(
        **{"Mix code": "X"}
    )
    trained = model_of_register(pd.concat([table.drop(weakest.index), slip]))
    corrected = slip.assign(**weakest[["Mix code", *AMOUNTS]])
    adapted = trained.adapt(corrected).adapt(STEADY.cast(np.arange(200, 206), draw=1))
    found, expected = (
        m.predict(STEADY.book[["Mix code"]])["prediction"] for m in (adapted, trained)
    )
    np.testing.assert_allclose(found, expected, rtol=0.04)


def test_a_dip_that_has_passed_is_named_with_its_dates():
    table = STEADY.cast(TODAY + np.arange(120), draw=1).drop(columns=MEAN)
    table.loc[40:69, [EARLY, *CUBES]] *= 0.85
    assert re.search(
        r"lower than forecast from 1\d December 2025 to 1?\d Jan", remarks(model().score(table))
    )


def test_monthly_files_keep_the_codes_of_a_laboratorys_mixes():
    works = Works(mixes=4)
    first, second = (works.cast(np.arange(40) + start, draw=start) for start in (0, 40))
    adapted = (
        plant_model().adapt(first).adapt(second.assign(**dict.fromkeys([*CUBES, MEAN], "due")))
    )
    assert adapted.card.adaptation.mixes == 4
    assert set(adapted.predict(works.book[["Mix code"]].assign(age=28))["interval_for"]) == {
        "next batch"
    }
