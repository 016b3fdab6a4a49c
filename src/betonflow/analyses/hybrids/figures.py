"""The tree models' REC curves, and what their accuracy cost."""

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import in_unit, number, score_name
from betonflow.plots.marks import Look, axis_limits, legend_handle, model_dot, model_line, plain_log
from betonflow.plots.printed import PAGE, PrintedFigure, grid, letter
from betonflow.plots.scores import better

_PARTS = {"train": "Training rows", "test": "Test rows"}
_COSTED = ("r2", "rmse", "mae")
_SHORTEST_SECONDS = 1e-3


def rec(curves: pd.DataFrame, scores: pd.DataFrame, legend: Legend) -> PrintedFigure:
    figure = PrintedFigure(PAGE, 88)
    cells = figure.add_gridspec(2, 2, height_ratios=(3.2, 1))
    panels = [figure.add_subplot(cells[0, column]) for column in range(2)]
    areas = scores.set_index(["model", "part"])["rec_auc"]
    for column, (axes, part) in enumerate(zip(panels, _PARTS, strict=True)):
        lines, labels = [], []
        for model, curve in curves[curves["part"] == part].groupby("model", sort=False):
            lines += axes.plot(curve["tolerance"], 100 * curve["share"], **model_line(model))
            labels.append(f"{model_info(model).label}: {number(areas[model, part], 4, like=1)}")
        axes.set_xlabel(typeset.wrap(in_unit("Tolerance on the absolute error", legend), 210))
        axes.set(ylabel="Rows within the tolerance (%)", ylim=(0, 102))
        axes.margins(x=0)
        axes.grid()
        # A poor model's curve would run through a key inside the panel.
        below = figure.add_subplot(cells[1, column])
        below.set_axis_off()
        key = below.legend(
            lines, labels, title="AUC", ncols=2, loc="center right", columnspacing=0.8
        )
        key.set_in_layout(False)
    letter(panels, _PARTS.values())
    return figure


def cost(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    figure = PrintedFigure(PAGE, 56)
    panels = grid(figure, 3, 3)
    seconds = table["seconds"].clip(lower=_SHORTEST_SECONDS)
    for axes, score in zip(panels, _COSTED, strict=True):
        for model, time, value in zip(table["model"], seconds, table[score], strict=True):
            axes.plot(time, value, **model_dot(model))
        axes.set(xscale="log", xlim=(seconds.min() / 1.6, seconds.max() * 1.6))
        plain_log(axes.xaxis)
        axes.set_xlabel("CPU time (s, log scale)")
        axes.set_ylabel(typeset.wrap(f"Test {score_name(score, legend)}", 120))
        axes.margins(y=0.1)
        axes.grid()
    letter(panels, map(better, _COSTED))
    figure.key(
        [(legend_handle(**model_dot(m)), model_info(m).label) for m in table["model"]], columns=4
    )
    return figure


_OPENING_EVALUATIONS = 5
_COUNTS = {"evaluations": "Evaluations asked for", "fits": "Distinct fits made"}


def swarms(curves: pd.DataFrame, legend: Legend) -> PrintedFigure:
    learners = curves.groupby(curves["model"].map(lambda m: model_info(m).learner), sort=False)
    figure = PrintedFigure(PAGE, 54 * len(learners))
    panels = grid(figure, 2 * len(learners), 2)
    for row, (_, own) in enumerate(learners):
        opening = own[own["evaluations"] <= _OPENING_EVALUATIONS].groupby(["model", "seed"])
        ends = own.groupby(["model", "seed"])["best"].min()
        limits = axis_limits(ends, opening["best"].min(), margin=0.08)
        if own["best"].max() > limits[1]:
            figure.note(f"The first {_OPENING_EVALUATIONS - 1} evaluations may lie above the axes.")
        for axes, count in zip(panels[2 * row :], _COUNTS, strict=False):
            for (model, _), curve in own.groupby(["model", "seed"], sort=False):
                line: Look = model_line(model)
                axes.plot(curve[count], curve["best"], drawstyle="steps-post", **line)
                axes.plot(*curve[[count, "best"]].iloc[-1], **model_dot(model))
            axes.set(xscale="log", xlim=(0.9, 1.3 * np.max(own[count])), ylim=limits)
            plain_log(axes.xaxis)
            axes.set_xlabel(f"{_COUNTS[count]} (log scale)")
            axes.set_ylabel(typeset.wrap(in_unit("Best 3-fold RMSE", legend), 115))
            axes.grid()
    letter(panels, [model_info(learner).label for learner, _ in learners for _ in _COUNTS])
    models = curves["model"].unique()
    handles = [legend_handle(**model_dot(m) | model_line(m)) for m in models]
    figure.key(
        [(h, model_info(m).label) for h, m in zip(handles, models, strict=True)],
        columns=len(learners),
    )
    figure.note("A marker ends each search.")
    return figure


def gaps(values: pd.DataFrame, legend: Legend) -> PrintedFigure:
    learners = values.groupby(values["model"].map(lambda m: model_info(m).learner), sort=False)
    figure = PrintedFigure(PAGE, 62)
    panels = grid(figure, len(learners), 2)
    for axes, (_, own) in zip(panels, learners, strict=True):
        for model, curve in own.groupby("model", sort=False):
            band: Look = {"color": model_info(model).colour, "alpha": 0.14, "linewidth": 0}
            axes.fill_between(curve["fits"], 100 * curve["low"], 100 * curve["high"], **band)
            axes.plot(curve["fits"], 100 * curve["gap"], **model_line(model))
            axes.plot(
                curve["fits"].iloc[-1],
                100 * curve["gap"].iloc[-1],
                clip_on=False,
                **model_dot(model),
            )
        axes.set(xscale="log", xlim=(0.9, 1.3 * own["fits"].max()))
        axes.set_ylim(0, 110 * own["high"][own["fits"] >= min(5, own["fits"].max())].max() or 1)
        plain_log(axes.xaxis)
        axes.set(xlabel=f"{_COUNTS['fits']} (log scale)", ylabel="RMSE above the optimum (%)")
        axes.grid()
    letter(panels, [model_info(learner).label for learner, _ in learners])
    models = values["model"].unique()
    figure.key(
        [(legend_handle(**model_dot(m) | model_line(m)), model_info(m).label) for m in models],
        columns=2,
    )
    figure.note("Lines are medians over the seeds, and bands span the middle half.")
    return figure
