"""Predictions beside measurements."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from betonflow.evaluation import metrics
from betonflow.models.catalog import MODELS
from betonflow.plots import text
from betonflow.plots.marks import GREY, INK, PALE, Look, cloud, padded, round_ticks, swatch, thinned
from betonflow.plots.sheet import PAGE, Sheet, grid, letter
from betonflow.plots.wording import amount, in_unit, model_heading, plain, score_value
from betonflow.study import Legend

BAND = 0.2
MAX_SPECIMENS = 250
PART_NAMES = {"train": "training rows", "test": "test rows"}
_EQUAL: Look = {"color": GREY, "linewidth": 0.8}
_FITTED: Look = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 2))}


def _key() -> list[tuple[Any, str]]:
    band = Patch(color=PALE), f"±{BAND:.0%} of the measurement"
    return [(swatch(**_EQUAL), "1:1 line"), (swatch(**_FITTED), "Fitted line"), band]


def square(axes: Axes, limits: tuple[float, float], x: str, y: str, legend: Legend) -> None:
    """Equal axes in the target's unit, with the 1:1 line."""
    axes.plot(limits, limits, **_EQUAL)
    ticks = round_ticks(*limits, 5)
    while len(ticks) > 2 and len(ticks) * (text.width(*map(plain, ticks)) + 4) > 85:
        ticks = ticks[::2]
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits, box_aspect=1, anchor="N")
    axes.set_xlabel(text.wrap(in_unit(x, legend), 95))
    axes.set_ylabel(text.wrap(in_unit(y, legend), 95))


def _scatter(
    sheet: Sheet,
    axes: Axes,
    rows: pd.DataFrame,
    scores: Mapping[str, float],
    limits: tuple[float, float],
    legend: Legend,
) -> None:
    square(axes, limits, "Measured", "Predicted", legend)
    x = np.array([limits[0], np.clip(0, *limits), limits[1]])
    axes.fill_between(x, (1 - BAND) * x, (1 + BAND) * x, color=PALE, linewidth=0)
    shown, sampled = thinned(rows)
    colour = MODELS[rows["model"].iloc[0]].colour
    axes.scatter(shown["measured"], shown["predicted"], c=colour, **cloud(len(shown)))
    sheet.note(sampled, sampled and "Scores and fitted lines use them all.")
    if rows["measured"].nunique() > 1:
        line = np.polynomial.Polynomial.fit(rows["measured"], rows["predicted"], 1)
        ends = rows["measured"].agg(["min", "max"]).to_numpy()
        axes.plot(ends, line(ends), **_FITTED)
    r2, rmse = score_value("r2", scores["r2"]), amount(scores["rmse"], legend, 55)
    summary = f"RMSE {rmse}\nR² {r2}"
    axes.text(0.04, 0.99, summary, transform=axes.transAxes, va="top")


def against_measured(
    predictions: pd.DataFrame, scores: pd.DataFrame, part: str, legend: Legend
) -> Sheet:
    predictions = predictions[predictions["part"] == part]
    scores = (scores[scores["part"] == part] if "part" in scores else scores).set_index("model")
    models = list(predictions["model"].unique())
    columns = min(4, len(models))
    heading = f"{legend.target.name}: {PART_NAMES[part]}"
    sheet = Sheet(PAGE * max(2, columns) / 4, 48 * -(-len(models) // columns), heading)
    panels = grid(sheet, len(models), columns)
    limits = padded(predictions["measured"], predictions["predicted"])
    for axes, model in zip(panels, models, strict=True):
        rows = predictions[predictions["model"] == model]
        _scatter(sheet, axes, rows, scores.loc[model], limits, legend)
    letter(panels, [MODELS[model].label for model in models])
    sheet.key(_key())
    return sheet


def by_specimen(predictions: pd.DataFrame, legend: Legend) -> Sheet:
    model = predictions["model"].iloc[0]
    colour = MODELS[model].colour
    sheet = Sheet(PAGE, 76, model_heading(model, legend))
    cells = sheet.add_gridspec(2, 2, width_ratios=(1.7, 1), height_ratios=(1.7, 1))
    values, errors, scatter = (
        sheet.add_subplot(c) for c in (cells[0, 0], cells[1, 0], cells[:, 1])
    )

    shown = thinned(predictions, MAX_SPECIMENS)[0].sort_values("measured", kind="stable")
    order = np.arange(1, len(shown) + 1)
    dot: Look = {"marker": "o", "linestyle": "", "markersize": 3 if len(shown) < 130 else 2}
    measured: Look = dot | {"color": INK, "markerfacecolor": "none", "markeredgewidth": 0.5}
    predicted: Look = dot | {"color": colour, "markeredgewidth": 0}
    values.vlines(order, shown["measured"], shown["predicted"], color=GREY, linewidth=0.4)
    values.plot(order, shown["measured"], **measured)
    values.plot(order, shown["predicted"], **predicted)
    values.set_ylabel(text.wrap(in_unit("Measured, predicted", legend), 105))
    values.tick_params(labelbottom=False)
    error = shown["predicted"] - shown["measured"]
    errors.vlines(order, 0, error, color=colour, linewidth=min(4, 190 / len(shown)))
    errors.axhline(0, color=INK, linewidth=0.6)
    errors.set_xlabel("Test specimen, in order of measured value")
    errors.set_ylabel(text.wrap(in_unit("Error", legend), 60))
    for axes in (values, errors):
        ticks = [tick for tick in round_ticks(1, len(shown), 7) if tick.is_integer()]
        axes.set(xticks=ticks, xlim=padded(order, margin=0.02))
    sheet.align_ylabels([values, errors])
    sample = "(a) and (b) show a seeded sample of {} of {} specimens."
    if len(shown) < len(predictions):
        sheet.note(sample.format(len(shown), f"{len(predictions):,}"))

    scores = metrics.scores(predictions["measured"], predictions["predicted"])
    limits = padded(predictions["measured"], predictions["predicted"])
    _scatter(sheet, scatter, predictions, scores, limits, legend)
    titles = ["Each test specimen", "Predicted minus measured", "Predicted against measured"]
    letter([values, errors, scatter], titles)
    sheet.key([(swatch(**measured), "Measured"), (swatch(**predicted), "Predicted")])
    sheet.key(_key())
    return sheet
