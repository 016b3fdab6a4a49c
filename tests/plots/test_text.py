import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betonflow.config.figures import FigureStyle
from betonflow.errors import UserError
from betonflow.plots import typeset
from betonflow.plots.labels import number
from betonflow.plots.printed import PrintedFigure
from betonflow.plots.style import font_warning, save_figure, styled

WORDS = st.text("abW_/ é$", min_size=1, max_size=40)
seeded = settings(derandomize=True, max_examples=60, deadline=None)


@seeded
@given(WORDS, st.integers(20, 120))
def test_wrapping_keeps_every_character_within_the_room(words, room):
    wrapped = typeset.wrap(words, room)
    assert "".join(wrapped.split()) == "".join(words.split())
    assert typeset.width(wrapped) <= room


@seeded
@given(WORDS, st.lists(WORDS, min_size=2, max_size=6), WORDS, st.integers(1, 3))
def test_headers_that_differ_only_in_the_middle_stay_distinct(head, middles, tail, lines):
    fitted = typeset.fit_labels([head + middle + tail for middle in middles], 60, lines)
    assert len(set(fitted)) == len(middles)
    assert typeset.line_count(*fitted) <= lines
    assert typeset.width(*fitted) <= 60


def test_shortening_keeps_the_part_that_differs():
    names = [f"Mass of the aggregate from quarry {k} retained on the 4 mm sieve" for k in "XY"]
    first, second = typeset.fit_labels(names, 70, 1)
    assert "X" in first
    assert "Y" in second


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (4.153, "4.15"),
        (6883.2, "6883"),
        (-0.01234, "−0.0123"),
        (-4.5e7, "−4.5e7"),
        (2e-5, "2e−5"),
        (float("nan"), "n/a"),
    ],
)
def test_numbers_have_three_significant_figures_or_their_whole_part(value, written):
    assert number(value) == written


def test_letters_that_no_font_has_are_named():
    assert font_warning("Béton γ", FigureStyle()) == ""
    assert "boxes for \U00013000," in font_warning("a\U00013000", FigureStyle())
    with pytest.raises(UserError, match="Is 'DejaVu Serif' meant"):
        font_warning("a", FigureStyle(font="Dejavu serif"))


def test_a_journals_font_size_and_formats_without_the_title(tmp_path):
    files = [tmp_path / "f.svg", tmp_path / "f.tiff"]
    with styled(FigureStyle(font="DejaVu Serif", size=9)):
        (figure := PrintedFigure(90, 60, "Heading")).add_subplot(xlabel="Age")
        save_figure(figure, files, synthetic=False, titles=False)
    svg = files[0].read_text()
    assert "9px" in svg and "DejaVu Serif" in svg and ">Age<" in svg and "Heading" not in svg
    assert files[1].read_bytes()[:2] in (b"II", b"MM")
