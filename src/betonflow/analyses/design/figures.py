"""The least CO₂ against the required strength."""

import pandas as pd

from betonflow.config.study import Legend
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import in_unit
from betonflow.plots.marks import (
    GREY,
    Look,
    axis_limits,
    legend_handle,
    sample_points,
    scatter_style,
)
from betonflow.plots.printed import WIDE, PrintedFigure, placeholder_figure
from betonflow.predictor.refusals import amount_unit


def front(designs: pd.DataFrame, tested: pd.DataFrame, legend: Legend) -> PrintedFigure:
    if "co2" not in designs:
        return placeholder_figure("No mix can be designed from these tests.")
    when = f" at age {designs[legend.age.column].iloc[0]:g}" if legend.age else ""
    figure = PrintedFigure(WIDE, 80, f"{legend.target.name}{when}: least CO₂")
    axes, (shown, sampled) = figure.add_subplot(), sample_points(tested)
    axes.scatter(shown["measured"], shown["co2"], c=GREY, **scatter_style(len(shown)))
    line: Look = {"color": model_info("blend").colour, "marker": "o"}
    axes.plot(designs["specified"], designs["co2"], **line)
    volume = (amount_unit(legend.inputs) or "").partition("/")[2]
    axes.set(
        ylabel=f"Indicative CO₂e (kg/{volume})",
        ylim=(0, axis_limits(shown["co2"], designs["co2"])[1]),
    )
    axes.set_xlabel(typeset.wrap(in_unit("Required or measured strength", legend), 300))
    axes.grid()
    dot = legend_handle(color=GREY, marker="o", linestyle="", markeredgewidth=0)
    figure.key([(legend_handle(**line), "Designed mix, 5% risk"), (dot, "One test of a mix")])
    figure.note(sampled, "A designed mix is a proposal for a trial batch.")
    return figure
