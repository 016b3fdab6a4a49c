import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betonflow.config.study import Input, Layout
from betonflow.errors import UserError
from betonflow.reading.cases import read_cases
from betonflow.reading.units import split_header

INPUTS = (
    Input(column="Fly ash (kg/m3)", label="PFA", unit="kg/m³", role="fly_ash"),
    Input(column="Age", unit="days", role="age"),
    Input(column="Curing", levels=["moist", "steam"]),
)
CASE = {"curing": "Steam", "fly_ash": "1.250", "AGE": "28 d"}


def test_one_case_by_any_of_its_names():
    assert read_cases(CASE, INPUTS).X.tolist() == [[1.25, 28, 2]]
    assert read_cases({"pfa": None, "Age": 7, "Curing": 1}, INPUTS).X.tolist() == [[0, 7, 1]]


def test_a_file_passes_through_as_text(tmp_path):
    (tmp_path / "new.csv").write_text("ID;Curing;Age;Fly ash;Note\n007;moist;7;12,5;NA\n")
    cases = read_cases(tmp_path / "new.csv", INPUTS)
    assert cases.X.tolist() == [[12.5, 7, 1]]
    assert cases.columns.loc[2].tolist() == ["007", "moist", "7", "12,5", "NA"]
    assert cases.table.separator == ";"


def test_a_frame_passes_through_unchanged():
    frame = pd.DataFrame(
        {
            "PFA": pd.array([5, None], "Int64"),
            "Age": np.array([np.nan, 3], "float32"),
            "Curing": pd.Categorical(["steam", None]),
            0: ["007", "008"],
        },
        index=["a", "b"],
    )
    before = frame.copy()
    cases = read_cases(frame, INPUTS)
    np.testing.assert_array_equal(cases.X, [[5, np.nan, 2], [0, 3, np.nan]])
    pd.testing.assert_frame_equal(cases.columns, before)
    with pytest.raises(UserError, match="row b, column 'Age': '-3' is negative"):
        read_cases(frame.assign(Age=[1, -3]), INPUTS)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (CASE | {"curing": "air"}, "'air' is not among its categories, 'moist' and 'steam'"),
        (CASE | {"AGE": "3 months"}, "not in the column's unit"),
        (CASE | {"fly_ash": "1,250"}, "--decimal"),
        (CASE | {"fly_ash": np.inf}, "not a finite number"),
        ({"Fly ash (lb/yd3)": 90, "Age": 7, "Curing": 1}, "no column 'Fly ash"),
        (dict.fromkeys(CASE, ""), "every input is blank"),
        (pd.DataFrame(columns=list(CASE)), "has no rows"),
    ],
)
def test_bad_cases_are_refused(case, message):
    with pytest.raises(UserError, match=message):
        read_cases(case, INPUTS)


def test_a_row_of_other_units_is_refused(tmp_path):
    (tmp_path / "new.csv").write_text("PFA,Age,Curing\nkg/m3,h,\n50,24,moist\n")
    with pytest.raises(UserError, match="'Age' is in h, but days"):
        read_cases(tmp_path / "new.csv", INPUTS)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.integers(-(10**9), 10**9),
    st.integers(0, 4),
    st.sampled_from([",.", ".,", " ,", "'.", ("", "."), ("", ",")]),
    st.booleans(),
)
def test_a_number_is_read_rightly_or_queried(digits, places, marks, stated):
    value = digits / 10**places
    text = f"{value:,.{places}f}".translate({44: marks[0], 46: marks[1]})
    layout = Layout(decimal=marks[1] if stated else None)
    try:
        read = read_cases({"x": text}, [Input(column="x", signed=True)], layout).X[0, 0]
    except UserError as error:
        assert not stated and "--decimal" in str(error)
    else:
        # Typed alone, 1.234 is a decimal number.
        assert read == (float(text) if marks == ".," and not stated and is_lone(text) else value)


def is_lone(text):
    return text.count(".") == 1 and "," not in text


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("Cement (kg in a m^3 mixture)", "Cement", "kg/m³"),
        ("fc [N/mm²]", "fc", "MPa"),
        ("Strength(MPa, megapascals) ", "Strength", "MPa"),
        ("water_kg_m3", "water", "kg/m³"),
        ("Slump, mm", "Slump", "mm"),
        ("SP (% of binder)", "SP", "% of binder"),
        ("Temp (C)", "Temp", "°C"),
        ("curing time (d)", "curing time", "days"),
        *[(h, h, "") for h in ("Cement (C)", "Strength (Mean)", "l_d", "Gravel 20 mm", "w/c")],
    ],
)
def test_units_in_headers(header, name, unit):
    assert split_header(header) == (name, unit)
