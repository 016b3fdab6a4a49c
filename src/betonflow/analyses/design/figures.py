"""The figure of least CO₂ against required strength."""

import pandas as pd

from betonflow.config.study import Legend
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import with_unit
from betonflow.plots.marks import (
    GREY,
    Style,
    axis_limits,
    legend_handle,
    sample_points,
    scatter_style,
)
from betonflow.plots.printed import MEDIUM_WIDTH, PrintedFigure, placeholder_figure
from betonflow.predictor.refusals import amount_unit


def front(designs: pd.DataFrame, tested: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw the CO₂ of the designed mixes against their required strength, over the tested mixes."""
    if "co2" not in designs:
        return placeholder_figure("No mix can be designed from these tests.")
    at_age = f" at age {designs[legend.age.column].iloc[0]:g}" if legend.age else ""
    figure = PrintedFigure(MEDIUM_WIDTH, 80, f"{legend.target.name}{at_age}: least CO₂")
    axes = figure.add_subplot()
    shown, sample_note = sample_points(tested)
    axes.scatter(shown["measured"], shown["co2"], c=GREY, **scatter_style(len(shown)))
    front_style: Style = {"color": model_info("blend").colour, "marker": "o"}
    axes.plot(designs["specified"], designs["co2"], **front_style)
    volume_unit = (amount_unit(legend.inputs) or "").partition("/")[2]
    axes.set(
        ylabel=f"Indicative CO₂e (kg/{volume_unit})",
        ylim=(0, axis_limits(shown["co2"], designs["co2"])[1]),
    )
    axes.set_xlabel(typeset.wrap(with_unit("Required or measured strength", legend), 300))
    axes.grid()
    dot = legend_handle(color=GREY, marker="o", linestyle="", markeredgewidth=0)
    figure.add_legend(
        [(legend_handle(**front_style), "Designed mix, 5% risk"), (dot, "One test of a mix")]
    )
    figure.add_note(sample_note, "A designed mix is a proposal for a trial batch.")
    return figure
