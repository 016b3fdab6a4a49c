"""A model's columns are found in other people's tables, or else asked for."""

import numpy as np
import pandas as pd
import pytest
from plants import COLUMNS, LEGEND, Plant

from betonflow.config.study import CaseLayout, External
from betonflow.errors import ColumnQuestion, UserError
from betonflow.reading.cases import read_cases
from betonflow.reading.materials import read_materials
from betonflow.reading.new_tests import read_new_tests

LONG = Plant().tests(4)
MIXES = LONG[::2].drop(columns=["age", "strength"]).reset_index(drop=True)
EARLY, LATE = LONG["strength"].to_numpy().reshape(-1, 2).T


def test_the_words_that_init_knows_are_known_to_a_model():
    headers = [
        "CEM I",
        "GGBS",
        "PFA",
        "Wasser",
        "Plasticiser",
        "Gravel 4/20",
        "Sand 0/4",
        "Age (d)",
    ]
    cases = read_cases(LONG.set_axis([*headers, "Truck"], axis=1).iloc[:, ::-1], LEGEND.inputs)
    np.testing.assert_array_equal(cases.X, LONG[COLUMNS])
    used, unused = cases.finder.remarks()
    assert "'Sand 0/4' as fine_aggregate" in used and unused == "Not used: 'Truck'."


@pytest.mark.parametrize(
    ("table", "choices"),
    [
        (LONG.rename(columns={"fine_aggregate": "FA"}), ["FA"]),
        (
            LONG.rename(columns={"fine_aggregate": "Sand 1"}).assign(**{"Sand 2": 9}),
            ["Sand 1", "Sand 2"],
        ),
    ],
)
def test_a_poor_match_is_never_taken(table, choices):
    with pytest.raises(ColumnQuestion, match="--column") as question:
        read_cases(table, LEGEND.inputs)
    assert question.value.choices == choices
    cases = read_cases(table, LEGEND.inputs, CaseLayout(columns={"fine_aggregate": choices}))
    np.testing.assert_allclose(cases.X[:, 6], table[choices].sum(axis=1))


@pytest.mark.parametrize(
    "results",
    [
        {"fc7": EARLY, "fc28": LATE, "E28": 30},
        {"7-day strength": EARLY, "fc28": LATE, "Load 28 d (kN)": 900},
        {"fc7": EARLY, "fc28_1": LATE - 1, "fc28_2": LATE + 1, "Splitting 28 d": 3},
        {"Age 1": 7, "Strength 1": EARLY, "Age 2": 28, "Strength 2": LATE},
    ],
    ids=lambda results: list(results)[-1],
)
def test_all_the_strengths_are_found_and_nothing_else(results):
    found = read_new_tests(MIXES.assign(**results), LEGEND).measurements
    np.testing.assert_allclose(np.c_[found.X, found.y], LONG)


@pytest.mark.parametrize("header", ["Sand equivalent", "Sand moisture (kg/m3)", "Sand correction"])
def test_a_further_word_makes_a_header_doubtful(header):
    with pytest.raises(ColumnQuestion):
        read_cases(LONG.rename(columns={"fine_aggregate": header}), LEGEND.inputs)


@pytest.mark.parametrize(("header", "cell"), [("b (%)", 5), ("b", -5)])
def test_each_part_of_a_sum_is_checked(header, cell):
    table = LONG.rename(columns={"fine_aggregate": "a"}).assign(**{header: cell})
    with pytest.raises(UserError, match=r"is in %|is negative"):
        read_cases(table, LEGEND.inputs, CaseLayout(columns={"fine_aggregate": ["a", header]}))


def test_two_dates_give_the_age_beside_columns_called_mix_and_test():
    tested = pd.Timestamp("2025-03-01") + pd.to_timedelta(LONG["age"], "D")
    dates = {"Mix": "A", "Test": "B", "Cast date": "2025-03-01", "Test date": tested}
    cases = read_cases(LONG.drop(columns="age").assign(**dates), LEGEND.inputs)
    np.testing.assert_array_equal(cases.X, LONG[COLUMNS])


def test_the_layout_of_a_studys_external_file_is_accepted():
    found = read_new_tests(LONG, LEGEND, External(file="tests.csv")).measurements
    np.testing.assert_array_equal(found.y, LONG["strength"])


def test_a_strength_beside_a_result_may_be_the_specified_one():
    with pytest.raises(ColumnQuestion, match="'strength' and 'Result"):
        read_new_tests(LONG.assign(strength=30, Result=LONG["strength"]), LEGEND)


@pytest.mark.parametrize("layout", [None, CaseLayout(columns={"age": "Age (h)"})])
def test_naming_a_column_does_not_change_its_unit(layout):
    with pytest.raises(UserError, match="is in h, but days is needed"):
        read_cases(LONG.rename(columns={"age": "Age (h)"}), LEGEND.inputs, layout)


@pytest.mark.parametrize("header", ["Ice", "10 mm", "Crusher dust", "Ecobind", "Class C"])
def test_any_further_amount_is_named(header):
    table = LONG.copy()
    table.insert(3, header, 20)
    assert list(read_cases(table, LEGEND.inputs).finder.unknown_ingredients()) == [header]


def test_a_modulus_is_never_the_strength():
    with pytest.raises(ColumnQuestion, match="strength"):
        read_new_tests(MIXES.assign(E7=25, E28=30), LEGEND)


def test_an_ingredient_that_the_model_lacks_is_named():
    finder = read_new_tests(LONG.assign(silica_fume=[30] + [0] * 7), LEGEND).finder
    assert "cannot know the effect of 'silica_fume'" in finder.remarks()[-1]


class TestMaterials:
    def read(self, **columns):
        return read_materials(pd.DataFrame({"Material": ["cement"], **columns}))

    @pytest.mark.parametrize(
        "columns",
        [
            {"Density": 3150, "Embodied carbon (kgCO2e/kg)": 0.8, "Price": 0.13},
            {"Specific gravity": 3.15, "CO2": 0.8, "Unit price": 0.13},
            {"Dichte": 3150, "GWP (kg CO2e/t)": 800, "Cost per tonne": 130},
            {"density": 3150, "CO2 (tonnes/tonne)": 0.8, "Price tonne": 130},
            {"density": 3150, "CO2 (t/t)": 0.8, "Price ($/lb)": 0.13 * 0.45359237},
            {"density": 3150, "CO2 (g CO2/kg)": 800, "Price (EUR/t)": 130},
        ],
    )
    def test_headers_and_units(self, columns):
        np.testing.assert_allclose(self.read(**columns).properties, [[3150, 0.8, 0.13]])

    def test_a_row_of_units(self, tmp_path):
        (file := tmp_path / "m.csv").write_text(
            "Material,CO2,Price\n,kg/kg,EUR/t\ncement,0.8,130\n"
        )
        np.testing.assert_allclose(read_materials(file).properties, [[np.nan, 0.8, 0.13]])

    @pytest.mark.parametrize(
        ("columns", "message"),
        [
            ({"Density": 3150, "EF": 0.8}, "'EF' may or may not be 'co2'"),
            ({"Price ($/ton)": 130}, "is per 'ton'"),
            ({"Price (EUR/m3)": 130}, "is per 'm3'"),
            ({"Price": 130, "Unit": "t"}, "is not per kg"),
            ({"CO2": 800}, "per tonne"),
        ],
    )
    def test_what_is_unclear_is_refused_by_name(self, columns, message):
        with pytest.raises(UserError, match=message):
            self.read(**columns)
