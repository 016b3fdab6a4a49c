"""How models, levels and quantities are drawn, the same in every figure."""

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
from betonflow.plots.labels import plain, selection

# Keyword arguments that say how an artist looks.
Look = dict[str, Any]

INK, GREY, PALE = "#222222", "#888888", "#E4E4E4"
# Viridis, less the yellow that is lost on white paper.
SCALE = ListedColormap(colormaps["viridis"](np.linspace(0, 0.92, 256)))
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (8, 2)), (0, (2, 2.5)))
# Okabe–Ito. No level is a circle, which is what quantities are drawn with.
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
DENSE = 300
# Models of one family have like colours, so their searches also differ in marker and dash.
_SEARCHES: dict[str | None, tuple[str, Any]] = {
    "ng": ("^", DASHES[1]),
    "go": ("s", DASHES[3]),
    "random": ("D", DASHES[2]),
}


def model_line(model: str) -> Look:
    _, dash = _SEARCHES.get(model_info(model).search, ("o", "-"))
    return {"color": model_info(model).colour, "linestyle": dash}


def model_dot(model: str) -> Look:
    marker, _ = _SEARCHES.get(model_info(model).search, ("o", "-"))
    outline = {"markeredgecolor": INK, "markeredgewidth": 0.4, "markersize": 5}
    return {"color": model_info(model).colour, "marker": marker, "linestyle": "", **outline}


def legend_handle(**style: Any) -> Line2D:
    """A line or marker for a key."""
    return Line2D([], [], **style)


def scatter_style(count: int) -> Look:
    """Scatter settings for so many points. Dense clouds are rasterised to keep PDFs light."""
    dense = count > DENSE
    size, alpha = (4, 0.6) if dense else (9 if count > 50 else 15, 0.85)
    return {"s": size, "alpha": alpha, "linewidths": 0, "rasterized": dense}


def sample_points(table: pd.DataFrame, most: int = MAX_POINTS) -> tuple[pd.DataFrame, str]:
    """At most so many lines of a table, and the sentence that says so if any were left out."""
    shown = table.iloc[sample_rows(len(table), most, 0)]
    return shown, selection(len(shown), len(table), "a seeded sample of {} of {} points")


def jitter(count: int, spread: float = 0.25, name: str = "") -> np.ndarray:
    """Seeded offsets that part the points of one level. Each `name` has its own."""
    return np.random.default_rng([0, *name.encode()]).uniform(-spread, spread, count)


def axis_limits(*values: Any, margin: float = 0.05) -> tuple[float, float]:
    """Axis limits round all the finite values, even if those are equal or none."""
    every = np.concatenate([np.ravel(value) for value in values]).astype(float)
    finite = every[np.isfinite(every)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    pad = margin * (high - low) or 0.1 * abs(high) or 1
    return low - pad, high + pad


def round_ticks(low: float, high: float, bins: int) -> list[float]:
    ticks = MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return [float(tick) for tick in ticks if low <= tick <= high]


def plain_log(axis: Axis) -> None:
    """Ordinary numbers on a logarithmic axis, once its limits are set."""
    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    if decades < 0.8:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.4 else (1,), numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: plain(value)))
    axis.set_minor_locator(NullLocator())


def name_columns(axes: Axes, names: list[str], room: float) -> float:
    """Label 0, 1, … along an x axis `room` points long. Returns the labels' height in points."""
    pitch = room / len(names)
    axes.set_xlim(-0.6, len(names) - 0.4)
    if level := typeset.side_by_side(names, 0.95 * pitch, 3):
        axes.set_xticks(range(len(names)), level)
        return typeset.depth(*level) * typeset.line()
    if pitch >= 2 * typeset.line() and typeset.width(*names) <= 55:
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        return 0.65 * typeset.width(*names) + typeset.size()
    labels = typeset.fit(names, 85, max(1, min(3, int(0.9 * pitch / typeset.line()))))
    axes.set_xticks(range(len(names)), labels, rotation=90, multialignment="right")
    return typeset.width(*labels)
