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
    tests, new = Plant().tests(60), Plant().tests(500, seed=1)
    model = train(tests.assign(operator="A"), "strength", unit="MPa")
    found = model.score(new).iloc[0]
    assert found["rmse"] == pytest.approx(model.card.accuracy.rmse, rel=0.3)
    assert 0.82 < found["coverage"] < 0.98 and "Not used: 'operator'." in model.remarks
