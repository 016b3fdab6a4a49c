import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betonflow.plots import typeset
from betonflow.plots.labels import number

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
    fitted = typeset.fit([head + middle + tail for middle in middles], 60, lines)
    assert len(set(fitted)) == len(middles)
    assert typeset.depth(*fitted) <= lines
    assert typeset.width(*fitted) <= 60


def test_shortening_keeps_the_part_that_differs():
    names = [f"Mass of the aggregate from quarry {k} retained on the 4 mm sieve" for k in "XY"]
    first, second = typeset.fit(names, 70, 1)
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
