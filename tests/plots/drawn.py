"""Figures as they are saved, and the text that they really draw."""

from dataclasses import dataclass
from functools import cache
from unittest import mock

from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from plots.made_up import CASES

from betonflow.plots.style import save_figure, styled


@dataclass(frozen=True)
class Writing:
    text: str
    box: Bbox
    size: float
    oblique: bool


@dataclass(frozen=True)
class Drawn:
    figure: Figure
    given: dict
    writings: list[Writing]

    @property
    def texts(self):
        return [" ".join(writing.text.split()) for writing in self.writings]

    def says(self, words):
        return any(words in text for text in self.texts)


def draw(call):
    writings, original = {}, Text.draw

    def record(text, renderer):
        original(text, renderer)
        if text.get_visible() and text.get_text():
            box, oblique = Text.get_window_extent(text, renderer), text.get_rotation() % 90 > 0
            writings[text] = Writing(text.get_text(), box, text.get_fontsize(), oblique)

    with styled():
        figure = call()
        save_figure(figure, [], synthetic=True)
        with mock.patch.object(Text, "draw", record):
            figure.draw_without_rendering()
    return Drawn(figure, call.keywords, list(writings.values()))


@cache
def calls(case):
    return CASES[case]().figures()


@cache
def drawn(case, name):
    return draw(calls(case)[name])
