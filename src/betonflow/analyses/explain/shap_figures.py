"""SHAP plots with a row for each input, drawn from the stored values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from betonflow.analyses.explain.colouring import Colouring
from betonflow.config.study import Legend
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import amount, in_unit, model_heading, number, selection, setting
from betonflow.plots.marks import GREY, INK, SCALE, Look, axis_limits, legend_handle, sample_points
from betonflow.plots.printed import COLUMN, WIDE, PrintedFigure, name_rows, row_pitch, write_beside

MAX_ROWS = 24
MAX_PATHS = 200
RAISES, LOWERS = "#D55E00", "#0072B2"
_LABEL_ROOM = 160
_AXIS_ROOM = 140


@dataclass(frozen=True)
class Explained:
    """A row per specimen and a column per input, the most important first."""

    shap: pd.DataFrame
    values: pd.DataFrame
    base: float

    @classmethod
    def read(cls, table: pd.DataFrame) -> Self:
        shap, values = (
            table.pivot(index="id", columns="feature", values=column)[table["feature"].unique()]
            for column in ("shap", "value")
        )
        order = shap.abs().mean().sort_values(ascending=False, kind="stable").index
        return cls(shap[order], values[order].astype(float), float(table["base"].iloc[0]))

    @property
    def leading(self) -> list[str]:
        return list(self.shap.columns[:MAX_ROWS])

    @property
    def omission(self) -> str:
        return selection(
            len(self.leading), self.shap.shape[1], "the {} most important of {} inputs"
        )


def _names(columns: list[str], legend: Legend) -> list[str]:
    return typeset.fit([legend.variable(column).name for column in columns], _LABEL_ROOM, 2)


def _rows(labels: list[str], heading: str, x: str, pitch: float = 5) -> tuple[PrintedFigure, Axes]:
    height = 12 + max(22, row_pitch(labels, pitch) * len(labels))
    figure = PrintedFigure(COLUMN if typeset.width(*labels) <= 90 else WIDE, height, heading)
    axes = figure.add_subplot()
    name_rows(axes, labels)
    axes.set_xlabel(typeset.wrap(x, _AXIS_ROOM))
    return figure, axes


def _with_rest(shap: pd.DataFrame, labels: list[str]) -> tuple[np.ndarray, list[str]]:
    """The labelled columns and, so that rows still add up, the sum of the others."""
    shown, rest = shap.iloc[:, : len(labels)], shap.iloc[:, len(labels) :]
    if rest.empty:
        return shown.to_numpy(), labels
    name = f"{rest.shape[1]} other input{'s' * (rest.shape[1] > 1)}"
    return np.column_stack([shown, rest.sum(axis=1)]), [*labels, name]


def bars(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    found = Explained.read(shap)
    sizes = found.shap[found.leading].abs().mean()
    x = in_unit("Mean |SHAP value|", legend)
    figure, axes = _rows(_names(found.leading, legend), model_heading(model, legend), x)
    axes.barh(range(len(sizes)), sizes, 0.68, color=model_info(model).colour)
    for row, size in enumerate(sizes):
        write_beside(axes, number(size, like=sizes.max()), size, row)
    axes.set_xlim(0, 1.2 * sizes.max() or 1)
    figure.note(found.omission)
    return figure


def _swarm(x: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """Offsets that stack the points of each narrow bin alternately above and below their row."""
    bins = pd.Series(np.floor(60 * (x - limits[0]) / (limits[1] - limits[0])))
    place = bins.groupby(bins).cumcount().to_numpy()
    layer = np.ceil(place / 2) * np.where(place % 2, 1, -1)
    return layer * min(0.12, 0.38 / max(1, np.abs(layer).max()))


def beeswarm(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    found, colouring = Explained.read(shap), Colouring()
    x = in_unit("SHAP value", legend)
    figure, axes = _rows(_names(found.leading, legend), model_heading(model, legend), x, 7)
    limits = axis_limits(found.shap[found.leading], 0)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    for row, column in enumerate(found.leading):
        effect, values = found.shap[column].to_numpy(), found.values[column].to_numpy()
        y = row + _swarm(effect, limits)
        colouring.scatter(axes, effect, y, legend.variable(column), values)
    axes.set_xlim(limits)
    axes.grid(axis="y")
    colouring.explain(figure, "Input's value, by rank")
    figure.note(found.omission)
    return figure


def waterfall(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Of the explained specimen that comes first in the file: it is not chosen for its looks."""
    found = Explained.read(shap)
    row = found.shap.index.min()
    order = found.shap.loc[row].abs().sort_values(ascending=False, kind="stable").index
    columns, labels = list(order[:MAX_ROWS]), []
    for name, column in zip(_names(columns, legend), columns, strict=True):
        value = f"= {setting(legend.variable(column), found.values.loc[row, column])}"
        beside = typeset.width(f"{name} {value}") <= _LABEL_ROOM
        labels.append(name + (" " if beside else "\n") + typeset.shorten(value, _LABEL_ROOM, 1))
    (steps,), labels = _with_rest(found.shap.loc[[row], order], labels)
    ends = found.base + np.cumsum(steps[::-1])[::-1]
    starts, rows = ends - steps, np.arange(len(steps))

    figure, axes = _rows(labels, model_heading(model, legend), in_unit("Prediction", legend), 5.5)
    axes.barh(rows, steps, 0.62, starts, color=np.where(steps > 0, RAISES, LOWERS))
    axes.vlines(starts[:-1], rows[:-1], rows[1:], color=INK, linewidth=0.4)
    for position, (step, right) in enumerate(zip(steps, np.maximum(starts, ends), strict=True)):
        label = number(step, like=np.abs(steps).max(), sign="+")
        write_beside(axes, label, right, position)
    low, high = axis_limits(starts, ends)
    axes.set_xlim(low, high + 0.22 * (high - low))
    base = axes.axvline(found.base, color=GREY, linewidth=0.7, linestyle="--", zorder=0)
    end = axes.axvline(ends[0], color=INK, linewidth=0.7, zorder=0)
    figure.key(
        [
            (base, f"Background mean, {amount(found.base, legend)}"),
            (end, f"Predicted, {amount(ends[0], legend)}"),
        ]
    )
    line = shap[shap["id"] == row].iloc[0]
    measured = amount(line["measured"], legend)
    figure.note(
        f"The specimen in row {line['row']} of the file, the first explained; measured {measured}."
    )
    return figure


def decision(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Each path crosses an input's row by that input's SHAP value, from the bottom up."""
    found = Explained.read(shap)
    shown = sample_points(found.shap, MAX_PATHS)[0]
    steps, labels = _with_rest(shown, _names(found.leading, legend))
    x = found.base + np.cumsum(np.column_stack([np.zeros(len(steps)), steps[:, ::-1]]), axis=1)
    y = len(labels) - 0.5 - np.arange(len(labels) + 1)
    figure, axes = _rows(labels, model_heading(model, legend), in_unit("Prediction", legend), 7)
    paths = LineCollection([np.column_stack([path, y]) for path in x], linewidths=0.6, cmap=SCALE)
    paths.set(array=x[:, -1], alpha=0.85, clim=axis_limits(x[:, -1], margin=1e-9))
    axes.add_collection(paths)
    axes.hlines(y, *axis_limits(x), color="#E6E6E6", linewidth=0.5, zorder=0)
    axes.set(xlim=axis_limits(x), ylim=(y[0], y[-1]))
    style: Look = {"color": INK, "linewidth": 0.7, "linestyle": "--"}
    axes.axvline(found.base, **style)
    figure.key([(legend_handle(**style), f"Background mean, {amount(found.base, legend)}")])
    figure.note(
        "A path ends at its prediction, at the top; the higher that is, the lighter its colour.",
        selection(len(shown), len(found.shap), "a seeded sample of {} of {} specimens"),
    )
    return figure
