"""Designs for a synthetic plant, judged by its true law and by hand."""

import io
import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plants import CO2, COLUMNS, DENSITIES, LEGEND, Plant, model_of, plant_model
from registers import MEAN, Works, model_of_register
from saved_models import save
from scipy.optimize import nnls
from typer.testing import CliRunner

from betonflow import design_mix, load_model
from betonflow.app.cli import app
from betonflow.config.study import Input
from betonflow.errors import UserError

AMOUNTS, TESTS = COLUMNS[:-1], Plant().tests(80, ages=(28,))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plant_model().save("m.zip")
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


def with_inputs(change):
    return LEGEND.model_copy(
        update={"inputs": tuple(item.model_copy(update=change(item)) for item in LEGEND.inputs)}
    )


def test_a_design_is_safe_lean_batchable_and_among_the_tested_mixes():
    mixes = design_mix(plant_model(), 35)
    amounts, tested = mixes[AMOUNTS].to_numpy(), TESTS[AMOUNTS].to_numpy()
    assert len(mixes) > 2 and mixes["co2"].is_monotonic_increasing
    assert (mixes["chance_below"] <= 0.05).all() and (mixes["data"] == "synthetic").all()
    assert Plant().chance_below(mixes[COLUMNS], 35).mean() < 0.07
    safe = Plant().chance_below(TESTS[COLUMNS], 35) < 0.05
    assert mixes["co2"][0] < 0.8 * np.median(tested[safe] @ CO2) and mixes["saving"][0] >= 0
    np.testing.assert_allclose(mixes["co2"], amounts @ CO2)
    np.testing.assert_allclose(
        mixes["volume"], amounts @ (1 / np.array([*DENSITIES.values()])), 1e-4
    )
    allowance = mixes["prediction"] / plant_model().predict(mixes[COLUMNS])["prediction"]
    assert allowance.between(0.9, 1.03).all()
    assert (mixes["water"] % 1 == 0).all() and np.ptp(mixes["volume"]) <= 0.005
    hull = np.vstack([tested.T[:5], np.full(len(tested), 1e4)])
    assert all(nnls(hull, [*mix[:5], 1e4])[1] < 1 for mix in amounts)
    assert mixes.equals(design_mix(plant_model(), 35))


def test_every_limit_and_age_holds_exactly():
    limits = [
        "w/b<=0,45",
        "fly ash=0",
        "slag <= 30%",
        "cement>=300",
        "fine_aggregate/aggregate>0.42",
    ]
    mixes = design_mix(plant_model(), {7: 28, 28: 35}, limits=limits, minimise="cost", risk=0.1)
    binder = mixes["cement"] + mixes["slag"]
    assert (mixes["water"] <= 0.45 * binder).all() and (mixes["slag"] <= 0.3 * binder).all()
    assert (mixes["fly_ash"] == 0).all() and (mixes["cement"] >= 300).all()
    assert mixes.eval("fine_aggregate / (fine_aggregate + coarse_aggregate) > 0.42").all()
    assert (mixes[["chance_below", "chance_below_at_7"]] <= 0.1).all(axis=None)
    assert mixes["cost"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--strength 150", "The most that can be reached"),
        ("--strength 50 --limit cement<=200 --limit slag=0", "most that can be reached|In the way"),
        ("--strength 30 --limit w/b<=0.2", "In the way: 'w/b<=0.2'"),
        (
            "--strength 30 --limit cement>=400 --limit binder<=350",
            "'cement>=400' and 'binder<=350'",
        ),
        ("--strength 30 --limit lime<=3", "'lime', which is not among"),
        ("--strength 30 --limit slag<=0.3", "a share with %"),
        ("--strength 30 --limit water<=40%", "what it is a share of"),
        ("--strength 30 --limit water/cement+slag<=0.5", "put brackets"),
        ("--strength 30 --limit age>=28", "no ingredient"),
        ("--strength 200 --trials 2", "No mix has 200"),
        ("--strength 30 --limit slag", "needs a form"),
        ("--strength 30 --age 400", "outside the tested 3 to 90"),
        ("--strength 30 --strength 40", "its age"),
        ("--strength 30 --set cement=300", "Use --limit"),
        ("--strength 30 --risk 5", "such as 0.05"),
        ("", "Give the required strength"),
    ],
)
def test_what_is_in_the_way_is_named_and_nothing_is_written(run, tmp_path, options, said):
    with pytest.raises(UserError, match=said):
        run(f"design m.zip -o out.csv {options}")
    assert not (tmp_path / "out.csv").exists()


def test_a_model_without_a_whole_mix_says_what_is_missing(tmp_path):
    with pytest.raises(UserError, match="lacks a role for aggregate"):
        design_mix(load_model(save(tmp_path / "m.zip", "blend")), 30)


def test_a_material_without_a_factor_must_be_given_or_done_without():
    model = plant_model()
    inputs = with_inputs(
        lambda item: {"role": "silica_fume"} if item.role == "fly_ash" else {}
    ).inputs
    model = replace(model, card=model.card.model_copy(update={"inputs": inputs}))
    with pytest.raises(UserError, match="CO₂ of 'fly_ash' is not known"):
        design_mix(model, 30)
    assert design_mix(model, 30, limits=["fly_ash=0"])["co2"].notna().all()


def test_the_template_comes_back_with_ones_own_factors(run):
    assert "indicative" in run("design m.zip --template -o materials.csv").stderr
    sheet = pd.read_csv("materials.csv")
    sheet.iloc[:, 2:] *= 2
    sheet.to_csv("materials.csv", sep=";", decimal=",", index=False)
    result = run("design m.zip --strength 35 --materials materials.csv")
    mixes = pd.read_csv(io.StringIO(result.stdout))
    np.testing.assert_allclose(mixes["co2"], 2 * mixes[AMOUNTS] @ CO2)
    assert "indicative" not in result.stderr and "proposal for a trial batch" in result.stderr
    sheet.iloc[0, 2] = 762
    with pytest.raises(UserError, match="'762' cannot be a co2"):
        design_mix(plant_model(), 35, materials=sheet)


@pytest.mark.slow
def test_heavier_stone_is_said_to_leave_the_mix_short_and_bulk_densities_are_refused():
    sheet = pd.DataFrame({"material": ["aggregate"], "density": [2.9]})
    assert (
        "multiply the aggregates by 1.094"
        in design_mix(plant_model(), 35, materials=sheet)["warning"][0]
    )
    trials = design_mix(plant_model(), 35, materials=sheet, trials=2)
    assert trials["warning"].str.contains("multiply the aggregates").all()
    with pytest.raises(UserError, match="not bulk"):
        design_mix(plant_model(), 35, materials=sheet.assign(density=1600))


@pytest.mark.slow
def test_pounds_per_cubic_yard_give_the_same_concrete():
    tests = TESTS.assign(**{name: TESTS[name] / 0.593276 for name in AMOUNTS})
    legend = with_inputs(lambda item: {} if item.role == "age" else {"unit": "lb/yd³"})
    metric, imperial = (
        design_mix(model, 35).iloc[0] for model in (model_of(TESTS), model_of(tests, legend))
    )
    assert imperial["co2"] / 0.764555 == pytest.approx(metric["co2"], rel=0.03)
    assert imperial["volume"] == pytest.approx(0.98, abs=0.011)


def test_a_ratio_can_stand_for_the_water():
    tests = TESTS.assign(water=TESTS.eval("water / (cement + slag + fly_ash)").round(3))
    legend = with_inputs(
        lambda item: {"role": "water_binder_ratio", "unit": ""} if item.role == "water" else {}
    )
    mixes = design_mix(model_of(tests, legend), 35, limits=["w/b<=0.5"])
    amounts = mixes[COLUMNS].assign(water=mixes.eval("water * (cement + slag + fly_ash)"))
    assert (mixes["water"] <= 0.5).all() and Plant().chance_below(amounts, 35).mean() < 0.1


@pytest.mark.slow
def test_the_front_rises():
    front = design_mix(plant_model(), front=True)
    assert len(front) > 5 and (front["chance_below"] <= 0.05).all()
    assert front["specified"].is_monotonic_increasing and front["co2"].is_monotonic_increasing


def test_trials_go_straight_into_adapt_and_their_sheet_is_never_replaced(run):
    run("design m.zip --strength 35 --trials 5 -o trials.csv")
    sheet = pd.read_csv("trials.csv")
    assert len(sheet.drop_duplicates(AMOUNTS)) == 5 and sheet["strength"].isna().all()
    sheet.assign(strength=Plant().true(sheet[COLUMNS])).to_csv("trials.csv", index=False)
    assert "5 tests of 5 mixes" in run("adapt m.zip trials.csv -o new.zip").stderr
    with pytest.raises(UserError, match="--force"):
        run("design new.zip --strength 35 --trials 5 -o trials.csv")


@pytest.mark.parametrize("lacking", [0, 40])
def test_what_is_measured_must_be_set_unless_the_tests_often_lack_it(lacking):
    slump = Input(column="slump", measured=True)
    legend = LEGEND.model_copy(update={"inputs": (slump, *LEGEND.inputs)})
    values = np.r_[np.full(lacking, np.nan), np.arange(80 - lacking)]
    model = model_of(TESTS.assign(slump=values)[["slump", *TESTS]], legend)
    if lacking:
        assert set(design_mix(model, 25)["slump"]) == {19.5}
    else:
        with pytest.raises(UserError, match="measured on a specimen"):
            design_mix(model, 25)


def slump_model(noise):
    legend = LEGEND.model_copy(update={"inputs": LEGEND.inputs[:-1]})
    errors = np.random.default_rng(0).normal(0, noise, len(TESTS))
    return model_of(
        TESTS[AMOUNTS].assign(strength=3 * (TESTS["water"] - 140) + errors + 4 * noise), legend
    )


def test_a_second_model_is_kept_in_its_range_with_room_for_its_error():
    slump = slump_model(noise=8)
    mixes = design_mix(plant_model(), 35, require=[(slump, 120, 180)])
    true_slumps = 3 * (mixes["water"] - 140) + 32
    assert true_slumps.between(120 + 8, 180 - 8).all()
    assert not any("not checked" in remark for remark in mixes.attrs["remarks"])
    with pytest.raises(UserError, match=r"from 140 to 150\. Within.*to spare at each end"):
        design_mix(plant_model(), 35, require=[(slump, 140, 150)])
    assert len(design_mix(plant_model(), 35, require=[(slump, 140, 150)], require_risk=0.5))


def test_a_second_model_that_predicts_nothing_is_refused():
    with pytest.raises(UserError, match="predicts next to nothing"):
        design_mix(plant_model(), 35, require=[(slump_model(noise=300), 100, 2000)])


def test_a_rows_interval_and_chance_are_of_one_distribution():
    best = design_mix(plant_model(), 35).iloc[0]
    # The lower end of a 90% interval is the value that has a chance of 5%.
    assert 35 <= best["lower"] < 35.5 and 0.04 < best["chance_below"] <= 0.05


@pytest.mark.parametrize(("options", "value"), [({}, 37), ({"specimen": "cylinder"}, 30)])
def test_the_strength_may_be_a_class(options, value):
    found = design_mix(plant_model(), "C30/37", **options)
    assert found.equals(design_mix(plant_model(), value))
    assert ("stricter" in " ".join(found.attrs["remarks"])) == (value == 37)


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ({"Embodied carbon (kgCO2e/kg)": [0.9]}, "your own, except for 'slag'"),
        ({"Unit price": [0.1]}, "Prices are your own. There is none for 'slag'"),
        ({"Density": [3100]}, "of a Portland-limestone cement"),
    ],
)
def test_the_remarks_say_whose_factors_and_prices_were_used(sheet, said):
    materials = pd.DataFrame({"Material": ["cement"]} | sheet)
    assert said in " ".join(design_mix(plant_model(), 35, materials=materials).attrs["remarks"])


def test_the_nearest_tested_mix_of_a_register_is_the_mean_of_its_batches():
    table = Works(mixes=12).history(200)
    said = design_mix(model_of_register(table), 30)["nearest_tested"][0]
    result, count = re.match(r"([\d.]+) MPa at 28 days \(mean of (\d+) tests\)", said).groups()
    means = table.groupby("Mix code")[MEAN].agg(["mean", "size"])
    assert ((means["size"] == int(count)) & (abs(means["mean"] - float(result)) < 0.06)).any()


@pytest.fixture
def in_terminal(tmp_path, monkeypatch, capsys):
    def run(model, options):
        model.save(path := tmp_path / "m.zip")
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        app(["design", str(path), *options.split()], standalone_mode=False)
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("", {}),
        pytest.param("--trials 2", {"trials": 2}, marks=pytest.mark.slow),
        pytest.param("--front", {"front": True}, marks=pytest.mark.slow),
    ],
)
def test_a_terminal_gets_a_batch_sheet_and_three_lines(in_terminal, options, keywords):
    out, err = in_terminal(plant_model(), f"--strength 35 --limit w/b<=0.5 {options}")
    best = design_mix(plant_model(), 35, limits=["w/b<=0.5"], **keywords)
    cement = " ".join(re.findall(r"cement \(kg/m³\)(.*)", out)).split()
    assert list(map(float, cement)) == best["cement"].tolist()
    assert "water / (cement" in out and len(err.splitlines()) == 3


def test_an_input_that_is_named_like_a_result_keeps_its_header(in_terminal):
    model = plant_model()
    inputs = with_inputs(lambda item: {"column": "volume"} if item.role == "water" else {}).inputs
    model = replace(model, card=model.card.model_copy(update={"inputs": inputs}))
    best = design_mix(model, 35).iloc[0]
    assert best["volume"] > 100 and best["volume_designed"] == pytest.approx(0.98, abs=0.02)
    assert f"{best['volume_designed']:.3f}" in in_terminal(model, "--strength 35").out


@pytest.mark.parametrize(("material", "co2"), [("fine_aggregate", 4.3), ("cement", 0.00086)])
def test_a_factor_in_the_wrong_unit_is_refused(material, co2):
    with pytest.raises(UserError, match="Check the factor and its unit"):
        design_mix(
            plant_model(), 35, materials=pd.DataFrame({"material": [material], "co2": [co2]})
        )


def test_a_class_is_never_taken_on_other_specimens_than_the_models():
    model = plant_model()
    model = replace(model, card=model.card.model_copy(update={"specimen": "cube"}))
    with pytest.raises(UserError, match="The model predicts cubes"):
        design_mix(model, "C30/37", specimen="cylinder")


@pytest.mark.slow
def test_the_risk_is_still_true_after_trials():
    chances = []
    for seed in range(3):
        plant, rng = Plant(seed), np.random.default_rng(seed)
        model = model_of(plant.tests(80))
        for _ in range(3):
            model = model.adapt(
                plant.cast(design_mix(model, 35, trials=5)[AMOUNTS].to_numpy(), rng)
            )
        chances.append(plant.chance_below(design_mix(model, 35)[COLUMNS][:1], 35).item())
    assert np.mean(chances) < 0.08 and max(chances) < 0.15
