"""Scatter plots of predicted against measured values."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from betonflow.config.study import Legend
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import amount, plain_number, score_value, with_unit
from betonflow.plots.marks import (
    GREY,
    INK,
    LIGHT_GREY,
    Style,
    axis_limits,
    legend_handle,
    round_ticks,
    sample_points,
    scatter_style,
)
from betonflow.plots.printed import PAGE_WIDTH, PrintedFigure, panel_grid, title_panels

ERROR_BAND = 0.2
GUIDES = f"with the 1:1 line, the fitted line and ±{ERROR_BAND:.0%}"
PART_NAMES = {"train": "training rows", "test": "test rows"}
_IDENTITY_LINE: Style = {"color": GREY, "linewidth": 0.8}
_FITTED_LINE: Style = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 2))}


def scatter_legend() -> list[tuple[Any, str]]:
    """Return the legend entries for the lines and the band of `scatter_panel`."""
    band = Patch(color=LIGHT_GREY), f"±{ERROR_BAND:.0%} of the measurement"
    return [
        (legend_handle(**_IDENTITY_LINE), "1:1 line"),
        (legend_handle(**_FITTED_LINE), "Fitted line"),
        band,
    ]


def square_axes(
    axes: Axes, limits: tuple[float, float], x_label: str, y_label: str, legend: Legend
) -> None:
    """Give both axes the same limits and the target's unit, and draw the 1:1 line."""
    axes.plot(limits, limits, **_IDENTITY_LINE)
    ticks = round_ticks(*limits, 5)
    while len(ticks) > 2 and len(ticks) * (typeset.width(*map(plain_number, ticks)) + 4) > 85:
        ticks = ticks[::2]
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits, box_aspect=1, anchor="N")
    axes.set_xlabel(typeset.wrap(with_unit(x_label, legend), 95))
    axes.set_ylabel(typeset.wrap(with_unit(y_label, legend), 95))


def scatter_panel(
    figure: PrintedFigure,
    axes: Axes,
    rows: pd.DataFrame,
    scores: Mapping[str, float],
    limits: tuple[float, float],
    legend: Legend,
) -> None:
    """Plot one model's predictions against the measurements, with its RMSE and R²."""
    square_axes(axes, limits, "Measured", "Predicted", legend)
    x = np.array([limits[0], np.clip(0, *limits), limits[1]])
    axes.fill_between(x, (1 - ERROR_BAND) * x, (1 + ERROR_BAND) * x, color=LIGHT_GREY, linewidth=0)
    shown, sample_note = sample_points(rows)
    colour = model_info(rows["model"].iloc[0]).colour
    axes.scatter(shown["measured"], shown["predicted"], c=colour, **scatter_style(len(shown)))
    figure.add_note(sample_note, sample_note and "Scores and fitted lines use them all.")
    if rows["measured"].nunique() > 1:
        line = np.polynomial.Polynomial.fit(rows["measured"], rows["predicted"], 1)
        ends = rows["measured"].agg(["min", "max"]).to_numpy()
        axes.plot(ends, line(ends), **_FITTED_LINE)
    r2 = score_value("r2", scores["r2"])
    rmse = amount(scores["rmse"], legend, 55)
    summary = f"RMSE {rmse}\nR² {r2}"
    axes.text(0.04, 0.99, summary, transform=axes.transAxes, va="top")


def against_measured(
    predictions: pd.DataFrame, scores: pd.DataFrame, part: str, legend: Legend, part_name: str = ""
) -> PrintedFigure:
    """Draw predicted against measured values for one `part` of the rows, in a panel per model.

    `part_name` replaces "training rows" or "test rows" in the heading.
    """
    predictions = predictions[predictions["part"] == part]
    if "part" in scores:
        scores = scores[scores["part"] == part]
    scores = scores.set_index("model")
    models = list(predictions["model"].unique())
    columns = min(4, len(models))
    heading = f"{legend.target.name}: {part_name or PART_NAMES[part]}"
    figure = PrintedFigure(
        PAGE_WIDTH * max(2, columns) / 4, 48 * math.ceil(len(models) / columns), heading
    )
    panels = panel_grid(figure, len(models), columns)
    limits = axis_limits(predictions["measured"], predictions["predicted"])
    for axes, model in zip(panels, models, strict=True):
        rows = predictions[predictions["model"] == model]
        scatter_panel(figure, axes, rows, scores.loc[model], limits, legend)
    title_panels(panels, [model_info(model).label for model in models])
    figure.add_legend(scatter_legend())
    return figure
