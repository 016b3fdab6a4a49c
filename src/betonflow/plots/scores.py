"""Test scores by model, seed and training share."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from betonflow.config.study import Legend
from betonflow.evaluation.metrics import METRICS
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import score_name, score_value
from betonflow.plots.marks import axis_limits, model_dot, round_ticks
from betonflow.plots.printed import PAGE, PrintedFigure, grid, letter, name_rows, write_beside

PANELS = ("r2", "rmse", "mae", "rpd")


def better(score: str) -> str:
    return f"{METRICS[score].better.capitalize()} is better"


def score_panels(figure: PrintedFigure) -> dict[str, Axes]:
    panels = grid(figure, len(PANELS), len(PANELS))
    letter(panels, map(better, PANELS))
    return dict(zip(PANELS, panels, strict=True))


def score_rows(figure: PrintedFigure, labels: list[str], legend: Legend) -> dict[str, Axes]:
    panels = score_panels(figure)
    for score, axes in panels.items():
        name_rows(axes, labels)
        axes.set_xlabel(typeset.wrap(score_name(score, legend), 90))
        axes.tick_params(labelleft=score == "r2")
    return panels


def by_model(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Bars from zero, except for R², whose zero means little."""
    models = [model_info(name) for name in table["model"]]
    figure = PrintedFigure(PAGE, 16 + 5.5 * len(models))
    for score, axes in score_rows(figure, [model.label for model in models], legend).items():
        values = table[score].to_numpy(float)
        drawn = np.where(np.isfinite(values), values, np.nan)
        if score == "r2":
            low, high = axis_limits(values, margin=0.12)
            axes.grid(axis="y")
            for row, name in enumerate(table["model"]):
                axes.plot(drawn[row], row, **model_dot(name))
        else:
            low, high = 0, axis_limits(values, 0)[1]
            axes.barh(range(len(models)), drawn, 0.68, color=[model.colour for model in models])
        axes.set_xlim(low, high + 0.4 * (high - low))
        if score == "r2" and axes.get_xlim()[1] > 1:
            axes.spines["bottom"].set_bounds(low, 1)
            axes.set_xticks(round_ticks(low, 1, 3))
        for row, (x, value) in enumerate(zip(np.nan_to_num(drawn, nan=low), values, strict=True)):
            write_beside(axes, score_value(score, value), x, row, 5 if score == "r2" else 3)
    return figure
