import hashlib
import re
import subprocess
import sys
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lab_table import lab_table

from betonflow.bundle import BUNDLE
from betonflow.config.study import DataSettings, load_study
from betonflow.data.ingest import ingest
from betonflow.errors import UserError
from betonflow.reading.cases import read_cases

TABLE = lab_table()
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEAD, BODY = CSV.split("\n", 1)
X = TABLE.drop(columns="Strength").assign(Curing=1 + (TABLE.Curing != "moist")).to_numpy(float)
INPUTS = [
    {"column": "Cement", "role": "cement"},
    {"column": "Slag", "role": "slag", "aliases": ["GGBS"]},
    {"column": "Water", "role": "water"},
    {"column": "Gravel"},
    {"column": "Curing", "levels": ["moist", "séché"]},
    {"column": "Age", "role": "age"},
]


def reading(data=(), **keys):
    keys = {"target": {"column": "Strength"}, "inputs": INPUTS} | keys
    return DataSettings(data={"file": "lab.csv", **dict(data)}, **keys)


@pytest.fixture
def read(tmp_path):
    def read(content, data=(), **keys):
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / "lab").write_bytes(content.encode() if isinstance(content, str) else content)
        return ingest(reading(data, **keys), tmp_path / "lab")

    return read


def edited(column, cells):
    """Return the table with cells of one column replaced. `cells` maps row numbers to content."""
    table = TABLE.astype(object)
    for row, cell in cells.items():
        table.loc[row - 2, column] = cell
    return table


def grouped(marks):
    spell = str.maketrans(",.", marks)
    cells = TABLE.map(lambda v: f"{v:,}".translate(spell) if isinstance(v, float) else v)
    return cells.to_csv(index=False, sep=";")


FORMS = {
    "clean": CSV,
    "tabs": CSV.replace(",", "\t"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands commas": grouped(",."),
    "thousands points": grouped(".,"),
    "thousands spaces": grouped("\xa0,"),
    "thousands apostrophes": grouped("’."),
    "exponents": TABLE.to_csv(index=False, float_format="%.6E"),
    "stated separator": "sep=;\n" + CSV.replace(",", ";"),
    "spaces": CSV.replace(",", " , "),
    "old Mac": CSV.replace("\n", "\r"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "cp1252": CSV.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CSV),
    "capitals": CSV.upper(),
    "alias": CSV.replace("Slag", "ggbs"),
    "units in headers": CSV.replace("Cement", "cement_kg_m3").replace("Age", "Age (days)"),
    "title": "Strength\nOperator,A. N.\n\n" + CSV,
    "groups above": "Mix,,,,Test,,\n" + CSV,
    "split header": f"Binder,,Water,Gravel,Curing,Age,Strength\nCement,Slag,,,,,\n{BODY}",
    "units row": f"{HEAD}\nkg/m3,kg/m3,kg/m3,[kg/m³],-,d,MPa\n{BODY}",
    "dashes for units": f"{HEAD}\n-,-,-,-,,-,-\n{BODY}",
    "empty rows": CSV.replace("\n", "\n,,,,,,\n \n"),
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "summary": CSV + "Average,50,170,1000,,42,50.1\n\nCubes of 150 mm\n",
    "repeated header": CSV + HEAD,
    "units in cells": TABLE.assign(Age=TABLE.Age.astype(str) + " days").to_csv(index=False),
    "dashes for none": TABLE.astype(object).replace({"Slag": {0: "-"}}).to_csv(index=False),
    "codes": CSV.replace("moist", "1.0").replace("séché", "2"),
    "reversed": TABLE.iloc[:, ::-1].to_csv(index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one_in_training_and_prediction(read, tmp_path, form):
    dataset, _ = read(FORMS[form])
    np.testing.assert_array_equal(dataset.X, X)
    np.testing.assert_array_equal(dataset.y, TABLE.Strength)
    np.testing.assert_array_equal(dataset.groups, np.arange(len(X)) // 3)
    np.testing.assert_array_equal(read_cases(tmp_path / "lab", reading().inputs).X, X)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Bië Tömî-Miçsâlö", "très 20 °C", "1 m³", "Größe ±5 µm"])
def test_encodings_keep_their_letters(read, encoding, name):
    inputs = [*INPUTS[:4], {"column": "Curing", "levels": ["moist", name]}, INPUTS[5]]
    dataset, _ = read(CSV.replace("séché", name).encode(encoding), inputs=inputs)
    np.testing.assert_array_equal(dataset.X, X)


def test_another_code_page_has_to_be_named(read):
    content = CSV.replace("séché", "moist").replace("Cement", "Цемент").encode("cp1251")
    inputs = [{"column": "Цемент"}]
    with pytest.raises(UserError, match="--encoding"):
        read(content, inputs=inputs)
    dataset, _ = read(content, {"encoding": "cp1251"}, inputs=inputs)
    np.testing.assert_array_equal(dataset.X[:, 0], X[:, 0])


def test_the_bundled_concrete_study_has_315_mixes():
    study = load_study(BUNDLE / "config/studies/concrete.yaml")
    path = BUNDLE / study.data.file
    dataset, account = ingest(study, path)
    np.testing.assert_array_equal(dataset.frame(), np.loadtxt(path, delimiter=",", skiprows=1))
    assert dataset.groups.max() + 1 == 315
    assert account.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_blanks_are_zero_imputed_or_dropped_and_each_is_reported(read):
    table = edited("Strength", {3: "", 4: "#DIV/0!"})
    table.loc[[0, 5], "Slag"] = ["n/a", "not reported"]
    table.loc[6, ["Gravel", "Curing"]] = ""
    dataset, account = read(table)
    assert list(dataset.rows[:5]) == [2, 5, 6, 7, 8]
    assert dataset.X[0, 1] == 0
    assert np.argwhere(np.isnan(dataset.X)).tolist() == [[3, 1], [4, 3], [4, 4]]
    assert (account.file, account.rows_read, account.rows_without_target) == ("lab.csv", 72, 2)
    told = " ".join(account.notes)
    assert all(part in told for part in ("rows 3 and 4", "zero (row 2)", "imputed (row 7)"))


def test_a_level_name_wins_over_a_code(read):
    inputs = [*INPUTS[:4], {"column": "Curing", "levels": {1: "2", 2: "none"}}, INPUTS[5]]
    dataset, _ = read(CSV.replace("moist", "2").replace("séché", "None"), inputs=inputs)
    np.testing.assert_array_equal(dataset.X, X)


@pytest.mark.parametrize("synthetic", [True, False])
def test_a_file_declared_synthetic_is_marked_in_what_is_written(read, tmp_path, synthetic):
    dataset, _ = read(CSV, {"synthetic": synthetic})
    dataset.save(tmp_path / "clean/clean.csv")
    written = list((tmp_path / "clean").glob("*.csv"))
    assert {"synthetic" in path.read_text() for path in written} == {synthetic}


def test_rows_from_a_formula_cannot_pass_for_measurements():
    study = load_study(BUNDLE / "config/studies/uhpc_bond_synthetic.yaml")
    with pytest.raises(ValueError, match="need `synthetic: true`"):
        reading(study.data.model_dump() | {"synthetic": False})


def test_an_ambiguous_cell_names_the_setting_that_settles_it(read):
    whole = TABLE.round().astype({c: int for c in TABLE if c != "Curing"}).astype(object)
    whole.loc[2, "Gravel"] = "1,234"
    text = whole.to_csv(index=False, sep=";")
    with pytest.raises(UserError, match=r"row 4, column 'Gravel'.*--decimal.*data\.decimal"):
        read(text)
    assert read(text, {"decimal": "."})[0].X[2, 3] == 1234
    assert read(text, {"decimal": ","})[0].X[2, 3] == 1.234


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (edited("Water", {9: "about 180"}), "lab.csv, row 9, column 'Water': 'about 180' is not a"),
        ("Title\n\n" + edited("Age", {9: "old"}).to_csv(index=False), "row 11, column 'Age'"),
        (edited("Water", {9: "180²"}), "is not a number"),
        (edited("Water", {9: -1}), "row 9, column 'Water': '-1' is negative"),
        (edited("Strength", {9: -1}), "`strength: false`"),
        (edited("Water", {9: "1e999"}), "not a finite number"),
        (edited("Slag", {9: "#REF!"}), "formula's error"),
        (edited("Age", {9: "3 months"}), "not in the column's unit"),
        (edited("Curing", {9: "steam"}), "'steam' is not among its categories"),
        (TABLE.rename(columns={"Water": "Watter"}), "no column 'Water'. Is 'Watter' meant?"),
        (TABLE.assign(WATER=1), "could each be 'Water'"),
        (TABLE.assign(Strength=5), "the same in every row"),
        (TABLE.iloc[[0] * 30].assign(Strength=range(30)), "every input is the same"),
        (TABLE.assign(Gravel=""), "'Gravel' has no values"),
        (TABLE.head(19), "at least 20"),
        (TABLE.head(27), "9 mixes"),
        (CSV + "300,5,0,180,1000,moist,28,40\n", "row 74 has 8 cells"),
        (CSV + ",,,,moist,28,40\n", "row 74: every ingredient is blank"),
        (CSV.replace("moist", '"moist', 1), "row 2, column 'Curing': '\"moist' is not"),
        (HEAD, "no rows of data"),
        ("", "is empty"),
        (b"PK\x03\x04 cut off", "cannot be opened as a workbook"),
        (b"\xd0\xcf\x11\xe0 cut off", "cannot be opened as a workbook"),
        (bytes(2000), "is not a CSV"),
        ("Strength\n" + "1\n" * 100_001, "over 100,000 rows"),
        (HEAD + ",x" * 494 + "\n" + BODY, "501 columns"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(read, content, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read(content)


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"lab\.csv: there is no such file\. Ask the lab\."):
        ingest(reading({"if_missing": "Ask the lab."}), tmp_path / "lab")
    with (tmp_path / "lab").open("wb") as file:
        file.truncate(201 * 10**6)
    with pytest.raises(UserError, match="the limit is 200 MB"):
        ingest(reading(), tmp_path / "lab")


def test_sources_are_filled_down_before_rows_are_dropped(read):
    table = edited("Strength", {38: ""}).assign(Paper="")
    table.loc[[0, 5, 36], "Paper"] = ["A", "ibid.", "B"]
    assert list(read(table, source="Paper")[0].sources) == [0] * 36 + [1] * 35


def test_sources_that_share_a_mix_are_one(read):
    table = TABLE.assign(Paper=["A"] * 10 + ["B"] * 26 + ["C"] * 36)
    assert list(read(table, source="Paper")[0].sources) == [0] * 36 + [1] * 36


def test_a_mix_name_may_stand_on_its_first_row_only(read):
    names = [f"M{i // 3}" if i % 3 == 0 else "" for i in range(72)]
    names[3] = "m0 "
    groups = read(TABLE.assign(Mix=names), group="Mix")[0].groups
    assert list(groups) == [0] * 6 + [i // 3 for i in range(3, 69)]


def workbook(*titles):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the tests"])
    for title in titles:
        sheet = book.create_sheet(title)
        for row in [["Results"], [], list(TABLE), *TABLE.to_numpy().tolist()]:
            sheet.append(row)
    return book


def test_a_sheet_is_found_or_asked_for(tmp_path):
    workbook("2023").save(tmp_path / "one.xlsx")
    workbook("2023", "Later").save(tmp_path / "two.xlsx")
    dataset, _ = ingest(reading(), tmp_path / "one.xlsx")
    np.testing.assert_array_equal(dataset.X, X)
    assert dataset.rows[0] == 4
    with pytest.raises(UserError, match=r"'2023' and 'Later'.*--sheet"):
        ingest(reading(), tmp_path / "two.xlsx")
    assert len(ingest(reading({"sheet": "later"}), tmp_path / "two.xlsx")[0]) == 72


def test_merged_and_percent_cells_read_as_the_sheet_shows_them(tmp_path):
    book = workbook("Data")
    sheet = book["Data"]
    sheet["B4"] = 77
    sheet.merge_cells("B4:B6")
    sheet["D4"], sheet["D4"].number_format = 0.07, "0%"
    book.save(tmp_path / "lab.xlsx")
    dataset, _ = ingest(reading(), tmp_path / "lab.xlsx")
    assert list(dataset.X[:3, 1]) == [77] * 3
    assert dataset.X[0, 3] == 7


def test_a_formula_error_in_a_workbook_is_not_a_blank(tmp_path):
    book = workbook("Data")
    book["Data"]["B5"] = "#REF!"
    book.save(tmp_path / "lab.xlsx")
    with pytest.raises(UserError, match="sheet 'Data', row 5, column 'Slag'"):
        ingest(reading(), tmp_path / "lab.xlsx")


def test_readers_import_no_heavy_library():
    code = (
        "import sys, betonflow.reading.cases; print('scipy' in sys.modules);"
        "import betonflow.data.ingest; print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"False"]
