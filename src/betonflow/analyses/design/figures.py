"""The least CO₂ against the required strength."""

import pandas as pd

from betonflow.config.study import Legend
from betonflow.models.catalog import traits
from betonflow.plots import typeset
from betonflow.plots.labels import in_unit
from betonflow.plots.marks import GREY, Look, cloud, padded, swatch, thinned
from betonflow.plots.printed import WIDE, PrintedFigure, explain_absence
from betonflow.predictor.refusals import amount_unit


def front(designs: pd.DataFrame, tested: pd.DataFrame, legend: Legend) -> PrintedFigure:
    if "co2" not in designs:
        return explain_absence("No mix can be designed from these tests.")
    when = f" at age {designs[legend.age.column].iloc[0]:g}" if legend.age else ""
    figure = PrintedFigure(WIDE, 80, f"{legend.target.name}{when}: least CO₂")
    axes, (shown, sampled) = figure.add_subplot(), thinned(tested)
    axes.scatter(shown["measured"], shown["co2"], c=GREY, **cloud(len(shown)))
    line: Look = {"color": traits("blend").colour, "marker": "o"}
    axes.plot(designs["specified"], designs["co2"], **line)
    volume = (amount_unit(legend.inputs) or "").partition("/")[2]
    axes.set(
        ylabel=f"Indicative CO₂e (kg/{volume})", ylim=(0, padded(shown["co2"], designs["co2"])[1])
    )
    axes.set_xlabel(typeset.wrap(in_unit("Required or measured strength", legend), 300))
    axes.grid()
    dot = swatch(color=GREY, marker="o", linestyle="", markeredgewidth=0)
    figure.key([(swatch(**line), "Designed mix, 5% risk"), (dot, "One test of a mix")])
    figure.note(sampled, "A designed mix is a proposal for a trial batch.")
    return figure
