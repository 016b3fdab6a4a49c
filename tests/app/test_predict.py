import csv
import datetime
import io
import sys

import openpyxl
import pytest
from saved_models import CASE, fitted, save

from betonflow.app.predict import predict_command
from betonflow.config.study import Layout
from betonflow.errors import UserError

SET = [f"{name}={value}" for name, value in CASE.items()]
HEAD = "cement,water,slump,curing,age"
ROW = "350,180.5,100,steam,28"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save(tmp_path_factory.mktemp("model") / "model.zip")


@pytest.fixture(scope="module")
def expected():
    return pytest.approx(fitted("de_lssvm").predict([[350, 180.5, 100, 2, 28]]).item(), rel=1e-5)


@pytest.fixture
def run(model, tmp_path, capsys):
    def run(text=None, *, values=(), output=None, file=None, **layout):
        if text:
            (file := tmp_path / "cases.csv").write_text(text, encoding="utf-8")
        output = output and tmp_path / output
        predict_command(model, file, values=values, output=output, layout=Layout(**layout))
        return capsys.readouterr()

    return run


def rows(text, separator=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def cells(path):
    head, *body = openpyxl.load_workbook(path).active.iter_rows()
    return [{name.value: cell for name, cell in zip(head, row, strict=True)} for row in body]


def test_one_case_prints_csv_and_notes_go_to_stderr(run, expected):
    out, err = run(values=["AGE = 28", "Curing=2", "slump=100", "water=180,5", "cement=350"])
    (row,) = rows(out)
    assert float(row["lower"]) < float(row["prediction"]) == expected
    assert row["data"] == "synthetic"
    assert "synthetic" in err and "Validated error on new mixes" in err


def test_other_columns_pass_through_as_they_were(run, expected):
    out, err = run(f'id,prediction,{HEAD},x,x\n007,"a, ""b""\nc",{ROW},NA,1.10\n')
    head, row = csv.reader(io.StringIO(out))
    assert head[:9] == ["id", "prediction_given", *HEAD.split(","), "x", "x"]
    assert row[:9] == ["007", 'a, "b"\nc', *ROW.split(","), "NA", "1.10"]
    assert float(row[head.index("prediction")]) == expected
    assert "'prediction' is kept as 'prediction_given'" in err


@pytest.mark.parametrize(
    ("separator", "water", "mark"),
    [(";", "180,5", ","), (";", "180.5", "."), (";", "180", ","), ("\t", "180,5", ",")],
)
def test_a_file_comes_back_with_its_own_separator_and_decimal_mark(run, separator, water, mark):
    out, _ = run(f"{HEAD}\n{ROW}\n".replace(",", separator).replace("180.5", water))
    (row,) = rows(out, separator)
    assert row["water"] == water
    assert all(mark in row[name] for name in ("prediction", "lower", "upper"))


def test_a_csv_file_with_other_letters_is_marked_as_utf_8(run, tmp_path):
    out, err = run(f"{HEAD},Prüfer\n900,180,100,air,28,Jörg\n", output="new/out.CSV")
    content = (tmp_path / "new/out.CSV").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf") and not out
    assert "Cement (200 to 500 kg/m³)" in rows(content.decode("utf-8-sig"))[0]["warning"]
    assert "1 of 1 case" in err


def test_in_xlsx_text_stays_text_and_numbers_are_numbers(run, tmp_path, expected):
    row = "350;180,5;100;steam;28"
    head = "=id;code;specimen;density;" + HEAD.replace(",", ";")
    run(f"{head}\n=1+1;007;1,1;2,35;{row}\n#REF!\x07;8;1,10;;{row}\n", output="o.xlsx")
    first, second = cells(tmp_path / "o.xlsx")
    assert [(c.value, c.data_type) for c in (first["=id"], second["=id"])] == [
        ("=1+1", "s"),
        ("#REF! ", "s"),
    ]
    assert (first["code"].value, second["specimen"].value) == ("007", "1,10")
    assert [first[name].value for name in ("density", "water")] == [2.35, 180.5]
    assert first["prediction"].value == expected


def test_a_workbook_keeps_its_types(run, tmp_path, expected):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 2, 1)
    clock, haul = datetime.time(7, 45), datetime.timedelta(hours=26, minutes=5)
    book.active.append([*CASE, "cast", "id", "left at", "haul"])
    book.active.append([*CASE.values(), day, "12", clock, haul])
    book.save(tmp_path / "in.xlsx")
    run(file=tmp_path / "in.xlsx", output="o.xlsx")
    (row,) = cells(tmp_path / "o.xlsx")
    assert [row[name].value for name in ("cast", "id", "prediction")] == [day, "12", expected]
    assert (row["left at"].value, row["haul"].value) == (clock, haul)
    (row,) = rows(run(file=tmp_path / "in.xlsx", decimal=",").out, ";")
    assert (row["cement"], row["water"]) == ("350", "180,5")


def test_in_csv_a_formula_is_made_text_and_signed_numbers_are_left(run):
    notes = ["=1+1", "@A1", "-A1", "+1+A1", "-5", "-", "-1.5e-3", "-5 °C", "a=b"]
    out, err = run(f"{HEAD},note\n" + "".join(f"{ROW},{note}\n" for note in notes))
    assert [row["note"] for row in rows(out)] == [f"'{n}" for n in notes[:4]] + notes[4:]
    assert "apostrophe" in err


@pytest.mark.parametrize("count", [1, 7])
def test_a_terminal_gets_a_sheet_without_control_characters_or_markup(run, monkeypatch, count):
    text = f"note,{HEAD}\n" + f"[bold]a\x07b,{ROW}\n" * count
    expected = float(rows(run(text).out)[0]["prediction"])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out, err = run(text)
    assert f"{expected:.1f}" in out and "Prediction (MPa)" in out and len(err.splitlines()) == 3
    assert "\x07" not in out and ("[bold]a b" in out) == (count > 5)


def test_neither_the_cases_nor_the_model_is_overwritten(run, model, tmp_path):
    text = f"{HEAD}\n{ROW}\n"
    run(text)
    (tmp_path / "link.csv").symlink_to(tmp_path / "cases.csv")
    (tmp_path / "model.csv").hardlink_to(model)
    for output in ("cases.csv", "link.csv", "model.csv"):
        with pytest.raises(UserError, match="never overwritten"):
            run(text, output=output)
    assert (tmp_path / "cases.csv").read_text() == text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({}, "--set input=value for each of 'cement'"),
        ({"text": f"{HEAD}\n{ROW}\n", "values": SET}, "not both"),
        ({"values": ["cement"]}, "form input=value"),
        ({"values": [*SET, "Age=7"]}, "could each be"),
        ({"values": [*SET[:-1], "agee=7"]}, "no column 'age'. Is 'agee' meant"),
        ({"values": SET, "output": "out.txt"}, ".csv or .xlsx"),
        ({"text": f"{HEAD}\n{ROW}\n", "output": "cases.csv/out.xlsx"}, "cannot be written"),
        ({"text": f"{HEAD}\n{ROW}\n350,-1,9,air,7\n", "output": "o.csv"}, "row 3, column 'water'"),
        ({"text": f"{HEAD},x\n{ROW},{'a' * 40_000}\n", "output": "o.xlsx"}, "too large for xlsx"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(run, tmp_path, arguments, said):
    with pytest.raises(UserError, match=said):
        run(**arguments)
    assert {path.name for path in tmp_path.iterdir()} <= {"cases.csv"}


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_only_our_own_output_is_replaced_unasked(run, model, tmp_path, name):
    for _ in range(2):
        run(values=SET, output=name)
    path = tmp_path / name
    if name.endswith("csv"):
        path.write_text(path.read_text().replace("350", "351"))
    else:
        openpyxl.load_workbook(path).save(path)
    edited = path.read_bytes()
    with pytest.raises(UserError, match="--force"):
        run(values=SET, output=name)
    assert path.read_bytes() == edited
    predict_command(model, None, values=SET, output=path, layout=Layout(), force=True)
    assert path.read_bytes() != edited
