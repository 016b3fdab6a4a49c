import io
import shutil
import subprocess

import docx
import pandas as pd
import pytest
from saved_models import LEGEND

from betonflow.reports.manuscript import manuscript

TEXTS = [r"\input{x} 5% & $a_b$ #1 ~^", "[1] <b>|", "*γ σ² − CO₂ ÷", "水泥 Цемент"]
TABLE = pd.DataFrame({"source": TEXTS, "rmse": [1.234, 2, 3, 4]})
WORD = manuscript([TABLE, TABLE[:0]], {"a": "50% {x}", "b": "Empty."}, LEGEND)[0]


def test_the_word_file_has_the_texts_as_they_are():
    document = docx.Document(io.BytesIO(WORD))
    cells = [[cell.text for cell in column.cells] for column in document.tables[0].columns]
    assert cells == [["Source", *TEXTS], ["RMSE (MPa)", "1.23", "2.00", "3.00", "4.00"]]
    assert document.paragraphs[1].text == "Table 1. Synthetic data. 50% {x}"


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX"
)
def test_the_latex_compiles_whatever_the_letters(tmp_path):
    every = "".join(map(chr, [*range(0xA1, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x2030)]))
    latex = manuscript([TABLE], {"a": " ".join(every)}, LEGEND)[1]
    (tmp_path / "t.tex").write_text(latex, "utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-1500:]
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    assert r"\input{x} 5% &" in text and "[U+6C34]" in text


def test_a_wide_table_goes_on_in_others_and_squeezes_no_number():
    wide = pd.DataFrame({f"averylongheaderofoneword{k:03}": [-0.123] for k in range(14)})
    tables = docx.Document(io.BytesIO(manuscript([wide], {"a": "Wide."}, LEGEND)[0])).tables
    assert sum(len(table.columns) - 1 for table in tables) == 13
    for widths in ([column.width.mm for column in table.columns] for table in tables):
        assert min(widths) > 45 and sum(widths) < 297 - 30
