"""`score` and `adapt`, for a synthetic laboratory whose concrete is a quarter weaker."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from plants import Plant, plant_model
from typer.testing import CliRunner

from betonflow import load_model
from betonflow.app.cli import app
from betonflow.errors import UserError

LAB = Plant(level=0.75)
OWN, MORE, LATER = (LAB.tests(count, seed=count) for count in (3, 4, 200))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plant_model().save("m.zip")
    OWN.to_csv("own.csv", index=False)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_scores_are_those_of_the_predictions_and_the_verdict_is_plain(run):
    LATER.to_csv("later.csv", index=False)
    result, found = run("score m.zip later.csv"), plant_model().predict(LATER)
    table = pd.read_csv(io.StringIO(result.stdout), index_col="rows")
    errors = found["prediction"] - found["strength"]
    expected = [400, np.sqrt(np.mean(errors**2)), errors.abs().mean(), errors.mean()]
    np.testing.assert_allclose(
        table.loc["all", ["tests", "rmse", "mae", "bias"]].tolist(), expected, 1e-5
    )
    assert table["tests"]["flagged"] == (found["warning"] != "").sum()
    assert (
        "does not hold" in result.stderr and f"worst: row {errors.argmax() + 2} " in result.stderr
    )


def test_rows_that_it_was_trained_on_are_recognised(run):
    pd.concat([Plant().tests(80, ages=(3, 7, 28, 90))[:5], OWN]).to_csv("both.csv", index=False)
    assert "trained on 5 of these tests" in run("score m.zip both.csv").stderr


def test_three_mixes_remove_most_of_the_error_and_the_intervals_hold(run):
    said = run("adapt m.zip own.csv -o new.zip").stderr
    assert "adapted to 6 tests of 3 mixes from 'own.csv'" in said and "left out" in said
    adapted = load_model("new.zip")
    before, after = (model.score(LATER).iloc[0] for model in (plant_model(), adapted))
    assert after["rmse"] < 0.5 * before["rmse"] and after["coverage"] > 0.85
    assert (adapted.predict(OWN)["warning"] == "").all()
    wetter, older = (
        adapted.predict(LATER.eval(s))["prediction"] for s in ("water = water + 9", "age = age + 9")
    )
    usual = adapted.predict(LATER)["prediction"]
    assert (wetter <= usual + 1e-9).all() and (older >= usual - 1e-9).all()


def test_tests_that_fit_no_model_are_pointed_out(run):
    assert "far above" not in run("adapt m.zip own.csv -o new.zip").stderr
    LAB.tests(5, ages=(28,)).assign(strength=[56, 125, 66, 58, 201]).to_csv("wild.csv", index=False)
    assert "far above the validated" in run("adapt m.zip wild.csv -o wild.zip").stderr


def test_intervals_narrow_as_tests_come_in():
    found = [plant_model().adapt(tests).predict(LATER) for tests in (OWN[:1], LAB.tests(20))]
    one, many = ((table["upper"] - table["lower"]).mean() for table in found)
    assert one > 1.3 * many


def test_adapting_twice_is_adapting_once_and_a_repeated_file_counts_once():
    once = plant_model().adapt(pd.concat([OWN, MORE]))
    twice = plant_model().adapt(OWN).adapt(MORE).adapt(OWN)
    pd.testing.assert_frame_equal(once.predict(LATER), twice.predict(LATER), rtol=1e-9)
    assert twice.card.adaptation.tests == 14


def test_tests_may_have_a_column_for_each_age():
    wide = OWN[1::2].drop(columns=["age", "strength"])
    wide["7 d"], wide["28 d"] = OWN["strength"].to_numpy().reshape(-1, 2).T
    found, expected = (plant_model().adapt(tests).predict(MORE) for tests in (wide, OWN))
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    "command", ["score m.zip bad.csv -o out.csv", "adapt m.zip bad.csv -o out.zip"]
)
@pytest.mark.parametrize(
    ("text", "said"),
    [
        (OWN.assign(slag=["some", *OWN["slag"][1:]]).to_csv(), "row 2, column 'slag'"),
        (OWN.drop(columns="water").to_csv(), "no column 'water'"),
        (OWN.assign(strength=145 * OWN["strength"]).to_csv(), "Are they in MPa"),
        (OWN.rename(columns={"strength": "strength (psi)"}).to_csv(), "is in psi"),
        ("", "is empty"),
    ],
    ids=["text", "column", "psi", "header", "empty"],
)
def test_faulty_tests_are_named_and_nothing_is_written(run, tmp_path, command, text, said):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(UserError, match=said):
        run(command)
    assert not list(tmp_path.glob("*out*"))


def test_too_many_tests_call_for_a_study():
    with pytest.raises(UserError, match="train a study"):
        plant_model().adapt(LAB.tests(1251))


def test_a_file_with_early_results_is_predicted_as_in_python(run):
    OWN[1::2].assign(fc7=[10, None, 45], truck="A").to_csv("today.csv", index=False)
    result = run("predict m.zip today.csv --early 7=fc7 --specified 30 --level 0.95")
    expected = plant_model().predict("today.csv", early={7: "fc7"}, specified=30, level=0.95)
    found = pd.read_csv(io.StringIO(result.stdout))
    np.testing.assert_allclose(
        found[["lower", "chance_below"]], expected[["lower", "chance_below"]], 1e-5
    )
    assert "Not used: 'strength' and 'truck'." in result.stderr


def test_a_result_that_repeats_by_chance_is_a_new_test_and_a_growing_log_counts_once():
    rng = np.random.default_rng(0)
    log = LAB.cast(np.tile(LAB.recipes(3, rng), (40, 1)), rng).round({"strength": 1})
    first = plant_model().adapt(log[:120])
    assert log[120:].merge(log[:120]).size
    assert first.adapt(log[120:]).card.adaptation.tests == pytest.approx(240, abs=3)
    assert first.adapt(log.sort_values("cement")).card.adaptation.tests == 240


def test_a_model_with_other_tests_is_not_replaced_unasked(run):
    MORE.to_csv("more.csv", index=False)
    for _ in range(2):
        run("adapt m.zip own.csv -o new.zip")
    with pytest.raises(UserError, match="--force"):
        run("adapt m.zip more.csv -o new.zip")


def test_tests_may_have_several_specimens_at_an_age():
    wide = (
        OWN[1::2]
        .drop(columns=["age", "strength"])
        .assign(**{"fc7": 20, "28 d (1)": 30, "28 d (2)": 31})
    )
    means = wide.drop(columns=["28 d (1)", "28 d (2)"]).assign(fc28=30.5)
    pd.testing.assert_frame_equal(plant_model().score(wide), plant_model().score(means))


def test_more_tests_from_the_first_laboratory_do_not_widen_the_intervals():
    found = [
        m.predict(LATER) for m in (plant_model(), plant_model().adapt(Plant().tests(8, seed=5)))
    ]
    before, after = ((table["upper"] - table["lower"]).mean() for table in found)
    assert after < 1.25 * before


@pytest.mark.parametrize("factor", [10, 2.5, 0.1, 0])
def test_a_mistyped_result_is_named_and_barely_moves_the_model(run, factor):
    tests = LATER[:30].copy()
    tests.loc[5, "strength"] *= factor
    tests.to_csv("slip.csv", index=False)
    assert "little weight: row 7 (" in run("adapt m.zip slip.csv -o new.zip").stderr
    found, expected = (
        model.predict(tests)["prediction"]
        for model in (load_model("new.zip"), plant_model().adapt(tests.drop(index=5)))
    )
    np.testing.assert_allclose(found, expected, rtol=0.02)
    assert "The model holds" not in run("score m.zip slip.csv").stderr


@pytest.mark.parametrize("slip", ["superplasticizer = 10 * superplasticizer", "age = 24 * age"])
def test_inputs_far_outside_the_tested_range_are_named_before_they_are_learnt(slip):
    tests = pd.concat([OWN, MORE[:2].eval(slip)], ignore_index=True)
    with pytest.raises(UserError, match=rf"far outside the tested range: {slip[:3]}.*--extend"):
        plant_model().adapt(tests)
    assert plant_model().adapt(tests, extend=True).card.adaptation.tests == 8


def test_training_rows_are_recognised_after_rounding():
    rounded = Plant().tests(80, ages=(3, 7, 28, 90))[:60].round({"strength": 1, "water": 0})
    assert "trained on all of these" in " ".join(plant_model().score(rounded).attrs["remarks"])


def test_a_terminal_gets_the_scores_as_a_sheet(run, monkeypatch, capsys):
    scores = pd.read_csv(io.StringIO(run("score m.zip own.csv").stdout))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    app(["score", "m.zip", "own.csv"], standalone_mode=False)
    shown = capsys.readouterr().out
    assert "RMSE (MPa)" in shown and f"{scores['rmse'][0]:.2f}" in shown
