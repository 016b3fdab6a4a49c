"""A sheet is read as the same table, whichever file format it is saved in."""

import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from betonflow.config.study import Input
from betonflow.errors import UserError
from betonflow.files import read_table, write_table
from betonflow.reading.cases import read_cases

INPUTS = [Input(column="Slag", role="slag"), Input(column="RCA")]
EXPECTED = [[50, 100], [50, 25], [80, 0]]
_ODS = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def xlsx(path, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in (["Slag", "RCA"], [50, 1], [None, 0.25], [80, 0]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = "0%"
    book.active.merge_cells("A2:A3")
    edit(book.active)
    book.save(path / "lab.xlsx")
    return path / "lab.xlsx"


def rewritten(file, change):
    with zipfile.ZipFile(file) as old:
        parts = {name: change(old.read(name).decode()) for name in old.namelist()}
    with zipfile.ZipFile(file, "w") as new:
        for name, text in parts.items():
            new.writestr(name, text)
    return file


def ods(path):
    def cell(kind, value, more=""):
        shown = f'office:value-type="{kind}" office:value="{value}" {more}'
        return f"<table:table-cell {shown}><text:p>{value}</text:p></table:table-cell>"

    rows = [
        (cell("string", "Slag") + cell("string", "RCA")).replace("office:value=", "text:name="),
        cell("float", 50, 'table:number-rows-spanned="2"') + cell("percentage", 1),
        "<table:covered-table-cell/>" + cell("percentage", 0.25),
        cell("float", 80) + cell("percentage", 0),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path / "lab.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table {_ODS} table:name="Data">{body}</table:table>')
    return path / "lab.ods"


def strict(text):
    for kind in ("spreadsheetml", "officeDocument"):
        text = text.replace(
            f"schemas.openxmlformats.org/{kind}/2006", f"purl.oclc.org/ooxml/{kind}"
        )
    return text


@pytest.mark.parametrize(
    "make",
    [
        xlsx,
        ods,
        lambda _: Path(__file__).with_name("synthetic_sheet.xls"),
        lambda path: rewritten(xlsx(path), strict),
        lambda path: rewritten(xlsx(path), lambda t: re.sub("<fill>.*?</fill>", "<fill/>", t)),
    ],
    ids=["xlsx", "ods", "xls", "strict", "empty fill"],
)
def test_per_cents_and_merged_cells(tmp_path, make):
    np.testing.assert_array_equal(read_cases(make(tmp_path), INPUTS).X, EXPECTED)


@pytest.mark.parametrize(
    ("place", "content", "message"),
    [
        ("A4", "=2*40", r"cell A4.*no saved value"),
        ("A4", "#N/A", r"cell A4.*'#N/A' is a formula's error"),
        ("XFD5000", " ", "reaches to cell XFD5000"),
    ],
)
def test_what_cannot_be_known_names_its_cell(tmp_path, place, content, message):
    with pytest.raises(UserError, match=message):
        read_cases(xlsx(tmp_path, lambda sheet: sheet.__setitem__(place, content)), INPUTS)


def test_hidden_rows_are_used_and_listed(tmp_path):
    file = xlsx(tmp_path, lambda sheet: setattr(sheet.row_dimensions[4], "hidden", True))
    cases = read_cases(file, INPUTS)
    assert len(cases.X) == 3 and any("Hidden" in n and "row 4" in n for n in cases.notes)


@pytest.mark.parametrize("level", ["a→b", '6" cube', '"'])
def test_text_stays_as_typed(tmp_path, level):
    (tmp_path / "a.csv").write_text(f"Kind,Slag,RCA\n{level},1,2\n{level},3,4\n", encoding="utf-8")
    assert list(read_cases(tmp_path / "a.csv", INPUTS).columns["Kind"]) == [level] * 2


def test_our_csv_opens_as_text_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame({"=1+1 (kg/m³)": [-1.5], "label": ["@SUM(A1)"]})
    write_table(table, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8") == "\ufeff'=1+1 (kg/m³),label\n-1.5,'@SUM(A1)\n"
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.csv"), table)
