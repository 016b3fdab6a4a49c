"""The variants seed by seed, the fusion's test rows, and the DE's convergence."""

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.evaluation import metrics
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import in_unit, model_heading, score_name
from betonflow.plots.marks import (
    DASHES,
    GREY,
    INK,
    Look,
    axis_limits,
    legend_handle,
    model_dot,
    model_line,
    plain_log,
    round_ticks,
    sample_points,
)
from betonflow.plots.predictions import scatter_key, scatter_panel
from betonflow.plots.printed import COLUMN, PAGE, PrintedFigure, grid, letter, name_rows

_SMALLEST_GAP = 1e-4


def _exactness(curves: pd.DataFrame) -> str:
    interpolated = curves.groupby("seed", sort=False)["interpolated"].first()
    if not interpolated.any():
        return "All values are exact."
    sentence = "Values are interpolated; each winner was then checked against its exact value."
    exact = ", ".join(map(str, interpolated.index[~interpolated]))
    return f"{sentence} Seeds whose values are all exact: {exact}." if exact else sentence


def evolution(curves: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Seeds differ by more than a search gains, so a second panel shows the gain alone."""
    model = curves["model"].iloc[0]
    figure = PrintedFigure(PAGE, 60, model_heading(model, legend))
    scores, gaps = grid(figure, 2, 2)
    seeds = curves.groupby("seed", sort=False)
    named, entries = len(seeds) <= len(DASHES), []
    for position, (seed, curve) in enumerate(seeds):
        style: Look = model_line(model) | {"drawstyle": "steps-post"}
        style |= {"linestyle": DASHES[position]} if named else {"linewidth": 0.6}
        gap = 100 * (curve["best"] / curve["best"].iloc[-1] - 1)
        (line,) = scores.plot(curve["evaluations"], curve["best"], **style)
        gaps.plot(curve["evaluations"], gap.clip(lower=_SMALLEST_GAP / 10), **style)
        entries.append((line, f"Seed {seed}"))
    scores.set_ylabel(typeset.wrap(in_unit("Best cross-validated RMSE", legend), 130))
    gaps.set(yscale="log", ylabel="Above the final RMSE (%)")
    gaps.set_ylim(_SMALLEST_GAP, max(1, gaps.get_ylim()[1]))
    plain_log(gaps.yaxis)
    for axes in (scores, gaps):
        axes.set(xscale="log", xlabel="Evaluations (log scale)")
        axes.set_xlim(curves["evaluations"].min() / 1.15, curves["evaluations"].max() * 1.15)
        plain_log(axes.xaxis)
        axes.grid()
    letter([scores, gaps], ["Best so far", "Still to be gained, on a log scale"])
    figure.key(entries if named else [(entries[0][0], f"One of {len(seeds)} seeds")])
    figure.note(_exactness(curves))
    return figure


def paired_by_seed(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    models = list(table["model"].unique())
    rmse = table.pivot(index="model", columns="seed", values="rmse").loc[models]
    figure = PrintedFigure(COLUMN, 14 + 9 * len(models))
    axes, rows = figure.add_subplot(), np.arange(len(models))
    name_rows(axes, [typeset.wrap(model_info(model).label, 62) for model in models])
    joined: Look = {"color": GREY, "linewidth": 0.5}
    mean: Look = {
        "color": INK,
        "marker": "|",
        "markersize": 13,
        "markeredgewidth": 1.4,
        "linestyle": "",
    }
    axes.plot(rmse.to_numpy(), rows, **joined)
    for row, model in enumerate(models):
        axes.plot(rmse.loc[model], np.full(rmse.shape[1], row), **model_dot(model))
    axes.plot(rmse.mean(axis=1), rows, **mean)
    axes.set_xlabel(typeset.wrap(f"Test {score_name('rmse', legend)}", 160))
    seeds = f"Mean of {rmse.shape[1]} seeds" if rmse.shape[1] > 1 else "Mean"
    figure.key(
        [(legend_handle(**joined), "One seed"), (legend_handle(**mean | {"markersize": 8}), seeds)]
    )
    return figure


MAX_SPECIMENS = 250


def by_specimen(predictions: pd.DataFrame, legend: Legend) -> PrintedFigure:
    model = predictions["model"].iloc[0]
    colour = model_info(model).colour
    figure = PrintedFigure(PAGE, 76, model_heading(model, legend))
    cells = figure.add_gridspec(2, 2, width_ratios=(1.7, 1), height_ratios=(1.7, 1))
    values, errors, scatter = (
        figure.add_subplot(c) for c in (cells[0, 0], cells[1, 0], cells[:, 1])
    )

    shown = sample_points(predictions, MAX_SPECIMENS)[0].sort_values("measured", kind="stable")
    order = np.arange(1, len(shown) + 1)
    dot: Look = {"marker": "o", "linestyle": "", "markersize": 3 if len(shown) < 130 else 2}
    measured: Look = dot | {"color": INK, "markerfacecolor": "none", "markeredgewidth": 0.5}
    predicted: Look = dot | {"color": colour, "markeredgewidth": 0}
    values.vlines(order, shown["measured"], shown["predicted"], color=GREY, linewidth=0.4)
    values.plot(order, shown["measured"], **measured)
    values.plot(order, shown["predicted"], **predicted)
    values.set_ylabel(typeset.wrap(in_unit("Measured, predicted", legend), 105))
    values.tick_params(labelbottom=False)
    error = shown["predicted"] - shown["measured"]
    errors.vlines(order, 0, error, color=colour, linewidth=min(4, 190 / len(shown)))
    errors.axhline(0, color=INK, linewidth=0.6)
    errors.set_xlabel("Test specimen, in order of measured value")
    errors.set_ylabel(typeset.wrap(in_unit("Error", legend), 60))
    for axes in (values, errors):
        ticks = [tick for tick in round_ticks(1, len(shown), 7) if tick.is_integer()]
        axes.set(xticks=ticks, xlim=axis_limits(order, margin=0.02))
    figure.align_ylabels([values, errors])
    sample = "(a) and (b) show a seeded sample of {} of {} specimens."
    if len(shown) < len(predictions):
        figure.note(sample.format(len(shown), f"{len(predictions):,}"))

    scores = metrics.scores(predictions["measured"], predictions["predicted"])
    limits = axis_limits(predictions["measured"], predictions["predicted"])
    scatter_panel(figure, scatter, predictions, scores, limits, legend)
    titles = ["Each test specimen", "Predicted minus measured", "Predicted against measured"]
    letter([values, errors, scatter], titles)
    figure.key([(legend_handle(**measured), "Measured"), (legend_handle(**predicted), "Predicted")])
    figure.key(scatter_key())
    return figure
