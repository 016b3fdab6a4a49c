"""Colours, markers and axis helpers that keep all figures consistent."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from betonflow.data.folds import sample_rows
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import plain_number, selection_note

# Keyword arguments for a Matplotlib artist: colour, marker, line width and so on.
Style = dict[str, Any]

INK = "#222222"
GREY = "#888888"
LIGHT_GREY = "#E4E4E4"
# Viridis without its yellow end, which is hard to see on white paper.
COLOUR_MAP = ListedColormap(colormaps["viridis"](np.linspace(0, 0.92, 256)))
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (8, 2)), (0, (2, 2.5)))
# An Okabe–Ito colour and a marker for each level of a category. Circles are left for numeric
# inputs.
LEVEL_MARKS = (
    ("#E69F00", "s"),
    ("#0072B2", "^"),
    ("#CC79A7", "D"),
    ("#000000", "v"),
    ("#D55E00", "P"),
    ("#56B4E9", "X"),
    ("#009E73", "<"),
)
MAX_POINTS = 2000
# A plot with more points or lines than this is drawn more finely, and rasterised.
DENSE_POINT_COUNT = 300
# Models with the same learner have similar colours, so each search has its own marker and dashes.
_SEARCH_MARKS: dict[str | None, tuple[str, Any]] = {
    "ng": ("^", DASHES[1]),
    "go": ("s", DASHES[3]),
    "random": ("D", DASHES[2]),
}


def model_line(model: str) -> Style:
    """Return the colour and dash pattern of a model's curves."""
    _, dash = _SEARCH_MARKS.get(model_info(model).search, ("o", "-"))
    return {"color": model_info(model).colour, "linestyle": dash}


def model_marker(model: str) -> Style:
    """Return the colour and marker of a model's points."""
    marker, _ = _SEARCH_MARKS.get(model_info(model).search, ("o", "-"))
    outline = {"markeredgecolor": INK, "markeredgewidth": 0.4, "markersize": 5}
    return {"color": model_info(model).colour, "marker": marker, "linestyle": "", **outline}


def legend_handle(**style: Any) -> Line2D:
    """Return a line or marker without data, for use as a legend entry."""
    return Line2D([], [], **style)


def scatter_style(count: int) -> Style:
    """Return the scatter settings for `count` points. Dense plots are rasterised for small PDFs."""
    dense = count > DENSE_POINT_COUNT
    size, alpha = (4, 0.6) if dense else (9 if count > 50 else 15, 0.85)
    return {"s": size, "alpha": alpha, "linewidths": 0, "rasterized": dense}


def sample_points(table: pd.DataFrame, limit: int = MAX_POINTS) -> tuple[pd.DataFrame, str]:
    """Return a seeded sample of at most `limit` rows, and a footnote if any were left out."""
    shown = table.iloc[sample_rows(len(table), limit, 0)]
    return shown, selection_note(len(shown), len(table), "a seeded sample of {} of {} points")


def jitter(count: int, spread: float = 0.25, name: str = "") -> np.ndarray:
    """Return seeded random offsets that spread out the points of one level.

    Different values of `name` give independent offsets.
    """
    return np.random.default_rng([0, *name.encode()]).uniform(-spread, spread, count)


def axis_limits(*values: Any, margin: float = 0.05) -> tuple[float, float]:
    """Return axis limits around the finite values, even if those are equal or there are none."""
    combined = np.concatenate([np.ravel(value) for value in values]).astype(float)
    finite = combined[np.isfinite(combined)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    pad = margin * (high - low) or 0.1 * abs(high) or 1
    return low - pad, high + pad


def round_ticks(low: float, high: float, bins: int) -> list[float]:
    """Return ticks at round numbers between `low` and `high`, with at most `bins` intervals."""
    ticks = MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return [float(tick) for tick in ticks if low <= tick <= high]


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis with ordinary numbers. Call this after setting its limits."""
    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    if decades < 0.8:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.4 else (1,), numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: plain_number(value)))
    axis.set_minor_locator(NullLocator())


def label_columns(axes: Axes, names: list[str], axis_width: float) -> float:
    """Label the x positions 0, 1, 2, … with `names`, and return the labels' height in points.

    The labels are horizontal if they fit an axis of `axis_width` points, and otherwise slanted or
    vertical.
    """
    spacing = axis_width / len(names)
    axes.set_xlim(-0.6, len(names) - 0.4)
    if horizontal := typeset.fit_side_by_side(names, 0.95 * spacing, 3):
        axes.set_xticks(range(len(names)), horizontal)
        return typeset.line_count(*horizontal) * typeset.line_height()
    if spacing >= 2 * typeset.line_height() and typeset.width(*names) <= 55:
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        return 0.65 * typeset.width(*names) + typeset.font_size()
    labels = typeset.fit_labels(
        names, 85, max(1, min(3, int(0.9 * spacing / typeset.line_height())))
    )
    axes.set_xticks(range(len(names)), labels, rotation=90, multialignment="right")
    return typeset.width(*labels)
