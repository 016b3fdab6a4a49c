"""Drawing figures as they would be saved, and recording the text that appears in them."""

from dataclasses import dataclass
from functools import cache
from unittest import mock

from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from plots.made_up import CASES

from betonflow.plots.style import save_figure, styled


@dataclass(frozen=True)
class DrawnText:
    text: str
    box: Bbox
    size: float
    oblique: bool


@dataclass(frozen=True)
class Drawn:
    """A finished figure, the arguments it was made from, and every text drawn in it."""

    figure: Figure
    arguments: dict
    drawn_texts: list[DrawnText]

    @property
    def texts(self):
        return [" ".join(item.text.split()) for item in self.drawn_texts]

    def has_text(self, words):
        return any(words in text for text in self.texts)


def draw(call):
    """Call a figure function, lay out its figure, and record each text with its bounding box."""
    drawn_texts = {}
    original = Text.draw

    def record(text, renderer):
        original(text, renderer)
        if text.get_visible() and text.get_text():
            box = Text.get_window_extent(text, renderer)
            oblique = text.get_rotation() % 90 > 0
            drawn_texts[text] = DrawnText(text.get_text(), box, text.get_fontsize(), oblique)

    with styled():
        figure = call()
        save_figure(figure, [], synthetic=True)
        with mock.patch.object(Text, "draw", record):
            figure.draw_without_rendering()
    return Drawn(figure, call.keywords, list(drawn_texts.values()))


@cache
def calls(case):
    return CASES[case]().figures()


@cache
def drawn(case, name):
    return draw(calls(case)[name])
