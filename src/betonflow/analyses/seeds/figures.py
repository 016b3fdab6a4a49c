"""Figure 7 of the compressive-strength paper."""

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from betonflow.config.study import Legend
from betonflow.plots.labels import model_heading
from betonflow.plots.marks import INK, PALE, legend_handle, model_dot
from betonflow.plots.printed import PAGE, PrintedFigure
from betonflow.plots.scores import score_rows


def by_seed(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    pitch = 5 if len(table) <= 10 else 3.5
    figure = PrintedFigure(PAGE, 18 + pitch * len(table), model_heading("fusion", legend))
    panels = score_rows(figure, [str(seed) for seed in table["seed"]], legend)
    for score, axes in panels.items():
        values = table[score].replace([np.inf, -np.inf], np.nan)
        axes.grid(axis="y")
        axes.plot(values, range(len(table)), **model_dot("fusion"))
        if values.count() > 1:
            mean, sd = values.mean(), values.std()
            axes.axvspan(mean - sd, mean + sd, color=PALE, linewidth=0, zorder=0)
            axes.axvline(mean, color=INK, linewidth=0.8, zorder=1)
        axes.use_sticky_edges = False
        axes.margins(x=0.12)
    panels["r2"].set_ylabel("Seed")
    if len(table) > 1:
        line, band = legend_handle(color=INK, linewidth=0.8), Patch(color=PALE)
        figure.key([(line, "Mean"), (band, "± one standard deviation")])
    return figure
