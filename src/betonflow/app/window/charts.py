"""The window's two charts: this case's SHAP contributions, and a what-if curve."""

import textwrap
import tkinter as tk
from collections.abc import Iterator
from contextlib import contextmanager
from tkinter import ttk
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_tkagg import FigureCanvasTkAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from betonflow.app.window.answers import Answer, Curve, spans_decades
from betonflow.app.window.look import BLUE, INK, MUTED, ORANGE, RULE, shortened
from betonflow.data.text import text_of
from betonflow.predictor.card import Card, with_unit
from betonflow.predictor.model import SavedModel
from betonflow.study import Variable

MOST_BARS = 10
_STYLE: Any = {
    "font.size": 8.5,
    # A dollar sign in a user's label is not mathematics.
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E8EBEE",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
}


class Chart(ttk.Frame):
    """A figure, and a cover that hides it at once whenever it is out of date."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self.figure = Figure((1, 1), dpi=96, layout="constrained")
        self._canvas = FigureCanvasTkAgg(self.figure, self)
        widget = self._canvas.get_tk_widget()
        widget.configure(takefocus=False, highlightthickness=0)
        widget.place(relwidth=1, relheight=1)
        self.cover = ttk.Label(self, style="Muted.TLabel", anchor="center", wraplength=300)

    def hide(self, reason: str) -> None:
        self.cover.configure(text=reason)
        self.cover.place(relwidth=1, relheight=1)

    @contextmanager
    def drawing(self) -> Iterator[Axes]:
        with mpl.rc_context(_STYLE):
            self.figure.clear()
            yield self.figure.add_subplot()
            self._canvas.draw()
        self.cover.place_forget()


def draw_contributions(
    axes: Axes, card: Card, case: np.ndarray, base: float, values: np.ndarray
) -> None:
    order = np.argsort(-np.abs(values), kind="stable")
    shown = order if len(order) <= MOST_BARS else order[: MOST_BARS - 1]
    labels = [_setting(card, j, case[j]) for j in shown]
    lengths = list(values[shown])
    if rest := len(order) - len(shown):
        labels.append(f"{rest} other inputs")
        lengths.append(values[order[len(shown) :]].sum())
    colours = [BLUE if length >= 0 else ORANGE for length in lengths]
    bars = axes.barh(range(len(labels)), lengths, 0.62, color=colours)
    signed = [f"{length:+z.{card.places}f}".replace("-", "−") for length in lengths]
    axes.bar_label(bars, signed, padding=3)
    axes.set_yticks(range(len(labels)), labels, color=INK, parse_math=False)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.3)
    axes.set_ylim(max(len(labels), 4) - 0.4, -0.6)
    average = with_unit(f"{base:.{card.places}f}", card.target.unit)
    axes.set_xlabel(f"Change from the average, {average}", loc="right")


def draw_curve(
    axes: Axes, model: SavedModel, j: int, own: float, answer: Answer, curve: Curve
) -> None:
    """`own` is the case's value of input `j`."""
    item, band = model.card.inputs[j], f"{100 * model.calibration.level:g}% interval"
    target = _wrapped(model.card.target)
    mark: Any = {"color": ORANGE, "markeredgecolor": "white", "markersize": 9, "zorder": 4}
    if item.levels:
        rows = np.arange(len(curve.values))
        axes.hlines(rows, curve.lower, curve.upper, BLUE, linewidth=8, alpha=0.18, label=band)
        axes.plot(curve.predicted, rows, "o", color=BLUE)
        if curve.far.any():
            far = (curve.predicted[curve.far], rows[curve.far])
            axes.plot(*far, "o", color=BLUE, markerfacecolor="white", label="Far from tests")
        here = curve.values == own
        if here.any():
            axes.plot(curve.predicted[here], rows[here], "o", label="This case", **mark)
        names = [shortened(text_of(item.levels[int(code)]), 22) for code in curve.values]
        step = len(rows) // 25 + 1
        axes.set_yticks(rows[::step], names[::step], color=INK, parse_math=False)
        axes.set(xlabel=target, ylim=(len(rows) - 0.4, -0.6))
        axes.grid(axis="x")
    else:
        limits = (curve.values, curve.lower, curve.upper)
        axes.fill_between(*limits, color=BLUE, alpha=0.15, linewidth=0, label=band)
        outside = (curve.values < model.domain.low[j]) | (curve.values > model.domain.high[j])
        if (doubtful := curve.far | outside).any():
            axes.plot(curve.values, curve.predicted, ":", color=BLUE, label="Far from tests")
        axes.plot(curve.values, np.where(doubtful, np.nan, curve.predicted), color=BLUE, lw=2)
        if not np.isnan(own):
            axes.plot(own, answer.prediction, "o", label="This case", **mark)
        if spans_decades(model, j) and curve.values[0] > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set(xlabel=_wrapped(item), ylabel=target)
        axes.grid()
    axes.figure.legend(loc="outside upper right", ncols=3, columnspacing=1, handlelength=1.4)


def _setting(card: Card, j: int, value: float) -> str:
    item = card.inputs[j]
    if np.isnan(value):
        given = "blank"
    else:
        given = (
            text_of(item.levels[int(value)]) if item.levels else with_unit(f"{value:g}", item.unit)
        )
    return f"{shortened(text_of(item.name), 28)}\n{shortened(given, 28)}"


def _wrapped(variable: Variable) -> str:
    return textwrap.fill(shortened(text_of(variable.name_with_unit), 84), 44)
