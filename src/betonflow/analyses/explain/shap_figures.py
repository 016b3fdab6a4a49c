"""The SHAP plots that have one row for each input: bars, beeswarm, waterfall and decision."""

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
from betonflow.plots.labels import (
    amount,
    input_value,
    model_heading,
    number,
    selection_note,
    with_unit,
)
from betonflow.plots.marks import (
    COLOUR_MAP,
    GREY,
    INK,
    Style,
    axis_limits,
    legend_handle,
    sample_points,
)
from betonflow.plots.printed import (
    COLUMN_WIDTH,
    MEDIUM_WIDTH,
    PrintedFigure,
    annotate_value,
    label_rows,
    row_height,
)

MAX_ROWS = 24
MAX_PATHS = 200
POSITIVE_COLOUR, NEGATIVE_COLOUR = "#D55E00", "#0072B2"
_LABEL_WIDTH = 160
_AXIS_WIDTH = 140


@dataclass(frozen=True)
class ShapValues:
    """The SHAP values and input values of the explained specimens.

    Both tables have a row for each specimen and a column for each input, the most important first.
    `base` is the mean prediction for the background rows.
    """

    shap: pd.DataFrame
    values: pd.DataFrame
    base: float

    @classmethod
    def read(cls, table: pd.DataFrame) -> Self:
        """Pivot the stored table, which is in long format."""
        shap, values = (
            table.pivot(index="id", columns="feature", values=column)[table["feature"].unique()]
            for column in ("shap", "value")
        )
        order = shap.abs().mean().sort_values(ascending=False, kind="stable").index
        return cls(shap[order], values[order].astype(float), float(table["base"].iloc[0]))

    @property
    def top_inputs(self) -> list[str]:
        return list(self.shap.columns[:MAX_ROWS])

    @property
    def omission_note(self) -> str:
        return selection_note(
            len(self.top_inputs), self.shap.shape[1], "the {} most important of {} inputs"
        )


def _input_labels(columns: list[str], legend: Legend) -> list[str]:
    return typeset.fit_labels([legend.variable(column).name for column in columns], _LABEL_WIDTH, 2)


def _row_figure(
    labels: list[str], heading: str, x_label: str, min_row_height: float = 5
) -> tuple[PrintedFigure, Axes]:
    """Return an empty figure and its axes, with one row for each label."""
    height = 12 + max(22, row_height(labels, min_row_height) * len(labels))
    figure = PrintedFigure(
        COLUMN_WIDTH if typeset.width(*labels) <= 90 else MEDIUM_WIDTH, height, heading
    )
    axes = figure.add_subplot()
    label_rows(axes, labels)
    axes.set_xlabel(typeset.wrap(x_label, _AXIS_WIDTH))
    return figure, axes


def _merge_other_inputs(shap: pd.DataFrame, labels: list[str]) -> tuple[np.ndarray, list[str]]:
    """Return the SHAP values of the labelled inputs, and the labels.

    Any further inputs are summed into one last column, so that each row keeps its total.
    """
    shown, rest = shap.iloc[:, : len(labels)], shap.iloc[:, len(labels) :]
    if rest.empty:
        return shown.to_numpy(), labels
    name = f"{rest.shape[1]} other input{'s' if rest.shape[1] > 1 else ''}"
    return np.column_stack([shown, rest.sum(axis=1)]), [*labels, name]


def bars(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw the mean absolute SHAP value of each input."""
    explained = ShapValues.read(shap)
    sizes = explained.shap[explained.top_inputs].abs().mean()
    x_label = with_unit("Mean |SHAP value|", legend)
    figure, axes = _row_figure(
        _input_labels(explained.top_inputs, legend), model_heading(model, legend), x_label
    )
    axes.barh(range(len(sizes)), sizes, 0.68, color=model_info(model).colour)
    for row, size in enumerate(sizes):
        annotate_value(axes, number(size, like=sizes.max()), size, row)
    axes.set_xlim(0, 1.2 * sizes.max() or 1)
    figure.add_note(explained.omission_note)
    return figure


def _swarm_offsets(x: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """Return y offsets that stack points with similar x alternately above and below their row."""
    bins = pd.Series(np.floor(60 * (x - limits[0]) / (limits[1] - limits[0])))
    rank_in_bin = bins.groupby(bins).cumcount().to_numpy()
    layer = np.ceil(rank_in_bin / 2) * np.where(rank_in_bin % 2, 1, -1)
    return layer * min(0.12, 0.38 / max(1, np.abs(layer).max()))


def beeswarm(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw every specimen's SHAP value for each input, coloured by the input's value."""
    explained = ShapValues.read(shap)
    colouring = Colouring()
    x_label = with_unit("SHAP value", legend)
    figure, axes = _row_figure(
        _input_labels(explained.top_inputs, legend), model_heading(model, legend), x_label, 7
    )
    limits = axis_limits(explained.shap[explained.top_inputs], 0)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    for row, column in enumerate(explained.top_inputs):
        effect = explained.shap[column].to_numpy()
        values = explained.values[column].to_numpy()
        y = row + _swarm_offsets(effect, limits)
        colouring.scatter(axes, effect, y, legend.variable(column), values)
    axes.set_xlim(limits)
    axes.grid(axis="y")
    colouring.add_legends(figure, "Input's value, by rank")
    figure.add_note(explained.omission_note)
    return figure


def waterfall(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw how one specimen's SHAP values add up to its prediction.

    The specimen is simply the first explained one in the file, and is not picked as a good example.
    """
    explained = ShapValues.read(shap)
    row = explained.shap.index.min()
    order = explained.shap.loc[row].abs().sort_values(ascending=False, kind="stable").index
    columns = list(order[:MAX_ROWS])
    labels = []
    for name, column in zip(_input_labels(columns, legend), columns, strict=True):
        value = f"= {input_value(legend.variable(column), explained.values.loc[row, column])}"
        fits_one_line = typeset.width(f"{name} {value}") <= _LABEL_WIDTH
        labels.append(
            name + (" " if fits_one_line else "\n") + typeset.shorten(value, _LABEL_WIDTH, 1)
        )
    (steps,), labels = _merge_other_inputs(explained.shap.loc[[row], order], labels)
    ends = explained.base + np.cumsum(steps[::-1])[::-1]
    starts = ends - steps
    rows = np.arange(len(steps))

    figure, axes = _row_figure(
        labels, model_heading(model, legend), with_unit("Prediction", legend), 5.5
    )
    axes.barh(
        rows, steps, 0.62, starts, color=np.where(steps > 0, POSITIVE_COLOUR, NEGATIVE_COLOUR)
    )
    axes.vlines(starts[:-1], rows[:-1], rows[1:], color=INK, linewidth=0.4)
    for position, (step, right) in enumerate(zip(steps, np.maximum(starts, ends), strict=True)):
        label = number(step, like=np.abs(steps).max(), sign="+")
        annotate_value(axes, label, right, position)
    low, high = axis_limits(starts, ends)
    axes.set_xlim(low, high + 0.22 * (high - low))
    base = axes.axvline(explained.base, color=GREY, linewidth=0.7, linestyle="--", zorder=0)
    end = axes.axvline(ends[0], color=INK, linewidth=0.7, zorder=0)
    figure.add_legend(
        [
            (base, f"Background mean, {amount(explained.base, legend)}"),
            (end, f"Predicted, {amount(ends[0], legend)}"),
        ]
    )
    specimen = shap[shap["id"] == row].iloc[0]
    measured = amount(specimen["measured"], legend)
    figure.add_note(
        f"The specimen in row {specimen['row']} of the file, the first explained; measured "
        f"{measured}."
    )
    return figure


def decision(shap: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw each specimen's cumulative SHAP values, from the base value up to its prediction."""
    explained = ShapValues.read(shap)
    shown = sample_points(explained.shap, MAX_PATHS)[0]
    steps, labels = _merge_other_inputs(shown, _input_labels(explained.top_inputs, legend))
    x = explained.base + np.cumsum(np.column_stack([np.zeros(len(steps)), steps[:, ::-1]]), axis=1)
    y = len(labels) - 0.5 - np.arange(len(labels) + 1)
    figure, axes = _row_figure(
        labels, model_heading(model, legend), with_unit("Prediction", legend), 7
    )
    paths = LineCollection(
        [np.column_stack([path, y]) for path in x], linewidths=0.6, cmap=COLOUR_MAP
    )
    paths.set(array=x[:, -1], alpha=0.85, clim=axis_limits(x[:, -1], margin=1e-9))
    axes.add_collection(paths)
    axes.hlines(y, *axis_limits(x), color="#E6E6E6", linewidth=0.5, zorder=0)
    axes.set(xlim=axis_limits(x), ylim=(y[0], y[-1]))
    style: Style = {"color": INK, "linewidth": 0.7, "linestyle": "--"}
    axes.axvline(explained.base, **style)
    figure.add_legend(
        [(legend_handle(**style), f"Background mean, {amount(explained.base, legend)}")]
    )
    figure.add_note(
        "A path ends at its prediction, at the top; the higher that is, the lighter its colour.",
        selection_note(len(shown), len(explained.shap), "a seeded sample of {} of {} specimens"),
    )
    return figure
