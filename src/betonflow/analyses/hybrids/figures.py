"""Figures of the tuned ensembles: REC curves, CPU time, and the progress of the searches."""

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import number, score_name, with_unit
from betonflow.plots.marks import (
    Style,
    axis_limits,
    legend_handle,
    model_line,
    model_marker,
    plain_log_ticks,
)
from betonflow.plots.printed import PAGE_WIDTH, PrintedFigure, panel_grid, title_panels
from betonflow.plots.scores import direction_title

_PART_TITLES = {"train": "Training rows", "test": "Test rows"}
_COST_SCORES = ("r2", "rmse", "mae")
_SHORTEST_SECONDS = 1e-3


def rec(curves: pd.DataFrame, scores: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw regression error characteristic (REC) curves for the training and the test rows."""
    figure = PrintedFigure(PAGE_WIDTH, 88)
    cells = figure.add_gridspec(2, 2, height_ratios=(3.2, 1))
    panels = [figure.add_subplot(cells[0, column]) for column in range(2)]
    areas = scores.set_index(["model", "part"])["rec_auc"]
    for column, (axes, part) in enumerate(zip(panels, _PART_TITLES, strict=True)):
        lines = []
        labels = []
        for model, curve in curves[curves["part"] == part].groupby("model", sort=False):
            lines += axes.plot(curve["tolerance"], 100 * curve["share"], **model_line(model))
            labels.append(f"{model_info(model).label}: {number(areas[model, part], 4, like=1)}")
        axes.set_xlabel(typeset.wrap(with_unit("Tolerance on the absolute error", legend), 210))
        axes.set(ylabel="Rows within the tolerance (%)", ylim=(0, 102))
        axes.margins(x=0)
        axes.grid()
        # The legend goes below the panel, where a poor model's curve cannot run through it.
        below = figure.add_subplot(cells[1, column])
        below.set_axis_off()
        area_legend = below.legend(
            lines, labels, title="AUC", ncols=2, loc="center right", columnspacing=0.8
        )
        area_legend.set_in_layout(False)
    title_panels(panels, _PART_TITLES.values())
    return figure


def cost(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each model's test scores against its CPU time."""
    figure = PrintedFigure(PAGE_WIDTH, 56)
    panels = panel_grid(figure, 3, 3)
    seconds = table["seconds"].clip(lower=_SHORTEST_SECONDS)
    for axes, score in zip(panels, _COST_SCORES, strict=True):
        for model, time, value in zip(table["model"], seconds, table[score], strict=True):
            axes.plot(time, value, **model_marker(model))
        axes.set(xscale="log", xlim=(seconds.min() / 1.6, seconds.max() * 1.6))
        plain_log_ticks(axes.xaxis)
        axes.set_xlabel("CPU time (s, log scale)")
        axes.set_ylabel(typeset.wrap(f"Test {score_name(score, legend)}", 120))
        axes.margins(y=0.1)
        axes.grid()
    title_panels(panels, map(direction_title, _COST_SCORES))
    figure.add_legend(
        [(legend_handle(**model_marker(m)), model_info(m).label) for m in table["model"]], columns=4
    )
    return figure


_OPENING_EVALUATIONS = 5
_COUNT_LABELS = {"evaluations": "Evaluations asked for", "fits": "Distinct fits made"}


def search_convergence(curves: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each search's best RMSE so far, against evaluations and against distinct fits."""
    learners = curves.groupby(curves["model"].map(lambda m: model_info(m).learner), sort=False)
    figure = PrintedFigure(PAGE_WIDTH, 54 * len(learners))
    panels = panel_grid(figure, 2 * len(learners), 2)
    for row, (_, learner_curves) in enumerate(learners):
        # The first few evaluations can be very poor, so they do not set the y limits.
        opening = learner_curves[learner_curves["evaluations"] <= _OPENING_EVALUATIONS].groupby(
            ["model", "seed"]
        )
        ends = learner_curves.groupby(["model", "seed"])["best"].min()
        limits = axis_limits(ends, opening["best"].min(), margin=0.08)
        if learner_curves["best"].max() > limits[1]:
            figure.add_note(
                f"The first {_OPENING_EVALUATIONS - 1} evaluations may lie above the axes."
            )
        for axes, count in zip(panels[2 * row :], _COUNT_LABELS, strict=False):
            for (model, _), curve in learner_curves.groupby(["model", "seed"], sort=False):
                line: Style = model_line(model)
                axes.plot(curve[count], curve["best"], drawstyle="steps-post", **line)
                axes.plot(*curve[[count, "best"]].iloc[-1], **model_marker(model))
            axes.set(xscale="log", xlim=(0.9, 1.3 * np.max(learner_curves[count])), ylim=limits)
            plain_log_ticks(axes.xaxis)
            axes.set_xlabel(f"{_COUNT_LABELS[count]} (log scale)")
            axes.set_ylabel(typeset.wrap(with_unit("Best 3-fold RMSE", legend), 115))
            axes.grid()
    title_panels(
        panels, [model_info(learner).label for learner, _ in learners for _ in _COUNT_LABELS]
    )
    models = curves["model"].unique()
    handles = [legend_handle(**model_marker(m) | model_line(m)) for m in models]
    figure.add_legend(
        [(h, model_info(m).label) for h, m in zip(handles, models, strict=True)],
        columns=len(learners),
    )
    figure.add_note("A marker ends each search.")
    return figure


def gaps(values: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw how far each search is above the best RMSE of the whole grid, against the fits made."""
    learners = values.groupby(values["model"].map(lambda m: model_info(m).learner), sort=False)
    figure = PrintedFigure(PAGE_WIDTH, 62)
    panels = panel_grid(figure, len(learners), 2)
    for axes, (_, learner_gaps) in zip(panels, learners, strict=True):
        for model, curve in learner_gaps.groupby("model", sort=False):
            band: Style = {"color": model_info(model).colour, "alpha": 0.14, "linewidth": 0}
            axes.fill_between(curve["fits"], 100 * curve["low"], 100 * curve["high"], **band)
            axes.plot(curve["fits"], 100 * curve["gap"], **model_line(model))
            axes.plot(
                curve["fits"].iloc[-1],
                100 * curve["gap"].iloc[-1],
                clip_on=False,
                **model_marker(model),
            )
        axes.set(xscale="log", xlim=(0.9, 1.3 * learner_gaps["fits"].max()))
        axes.set_ylim(
            0,
            110
            * learner_gaps["high"][learner_gaps["fits"] >= min(5, learner_gaps["fits"].max())].max()
            or 1,
        )
        plain_log_ticks(axes.xaxis)
        axes.set(xlabel=f"{_COUNT_LABELS['fits']} (log scale)", ylabel="RMSE above the optimum (%)")
        axes.grid()
    title_panels(panels, [model_info(learner).label for learner, _ in learners])
    models = values["model"].unique()
    figure.add_legend(
        [(legend_handle(**model_marker(m) | model_line(m)), model_info(m).label) for m in models],
        columns=2,
    )
    figure.add_note("Lines are medians over the seeds, and bands span the middle half.")
    return figure
