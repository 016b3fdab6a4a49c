"""Diagnostic figures of the held-out errors."""

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.evaluation.metrics import scores
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.input_grid import input_grid
from betonflow.plots.labels import (
    model_heading,
    plain_number,
    score_name,
    selection_note,
    with_unit,
)
from betonflow.plots.marks import (
    GREY,
    INK,
    Style,
    axis_limits,
    jitter,
    legend_handle,
    scatter_style,
)
from betonflow.plots.predictions import against_measured
from betonflow.plots.printed import COLUMN_WIDTH, MEDIUM_WIDTH, PrintedFigure, label_rows

_CORRELATION_TICKS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_MARKERS = "osD^vP<>Xph"
_MAX_SOURCES = 40
_ERROR_LABEL = "Predicted − measured"


def held_out(rows: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each model's held-out predictions against the measurements."""
    by_model = rows.groupby("model", sort=False)
    model_scores = pd.DataFrame(
        {"model": model} | scores(model_rows["measured"], model_rows["predicted"])
        for model, model_rows in by_model
    )
    return against_measured(
        rows, model_scores, "test", legend, PROTOCOL_NAMES[rows["protocol"].iloc[0]].lower()
    )


def taylor(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw a Taylor diagram of the models.

    A model's radius is the SD of its predictions, and the cosine of its angle is their correlation
    with the measurements. Its distance from the star is its centred RMSE. Both lengths are divided
    by the SD of the measurements.
    """
    heading = f"{legend.target.name}: {PROTOCOL_NAMES[table['protocol'].iloc[0]].lower()}"
    figure = PrintedFigure(MEDIUM_WIDTH, 115, heading)
    axes = figure.add_subplot()
    angles = np.linspace(0, np.pi, 181)
    max_radius = float(np.clip(1.1 * table["sd_ratio"].fillna(0).max(), 1.25, 2))
    faint: Style = {"color": "#D0D0D0", "linewidth": 0.5, "zorder": 0}
    for radius, style in ((0.5, faint), (1, faint), (max_radius, {"color": INK, "linewidth": 0.6})):
        axes.plot(radius * np.cos(angles[:91]), radius * np.sin(angles[:91]), **style)
    for r in _CORRELATION_TICKS:
        end = max_radius * np.array([r, (1 - r**2) ** 0.5])
        axes.plot([0, end[0]], [0, end[1]], **faint)
        axes.text(
            1.015 * end[0],
            1.015 * end[1],
            plain_number(r),
            ha="left",
            va="bottom" if r < 0.9 else "center",
        )
    axes.text(
        0.8 * max_radius, 0.8 * max_radius, "Correlation", rotation=-45, ha="center", va="center"
    )
    contour: Style = {"color": GREY, "linewidth": 0.6, "linestyle": (0, (3, 2))}
    for radius in (0.25, 0.5, 0.75, 1):
        x, y = 1 + radius * np.cos(angles), radius * np.sin(angles)
        axes.plot(x, np.where(np.hypot(x, y) <= max_radius, y, np.nan), **contour)
        axes.text(x[160], y[160], plain_number(radius), color="#555555", ha="right", va="bottom")
    (star,) = axes.plot(1, 0, "*", color=INK, markersize=9, clip_on=False)
    entries = [(star, "Measured"), (legend_handle(**contour), "Centred RMSE ÷ measured SD")]
    shown = table[(table["correlation"] >= 0) & (table["sd_ratio"] <= max_radius)]
    for k, row in enumerate(shown.itertuples()):
        r = min(row.correlation, 1)
        info = model_info(row.model)
        marker_style: Style = {"color": info.colour, "markeredgecolor": "white", "markersize": 6}
        (dot,) = axes.plot(
            row.sd_ratio * r,
            row.sd_ratio * (1 - r**2) ** 0.5,
            _MARKERS[k % len(_MARKERS)],
            **marker_style,
        )
        entries.append((dot, info.label))
    axes.set(
        aspect=1,
        xlim=(0, 1.08 * max_radius),
        ylim=(0, 1.06 * max_radius),
        xlabel="SD ÷ measured SD",
    )
    axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], ylabel="SD ÷ measured SD")
    for side in ("left", "bottom"):
        axes.spines[side].set_bounds(0, max_radius)
    figure.add_legend(entries, columns=3)
    figure.add_note(selection_note(len(shown), len(table), "the {} of {} models that fall inside"))
    return figure


def learning_curve(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw the RMSE on new mixes against the number of mixes in training."""
    model = table["model"].iloc[0]
    figure = PrintedFigure(COLUMN_WIDTH, 62, model_info(model).label)
    axes = figure.add_subplot()
    colour = model_info(model).colour
    axes.vlines(table["mixes"], table["rmse_low"], table["rmse_high"], linewidth=0.7, colors=colour)
    axes.plot(table["mixes"], table["rmse"], "o-", color=colour)
    axes.set(
        xscale="log",
        xlabel="Mixes in training (log scale)",
        ylim=(0, axis_limits(table["rmse_high"], 0)[1]),
    )
    axes.set_xticks(table["mixes"], list(map(plain_number, table["mixes"])))
    axes.set_xticks([], minor=True)
    axes.set_ylabel(typeset.wrap(f"{score_name('rmse', legend)} on new mixes", 150))
    axes.grid()
    figure.add_note("A bar spans the folds.")
    return figure


def by_input(values: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw the errors against each input, starting with the inputs that show the most trend."""
    by_variable = dict(list(values.groupby("variable", sort=False)))
    errors = next(iter(by_variable.values()))["error"].to_numpy()

    def trend(column: str) -> float:
        """Return the SD of the mean error over the quintiles of an input."""
        ranks = by_variable[column]["value"].rank().to_numpy()
        quintiles = pd.Series(errors).groupby(np.nan_to_num(ranks) * 5 // (len(ranks) + 1))
        return float(quintiles.transform("mean").std())

    columns = {
        name: by_variable[name]["value"].to_numpy()
        for name in sorted(by_variable, key=trend, reverse=True)
    }
    figure, panels = input_grid(
        columns,
        legend,
        model_heading(model, legend),
        with_unit(_ERROR_LABEL, legend),
        criterion="along which the error varies most",
    )
    for panel in panels:
        x = panel.x + jitter(len(errors)) * panel.is_category
        panel.axes.axhline(0, color=INK, linewidth=0.6)
        panel.axes.scatter(x, errors, c=model_info(model).colour, **scatter_style(len(x)))
        panel.axes.set_ylim(axis_limits(errors, 0))
    figure.add_note(
        selection_note(len(errors), values["of_rows"].iloc[0], "a seeded sample of {} of {} tests")
    )
    return figure


def by_source(table: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw the mean and SD of the errors of each source."""
    shown = table.loc[sorted(table["tests"].nlargest(_MAX_SOURCES).index)]
    figure = PrintedFigure(
        MEDIUM_WIDTH, 16 + 0.6 * typeset.font_size() * len(shown), model_heading(model, legend)
    )
    axes = figure.add_subplot()
    rows = np.arange(len(shown))
    error_sd = np.sqrt(np.maximum(shown["rmse"] ** 2 - shown["bias"] ** 2, 0))
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.errorbar(
        shown["bias"], rows, xerr=error_sd, fmt="o", color=model_info(model).colour, linewidth=0.8
    )
    names = typeset.fit_labels(list(shown["source"]), 130, 1)
    label_rows(
        axes, [f"{name} ({count})" for name, count in zip(names, shown["tests"], strict=True)]
    )
    axes.set_xlabel(typeset.wrap(with_unit(_ERROR_LABEL, legend), 200))
    axes.grid(axis="x")
    figure.add_note(
        "Mean and SD, with the number of tests in brackets.",
        selection_note(len(shown), len(table), "the {} largest of {} sources"),
    )
    return figure
