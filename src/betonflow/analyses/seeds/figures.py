"""Figure 7 of the compressive-strength paper."""

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from betonflow.config.study import Legend
from betonflow.plots.labels import model_heading
from betonflow.plots.marks import INK, LIGHT_GREY, legend_handle, model_marker
from betonflow.plots.printed import PAGE_WIDTH, PrintedFigure
from betonflow.plots.scores import score_panels_with_rows


def by_seed(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw the fusion's test scores at each seed, with their mean and SD."""
    row_spacing = 5 if len(table) <= 10 else 3.5
    figure = PrintedFigure(
        PAGE_WIDTH, 18 + row_spacing * len(table), model_heading("fusion", legend)
    )
    panels = score_panels_with_rows(figure, [str(seed) for seed in table["seed"]], legend)
    for score, axes in panels.items():
        values = table[score].replace([np.inf, -np.inf], np.nan)
        axes.grid(axis="y")
        axes.plot(values, range(len(table)), **model_marker("fusion"))
        if values.count() > 1:
            mean, sd = values.mean(), values.std()
            axes.axvspan(mean - sd, mean + sd, color=LIGHT_GREY, linewidth=0, zorder=0)
            axes.axvline(mean, color=INK, linewidth=0.8, zorder=1)
        axes.use_sticky_edges = False
        axes.margins(x=0.12)
    panels["r2"].set_ylabel("Seed")
    if len(table) > 1:
        line = legend_handle(color=INK, linewidth=0.8)
        band = Patch(color=LIGHT_GREY)
        figure.add_legend([(line, "Mean"), (band, "± one standard deviation")])
    return figure
