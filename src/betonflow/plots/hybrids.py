"""The tree models' REC curves, and what their accuracy cost."""

import pandas as pd

from betonflow.models.catalog import MODELS
from betonflow.plots import text
from betonflow.plots.marks import model_dot, model_line, plain_log, swatch
from betonflow.plots.sheet import PAGE, Sheet, grid, letter
from betonflow.plots.wording import in_unit, number, score_name
from betonflow.study import Legend

_PARTS = {"train": "Training rows", "test": "Test rows"}
_SHORTEST_SECONDS = 1e-3


def rec(curves: pd.DataFrame, scores: pd.DataFrame, legend: Legend) -> Sheet:
    sheet = Sheet(PAGE, 88)
    cells = sheet.add_gridspec(2, 2, height_ratios=(3.2, 1))
    panels = [sheet.add_subplot(cells[0, column]) for column in range(2)]
    areas = scores.set_index(["model", "part"])["rec_auc"]
    for column, (axes, part) in enumerate(zip(panels, _PARTS, strict=True)):
        lines, labels = [], []
        for model, curve in curves[curves["part"] == part].groupby("model", sort=False):
            lines += axes.plot(curve["tolerance"], 100 * curve["share"], **model_line(model))
            labels.append(f"{MODELS[model].label}: {number(areas[model, part], 4, like=1)}")
        axes.set_xlabel(text.wrap(in_unit("Tolerance on the absolute error", legend), 210))
        axes.set(ylabel="Rows within the tolerance (%)", ylim=(0, 102))
        axes.margins(x=0)
        axes.grid()
        # A poor model's curve would run through a key inside the panel.
        below = sheet.add_subplot(cells[1, column])
        below.set_axis_off()
        key = below.legend(
            lines, labels, title="AUC", ncols=2, loc="center right", columnspacing=0.8
        )
        key.set_in_layout(False)
    letter(panels, _PARTS.values())
    return sheet


def cost(table: pd.DataFrame, legend: Legend) -> Sheet:
    sheet = Sheet(PAGE, 56)
    panels = grid(sheet, 3, 3)
    seconds = table["seconds"].clip(lower=_SHORTEST_SECONDS)
    for axes, score in zip(panels, ("r2", "rmse", "mae"), strict=True):
        for model, time, value in zip(table["model"], seconds, table[score], strict=True):
            axes.plot(time, value, **model_dot(model))
        axes.set(xscale="log", xlim=(seconds.min() / 1.6, seconds.max() * 1.6))
        plain_log(axes.xaxis)
        axes.set_xlabel("CPU time (s, log scale)")
        axes.set_ylabel(text.wrap(f"Test {score_name(score, legend)}", 120))
        axes.margins(y=0.1)
        axes.grid()
    letter(panels, ["Higher is better", "Lower is better", "Lower is better"])
    sheet.key([(swatch(**model_dot(m)), MODELS[m].label) for m in table["model"]], columns=4)
    return sheet
