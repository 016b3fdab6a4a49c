"""Headers that mislead, on synthetic tables."""

import numpy as np
import pandas as pd
import pytest
from lab_table import lab_table, noise

from betonflow.config.study import Layout
from betonflow.data.splits import Split
from betonflow.drafting.options import parse_roles
from betonflow.errors import UserError
from betonflow.reading.cases import read_cases

AGED = lab_table(40).drop(columns="Curing")
T = AGED[AGED.Age == 28].drop(columns="Age").reset_index(drop=True)
I = np.arange(len(T))  # noqa: E741
SAND, ASH = 650.0 + I * 37 % 200, 20.0 * (I % 6)


def roles(study):
    return {item.column: item.role for item in study.inputs}


def named(**names):
    return T.rename(columns=names)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (T.assign(FA=SAND), {"FA": "fine_aggregate"}),
        (T.assign(FA=ASH), {"FA": "fly_ash"}),
        (named(Cement="Type I/II Cement"), {"Type I/II Cement": "cement", "Water": "water"}),
        (named(Cement="CEM II/A-L 42.5"), {"CEM II/A-L 42.5": "cement"}),
        (named(Gravel="#57 Stone"), {"#57 Stone": "coarse_aggregate"}),
        (
            named(Gravel="20 mm", Water="Вода, л/м3"),
            {"20 mm": "coarse_aggregate", "Вода, л/м3": "water"},
        ),
        (T.assign(FA=SAND - 3 * ASH, RFA=3 * ASH), dict.fromkeys(["FA", "RFA"], "fine_aggregate")),
        (T.drop(columns="Gravel").assign(FA=SAND, Sand=SAND[::-1] - 200), {"FA": "fly_ash"}),
        (T.assign(RCA=25 * (I % 5)), {"RCA": None, "Gravel": "coarse_aggregate"}),
        (T.assign(RCA=250 * (I % 5)), {"RCA": "coarse_aggregate"}),
        (T.assign(**{"Free water": T.Water - I % 9}), {"Water": None, "Free water": "water"}),
        (T.assign(**{"Extra water": I % 9}), {"Water": "water", "Extra water": "other_ingredient"}),
        (named(Water="Water (kg/m3)"), {"Cement": "cement", "Water (kg/m3)": "water"}),
        (named(Cement="Fly ash"), {"Fly ash": "fly_ash", "Water": "water"}),
        (T.assign(Water=180, Sand=SAND), {"Water": "water"}),
        (named(Water="w/b").assign(**{"w/b": T.Water / 400}), {"w/b": "water_binder_ratio"}),
        (
            T.assign(**{"w/b": T.Water / (T.Cement + T.Slag), "Water": T.Water * (I % 3 > 0)}),
            {"w/b": "water_binder_ratio", "Water": "water"},
        ),
        (
            named(Cement="水泥用量", Slag="矿粉", Water="用水量", Gravel="碎石").assign(砂率=I % 9),
            {"水泥用量": "cement", "矿粉": "slag", "用水量": "water", "砂率": None},
        ),
        (
            T.drop(columns="Cement").rename(columns={"Slag": "Fly ash (%)"}),
            {"Fly ash (%)": None, "Water": None},
        ),
    ],
)
def test_the_amounts_decide_the_roles(init, table, expected):
    assert expected.items() <= roles(init(table)[0]).items()


def test_a_role_can_be_settled(init):
    study, _, _ = init(T.assign(FA=SAND, x=ASH), roles=parse_roles(["FA=none", "x=Fly ash"]))
    assert (roles(study)["FA"], roles(study)["x"]) == (None, "fly_ash")
    with pytest.raises(UserError, match="fine_aggregate"):
        parse_roles(["FA=sand"])


def test_a_guess_that_the_amounts_cannot_settle_is_a_question(init):
    table = T[["Cement", "Water", "Strength"]].assign(Cement=T.Cement - 100, FA=T.Cement - 80)
    assert "FA" in init(table.assign(Cement=table.Cement + I % 7))[0].unconfirmed[0].columns


def test_columns_with_one_header_are_both_used(init):
    table = T.assign(a=ASH, b=SAND).rename(columns={"a": "FA", "b": "FA"})
    study, dataset, _ = init(table)
    assert dataset.schema.roles[-2:] == ("fly_ash", "fine_aggregate")
    np.testing.assert_array_equal(read_cases(table, study.inputs).X[:, -1], SAND)


@pytest.mark.parametrize(
    ("header", "values", "falls"),
    [
        ("Duration (days)", AGED.Age, True),
        ("Exposure time (days)", AGED.Age, False),
        ("Curing time (h)", AGED.Age.map({7: 6, 28: 24, 90: 48}), False),
        ("Rib height", np.repeat([7, 14, 28, 56] * 10, 3), False),
    ],
)
def test_what_is_not_an_age(init, header, values, falls):
    strength = AGED.Strength / AGED.Age ** (0.5 * falls)
    study, dataset, _ = init(AGED.drop(columns="Age").assign(**{header: values}, Strength=strength))
    assert study.age is None and header in roles(study)
    assert dataset.groups.max() + 1 == 40


def test_the_targets_header_does_not_change_the_study(init, tmp_path):
    table, studies = AGED.assign(Strength=1e5 / AGED.Strength), []
    for header in ("RCPT", "Q (C)"):
        table.rename(columns={"Strength": header}).to_csv(
            file := tmp_path / f"{header}.csv", index=False
        )
        studies.append(init(file, header)[0])
    assert studies[0].inputs == studies[1].inputs and studies[0].age


def test_a_formula_never_removes_an_ingredient(init):
    table = named(Water="w_b").assign(Sand=SAND, Spheres=np.where(I < 12, T.Slag, ASH))
    study, _, _ = init(
        table.assign(Density=table.iloc[:, :4].sum(axis=1) + SAND, SP=T.Cement / 100)
    )
    assert list(study.left_out) == ["Density"] and roles(study)["w_b"] == "water"


@pytest.mark.parametrize(
    ("header", "values", "target", "is_input"),
    [
        ("Strength (GPa)", np.array([0.6, 1.6, 3.1])[I % 3], "CS (MPa)", True),
        ("Elastic modulus (GPa)", np.array([6, 40, 200])[I % 3], "CS (MPa)", True),
        ("Elastic modulus (GPa)", 4.7 * T.Strength**0.5 * noise(40, 0.1), "CS (MPa)", False),
        ("Silica modulus", 2 + I % 17 / 10, "CS (MPa)", True),
        ("Initial CS (MPa)", T.Strength * 1.3 * noise(40, 0.03), "Residual CS (MPa)", True),
        ("Year of publication", 2000 + I % 9, "CS (MPa)", False),
        ("电通量", 3000 * noise(40, 0.2), "28d抗压强度", False),
        ("Strength (MPa)", 40 * noise(40, 0.2), "Slump (mm)", False),
        ("UPV at 28 days", 4 * noise(40, 0.05), "7-day strength", False),
        ("UPV at 7 days", 4 * noise(40, 0.05), "28-day strength", True),
        ("NaOH (M)", 8 + 2 * (I % 4), "CS (MPa)", True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_what_is_known_beforehand_is_an_input(init, header, values, target, is_input):
    study, _, _ = init(named(Strength=target).assign(**{header: values}), target)
    assert (header in roles(study)) == is_input


@pytest.mark.parametrize("values", [1 + I % 4, np.where(I % 2, "cone", "shear")])
def test_classes_are_no_target(init, values):
    with pytest.raises(UserError, match="holds classes"):
        init(T.assign(**{"Failure mode": values}), "Failure mode")


def test_names_that_differ_by_a_sign_raise_no_alarm(init):
    names = ["CEM III/B", *["CEM III/A", "CEM I", "CEM II/A-LL"] * 13]
    assert "Please check" not in init(T.assign(**{"Cement type": names}), unit="MPa")[2]


@pytest.mark.parametrize(
    ("header", "cells", "blank"),
    [
        ("Aggregate type", ["NA", "RA", "RA"], 1),
        ("SCM type", ["", "slag", "slag"], 2),
        ("rca_w_abs_pct", ["", 4.1, 5.2], np.nan),
        ("Fibre length (mm)", ["-", 12, 30], np.nan),
        ("Xq", ["-", 2, 4], 0),
        ("Cement", ["n/a", 300, 400], np.nan),
        ("Cement", ["x", 300, 400], np.nan),
        ("Water", ["", 160, 190], np.nan),
        ("Gravel", ["", 1000, 1100], np.nan),
        ("Slag", ["n/a", 30, 60], 0),
    ],
)
def test_what_a_blank_means(init, header, cells, blank):
    study, dataset, _ = init(T.assign(Slag=ASH / 2).assign(**{header: (cells * 14)[:40]}))
    np.testing.assert_array_equal(dataset.X[::3, list(roles(study)).index(header)], blank)


def test_a_note_among_reference_numbers(init):
    study, dataset, _ = init(T.assign(文献序号=[*(1 + I[:-1] // 5), "见附录"]))
    assert study.source == "文献序号" and dataset.sources.max() == 8


def test_letters_that_may_be_wrong_are_shown(init, tmp_path):
    named(Cement="Цемент").to_csv(file := tmp_path / "a.csv", index=False, encoding="cp1251")
    with pytest.raises(UserError, match=r"'Öåìåíò'.*--encoding"):
        init(file)
    assert roles(init(file, layout=Layout(encoding="cp1251"))[0])["Цемент"] == "cement"
    named(Gravel="Granulés").to_csv(file := tmp_path / "b.csv", index=False, encoding="cp1252")
    assert "'Granulés' look wrong, use --encoding" in init(file)[2]


def test_impossible_results_are_left_out_and_listed(init):
    _, dataset, account = init(T.assign(Strength=[0, 628.5, *T.Strength[2:]]))
    np.testing.assert_array_equal(dataset.y, T.Strength[2:])
    assert "0 in row 2 and 628.5 in row 3" in account and "`target.possible`" in account


class TestAColumnForEachAge:
    def wide(self, form):
        tests = AGED.Strength.to_numpy().reshape(-1, 3)
        headers = [form.format(age) for age in (7, 28, 90)]
        return pd.concat([T.drop(columns="Strength"), pd.DataFrame(tests, columns=headers)], axis=1)

    @pytest.mark.parametrize("form", ["{} d", "fc{}", "{}-day strength (MPa)", "{}天抗压强度"])
    def test_it_reads_as_a_row_for_each_test(self, init, form):
        study, dataset, _ = init(self.wide(form), form.format(28))
        np.testing.assert_array_equal(dataset.frame(), AGED)
        np.testing.assert_array_equal(dataset.rows, 2 + I.repeat(3))
        assert (read_cases(T, study.inputs).X[:, -1] == 28).all()
        for split in (Split("random_rows", 0), Split("holdout", 0, 0.8), Split("new_groups", 0)):
            assert not np.ptp(split.assign_rows(dataset, 5).reshape(-1, 3), axis=1).any()

    def test_cylinders_stay_apart_from_cubes(self, init):
        table = self.wide("fc_cube_{}d").assign(fc_cyl_56d=T.Strength * noise(40, 0.1))
        study, _, _ = init(table, "fc_cube_28d")
        assert len(study.target.ages) == 3 and "fc_cyl_56d" in study.left_out

    def test_a_message_names_the_users_own_cell(self, init):
        table = self.wide("{} d").astype(object)
        table.loc[5, "90 d"] = "3l.5"
        with pytest.raises(UserError, match="row 7, column '90 d'"):
            init(table, "28 d")

    def test_a_word_in_place_of_a_result_is_no_test(self, init):
        table = self.wide("{} d").astype(object)
        table.loc[5, "90 d"] = "pending"
        _, dataset, account = init(table, "28 d")
        assert len(dataset) == len(AGED) - 1 and "'pending' in row 7" in account

    def test_an_early_result_can_be_kept_as_an_input(self, init):
        study, dataset, _ = init(self.wide("{} d"), "28 d", keep=["7 d"])
        assert len(dataset) == 40 and "7 d" in roles(study) and "90 d" in study.left_out


@pytest.mark.parametrize(
    ("names", "kept"), [(["Cube 150", "Cyl 100x200"], True), (["A", "B"], False)]
)
def test_a_specimen_column_is_an_input_only_if_it_tells_kinds_apart(init, names, kept):
    assert ("Specimen" in roles(init(T.assign(Specimen=names * 20))[0])) == kept
