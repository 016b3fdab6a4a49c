"""`monitor` on the registers of synthetic plants, whose true strengths are known."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from plants import Plant, plant_model
from registers import (
    AMOUNTS,
    CUBE_STRENGTHS,
    CUBES,
    EARLY,
    MEAN,
    START,
    Works,
    as_known_on,
    model_of_register,
    per_specimen,
)

from betonflow import monitor, train
from betonflow.errors import UserError
from betonflow.monitoring.review import TABLES

pytestmark = pytest.mark.xdist_group("monitoring")

LOSS_DAY, TODAY = 260, 300
STEADY = Works(seed=2)
FALLEN = replace(STEADY, loss=0.1, since=LOSS_DAY)


def day(number):
    return START + pd.Timedelta(days=number)


def register(works=STEADY):
    return as_known_on(works.history(TODAY), TODAY)


@cache
def reviewed(works):
    return monitor(register(works))


def answers(found, name):
    return " ".join(found.findings[name].answer)


def true_strengths(works, mixes, change=0):
    amounts = works.book.set_index("Mix code").loc[mixes, AMOUNTS].to_numpy()
    amounts = amounts + np.outer(change, [1, 0, 0, 0, 0, 0, -2650 / 3150])
    return works.expected(amounts, np.full(len(mixes), TODAY))


def test_a_steady_plant_has_no_change_and_a_loss_is_dated_and_sized():
    assert reviewed(STEADY).changes.empty
    ((since, size, noticed),) = reviewed(FALLEN).changes[["since", "size", "noticed"]].to_numpy()
    assert abs(since - day(LOSS_DAY)).days <= 7 and size == pytest.approx(-0.1, abs=0.03)
    assert day(LOSS_DAY + 7) < noticed < day(LOSS_DAY + 21)
    assert "lower since" in answers(reviewed(FALLEN), "changes")


def test_a_loss_in_the_mixes_with_one_material_is_laid_to_those_and_followed():
    works = replace(STEADY, loss=0.15, since=LOSS_DAY - 20, only_with=1)
    found = reviewed(works)
    assert found.changes["mixes"].tolist() == ["the mixes with GGBS"]
    np.testing.assert_allclose(
        found.mixes["level"], true_strengths(works, found.mixes["mix"]), rtol=0.05
    )


def test_a_growth_of_the_scatter_is_reported():
    earlier, later = STEADY.history(220), replace(STEADY, batch=0.12).cast(np.arange(220, TODAY), 1)
    found = monitor(as_known_on(pd.concat([earlier, later]), TODAY))
    assert "The scatter has grown" in answers(found, "changes")
    assert (found.mixes["sd"] / found.mixes["level"]).min() > 0.08


@pytest.mark.parametrize("works", [STEADY, FALLEN], ids=["steady", "after a loss"])
def test_the_advice_leaves_each_mix_safe_and_wastes_little(works):
    mixes = reviewed(works).mixes
    np.testing.assert_allclose(mixes["level"], true_strengths(works, mixes["mix"]), rtol=0.04)
    after = true_strengths(works, mixes["mix"], mixes["cement_change"])
    margins = np.log(after / mixes["specified"]) / np.hypot(works.batch, works.specimen / 2**0.5)
    assert margins.min() > 1.4
    assert ((after / mixes["target_mean"])[mixes["cement_change"] > 0] < 1.07).all()
    # Indicative factors: 0.762 for cement and 0.003 for sand, whose densities are 3,150 and 2,650.
    per_kg = 0.762 - 0.003 * 2650 / 3150
    np.testing.assert_allclose(mixes["co2_change"], per_kg * mixes["cement_change"], atol=1e-6)
    assert mixes["cost_change"].isna().all()


def test_open_batches_are_those_without_a_result_each_against_its_own_class():
    table, found = register(FALLEN), reviewed(FALLEN).open
    waiting = table[table[MEAN].isna()].astype({"Ticket no": str}).set_index("Ticket no")
    assert sorted(found["batch"]) == sorted(waiting.index)
    assert found["chance_below"].is_monotonic_decreasing
    limits = dict(zip(FALLEN.book["Mix code"], CUBE_STRENGTHS[FALLEN.classes()], strict=True))
    assert found["specified"].tolist() == [limits[mix] for mix in found["mix"]]
    truth = FALLEN.history(TODAY).astype({"Ticket no": str}).set_index("Ticket no")[MEAN]
    errors = np.log(found["prediction"].to_numpy() / truth[found["batch"]].to_numpy())
    has_early = found["early_result"].notna()
    assert errors[has_early].std() < 0.045 and abs(errors.mean()) < 0.025


def test_a_past_day_is_shown_as_the_register_then_stood():
    past = LOSS_DAY + 3
    found = monitor(register(FALLEN), today=day(past).strftime("%F"))
    then = as_known_on(FALLEN.history(TODAY), past + 1)
    expected = monitor(then, today=day(past))
    assert found.changes.empty
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name), rtol=1e-6)


def test_a_row_for_each_specimen_gives_the_same_review():
    table = register(FALLEN)
    found, expected = monitor(per_specimen(table), specimen="cube"), reviewed(FALLEN)
    pd.testing.assert_frame_equal(found.conformity, expected.conformity)
    pd.testing.assert_frame_equal(found.changes, expected.changes, atol=0.005)


def test_a_badly_made_specimen_is_listed():
    table = register().drop(columns=MEAN)
    table.loc[300, CUBES[0]] *= 0.7
    table.loc[310, EARLY] *= 0.7
    listed = monitor(table).specimens
    assert sorted(listed["batch"]) == [str(ticket) for ticket in table["Ticket no"][[300, 310]]]


def test_without_amounts_there_are_margins_and_a_new_code_gets_no_forecast():
    table = register().drop(columns=AMOUNTS)
    table.loc[table.index[-1], ["Mix code", "Strength class"]] = "NEW", "footings"
    found = monitor(table)
    assert found.mixes["margin"].notna().all() and found.mixes["cement_change"].isna().all()
    assert found.open["mix"][0] == "NEW" and "No prediction" in found.open["warning"][0]
    assert found.conformity.set_index("class")["verdict"]["footings"] == "unknown class"


def test_a_young_register_gets_the_parts_that_can_be_given():
    found = monitor(register(), today=day(12))
    assert len(found.open) and found.open["prediction"].isna().all() and found.mixes.empty
    assert set(found.conformity["verdict"]) == {"not enough results"}


def test_a_given_model_is_brought_up_to_date_and_prices_give_money():
    prices = pd.DataFrame({"ingredient": ["cement", "fine_aggregate"], "price": [0.15, 0.02]})
    found = monitor(register(FALLEN), model=plant_model(), materials=prices)
    assert found.changes["size"].item() == pytest.approx(-0.1, abs=0.03)
    per_kg = 0.15 - 0.02 * 2650 / 3150
    np.testing.assert_allclose(found.mixes["cost_change"], per_kg * found.mixes["cement_change"])
    np.testing.assert_allclose(
        found.mixes["level"], true_strengths(FALLEN, found.mixes["mix"]), rtol=0.04
    )


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        (lambda t: t.drop(columns="Cast date"), {}, "no casting dates"),
        (lambda t: t.assign(**dict.fromkeys([EARLY, *CUBES, MEAN])), {}, "0 rows with a value"),
        (lambda t: t.drop(columns=[EARLY, *CUBES, MEAN]), {}, "--target"),
        (lambda t: t, {"today": "15/07/2025"}, "needs the form"),
        (lambda t: t, {"today": "2020-01-01"}, "no batch that was cast by"),
        (lambda t: t, {"code": "en207"}, "neither a file nor"),
    ],
)
def test_what_cannot_be_reviewed_is_named(change, options, said):
    with pytest.raises(UserError, match=said):
        monitor(change(register()), **options)


def test_train_gives_a_model_whose_stated_error_is_true():
    tests, new = Plant().tests(120), Plant().tests(500, seed=1)
    model = train(tests.assign(operator="A"), "strength", unit="MPa")
    found = model.score(new).iloc[0]
    assert found["rmse"] == pytest.approx(model.card.accuracy.rmse, rel=0.3)
    assert 0.82 < found["coverage"] < 0.98 and "Not used: 'operator'." in model.remarks


@cache
def steady_model():
    return model_of_register(register())


def quickly(table, **options):
    return monitor(table, model=steady_model(), **options)


@pytest.mark.parametrize("today", [32, 40])
def test_a_register_of_a_few_weeks_is_reviewed(today):
    assert monitor(register(), today=day(today)).open["prediction"].notna().any()


def test_a_model_that_has_seen_later_results_cannot_show_a_past_day():
    with pytest.raises(UserError, match="has results up to"):
        quickly(register(), today=day(100))


def test_a_lone_column_of_results_has_the_age_that_its_header_names():
    table = STEADY.history(TODAY).drop(columns=CUBES)
    with pytest.raises(UserError, match="--target"):
        monitor(table.drop(columns=MEAN))
    late = table.drop(columns=EARLY).rename(columns={MEAN: "56 d (MPa)"})
    found = monitor(late, today=day(TODAY))
    assert len(found.open) == (late["Cast date"] > day(TODAY - 56)).sum()


def test_large_changes_in_single_mixes_do_not_hide_each_other():
    table = register()
    for mix, since, factor in (("M150", 230, 0.8), ("M120", 260, 1.25)):
        rows = (table["Mix code"] == mix) & (table["Cast date"] >= day(since))
        table.loc[rows, [EARLY, *CUBES, MEAN]] *= factor
    assert monitor(table).changes["mixes"].tolist() == ["M150", "M120"]


@pytest.mark.parametrize(("days", "said"), [(60, "well after all"), (-150, "months from those")])
def test_a_mistyped_date_is_named_and_does_not_move_today(days, said):
    table = register()
    table.loc[table.index[-10], "Cast date"] += pd.Timedelta(days=days)
    found = quickly(table)
    assert found.today == reviewed(STEADY).today and said in " ".join(found.doubts)


def test_a_late_test_that_fails_is_named():
    table = per_specimen(register()).reset_index(drop=True)
    last = table.index[(table["Test date"] - table["Cast date"]).dt.days == 28][-42:-40]
    table.loc[last, "Test date"] += pd.Timedelta(days=7)
    table.loc[last, "Strength (MPa)"] = 17
    said = answers(monitor(table), "conformity")
    assert f"below the class even then: {table['Ticket no'][last[0]]} (17 at 35 days)" in said


def test_advice_is_for_a_mixs_highest_class_and_its_newest_recipe():
    table, before = register(), reviewed(STEADY).mixes.set_index("mix")
    mix = before["cement_change"].idxmin()
    assert before["cement_change"][mix] < 0
    last = table.index[table["Mix code"] == mix][-2:]
    table.loc[last[-1], "Strength class"] = "C8/10"
    table.loc[last, AMOUNTS[0]] -= 25
    after = quickly(table).mixes.set_index("mix").loc[mix]
    assert after["class"] == before["class"][mix]
    assert after["cement"] == pytest.approx(before["cement"][mix] - 25, abs=4)
    assert after["cement_change"] > before["cement_change"][mix] + 10


def test_spellings_of_a_class_are_one_and_a_column_may_give_the_shape():
    table = register()
    short = table["Strength class"].str.partition("/")[0]
    table["Strength class"] = table["Strength class"].where(table.index % 3 > 0, short)
    pd.testing.assert_frame_equal(quickly(table).conformity, quickly(register()).conformity)
    table = table.drop(columns=MEAN).rename(columns=lambda header: header.replace("cube ", ""))
    found = quickly(table.assign(Specimen="Cylinder")).conformity
    assert found["specified"].tolist() == [float(name[1:3]) for name in found["class"]]


def test_a_register_in_psi_is_judged_by_aci_against_its_column_of_specified_strengths():
    table = per_specimen(register()).drop(columns=AMOUNTS)
    table["f'c (psi)"] = 100 * table.pop("Strength class").str[-2:].astype(int)
    table["Strength (psi)"] = (145 * table.pop("Strength (MPa)")).round(-1)
    found = monitor(table)
    assert "Conforming: 2000 psi" in answers(found, "conformity")
    assert (found.conformity["lowest_limit"] == found.conformity["specified"] - 500).all()
