"""`betonflow monitor`: its page and its workbook, from synthetic registers."""

import re
import shutil

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from registers import example_register
from samples import ROOT
from typer.testing import CliRunner

from betonflow.app.cli import app
from betonflow.errors import UserError

EXAMPLE = ROOT / "data/synthetic_plant/register.csv"
HOSTILE = {"M100": "<img src=x onerror=alert(1)>", "M110": "=1+1", "M120": "$a_b$ {{ 7 * 7 }}"}


def run(*arguments):
    return CliRunner().invoke(app, ["monitor", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def hostile(tmp_path):
    example_register().replace(HOSTILE).to_csv(tmp_path / "register.csv", index=False)
    return tmp_path / "register.csv"


def test_the_bundled_register_is_the_generated_one():
    stored = pd.read_csv(EXAMPLE, parse_dates=["Cast date"])
    pd.testing.assert_frame_equal(stored, example_register(), check_dtype=False)


def test_the_example_gives_a_page_that_says_it_is_synthetic_and_is_safe_from_overwriting(tmp_path):
    said = run("--example", "-o", page := tmp_path / "plant.html").stderr
    assert "lower since 2 November 2025, in all mixes" in said and "Not used: 'Customer'" in said
    text = page.read_text("utf-8")
    assert "synthetic data" in text and "is no certificate" in text and "://" not in text
    page.write_text(f"{text}<p>Signed</p>", "utf-8")
    with pytest.raises(UserError, match="--force"):
        run("--example", "-o", page)


def test_the_workbook_has_the_four_tables_and_text_stays_text(hostile, tmp_path):
    run(hostile, "-o", tmp_path / "plant.xlsx")
    sheets = pd.read_excel(tmp_path / "plant.xlsx", None, engine="calamine")
    documented = {
        "open": "batch mix prediction lower upper chance_below",
        "changes": "since size noticed",
        "conformity": "class results mean sd verdict",
        "mixes": "mix level sd target_mean cement_change",
    }
    for name, columns in documented.items():
        assert sheets[name][columns.split()].notna().all(axis=None) and len(sheets[name])
    cells = [c for row in openpyxl.load_workbook(tmp_path / "plant.xlsx")["mixes"] for c in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_fits_a_phone_and_a4_and_text_stays_text(hostile, tmp_path):
    run(hostile, "-o", tmp_path / "plant.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "plant.html").as_uri())
        assert set(HOSTILE.values()) <= set(page.locator("#mixes-table td").all_inner_texts())
        assert page.locator("img").count() == 1 and page.evaluate("document.images[0].naturalWidth")
        assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= 3
        # A4 has 182 mm, or 688 pixels, between its margins.
        for media, width in (("screen", 360), ("print", 688)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
