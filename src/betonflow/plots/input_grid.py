"""A grid with a panel for each input, where a category with many levels takes more room."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from betonflow.config.study import Legend, Variable
from betonflow.plots import typeset
from betonflow.plots.labels import level_names, levels, selection
from betonflow.plots.marks import axis_limits, name_columns
from betonflow.plots.printed import COLUMN, PAGE, PrintedFigure
from betonflow.plots.typeset import MM

MAX_PANELS = 24
MAX_LEVELS = 40
# In points: what the y axis takes from the grid's width, and from each panel's.
_Y_AXIS, _GAP = 42, 12


def drawn_levels(variable: Variable, values: np.ndarray, most: int = MAX_LEVELS) -> list[int]:
    """The codes that occur, in the study's order; the commonest if there are too many."""
    common = set(pd.Series(values).value_counts().index[:most])
    return [code for code in levels(variable) if code in common]


def places(codes: list[int], values: np.ndarray) -> np.ndarray:
    """Each value's position among the codes, or NaN."""
    return pd.Series(values).map({code: k for k, code in enumerate(codes)}).to_numpy(float)


def levels_omitted(variable: Variable, codes: list[int], values: np.ndarray) -> str:
    total = pd.Series(values).nunique()
    omitted = levels(variable) and len(codes) < total
    return f"{variable.name}: {len(codes)} of {total} levels are shown." if omitted else ""


@dataclass(frozen=True)
class Panel:
    """`x` places the input's values along the axis, which is `room` points long."""

    column: str
    axes: Axes
    x: np.ndarray
    is_category: bool
    room: float
    row: int


def input_grid(
    values: dict[str, np.ndarray],
    legend: Legend,
    heading: str,
    y: str,
    extra_height: float = 0,
    first: str = "that matter most",
) -> tuple[PrintedFigure, list[Panel]]:
    """Panels for the `first` inputs of `values`. `extra_height` is in mm for each row."""
    variables = {column: legend.variable(column) for column in list(values)[:MAX_PANELS]}
    codes = {column: drawn_levels(item, values[column]) for column, item in variables.items()}
    needs = {column: 1.15 * typeset.line() * len(own) + _GAP for column, own in codes.items()}
    count = len(variables)
    columns = count if count <= 3 else 3 if count in (5, 6, 9) else 4
    width = PAGE if count > 1 or max(needs.values()) > COLUMN * MM - _Y_AXIS else COLUMN
    cell = (width * MM - _Y_AXIS) / columns

    slots, row, start = {}, 0, 0
    for column, need in needs.items():
        span = min(columns, math.ceil(need / cell))
        row, start = (row + 1, 0) if start + span > columns else (row, start)
        slots[column] = (row, start, span)
        start += span

    figure = PrintedFigure(width, 1, heading)
    cells = figure.add_gridspec(row + 1, columns)
    labels = typeset.fit([item.name_with_unit for item in variables.values()], cell - _GAP, 4)
    tall = {1: 50, 2: 45, 3: 36, 4: 28}[columns]
    panels, feet = [], np.zeros(row + 1)
    for (column, (row, start, span)), label in zip(slots.items(), labels, strict=True):
        axes, own = figure.add_subplot(cells[row, start : start + span]), values[column]
        room, ticks = span * cell - _GAP, typeset.line()
        if codes[column]:
            ticks = name_columns(axes, level_names(variables[column], codes[column]), room)
            figure.note(levels_omitted(variables[column], codes[column], own))
        elif np.isnan(own).all():
            axes.set_xticks([])
        else:
            axes.set_xlim(axis_limits(own))
        axes.set_xlabel(label)
        axes.set_ylabel("" if start else typeset.wrap(y, (tall + 4) * MM))
        axes.tick_params(labelleft=not start)
        feet[row] = max(feet[row], ticks + typeset.depth(label) * typeset.line())
        x = places(codes[column], own) if codes[column] else own
        panels.append(Panel(column, axes, x, bool(codes[column]), room, row))
    figure.set_figheight((feet / MM + tall + 9 + extra_height).sum() / 25.4)
    figure.note(selection(count, len(values), "the {} of {} inputs " + first))
    return figure, panels
