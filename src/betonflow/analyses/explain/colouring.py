"""Colouring points by an input: by rank for a number, and by level for a category."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from betonflow.config.study import Variable
from betonflow.plots.labels import levels
from betonflow.plots.marks import COLOUR_MAP, GREY, LEVEL_MARKS, legend_handle, scatter_style
from betonflow.plots.printed import PrintedFigure

_OTHER_LEVELS_MARK = ("#BBBBBB", "p")


class Colouring:
    """Draws points coloured by an input, and keeps track of the legends that they need."""

    def __init__(self) -> None:
        self._level_legends: dict[str, tuple[str, list[tuple[Any, str]]]] = {}
        self._has_numeric = self._has_blanks = False

    def scatter(
        self, axes: Axes, x: np.ndarray, y: np.ndarray, variable: Variable, values: np.ndarray
    ) -> None:
        """Plot the points, coloured by the `values` of `variable`. A blank gives a grey cross."""
        style = scatter_style(len(x))
        blank = np.isnan(values)
        if blank.any():
            self._has_blanks = True
            axes.scatter(x[blank], y[blank], c=GREY, marker="x", **style).set_linewidth(0.6)
        x, y, values = x[~blank], y[~blank], values[~blank]
        if not len(values):
            return
        if not levels(variable):
            self._has_numeric = True
            # Colour by rank, or a few very high ages would leave all other points one colour.
            ranks = pd.Series(values).rank(method="dense").to_numpy() - 1
            shade = ranks / ranks.max() if ranks.max() else ranks + 0.5
            axes.scatter(x, y, c=COLOUR_MAP(shade), **style)
            return
        entries: list[tuple[Any, str]] = []
        self._level_legends[variable.column] = (variable.name, entries)
        for name, in_level, (colour, marker) in _level_marks(variable, values):
            zorder = 0.9 if (colour, marker) == _OTHER_LEVELS_MARK else 1
            axes.scatter(x[in_level], y[in_level], c=colour, marker=marker, zorder=zorder, **style)
            handle = legend_handle(color=colour, marker=marker, linestyle="", markeredgewidth=0)
            entries.append((handle, name))

    def add_legends(self, figure: PrintedFigure, title: str) -> None:
        """Add the legends for all that was drawn. Numeric inputs share one, headed `title`."""
        if self._has_numeric:
            dot = {"marker": "o", "linestyle": "", "markeredgewidth": 0, "markersize": 5}
            steps = {"lowest": 0.0, "low": 0.25, "middle": 0.5, "high": 0.75, "highest": 1.0}
            figure.add_legend(
                [(legend_handle(color=COLOUR_MAP(at), **dot), name) for name, at in steps.items()],
                title,
            )
        for name, entries in self._level_legends.values():
            figure.add_legend(entries, name)
        if self._has_blanks:
            figure.add_note("A grey cross has no colour because its cell was blank.")


def _level_marks(
    variable: Variable, codes: np.ndarray
) -> list[tuple[str, np.ndarray, tuple[str, str]]]:
    """Return the name, the mask of points, and the colour and marker of each level present.

    If there are more levels than markers, the rarest levels share one.
    """
    names = levels(variable)
    marked = list(names)
    if len(marked) > len(LEVEL_MARKS):
        marked.sort(key=lambda code: -np.sum(codes == code))
        marked = marked[: len(LEVEL_MARKS)]
    marks = [(names[c], codes == c, mark) for c, mark in zip(marked, LEVEL_MARKS, strict=False)]
    marks.append(("any other level", ~np.isin(codes, marked), _OTHER_LEVELS_MARK))
    return [level for level in marks if level[1].any()]
