"""The window's two charts: this case's SHAP contributions, and a what-if curve."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_tkagg import FigureCanvasTkAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from betonflow.app.window.answers import Curve, uses_log_scale
from betonflow.app.window.look import BLUE, INK, MUTED, ORANGE, RULE
from betonflow.config.figures import FigureStyle
from betonflow.config.study import Input, Variable
from betonflow.plots.style import styled
from betonflow.plots.typeset import fit_labels, line_count, line_height, shorten
from betonflow.predictor.card import Card, with_unit
from betonflow.predictor.model import SavedModel
from betonflow.reading.text import text_of

_SETTLE_MS = 50
_FONT_SIZE = 8.5
_STYLE: Any = {
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


class Chart(FigureCanvasTkAgg):
    """A figure that is redrawn when resized, and covered by a message while it is out of date."""

    def __init__(self, parent: tk.Misc) -> None:
        self.frame = ttk.Frame(parent)
        self._paint: Callable[[Axes], None] | None = None
        self._timer = ""
        super().__init__(Figure((1, 1), dpi=96, layout="constrained"), self.frame)
        widget = self.get_tk_widget()
        widget.configure(takefocus=False, highlightthickness=0)
        widget.place(relwidth=1, relheight=1)
        self.cover = ttk.Label(self.frame, style="Muted.TLabel", anchor="center", wraplength=300)

    def hide(self, reason: str) -> None:
        self._paint = None
        self.draw_idle()
        self.cover.configure(text=reason)
        self.cover.place(relwidth=1, relheight=1)

    def show(self, paint: Callable[[Axes], None]) -> None:
        self._paint = paint
        self.draw_idle()

    def draw_idle(self) -> None:
        """Draw after a short delay. Drawing at each step of a resize would stall the window."""
        if self._timer:
            self.frame.after_cancel(self._timer)
        self._timer = self.frame.after(_SETTLE_MS, self.draw) if self._paint else ""

    def draw(self) -> None:
        # Until Tk has laid it out the figure is an inch wide, and a resize is on its way.
        if self._paint and self.figure.get_figwidth() > 1:
            with styled(FigureStyle(size=_FONT_SIZE)), mpl.rc_context(_STYLE):
                self.figure.clear()
                self._paint(self.figure.add_subplot())
                super().draw()
            self.cover.place_forget()


def draw_contributions(
    axes: Axes, card: Card, case: np.ndarray, base: float, values: np.ndarray
) -> None:
    """Draw bars for the largest SHAP `values` that fit, and one for the sum of the rest."""
    width, height = _size_in_points(axes)
    names = fit_labels([text_of(item.name) for item in card.inputs], 0.45 * width, 2)
    # Each bar's label needs the lines of the input's name, plus one for its value.
    max_bars = max(
        3, int((height - 4 * line_height()) / ((line_count(*names) + 1.3) * line_height()))
    )
    order = np.argsort(-np.abs(values), kind="stable")
    shown = order if len(order) <= max_bars else order[: max_bars - 1]
    value_texts = [shorten(_value_label(card.inputs[j], case[j]), 0.45 * width, 1) for j in shown]
    labels = [f"{names[j]}\n{value_text}" for j, value_text in zip(shown, value_texts, strict=True)]
    lengths = list(values[shown])
    if rest := len(order) - len(shown):
        labels.append(f"{rest} other inputs")
        lengths.append(values[order[len(shown) :]].sum())
    colours = [BLUE if length >= 0 else ORANGE for length in lengths]
    bars = axes.barh(range(len(labels)), lengths, 0.62, color=colours)
    signed = [f"{length:+z.{card.places}f}".replace("-", "−") for length in lengths]
    axes.bar_label(bars, [text if text.strip("+0.") else text[1:] for text in signed], padding=3)
    axes.set_yticks(range(len(labels)), labels, color=INK)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.36)
    axes.set_ylim(max(len(labels), 3) - 0.4, -0.6)
    average = with_unit(f"{base:.{card.places}f}", card.target.unit)
    axes.set_xlabel(f"Change from the average, {average}", loc="right")


def draw_curve(axes: Axes, model: SavedModel, j: int, case_value: float, curve: Curve) -> None:
    """Draw the what-if curve of input `j` with its interval, and mark the case's value."""
    item, target = model.card.inputs[j], model.card.target
    band = f"{100 * curve.level:g}% interval"
    width, height = _size_in_points(axes)
    mark: Any = {"color": ORANGE, "markeredgecolor": "white", "markersize": 9, "zorder": 4}
    if item.levels:
        rows = np.arange(len(curve.values))
        axes.hlines(rows, curve.lower, curve.upper, BLUE, linewidth=8, alpha=0.18, label=band)
        axes.plot(curve.predicted, rows, "o", color=BLUE, markersize=6)
        if curve.far.any():
            far = (curve.predicted[curve.far], rows[curve.far])
            axes.plot(*far, "o", color=BLUE, ms=6, mfc="white", mew=1.2, label="Far from tests")
        here = curve.values == case_value
        if here.any():
            axes.plot(curve.predicted[here], rows[here], "o", label="This case", **mark)
        names = fit_labels([_value_label(item, code) for code in curve.values], 0.35 * width, 2)
        step = int(len(rows) * line_count(*names) * line_height() / (0.75 * height)) + 1
        axes.set_yticks(rows[::step], names[::step], color=INK)
        axes.set(xlabel=_title(target, 0.55 * width), ylim=(len(rows) - 0.4, -0.6))
        axes.grid(axis="x")
    else:
        limits = (curve.values, curve.lower, curve.upper)
        axes.fill_between(*limits, color=BLUE, alpha=0.15, linewidth=0, label=band)
        outside = (curve.values < model.domain.low[j]) | (curve.values > model.domain.high[j])
        if (doubtful := curve.far | outside).any():
            axes.plot(
                curve.values, curve.predicted, ":", color=BLUE, lw=1.6, label="Far from tests"
            )
        axes.plot(curve.values, np.where(doubtful, np.nan, curve.predicted), color=BLUE, lw=2)
        if not np.isnan(case_value):
            axes.plot(
                case_value,
                curve.predicted[curve.values == case_value][0],
                "o",
                label="This case",
                **mark,
            )
        if early := curve.early:
            axes.plot(early.ages, early.values[0], "s", color=INK, ms=5, label="Early result")
        if uses_log_scale(model, j) and curve.values[0] > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set(xlabel=_title(item, 0.75 * width), ylabel=_title(target, 0.7 * height))
        axes.grid()
    axes.figure.legend(
        loc="outside upper right", ncols=2 if curve.early else 3, columnspacing=1, handlelength=1.4
    )


def _size_in_points(axes: Axes) -> tuple[float, float]:
    """Return the figure's width and height in points."""
    width, height = np.array(axes.figure.bbox.size) / axes.figure.dpi * 72
    return width, height


def _value_label(item: Input, value: float) -> str:
    if np.isnan(value):
        return "blank"
    return text_of(item.levels[int(value)]) if item.levels else with_unit(f"{value:g}", item.unit)


def _title(variable: Variable, room: float) -> str:
    return shorten(text_of(variable.name_with_unit), room, 2)
