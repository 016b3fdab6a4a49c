from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lab_table import lab_table, noise

from betonflow.config.study import Input
from betonflow.drafting.review import Review
from betonflow.errors import UserError
from betonflow.reading.cases import read_cases

T = lab_table()
N, BINDER, MIX = len(T), T.Cement + T.Slag, np.arange(len(T)) // 3
SIDE = np.where(MIX % 2, 150, 100)
CAST = pd.Series(pd.Timestamp("2024-01-08") + pd.to_timedelta(3 * MIX, "D"))
TESTED = CAST + pd.to_timedelta(T.Age, "D")


def columns(study):
    return [item.column for item in study.inputs]


@pytest.mark.parametrize(
    ("header", "values", "reason"),
    [
        ("x", range(1, N + 1), "row number"),
        ("S.No", range(N, 2 * N), "row number"),
        ("Mix ID", [f"M{i}" for i in range(N)], "identifier"),
        ("Ref.", [f"{i:03}" for i in range(N)], "row number"),
        ("Operator", "AN", "constant"),
        ("Cast", [f"{1 + m % 3}/2/2024" for m in MIX], "dates are unclear"),
        ("Look", [f"pores, about {i} of them" for i in range(N)], "free text"),
        ("x", (T.Strength * 145).round(), "gives the target away"),
        ("x", np.log(T.Strength), "gives the target away"),
        ("x", T.Strength * noise(N, 0.03, 5), "gives the target away"),
        ("x", (1000 * T.Strength / BINDER).round(1), "gives the target away"),
        ("f'c 7", T.Strength * noise(N, 0.3, 5), "same test"),
        ("Splitting tensile (MPa)", noise(N, 0.3, 5), "another test"),
        ("R90", T.Strength * noise(N, 0.2, 5), "same test"),
        ("3-day", T.Strength * noise(N, 0.2, 5), "same test"),
        ("x", np.sqrt(T.Strength).round(1), "gives the target away"),
        ("Result", np.where(T.Strength > 50, "Pass", "Fail"), "into classes"),
        ("x", pd.qcut(T.Strength, 4, labels=list("ABCD")), "into classes"),
        ("Rf (MPa)", noise(N, 0.3, 5), "another test"),
        ("P (kN)", (T.Strength * SIDE**2 / 1000).round(), "as a result does"),
        ("Strength gain (%)", 100 * noise(N, 0.3, 5), "after the test"),
        ("SD", noise(N, 0.3, 5), "after the test"),
        ("Failure mode", ["cone", "shear"] * (N // 2), "after the test"),
        ("W/C", (T.Water / T.Cement).round(2), "Water ÷ Cement"),
        ("x", (T.Water / BINDER).round(3), "Water ÷ (Cement + Slag)"),
        ("x", BINDER, "Cement + Slag"),
        ("GGBS (%)", (100 * T.Slag / BINDER).round(), "100 × Slag ÷ (Cement + Slag)"),
        ("w/b", (T.Water - 30) / (T.Cement + 0.4 * T.Slag), "water over the binder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_left_out_and_why(init, header, values, reason):
    # In front of the target, its place in the table says nothing against it.
    study, _, account = init(T.assign(**{header: values})[[header, *T]])
    assert columns(study) == list(T)[:-1]
    assert reason in study.left_out[header]
    assert study.left_out[header] in account


@pytest.mark.parametrize(
    ("header", "values", "measured"),
    [
        ("UPV (km/s)", (2.2 * T.Strength**0.18 * noise(N, 0.004, 5)).round(3), True),
        ("Rebound number", (0.8 * T.Strength * noise(N, 0.03, 5)).round(1), True),
        ("Design strength (MPa)", 20 + 5 * (MIX % 4), False),
        ("Cement strength (MPa)", 42.5 + 10 * (MIX % 2), False),
        ("Class", np.where(BINDER / T.Water > 2.5, "C40/50", "C30/37"), False),
        ("X3", (BINDER / T.Water * noise(24, 0.1)[MIX]).round(2), False),
        ("Preload (kN)", 50 * (MIX % 3), False),
        ("Cycles (N)", 25 * (MIX * 7 % 12), True),
        ("Temp (C)", 10 * (MIX % 3) - 5, False),
        ("Specimen", np.where(MIX % 2, "cube", "cylinder"), False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_honest_predictors_stay(init, header, values, measured):
    study, dataset, _ = init(T.assign(**{header: values}))
    assert study.variable(header).measured == measured
    np.testing.assert_array_equal(dataset.groups, MIX)


def test_compressive_strength_predicts_flexural_strength(init):
    study, _, _ = init(T.assign(MOR=0.12 * T.Strength * noise(N, 0.04, 5)), "MOR")
    assert study.variable("Strength").measured


@pytest.mark.parametrize("header", ["Time", "curing time (d)", "Prüfalter [d]", "age_days", "x"])
def test_the_age_has_many_names(init, header):
    study, _, _ = init(T.rename(columns={"Age": header}))
    assert (study.age.column, study.age.unit) == (header, "days")


def test_a_missed_age_gets_the_cautious_reading(init):
    study, dataset, _ = init(T.assign(Age=T.Age * 24 + 1).rename(columns={"Age": "x"}))
    np.testing.assert_array_equal(dataset.groups, MIX)
    (question,) = study.unconfirmed
    assert question.columns == ("x",) and "the age" in question.question


@pytest.mark.parametrize(
    "changes",
    [
        {"Age": T.Age.map({7: "early", 28: "usual", 90: "late"})},
        {"Age": T.Age.map("{}-day".format)},
        {"Dia (mm)": 100 + (np.arange(N) % 3 == 0)},
        {"Specimen type": ["cube", "cube", "core"] * 24, "Tank": ["A", "B", "B"] * 24},
        {"Mix": [f"M{m}-{age}" if m < 4 else f"M{m}" for m, age in zip(MIX, T.Age, strict=True)]},
        {"Sample": [f"S{m}" for m in MIX], "Water": T.Water + 3 * (np.arange(N) % 3)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_the_specimens_of_a_mix_stay_together(init, changes):
    np.testing.assert_array_equal(init(T.assign(**changes))[1].groups, MIX)


def test_an_age_in_words_needs_no_recipe_to_be_seen(init):
    table = pd.DataFrame({"w/b": T.Water / BINDER, "Age": ["early", "usual", "late"] * 24})
    np.testing.assert_array_equal(init(table.assign(Strength=T.Strength))[1].groups, MIX)


@pytest.mark.parametrize(("group", "mixes"), [(None, 24), ("Mix", 25)])
def test_equal_recipes_join_unless_the_user_names_the_group(init, group, mixes):
    assert init(T.assign(Mix=[99, *MIX[1:]]), group=group)[1].groups.max() + 1 == mixes


@pytest.mark.parametrize(
    ("changes", "option"),
    [
        ({"Age": None, "x": T.Age * 24}, {"keep": ["x"]}),
        ({"Mix": np.arange(N) // 2}, {"group": "Mix"}),
    ],
)
def test_too_few_mixes_cannot_hide_behind_another_column(init, changes, option):
    table = T.assign(**changes).head(27)
    with pytest.raises(UserError, match=f"--{next(iter(option))}"):
        init(table)
    assert init(table, **option)[1].groups.max() + 1 >= 14


def test_every_row_may_be_a_mix_of_its_own(init):
    study, dataset, _ = init(T[T.Age == 28].assign(Temp=15 + np.arange(24) * 7 % 24 / 2))
    assert dataset.groups.max() + 1 == 24 and not any(item.measured for item in study.inputs)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%m.%d.%Y", "%m/%d/%y", "%d-%b-%Y"])
def test_two_dates_give_the_age(init, form):
    dates = {"Cast date": CAST.dt.strftime(form), "Date of testing": TESTED.dt.strftime(form)}
    table = T.drop(columns="Age").assign(**dates)
    study, dataset, _ = init(table)
    np.testing.assert_array_equal(dataset.X[:, dataset.schema.age], T.Age)
    for cases in (table, T):
        np.testing.assert_array_equal(read_cases(cases, study.inputs).X, dataset.X)


@pytest.mark.parametrize(
    ("tested", "message"), [("3/5/2024", "day or the month first"), ("31/31/2024", "not a date")]
)
def test_doubtful_dates_are_refused(init, tested, message):
    table = T.drop(columns="Age").assign(Cast="1/2/2024", Tested=tested)
    with pytest.raises(UserError, match=f"{message}.*--ignore"):
        init(table)
    assert init(table, ignore=["Cast"])[0].age is None


def test_a_formula_with_the_dimensions_gives_the_target_away(init):
    study, _, _ = init(T.assign(Side=SIDE, x=(T.Strength * SIDE**2 / 1000).round()))
    assert list(study.left_out) == ["x"]


def test_a_geopolymer_sheet(init):
    doses = np.where(MIX % 2, 40 + MIX, np.nan)
    blanks = {"NaOH (kg/m3)": doses, "Extra water": doses[::-1], "Replacement": doses % 7}
    table = T.rename(columns={"Cement": "Fly ash", "Age": "Testing day"}).drop(columns="Water")
    study, dataset, _ = init(table.assign(**blanks, **{"Curing time (h)": 24 + 24 * (MIX % 3)}))
    assert study.age.column == "Testing day"
    assert set(blanks) <= set(columns(study)) and not np.isnan(dataset.X).any()


def test_a_mortar_sheet(init):
    names = {"Cement": "Cement (g)", "Water": "Water (ml)", "Age": "t (h)"}
    authors = [f"Lab {m // 6}" for m in MIX]
    table = T.assign(Age=T.Age * 24, **{"Author(s)": authors}).rename(columns=names)
    study, _, account = init(table)
    assert (study.variable("Water (ml)").role, study.age.column) == ("water", "t (h)")
    assert study.source == "Author(s)" and "share a unit" not in account


def test_the_codes_of_the_bond_template_are_categories(init):
    headers = (Path(__file__).parents[2] / "data/uhpc_bond/template.csv").read_text().strip()
    cells = [30 + MIX, T.Age, 1 + MIX % 2, 1 + MIX % 6, 1 + MIX % 3, T.Strength]
    study, _, _ = init(pd.DataFrame(dict(zip(headers.split(","), cells, strict=True))), "BS")
    assert [len(item.levels or ()) for item in study.inputs] == [0, 0, 2, 6, 3]


def test_roles_need_one_unit_and_blanks_stay_zero(init):
    names = {"Cement": "OPC (kg/m3)", "Water": "Water (L/m3)", "Slag": "GGBS (%)"}
    table = T.assign(Slag=T.Slag.replace(0, np.nan) / 4, **{"FA (kg/m3)": 700 + MIX**2})
    _, dataset, _ = init(table.rename(columns=names))
    assert dataset.schema.roles == (
        "cement",
        None,
        "water",
        "coarse_aggregate",
        None,
        "age",
        "fine_aggregate",
    )
    np.testing.assert_array_equal(dataset.X[:, 1], T.Slag / 4)


def test_source_group_and_coded_categories(init):
    refs = [f"[{i // 18}]" if i % 18 == 0 else "" for i in range(N)]
    study, dataset, _ = init(T.assign(**{"Ref.": refs, "Mix no": MIX + 1, "Bar type": MIX % 3}))
    assert (study.source, study.group) == ("Ref.", "Mix no")
    assert study.variable("Bar type").levels == {0: "0", 1: "1", 2: "2"}
    np.testing.assert_array_equal(dataset.sources, np.arange(N) // 18)


def test_a_mix_that_is_repeated_with_rounding_is_one_mix(init):
    table = T.assign(Cement=np.where(T.Age == 90, T.Cement.round(), T.Cement))
    np.testing.assert_array_equal(init(table)[1].groups, MIX)


def test_keeping_derived_inputs_drops_a_part_of_each(init):
    table = T.assign(Binder=BINDER, **{"W/C": T.Water / T.Cement})
    study, _, account = init(table, keep=["w/c", "binder"], ignore=["Gravel"])
    assert set(study.left_out) == {"Cement", "Water", "Gravel"}
    assert "cannot exist" not in account


def test_check_points_out_what_an_edit_let_in(init, tmp_path):
    study, _, account = init(T.assign(ratio=T.Water / BINDER, psi=T.Strength * 145), unit="MPa")
    path = tmp_path / "Lab tests.csv"
    assert "Please check" not in account + Review(study, path).describe()
    inputs = (*study.inputs, Input(column="ratio"), Input(column="psi"))
    text = " ".join(Review(study.model_copy(update={"inputs": inputs}), path).describe().split())
    assert "ratio = Water ÷ (Cement + Slag)" in text
    assert "'psi' is an input, but `init` would leave it out" in text


def test_typing_errors_are_pointed_out_and_left_as_they_are(init):
    table = T.copy()
    table.loc[5, "Water"], table.loc[8, "Curing"] = 1750, "moisst"
    _, dataset, account = init(table)
    assert "'Water' has 1750 in row 7" in account
    assert "'moisst' in row 10. Is 'moist' meant?" in account
    assert dataset.X[5, 2] == 1750


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (T.assign(Age=["7?", *T.Age[1:]]), {}, "row 2, column 'Age'"),
        (T.assign(Temp=["7?", *T.Age[1:]]), {}, "row 2, column 'Temp'.*--ignore"),
        (T, {"name": "../up"}, "--name"),
        (T, {"ignore": ["Strength"]}, "both --target and --ignore"),
        (T, {"keep": ["Sand"]}, "no column 'Sand'"),
        (T[["Strength"]].assign(x=range(N)), {}, "no column is left"),
    ],
)
def test_refusals(init, table, options, message):
    with pytest.raises(UserError, match=message):
        init(table, **options)
