"""Figure 4 of the compressive-strength paper."""

import pandas as pd

from betonflow.config.study import Legend
from betonflow.plots import typeset
from betonflow.plots.labels import model_heading, score_name
from betonflow.plots.marks import Look, legend_handle, model_dot
from betonflow.plots.printed import PAGE, PrintedFigure
from betonflow.plots.scores import score_panels


def sweep(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    table = table.sort_values("train_fraction")
    figure = PrintedFigure(PAGE, 48, model_heading("fusion", legend))
    share = 100 * table["train_fraction"]
    tested: Look = model_dot("fusion") | {"linestyle": "-"}
    trained: Look = tested | {"linestyle": "--", "markerfacecolor": "white"}
    panels = score_panels(figure)
    for score, axes in panels.items():
        axes.plot(share, table[score], **tested)
        axes.set(xlabel="Training share (%)", ylabel=typeset.wrap(score_name(score, legend), 95))
        axes.margins(0.1)
        axes.grid(axis="y")
        if len(share) <= 5:
            axes.set_xticks(share, [f"{value:.3g}" for value in share])
    panels["r2"].plot(share, table["train_r2"], **trained)
    figure.key(
        [(legend_handle(**tested), "Test rows"), (legend_handle(**trained), "Training rows")]
    )
    return figure
