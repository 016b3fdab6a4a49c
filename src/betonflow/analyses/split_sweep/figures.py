"""Figure 4 of the compressive-strength paper."""

import pandas as pd

from betonflow.config.study import Legend
from betonflow.plots import typeset
from betonflow.plots.labels import model_heading, score_name
from betonflow.plots.marks import Style, legend_handle, model_marker
from betonflow.plots.printed import PAGE_WIDTH, PrintedFigure
from betonflow.plots.scores import score_panels


def sweep(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each test score, and the training R², against the training share."""
    table = table.sort_values("train_fraction")
    figure = PrintedFigure(PAGE_WIDTH, 48, model_heading("fusion", legend))
    share = 100 * table["train_fraction"]
    test_style: Style = model_marker("fusion") | {"linestyle": "-"}
    train_style: Style = test_style | {"linestyle": "--", "markerfacecolor": "white"}
    panels = score_panels(figure)
    for score, axes in panels.items():
        axes.plot(share, table[score], **test_style)
        axes.set(xlabel="Training share (%)", ylabel=typeset.wrap(score_name(score, legend), 95))
        axes.margins(0.1)
        axes.grid(axis="y")
        if len(share) <= 5:
            axes.set_xticks(share, [f"{value:.3g}" for value in share])
    panels["r2"].plot(share, table["train_r2"], **train_style)
    figure.add_legend(
        [
            (legend_handle(**test_style), "Test rows"),
            (legend_handle(**train_style), "Training rows"),
        ]
    )
    return figure
