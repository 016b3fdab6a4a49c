"""A flow chart of the workflow. A test checks its steps and arrows against the rule files."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.patches import FancyBboxPatch

from betonflow.config.study import ANALYSES, Legend
from betonflow.plots import typeset
from betonflow.plots.marks import GREY, INK
from betonflow.plots.printed import PAGE_WIDTH, PrintedFigure
from betonflow.plots.typeset import POINTS_PER_MM


class Step(NamedTuple):
    """One box of the flow chart.

    `place` is (row, left edge, right edge) on a grid of four columns. `rules` lists the rules or
    whole rule files that the box stands for, separated by spaces.
    """

    title: str
    place: tuple[int, int, int]
    rules: str
    text: str


STEPS = {
    "read": Step("Table of tests", (0, 0, 4), "generate_rows ingest_data read_predictions",
                 "Check every cell, and group the rows into mixes and sources"),
    "describe": Step("Description", (1, 0, 1), "data",
                     "Statistics, correlations and distributions"),
    "split": Step("Splits", (1, 1, 4), "split_rows",
                  "Random holdouts, as in the papers; folds of random rows, of whole mixes and of "
                  "whole sources"),
    "tune": Step("Tuning, inside the training rows", (2, 1, 4),
                 "tune_model fit_grid",
                 "Differential evolution (DE) for the LSSVM; grasshopper (GO), northern goshawk "
                 "(NG) and random search for Extra Trees and CatBoost"),
    "fit": Step("Fitting", (3, 0, 4),
                "fit_model fit_fold fit_blend_fold fit_fewer repeat_searches",
                "LSSVM and its residual fusion, Extra Trees, CatBoost, baselines and the blend"),
    "holdouts": Step("Test scores", (4, 0, 1), "split_sweep ablation seeds baselines hybrids",
                     "Training shares, ablation, seeds, baselines and tuned ensembles"),
    "explain": Step("Explanation", (4, 1, 2), "explain",
                    "SHAP values, ICE curves and interactions"),
    "validate": Step("Validation", (4, 2, 3), "validation errors summary",
                     "Error and interval coverage on held-out tests"),
    "save": Step("Predictor", (4, 3, 4), "predictor",
                 "The model fitted on all rows, with its calibrated intervals"),
    "report": Step("Reports", (5, 0, 3), "papers report",
                   "Tables, figures and findings, and the papers' claims tested on these data"),
    "design": Step("Mix design", (5, 3, 4), "design",
                   "Least CO₂ for each strength, and a back-test"),
}  # fmt: skip
ARROWS = [
    *[("read", "describe"), ("read", "split"), ("split", "tune"), ("tune", "fit")],
    *[("fit", step) for step in ("holdouts", "explain", "validate", "save")],
    ("save", "design"),
    *[(step, "report") for step in ("holdouts", "explain", "validate")],
]
# In mm.
_ROW_SPACING = 19
_BOX_HEIGHT = 13.5
_BOX_GAP = 4


def flow_chart(analyses: Sequence[str], legend: Legend) -> PrintedFigure:
    """Draw the flow chart. A step is greyed out if the study runs none of its analyses."""
    column_width = PAGE_WIDTH / 4
    last_row = max(step.place[0] for step in STEPS.values())
    height = last_row * _ROW_SPACING + _BOX_HEIGHT + 2
    figure = PrintedFigure(PAGE_WIDTH, height + 2)
    axes = figure.add_subplot(xlim=(1, PAGE_WIDTH - 1), ylim=(height - 1, -1))
    axes.set_axis_off()
    skipped = set(ANALYSES) - set(analyses)
    for step in STEPS.values():
        is_run = not set(step.rules.split()) <= skipped
        row, start, end = step.place
        left, top = start * column_width + _BOX_GAP / 2, row * _ROW_SPACING
        width = (end - start) * column_width - _BOX_GAP
        text_colour = INK if is_run else GREY
        fill, edge = ("#E3F0F8", "#0072B2") if is_run else ("white", GREY)
        shape = "round,pad=0,rounding_size=1.2"
        axes.add_patch(FancyBboxPatch((left, top), width, _BOX_HEIGHT, shape, fc=fill, ec=edge))
        text = typeset.wrap(step.text, (width - 2) * POINTS_PER_MM)
        middle = left + width / 2
        axes.text(
            middle,
            top + 2.7,
            step.title,
            ha="center",
            va="center",
            weight="bold",
            color=text_colour,
        )
        axes.text(middle, top + 8.6, text, ha="center", va="center", color=text_colour)
        if not is_run:
            figure.add_note("Pale steps are not part of this study's run.")
    arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    for first, second in ((STEPS[a].place, STEPS[b].place) for a, b in ARROWS):
        x = column_width * (max(first[1], second[1]) + min(first[2], second[2])) / 2
        ends = (x, second[0] * _ROW_SPACING), (x, first[0] * _ROW_SPACING + _BOX_HEIGHT)
        axes.annotate("", *ends, arrowprops=arrow)
    return figure
