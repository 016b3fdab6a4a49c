"""Figures of accuracy, prediction intervals and strength gain on held-out rows."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from scipy.special import expit

from betonflow.config.study import Legend
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.evaluation.held_out import covered, interval_scores
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.labels import amount, number, plain_number, score_name, with_unit
from betonflow.plots.marks import (
    DASHES,
    GREY,
    INK,
    Style,
    axis_limits,
    legend_handle,
    sample_points,
    scatter_style,
)
from betonflow.plots.predictions import square_axes
from betonflow.plots.printed import (
    MEDIUM_WIDTH,
    PAGE_WIDTH,
    PrintedFigure,
    annotate_value,
    label_rows,
    panel_grid,
    placeholder_figure,
    title_panels,
)

_OUTSIDE_STYLE: Style = {"color": INK, "marker": "x"}
_INTERVAL_COLOUR = "#D9D9D9"
_BAND_ALPHA = 0.16
_STANDARD_AGES = (28, 7, 90, 3, 14)


def _protocols_in(table: pd.DataFrame) -> list[str]:
    """Return the protocols that occur in a table, from the most lenient to the strictest."""
    return [protocol for protocol in PROTOCOL_NAMES if (table["protocol"] == protocol).any()]


def protocols(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each model's RMSE, in one panel per protocol, sorted by the strictest protocol."""
    names = _protocols_in(table)
    strictest = table[table["protocol"] == names[-1]].sort_values("rmse", kind="stable")
    models = list(dict.fromkeys([*strictest["model"], *table["model"]]))
    figure = PrintedFigure(PAGE_WIDTH if len(names) > 2 else MEDIUM_WIDTH, 16 + 5.5 * len(models))
    panels = panel_grid(figure, len(names), len(names))
    x_max = axis_limits(table["rmse"], table["rmse_high"], 0)[1]
    for axes, protocol in zip(panels, names, strict=True):
        protocol_scores = table[table["protocol"] == protocol].set_index("model").reindex(models)
        rows = np.arange(len(models))
        axes.barh(
            rows,
            protocol_scores["rmse"],
            0.68,
            color=[model_info(model).colour for model in models],
        )
        # A white edge keeps an interval visible on a dark bar.
        for colour, thickness in (("white", 1.8), (INK, 0.8)):
            axes.hlines(
                rows,
                protocol_scores["rmse_low"],
                protocol_scores["rmse_high"],
                colour,
                linewidth=thickness,
            )
        ends = protocol_scores[["rmse", "rmse_high"]].max(axis=1).fillna(0)
        for row, (end, value) in enumerate(zip(ends, protocol_scores["rmse"], strict=True)):
            label = number(value, like=strictest["rmse"].min())
            annotate_value(axes, label, end, row)
        label_rows(axes, [model_info(model).label for model in models])
        axes.set(xlim=(0, 1.2 * x_max), xlabel=typeset.wrap(score_name("rmse", legend), 120))
    for axes in panels[1:]:
        axes.set_yticks([])
    title_panels(panels, [PROTOCOL_NAMES[protocol] for protocol in names])
    if table["rmse_high"].notna().any():
        figure.add_legend([(legend_handle(color=INK, linewidth=0.8), "95% interval")])
    return figure


def _coverage_label(rows: pd.DataFrame, legend: Legend) -> str:
    if rows["lower"].isna().all():
        return "Too few groups\nfor intervals"
    scores = interval_scores(rows)
    return f"Coverage {scores['coverage']:.1%}\nMean width {amount(scores['width'], legend, 70)}"


def intervals(rows: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw held-out measurements against predictions, marking those outside their interval."""
    # A page has room for three panels side by side.
    names = _protocols_in(rows)[-3:]
    models = list(rows["model"].unique())
    side = 61 if len(names) > 2 else 70
    figure = PrintedFigure(side * len(names), (side + 2) * len(models), legend.target.name)
    pairs = [(model, protocol) for model in models for protocol in names]
    panels = panel_grid(figure, len(pairs), len(names))
    limits = axis_limits(rows["measured"], rows["predicted"], margin=0.08)
    for axes, (model, protocol) in zip(panels, pairs, strict=True):
        panel_rows = rows[(rows["model"] == model) & (rows["protocol"] == protocol)]
        shown, sample_note = sample_points(panel_rows)
        figure.add_note(sample_note, sample_note and "Coverage and width use them all.")
        square_axes(axes, limits, "Predicted", "Measured", legend)
        style = scatter_style(len(shown))
        with_interval = shown.dropna(subset="lower")
        bars = axes.vlines(
            with_interval["predicted"],
            with_interval["lower"],
            with_interval["upper"],
            _INTERVAL_COLOUR,
        )
        bars.set(linewidth=0.7, zorder=0, rasterized=style["rasterized"])
        is_covered = covered(with_interval)
        for points, mark in (
            (with_interval[is_covered], {"color": model_info(model).colour}),
            (with_interval[~is_covered], _OUTSIDE_STYLE | {"linewidths": 0.6, "alpha": 1, "s": 7}),
            (shown[shown["lower"].isna()], {"color": GREY, "marker": "s"}),
        ):
            axes.scatter(points["predicted"], points["measured"], **style | mark)
        axes.text(
            0.03, 0.99, _coverage_label(panel_rows, legend), transform=axes.transAxes, va="top"
        )
    title_panels(
        panels, [typeset.wrap(f"{model_info(m).label}: {PROTOCOL_NAMES[p]}", 125) for m, p in pairs]
    )
    dot = {"marker": "o", "linestyle": "", "markeredgewidth": 0}
    inside = tuple(legend_handle(color=model_info(model).colour, **dot) for model in models)
    entries = [
        (legend_handle(color=GREY, linewidth=0.8), "1:1 line"),
        (Patch(color=_INTERVAL_COLOUR), "Intervals"),
        (inside, "Inside"),
        (legend_handle(linestyle="", **_OUTSIDE_STYLE), "Outside"),
    ]
    if rows["lower"].isna().any():
        entries.append((legend_handle(color=GREY, **dot | {"marker": "s"}), "No interval"))
    figure.add_legend(entries)
    return figure


def calibration_plot(rows: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw a calibration plot for each model: observed frequency against stated probability.

    The axes are on the logit scale to stretch the tails, on which decisions depend.
    """
    rows = rows.dropna(subset="chance")
    if rows.empty:
        return placeholder_figure("There are too few groups to state chances.")
    models = list(rows["model"].unique())
    ticks = [0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99]
    figure = PrintedFigure(max(85, 70 * min(2, len(models))), 75 * math.ceil(len(models) / 2))
    panels = panel_grid(figure, len(models), min(2, len(models)))
    stated = expit(np.linspace(-4.6, 4.6, 47))
    entries = {"As stated": legend_handle(color=GREY, linewidth=0.8)}
    for axes, model in zip(panels, models, strict=True):
        axes.plot([0.005, 0.995], [0.005, 0.995], color=GREY, linewidth=0.8)
        for protocol, dashes in zip(_protocols_in(rows)[::-1], DASHES, strict=False):
            probabilities = rows.loc[
                (rows["model"] == model) & (rows["protocol"] == protocol), "chance"
            ]
            if len(probabilities):
                observed = np.clip(
                    np.searchsorted(np.sort(probabilities), stated) / len(probabilities),
                    0.005,
                    0.995,
                )
                axes.plot(stated, observed, color=model_info(model).colour, linestyle=dashes)
                entries[PROTOCOL_NAMES[protocol]] = legend_handle(color=INK, linestyle=dashes)
        axes.set(xscale="logit", yscale="logit", xlim=(0.005, 0.995), ylim=(0.005, 0.995))
        for axis, name in ((axes.xaxis, "Stated chance (%)"), (axes.yaxis, "Observed share (%)")):
            axis.set_ticks(ticks, [f"{100 * tick:g}" for tick in ticks])
            axis.set_ticks([], minor=True)
            axis.set_label_text(name)
        axes.grid()
    title_panels(panels, [model_info(model).label for model in models])
    figure.add_legend([(handle, label) for label, handle in entries.items()])
    return figure


def _age_axis(axes: Axes, ages: pd.Series, tested: pd.Series) -> None:
    """Make the x axis logarithmic in age, or in 1 + age if the ages start at zero.

    Ticks are added while their labels fit: at the two ends, at the most tested ages, and then at
    standard ages.
    """
    origin = ages.min() - (ages.min() if ages.min() > 0 else 1)

    def forward(age: np.ndarray | float) -> np.ndarray:
        return np.log(np.maximum(age - origin, 1e-12))

    def inverse(position: np.ndarray) -> np.ndarray:
        return np.exp(position) + origin

    low, high = axis_limits(forward(ages.to_numpy()))
    axes.set_xscale("function", functions=(forward, inverse))
    ticks: dict[float, float] = {}
    standard = [age for age in _STANDARD_AGES if ages.min() < age < ages.max()]
    for age in [ages.min(), ages.max(), *tested.value_counts().index, *standard]:
        tick_position = 130 * float(forward(age)) / (high - low)
        gaps = (
            abs(tick_position - x) - typeset.width(plain_number(age) + plain_number(t)) / 2
            for t, x in ticks.items()
        )
        if all(gap > 4 for gap in gaps):
            ticks[age] = tick_position
    axes.set_xticks(sorted(ticks), [plain_number(age) for age in sorted(ticks)])
    axes.set_xlim(*inverse(np.array([low, high])))


def age_curves(curves: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw predictions and measurements against age, in one panel for each example mix."""
    assert legend.age is not None
    curves = curves.dropna(subset="age")
    if curves.empty:
        return placeholder_figure("No mix has a known age.")
    mixes = curves.groupby("first_row", sort=False)
    order = curves[curves["model"] == "measured"].groupby("first_row")["value"].mean()
    order = order.reindex(list(mixes.groups)).sort_values(kind="stable").index
    models = [model for model in curves["model"].unique() if model != "measured"]
    age_label = typeset.wrap(f"{legend.age.name_with_unit}, log scale", 130)
    columns = min(3, len(mixes))
    height = (47 + 3 * typeset.line_count(age_label)) * math.ceil(len(mixes) / columns)
    figure = PrintedFigure(max(90, PAGE_WIDTH * columns / 3), height, legend.target.name)
    panels = panel_grid(figure, len(mixes), columns)
    point: Style = {"color": INK, "marker": "o", "linestyle": "", "markersize": 3.5}
    entries: dict[str, Any] = {"Measured": legend_handle(**point)}
    for panel_index, (axes, first_row) in enumerate(zip(panels, order, strict=True)):
        mix = mixes.get_group(first_row)
        for position, model in enumerate(models):
            curve = mix[mix["model"] == model].sort_values("age")
            info = model_info(model)
            style: Style = {"color": info.colour, "linestyle": DASHES[position % len(DASHES)]}
            (entries[info.label],) = axes.plot(curve["age"], curve["value"], **style)
            if curve["lower"].notna().any():
                band: Style = {"color": info.colour, "alpha": _BAND_ALPHA, "linewidth": 0}
                axes.fill_between(curve["age"], curve["lower"], curve["upper"], **band)
                entries[f"{info.label}, interval"] = Patch(**band)
        tests = mix[mix["model"] == "measured"]
        axes.plot(tests["age"], tests["value"], **point)
        _age_axis(axes, curves["age"], curves.loc[curves["model"] == "measured", "age"])
        # The panels in one row of the grid share their y limits.
        same_row = curves["first_row"].isin(order[panel_index - panel_index % columns :][:columns])
        axes.set_ylim(axis_limits(curves.loc[same_row, ["value", "lower", "upper"]]))
        axes.set(
            xlabel=age_label, ylabel=typeset.wrap(with_unit("Measured, predicted", legend), 105)
        )
    title_panels(panels, [f"The mix of row {int(row)}" for row in order])
    figure.add_legend([(handle, label) for label, handle in entries.items()])
    return figure
