"""Accuracy, intervals and ageing on rows that the models never saw."""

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
from betonflow.plots.labels import amount, in_unit, number, plain, score_name
from betonflow.plots.marks import (
    DASHES,
    GREY,
    INK,
    Look,
    axis_limits,
    legend_handle,
    sample_points,
    scatter_style,
)
from betonflow.plots.predictions import square
from betonflow.plots.printed import (
    PAGE,
    WIDE,
    PrintedFigure,
    grid,
    letter,
    name_rows,
    placeholder_figure,
    write_beside,
)

_MISSED: Look = {"color": INK, "marker": "x"}
_INTERVAL = "#D9D9D9"
_BAND_ALPHA = 0.16
_USUAL_AGES = (28, 7, 90, 3, 14)


def _protocols(table: pd.DataFrame) -> list[str]:
    return [protocol for protocol in PROTOCOL_NAMES if (table["protocol"] == protocol).any()]


def protocols(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """A panel per protocol on one scale, with the models in order under the strictest."""
    names = _protocols(table)
    strictest = table[table["protocol"] == names[-1]].sort_values("rmse", kind="stable")
    models = list(dict.fromkeys([*strictest["model"], *table["model"]]))
    figure = PrintedFigure(PAGE if len(names) > 2 else WIDE, 16 + 5.5 * len(models))
    panels = grid(figure, len(names), len(names))
    reach = axis_limits(table["rmse"], table["rmse_high"], 0)[1]
    for axes, protocol in zip(panels, names, strict=True):
        own = table[table["protocol"] == protocol].set_index("model").reindex(models)
        rows = np.arange(len(models))
        axes.barh(rows, own["rmse"], 0.68, color=[model_info(model).colour for model in models])
        # A white edge keeps an interval visible on a dark bar.
        for colour, thickness in (("white", 1.8), (INK, 0.8)):
            axes.hlines(rows, own["rmse_low"], own["rmse_high"], colour, linewidth=thickness)
        ends = own[["rmse", "rmse_high"]].max(axis=1).fillna(0)
        for row, (end, value) in enumerate(zip(ends, own["rmse"], strict=True)):
            label = number(value, like=strictest["rmse"].min())
            write_beside(axes, label, end, row)
        name_rows(axes, [model_info(model).label for model in models])
        axes.set(xlim=(0, 1.2 * reach), xlabel=typeset.wrap(score_name("rmse", legend), 120))
    for axes in panels[1:]:
        axes.set_yticks([])
    letter(panels, [PROTOCOL_NAMES[protocol] for protocol in names])
    if table["rmse_high"].notna().any():
        figure.key([(legend_handle(color=INK, linewidth=0.8), "95% interval")])
    return figure


def _coverage(rows: pd.DataFrame, legend: Legend) -> str:
    if rows["lower"].isna().all():
        return "Too few groups\nfor intervals"
    found = interval_scores(rows)
    return f"Coverage {found['coverage']:.1%}\nMean width {amount(found['width'], legend, 70)}"


def intervals(rows: pd.DataFrame, legend: Legend) -> PrintedFigure:
    names, models = _protocols(rows), list(rows["model"].unique())
    side = 61 if len(names) > 2 else 70
    figure = PrintedFigure(side * len(names), (side + 2) * len(models), legend.target.name)
    pairs = [(model, protocol) for model in models for protocol in names]
    panels = grid(figure, len(pairs), len(names))
    limits = axis_limits(rows["measured"], rows["predicted"], margin=0.08)
    for axes, (model, protocol) in zip(panels, pairs, strict=True):
        own = rows[(rows["model"] == model) & (rows["protocol"] == protocol)]
        shown, sampled = sample_points(own)
        figure.note(sampled, sampled and "Coverage and width use them all.")
        square(axes, limits, "Predicted", "Measured", legend)
        style, bounded = scatter_style(len(shown)), shown.dropna(subset="lower")
        bars = axes.vlines(bounded["predicted"], bounded["lower"], bounded["upper"], _INTERVAL)
        bars.set(linewidth=0.7, zorder=0, rasterized=style["rasterized"])
        held = covered(bounded)
        for points, mark in (
            (bounded[held], {"color": model_info(model).colour}),
            (bounded[~held], _MISSED | {"linewidths": 0.6, "alpha": 1, "s": 7}),
            (shown[shown["lower"].isna()], {"color": GREY, "marker": "s"}),
        ):
            axes.scatter(points["predicted"], points["measured"], **style | mark)
        axes.text(0.03, 0.99, _coverage(own, legend), transform=axes.transAxes, va="top")
    letter(
        panels, [typeset.wrap(f"{model_info(m).label}: {PROTOCOL_NAMES[p]}", 125) for m, p in pairs]
    )
    dot = {"marker": "o", "linestyle": "", "markeredgewidth": 0}
    inside = tuple(legend_handle(color=model_info(model).colour, **dot) for model in models)
    entries = [
        (legend_handle(color=GREY, linewidth=0.8), "1:1 line"),
        (Patch(color=_INTERVAL), "Intervals"),
        (inside, "Inside"),
        (legend_handle(linestyle="", **_MISSED), "Outside"),
    ]
    if rows["lower"].isna().any():
        entries.append((legend_handle(color=GREY, **dot | {"marker": "s"}), "No interval"))
    figure.key(entries)
    return figure


def chances(rows: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """A panel per model, on a scale that opens out the tails, where the decisions are."""
    rows = rows.dropna(subset="chance")
    if rows.empty:
        return placeholder_figure("There are too few groups to state chances.")
    models, ticks = list(rows["model"].unique()), [0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99]
    figure = PrintedFigure(max(85, 70 * min(2, len(models))), 75 * -(-len(models) // 2))
    panels, stated = (
        grid(figure, len(models), min(2, len(models))),
        expit(np.linspace(-4.6, 4.6, 47)),
    )
    entries = {"As stated": legend_handle(color=GREY, linewidth=0.8)}
    for axes, model in zip(panels, models, strict=True):
        axes.plot([0.005, 0.995], [0.005, 0.995], color=GREY, linewidth=0.8)
        for protocol, dashes in zip(_protocols(rows)[::-1], DASHES, strict=False):
            own = rows.loc[(rows["model"] == model) & (rows["protocol"] == protocol), "chance"]
            if len(own):
                observed = np.clip(np.searchsorted(np.sort(own), stated) / len(own), 0.005, 0.995)
                axes.plot(stated, observed, color=model_info(model).colour, linestyle=dashes)
                entries[PROTOCOL_NAMES[protocol]] = legend_handle(color=INK, linestyle=dashes)
        axes.set(xscale="logit", yscale="logit", xlim=(0.005, 0.995), ylim=(0.005, 0.995))
        for axis, name in ((axes.xaxis, "Stated chance (%)"), (axes.yaxis, "Observed share (%)")):
            axis.set_ticks(ticks, [f"{100 * tick:g}" for tick in ticks])
            axis.set_ticks([], minor=True)
            axis.set_label_text(name)
        axes.grid()
    letter(panels, [model_info(model).label for model in models])
    figure.key([(handle, label) for label, handle in entries.items()])
    return figure


def _age_axis(axes: Axes, ages: pd.Series, tested: pd.Series) -> None:
    """Logarithmic, in 1 + age if ages start at zero, with ticks first at tested ages."""
    origin = ages.min() - (ages.min() if ages.min() > 0 else 1)

    def forward(age: np.ndarray | float) -> np.ndarray:
        return np.log(np.maximum(age - origin, 1e-12))

    def inverse(position: np.ndarray) -> np.ndarray:
        return np.exp(position) + origin

    low, high = axis_limits(forward(ages.to_numpy()))
    axes.set_xscale("function", functions=(forward, inverse))
    ticks: dict[float, float] = {}
    usual = [age for age in _USUAL_AGES if ages.min() < age < ages.max()]
    for age in [ages.min(), ages.max(), *tested.value_counts().index, *usual]:
        at = 130 * float(forward(age)) / (high - low)
        gaps = (abs(at - x) - typeset.width(plain(age) + plain(t)) / 2 for t, x in ticks.items())
        if all(gap > 4 for gap in gaps):
            ticks[age] = at
    axes.set_xticks(sorted(ticks), [plain(age) for age in sorted(ticks)])
    axes.set_xlim(*inverse(np.array([low, high])))


def age_curves(curves: pd.DataFrame, legend: Legend) -> PrintedFigure:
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
    height = (47 + 3 * typeset.depth(age_label)) * -(-len(mixes) // columns)
    figure = PrintedFigure(max(90, PAGE * columns / 3), height, legend.target.name)
    panels = grid(figure, len(mixes), columns)
    point: Look = {"color": INK, "marker": "o", "linestyle": "", "markersize": 3.5}
    entries: dict[str, Any] = {"Measured": legend_handle(**point)}
    for place, (axes, first_row) in enumerate(zip(panels, order, strict=True)):
        mix = mixes.get_group(first_row)
        for position, model in enumerate(models):
            curve, look = mix[mix["model"] == model].sort_values("age"), model_info(model)
            style: Look = {"color": look.colour, "linestyle": DASHES[position % len(DASHES)]}
            (entries[look.label],) = axes.plot(curve["age"], curve["value"], **style)
            if curve["lower"].notna().any():
                band: Look = {"color": look.colour, "alpha": _BAND_ALPHA, "linewidth": 0}
                axes.fill_between(curve["age"], curve["lower"], curve["upper"], **band)
                entries[f"{look.label}, interval"] = Patch(**band)
        tests = mix[mix["model"] == "measured"]
        axes.plot(tests["age"], tests["value"], **point)
        _age_axis(axes, curves["age"], curves.loc[curves["model"] == "measured", "age"])
        beside = curves["first_row"].isin(order[place - place % columns :][:columns])
        axes.set_ylim(axis_limits(curves.loc[beside, ["value", "lower", "upper"]]))
        axes.set(xlabel=age_label, ylabel=typeset.wrap(in_unit("Measured, predicted", legend), 105))
    letter(panels, [f"The mix of row {int(row)}" for row in order])
    figure.key([(handle, label) for label, handle in entries.items()])
    return figure
