"""Every figure is legible and fit to print, whatever the data."""

import re
import shutil
import subprocess
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from PIL import Image
from plots.drawn import calls, drawn
from plots.made_up import AWKWARD, CROWDED

from betonflow.plots.printed import STAMP
from betonflow.plots.style import save_figure, styled

pytestmark = [pytest.mark.xdist_group("plots"), pytest.mark.filterwarnings("error")]

FIGURES = list(calls("plain"))
SLOW_CASES = [pytest.param(case, marks=pytest.mark.slow) for case in ("lone", "levelled", "many")]
FIGURES_OF_ALL_INPUTS = [
    "parallel_coordinates",
    "bars",
    "beeswarm",
    "waterfall",
    "decision",
    "dependence",
    "ice",
]


def overlap(first, second):
    a = first.box
    b = second.box
    if first.oblique and second.oblique:
        # Slanted labels are parallel, so compare the distance between them and not their boxes.
        return abs(a.x1 - b.x1) * np.sin(np.radians(40)) < first.size * 300 / 72
    return min(a.x1, b.x1) - max(a.x0, b.x0) > 1 and min(a.y1, b.y1) - max(a.y0, b.y0) > 1


@pytest.mark.parametrize("case", ["plain", "crowded", *SLOW_CASES])
@pytest.mark.parametrize("name", FIGURES)
def test_text_is_legible_inside_the_canvas_and_clear_of_other_text(case, name):
    found = drawn(case, name)
    canvas = found.figure.bbox
    assert found.figure.get_figwidth() * 25.4 < 185.1
    assert min(item.size for item in found.drawn_texts) >= 7
    clipped = [
        w.text for w in found.drawn_texts if not all(canvas.contains(*p) for p in w.box.corners())
    ]
    assert clipped == []
    assert [(a.text, b.text) for a, b in combinations(found.drawn_texts, 2) if overlap(a, b)] == []
    assert not any(re.search(r"\bnan\b|mathdefault|raw_", text) for text in found.texts)


@pytest.mark.parametrize("name", FIGURES)
def test_the_stamp_covers_no_panel(name):
    found = drawn("crowded", name)
    (stamp,) = (item for item in found.drawn_texts if item.text == STAMP)
    assert stamp.box.y0 > max(axes.bbox.y1 for axes in found.figure.axes)


@pytest.mark.parametrize("name", FIGURES_OF_ALL_INPUTS)
def test_twenty_long_headers_all_come_out_whole(name):
    written = ["".join(text.split()) for text in drawn("crowded", name).texts]
    for item in CROWDED.inputs:
        assert any("".join(item.name.split()) in text for text in written), item.name


@pytest.mark.parametrize(
    "name", ["pair_plot", "parallel_coordinates", "beeswarm", "dependence", "ice", "pair"]
)
def test_levels_are_named(name):
    assert {"_smooth", "$rough$", "grooved"} <= set(drawn("plain", name).texts)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["correlation", "pair_plot", *FIGURES_OF_ALL_INPUTS])
def test_a_figure_says_when_it_leaves_inputs_out(name):
    found = drawn("many", name)
    assert found.has_text("of 60 inputs") or found.has_text("36 other inputs")


def save(name, paths, synthetic):
    with styled():
        save_figure(calls("crowded")[name](), paths, synthetic=synthetic)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
@pytest.mark.parametrize("synthetic", [True, False])
def test_the_pdf_holds_awkward_text_literally_and_the_stamp_only_if_synthetic(tmp_path, synthetic):
    save("bars", [tmp_path / "a.pdf"], synthetic)
    words = subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"], encoding="utf-8")
    assert [header for header in AWKWARD if header not in words] == []
    assert (STAMP in words) == synthetic


def test_files_are_fit_to_print_and_the_same_whatever_the_users_settings(tmp_path):
    save("sweep", [tmp_path / "a.png", tmp_path / "a.pdf"], False)
    with matplotlib.rc_context({"font.size": 20, "savefig.bbox": "tight", "axes.grid": True}):
        save("sweep", [tmp_path / "b.png", tmp_path / "b.pdf"], False)
    content = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert sorted(content) == ["a.pdf", "a.png", "b.pdf", "b.png"]
    assert (content["a.pdf"], content["a.png"]) == (content["b.pdf"], content["b.png"])
    assert b"/FontFile2" in content["a.pdf"]
    assert not re.search(b"CreationDate|/Type3|/Subtype /Image", content["a.pdf"])
    with Image.open(tmp_path / "a.png") as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert image.width == pytest.approx(185 / 25.4 * 300, abs=1)
