"""A grid with one panel for each input. A category with many levels gets a wider panel."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from betonflow.config.study import Legend, Variable
from betonflow.plots import typeset
from betonflow.plots.labels import level_names, levels, selection_note
from betonflow.plots.marks import axis_limits, label_columns
from betonflow.plots.printed import COLUMN_WIDTH, PAGE_WIDTH, PrintedFigure
from betonflow.plots.typeset import POINTS_PER_MM

MAX_PANELS = 24
MAX_LEVELS = 40
# In points.
_Y_AXIS_WIDTH = 42
_PANEL_GAP = 12


def drawn_levels(variable: Variable, values: np.ndarray, limit: int = MAX_LEVELS) -> list[int]:
    """Return the codes of the levels that occur in `values`, in the study's order.

    Only the `limit` most frequent are kept. A numeric variable gives an empty list.
    """
    common = set(pd.Series(values).value_counts().index[:limit])
    return [code for code in levels(variable) if code in common]


def level_positions(codes: list[int], values: np.ndarray) -> np.ndarray:
    """Return the index of each value in `codes`, or NaN for a value that is not there."""
    return pd.Series(values).map({code: k for k, code in enumerate(codes)}).to_numpy(float)


def omitted_levels_note(variable: Variable, codes: list[int], values: np.ndarray) -> str:
    """Return a footnote on how many of a category's levels are shown, or "" if all are."""
    total = pd.Series(values).nunique()
    omitted = levels(variable) and len(codes) < total
    return f"{variable.name}: {len(codes)} of {total} levels are shown." if omitted else ""


@dataclass(frozen=True)
class Panel:
    """One input's axes in the grid.

    `x` holds the input's values as x coordinates; the levels of a category are at 0, 1, 2 and so
    on. `width` is in points, and `row` is the row of the grid.
    """

    column: str
    axes: Axes
    x: np.ndarray
    is_category: bool
    width: float
    row: int


def input_grid(
    values: dict[str, np.ndarray],
    legend: Legend,
    heading: str,
    y_label: str,
    extra_height: float = 0,
    criterion: str = "that matter most",
) -> tuple[PrintedFigure, list[Panel]]:
    """Return a figure with an empty, labelled panel for each input, and those panels.

    Only the first `MAX_PANELS` inputs of `values` get a panel. If there are more, a footnote says
    "the 24 of 60 inputs", followed by `criterion`. `extra_height` is added to each row, in mm.
    """
    variables = {column: legend.variable(column) for column in list(values)[:MAX_PANELS]}
    codes = {column: drawn_levels(item, values[column]) for column, item in variables.items()}
    needed_widths = {
        column: 1.15 * typeset.line_height() * len(drawn) + _PANEL_GAP
        for column, drawn in codes.items()
    }
    count = len(variables)
    if count <= 3:
        columns = count
    elif count in (5, 6, 9):
        columns = 3
    else:
        columns = 4
    width = (
        PAGE_WIDTH
        if count > 1 or max(needed_widths.values()) > COLUMN_WIDTH * POINTS_PER_MM - _Y_AXIS_WIDTH
        else COLUMN_WIDTH
    )
    cell_width = (width * POINTS_PER_MM - _Y_AXIS_WIDTH) / columns

    # Fill the grid row by row. A panel spans as many cells as its level names need.
    slots = {}
    row, start = 0, 0
    for column, needed_width in needed_widths.items():
        span = min(columns, math.ceil(needed_width / cell_width))
        if start + span > columns:
            row, start = row + 1, 0
        slots[column] = (row, start, span)
        start += span

    figure = PrintedFigure(width, 1, heading)
    cells = figure.add_gridspec(row + 1, columns)
    labels = typeset.fit_labels(
        [item.name_with_unit for item in variables.values()], cell_width - _PANEL_GAP, 4
    )
    panel_height = {1: 50, 2: 45, 3: 36, 4: 28}[columns]
    panels = []
    label_heights = np.zeros(row + 1)
    for (column, (row, start, span)), label in zip(slots.items(), labels, strict=True):
        axes = figure.add_subplot(cells[row, start : start + span])
        input_values = values[column]
        panel_width = span * cell_width - _PANEL_GAP
        tick_height = typeset.line_height()
        if codes[column]:
            tick_height = label_columns(
                axes, level_names(variables[column], codes[column]), panel_width
            )
            figure.add_note(omitted_levels_note(variables[column], codes[column], input_values))
        elif np.isnan(input_values).all():
            axes.set_xticks([])
        else:
            axes.set_xlim(axis_limits(input_values))
        axes.set_xlabel(label)
        axes.set_ylabel("" if start else typeset.wrap(y_label, (panel_height + 4) * POINTS_PER_MM))
        axes.tick_params(labelleft=not start)
        label_heights[row] = max(
            label_heights[row], tick_height + typeset.line_count(label) * typeset.line_height()
        )
        x = level_positions(codes[column], input_values) if codes[column] else input_values
        panels.append(Panel(column, axes, x, bool(codes[column]), panel_width, row))
    figure.set_figheight(
        (label_heights / POINTS_PER_MM + panel_height + 9 + extra_height).sum() / 25.4
    )
    figure.add_note(selection_note(count, len(values), "the {} of {} inputs " + criterion))
    return figure, panels
