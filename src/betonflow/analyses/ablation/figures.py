"""Figures of the ablation: RMSE by seed, the fusion's test rows, and the DE's convergence."""

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.evaluation import metrics
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import model_heading, score_name, with_unit
from betonflow.plots.marks import (
    DASHES,
    GREY,
    INK,
    Style,
    axis_limits,
    legend_handle,
    model_line,
    model_marker,
    plain_log_ticks,
    round_ticks,
    sample_points,
)
from betonflow.plots.predictions import scatter_legend, scatter_panel
from betonflow.plots.printed import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    PrintedFigure,
    label_rows,
    panel_grid,
    title_panels,
)

_SMALLEST_GAP = 1e-4


def _interpolation_note(curves: pd.DataFrame) -> str:
    """Return a footnote on whether the DE's fitness values were exact or interpolated."""
    interpolated = curves.groupby("seed", sort=False)["interpolated"].first()
    if not interpolated.any():
        return "All values are exact."
    sentence = "Values are interpolated; each winner was then checked against its exact value."
    exact = ", ".join(map(str, interpolated.index[~interpolated]))
    return f"{sentence} Seeds whose values are all exact: {exact}." if exact else sentence


def de_convergence(curves: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw the convergence of the differential evolution, with one curve for each seed.

    The seeds differ by more than a search improves, so a second panel shows each curve relative to
    its final RMSE.
    """
    model = curves["model"].iloc[0]
    figure = PrintedFigure(PAGE_WIDTH, 60, model_heading(model, legend))
    scores, gaps = panel_grid(figure, 2, 2)
    seeds = curves.groupby("seed", sort=False)
    label_each_seed = len(seeds) <= len(DASHES)
    entries = []
    for position, (seed, curve) in enumerate(seeds):
        style: Style = model_line(model) | {"drawstyle": "steps-post"}
        style |= {"linestyle": DASHES[position]} if label_each_seed else {"linewidth": 0.6}
        gap = 100 * (curve["best"] / curve["best"].iloc[-1] - 1)
        (line,) = scores.plot(curve["evaluations"], curve["best"], **style)
        gaps.plot(curve["evaluations"], gap.clip(lower=_SMALLEST_GAP / 10), **style)
        entries.append((line, f"Seed {seed}"))
    scores.set_ylabel(typeset.wrap(with_unit("Best cross-validated RMSE", legend), 130))
    gaps.set(yscale="log", ylabel="Above the final RMSE (%)")
    gaps.set_ylim(_SMALLEST_GAP, max(1, gaps.get_ylim()[1]))
    plain_log_ticks(gaps.yaxis)
    for axes in (scores, gaps):
        axes.set(xscale="log", xlabel="Evaluations (log scale)")
        axes.set_xlim(curves["evaluations"].min() / 1.15, curves["evaluations"].max() * 1.15)
        plain_log_ticks(axes.xaxis)
        axes.grid()
    title_panels([scores, gaps], ["Best so far", "Still to be gained, on a log scale"])
    figure.add_legend(
        entries if label_each_seed else [(entries[0][0], f"One of {len(seeds)} seeds")]
    )
    figure.add_note(_interpolation_note(curves))
    return figure


def paired_by_seed(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each variant's test RMSE at every seed, with a line joining the points of one seed."""
    models = list(table["model"].unique())
    rmse = table.pivot(index="model", columns="seed", values="rmse").loc[models]
    figure = PrintedFigure(COLUMN_WIDTH, 14 + 9 * len(models))
    axes = figure.add_subplot()
    rows = np.arange(len(models))
    label_rows(axes, [typeset.wrap(model_info(model).label, 62) for model in models])
    seed_style: Style = {"color": GREY, "linewidth": 0.5}
    mean_style: Style = {
        "color": INK,
        "marker": "|",
        "markersize": 13,
        "markeredgewidth": 1.4,
        "linestyle": "",
    }
    axes.plot(rmse.to_numpy(), rows, **seed_style)
    for row, model in enumerate(models):
        axes.plot(rmse.loc[model], np.full(rmse.shape[1], row), **model_marker(model))
    axes.plot(rmse.mean(axis=1), rows, **mean_style)
    axes.set_xlabel(typeset.wrap(f"Test {score_name('rmse', legend)}", 160))
    mean_label = f"Mean of {rmse.shape[1]} seeds" if rmse.shape[1] > 1 else "Mean"
    figure.add_legend(
        [
            (legend_handle(**seed_style), "One seed"),
            (legend_handle(**mean_style | {"markersize": 8}), mean_label),
        ]
    )
    return figure


MAX_SPECIMENS = 250


def by_specimen(predictions: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each test specimen's measured value, prediction and error, beside a scatter plot."""
    model = predictions["model"].iloc[0]
    colour = model_info(model).colour
    figure = PrintedFigure(PAGE_WIDTH, 76, model_heading(model, legend))
    cells = figure.add_gridspec(2, 2, width_ratios=(1.7, 1), height_ratios=(1.7, 1))
    value_axes, error_axes, scatter_axes = (
        figure.add_subplot(c) for c in (cells[0, 0], cells[1, 0], cells[:, 1])
    )

    shown = sample_points(predictions, MAX_SPECIMENS)[0].sort_values("measured", kind="stable")
    order = np.arange(1, len(shown) + 1)
    dot: Style = {"marker": "o", "linestyle": "", "markersize": 3 if len(shown) < 130 else 2}
    measured_style: Style = dot | {"color": INK, "markerfacecolor": "none", "markeredgewidth": 0.5}
    predicted_style: Style = dot | {"color": colour, "markeredgewidth": 0}
    value_axes.vlines(order, shown["measured"], shown["predicted"], color=GREY, linewidth=0.4)
    value_axes.plot(order, shown["measured"], **measured_style)
    value_axes.plot(order, shown["predicted"], **predicted_style)
    value_axes.set_ylabel(typeset.wrap(with_unit("Measured, predicted", legend), 105))
    value_axes.tick_params(labelbottom=False)
    error = shown["predicted"] - shown["measured"]
    error_axes.vlines(order, 0, error, color=colour, linewidth=min(4, 190 / len(shown)))
    error_axes.axhline(0, color=INK, linewidth=0.6)
    error_axes.set_xlabel("Test specimen, in order of measured value")
    error_axes.set_ylabel(typeset.wrap(with_unit("Error", legend), 60))
    for axes in (value_axes, error_axes):
        ticks = [tick for tick in round_ticks(1, len(shown), 7) if tick.is_integer()]
        axes.set(xticks=ticks, xlim=axis_limits(order, margin=0.02))
    figure.align_ylabels([value_axes, error_axes])
    sample_note = "(a) and (b) show a seeded sample of {} of {} specimens."
    if len(shown) < len(predictions):
        figure.add_note(sample_note.format(len(shown), f"{len(predictions):,}"))

    scores = metrics.scores(predictions["measured"], predictions["predicted"])
    limits = axis_limits(predictions["measured"], predictions["predicted"])
    scatter_panel(figure, scatter_axes, predictions, scores, limits, legend)
    titles = ["Each test specimen", "Predicted minus measured", "Predicted against measured"]
    title_panels([value_axes, error_axes, scatter_axes], titles)
    figure.add_legend(
        [
            (legend_handle(**measured_style), "Measured"),
            (legend_handle(**predicted_style), "Predicted"),
        ]
    )
    figure.add_legend(scatter_legend())
    return figure
