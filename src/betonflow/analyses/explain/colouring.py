"""Points coloured by an input: a quantity from low to high, a category by its named levels."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from betonflow.config.study import Variable
from betonflow.plots.labels import levels
from betonflow.plots.marks import GREY, LEVEL_MARKS, SCALE, legend_handle, scatter_style
from betonflow.plots.printed import PrintedFigure

_OTHER = ("#BBBBBB", "p")


class Colouring:
    """Draws points, and remembers which keys they need."""

    def __init__(self) -> None:
        self._keys: dict[str, tuple[str, list[tuple[Any, str]]]] = {}
        self._ranked = self._blanks = False

    def scatter(
        self, axes: Axes, x: np.ndarray, y: np.ndarray, variable: Variable, values: np.ndarray
    ) -> None:
        style, blank = scatter_style(len(x)), np.isnan(values)
        if blank.any():
            self._blanks = True
            axes.scatter(x[blank], y[blank], c=GREY, marker="x", **style).set_linewidth(0.6)
        x, y, values = x[~blank], y[~blank], values[~blank]
        if not len(values):
            return
        if not levels(variable):
            self._ranked = True
            # Ranks, because a few long ages would otherwise leave every other point one colour.
            ranks = pd.Series(values).rank(method="dense").to_numpy() - 1
            shade = ranks / ranks.max() if ranks.max() else ranks + 0.5
            axes.scatter(x, y, c=SCALE(shade), **style)
            return
        entries: list[tuple[Any, str]] = []
        self._keys[variable.column] = (variable.name, entries)
        for name, own, (colour, marker) in _level_marks(variable, values):
            layer = 0.9 if (colour, marker) == _OTHER else 1
            axes.scatter(x[own], y[own], c=colour, marker=marker, zorder=layer, **style)
            handle = legend_handle(color=colour, marker=marker, linestyle="", markeredgewidth=0)
            entries.append((handle, name))

    def explain(self, figure: PrintedFigure, title: str) -> None:
        """Add the keys. `title` heads the one that all quantities share."""
        if self._ranked:
            dot = {"marker": "o", "linestyle": "", "markeredgewidth": 0, "markersize": 5}
            steps = {"lowest": 0.0, "low": 0.25, "middle": 0.5, "high": 0.75, "highest": 1.0}
            figure.key(
                [(legend_handle(color=SCALE(at), **dot), name) for name, at in steps.items()], title
            )
        for name, entries in self._keys.values():
            figure.key(entries, name)
        if self._blanks:
            figure.note("A grey cross has no colour because its cell was blank.")


def _level_marks(
    variable: Variable, codes: np.ndarray
) -> list[tuple[str, np.ndarray, tuple[str, str]]]:
    """The name, points and mark of each level; the rarest share one if there are too many."""
    names = levels(variable)
    mark_synthetic = list(names)
    if len(mark_synthetic) > len(LEVEL_MARKS):
        mark_synthetic = sorted(mark_synthetic, key=lambda code: -np.sum(codes == code))[
            : len(LEVEL_MARKS)
        ]
    found = [
        (names[c], codes == c, mark) for c, mark in zip(mark_synthetic, LEVEL_MARKS, strict=False)
    ]
    found.append(("any other level", ~np.isin(codes, mark_synthetic), _OTHER))
    return [level for level in found if level[1].any()]
