"""Figures with one panel for each test score: R², RMSE, MAE and RPD."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from betonflow.config.study import Legend
from betonflow.evaluation.metrics import METRICS
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import score_name, score_value
from betonflow.plots.marks import axis_limits, model_marker, round_ticks
from betonflow.plots.printed import (
    PAGE_WIDTH,
    PrintedFigure,
    annotate_value,
    label_rows,
    panel_grid,
    title_panels,
)

PANEL_SCORES = ("r2", "rmse", "mae", "rpd")


def direction_title(score: str) -> str:
    """Return a panel title that says which direction is good, such as "Lower is better"."""
    return f"{METRICS[score].better.capitalize()} is better"


def score_panels(figure: PrintedFigure) -> dict[str, Axes]:
    """Add a row of titled panels, and return them by the name of their score."""
    panels = panel_grid(figure, len(PANEL_SCORES), len(PANEL_SCORES))
    title_panels(panels, map(direction_title, PANEL_SCORES))
    return dict(zip(PANEL_SCORES, panels, strict=True))


def score_panels_with_rows(
    figure: PrintedFigure, labels: list[str], legend: Legend
) -> dict[str, Axes]:
    """Add the score panels with the score on the x axis and one row for each label."""
    panels = score_panels(figure)
    for score, axes in panels.items():
        label_rows(axes, labels)
        axes.set_xlabel(typeset.wrap(score_name(score, legend), 90))
        axes.tick_params(labelleft=score == "r2")
    return panels


def by_model(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each model's test scores as bars from zero. R² gets markers: its zero means little."""
    models = [model_info(name) for name in table["model"]]
    figure = PrintedFigure(PAGE_WIDTH, 16 + 5.5 * len(models))
    for score, axes in score_panels_with_rows(
        figure, [model.label for model in models], legend
    ).items():
        values = table[score].to_numpy(float)
        drawn = np.where(np.isfinite(values), values, np.nan)
        if score == "r2":
            low, high = axis_limits(values, margin=0.12)
            axes.grid(axis="y")
            for row, name in enumerate(table["model"]):
                axes.plot(drawn[row], row, **model_marker(name))
        else:
            low, high = 0, axis_limits(values, 0)[1]
            axes.barh(range(len(models)), drawn, 0.68, color=[model.colour for model in models])
        axes.set_xlim(low, high + 0.4 * (high - low))
        if score == "r2" and axes.get_xlim()[1] > 1:
            axes.spines["bottom"].set_bounds(low, 1)
            axes.set_xticks(round_ticks(low, 1, 3))
        for row, (x, value) in enumerate(zip(np.nan_to_num(drawn, nan=low), values, strict=True)):
            annotate_value(axes, score_value(score, value), x, row, 5 if score == "r2" else 3)
    return figure
