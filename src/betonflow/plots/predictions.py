"""Predictions beside measurements."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from betonflow.config.study import Legend
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import amount, in_unit, plain, score_value
from betonflow.plots.marks import (
    GREY,
    INK,
    PALE,
    Look,
    axis_limits,
    legend_handle,
    round_ticks,
    sample_points,
    scatter_style,
)
from betonflow.plots.printed import PAGE, PrintedFigure, grid, letter

BAND = 0.2
GUIDES = f"with the 1:1 line, the fitted line and ±{BAND:.0%}"
PART_NAMES = {"train": "training rows", "test": "test rows"}
_EQUAL: Look = {"color": GREY, "linewidth": 0.8}
_FITTED: Look = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 2))}


def scatter_key() -> list[tuple[Any, str]]:
    band = Patch(color=PALE), f"±{BAND:.0%} of the measurement"
    return [(legend_handle(**_EQUAL), "1:1 line"), (legend_handle(**_FITTED), "Fitted line"), band]


def square(axes: Axes, limits: tuple[float, float], x: str, y: str, legend: Legend) -> None:
    """Equal axes in the target's unit, with the 1:1 line."""
    axes.plot(limits, limits, **_EQUAL)
    ticks = round_ticks(*limits, 5)
    while len(ticks) > 2 and len(ticks) * (typeset.width(*map(plain, ticks)) + 4) > 85:
        ticks = ticks[::2]
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits, box_aspect=1, anchor="N")
    axes.set_xlabel(typeset.wrap(in_unit(x, legend), 95))
    axes.set_ylabel(typeset.wrap(in_unit(y, legend), 95))


def scatter_panel(
    figure: PrintedFigure,
    axes: Axes,
    rows: pd.DataFrame,
    scores: Mapping[str, float],
    limits: tuple[float, float],
    legend: Legend,
) -> None:
    square(axes, limits, "Measured", "Predicted", legend)
    x = np.array([limits[0], np.clip(0, *limits), limits[1]])
    axes.fill_between(x, (1 - BAND) * x, (1 + BAND) * x, color=PALE, linewidth=0)
    shown, sampled = sample_points(rows)
    colour = model_info(rows["model"].iloc[0]).colour
    axes.scatter(shown["measured"], shown["predicted"], c=colour, **scatter_style(len(shown)))
    figure.note(sampled, sampled and "Scores and fitted lines use them all.")
    if rows["measured"].nunique() > 1:
        line = np.polynomial.Polynomial.fit(rows["measured"], rows["predicted"], 1)
        ends = rows["measured"].agg(["min", "max"]).to_numpy()
        axes.plot(ends, line(ends), **_FITTED)
    r2, rmse = score_value("r2", scores["r2"]), amount(scores["rmse"], legend, 55)
    summary = f"RMSE {rmse}\nR² {r2}"
    axes.text(0.04, 0.99, summary, transform=axes.transAxes, va="top")


def against_measured(
    predictions: pd.DataFrame, scores: pd.DataFrame, part: str, legend: Legend, called: str = ""
) -> PrintedFigure:
    predictions = predictions[predictions["part"] == part]
    scores = (scores[scores["part"] == part] if "part" in scores else scores).set_index("model")
    models = list(predictions["model"].unique())
    columns = min(4, len(models))
    heading = f"{legend.target.name}: {called or PART_NAMES[part]}"
    figure = PrintedFigure(PAGE * max(2, columns) / 4, 48 * -(-len(models) // columns), heading)
    panels = grid(figure, len(models), columns)
    limits = axis_limits(predictions["measured"], predictions["predicted"])
    for axes, model in zip(panels, models, strict=True):
        rows = predictions[predictions["model"] == model]
        scatter_panel(figure, axes, rows, scores.loc[model], limits, legend)
    letter(panels, [model_info(model).label for model in models])
    figure.key(scatter_key())
    return figure
