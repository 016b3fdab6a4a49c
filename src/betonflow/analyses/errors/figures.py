"""What reviewers ask to see of the held-out errors."""

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.evaluation.metrics import scores
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.input_grid import input_grid
from betonflow.plots.labels import in_unit, model_heading, plain, score_name, selection
from betonflow.plots.marks import GREY, INK, Look, axis_limits, jitter, legend_handle, scatter_style
from betonflow.plots.predictions import against_measured
from betonflow.plots.printed import COLUMN, WIDE, PrintedFigure, name_rows

_CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_MARKERS = "osD^vP<>Xph"
_MOST_SOURCES = 40
_ERROR = "Predicted − measured"


def held_out(rows: pd.DataFrame, legend: Legend) -> PrintedFigure:
    parts = rows.groupby("model", sort=False)
    found = pd.DataFrame(
        {"model": m} | scores(own["measured"], own["predicted"]) for m, own in parts
    )
    return against_measured(
        rows, found, "test", legend, PROTOCOL_NAMES[rows["protocol"].iloc[0]].lower()
    )


def taylor(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """The radius is the SD, the angle the correlation, and the distance from ★ the centred RMSE."""
    heading = f"{legend.target.name}: {PROTOCOL_NAMES[table['protocol'].iloc[0]].lower()}"
    figure = PrintedFigure(WIDE, 115, heading)
    axes, turn = figure.add_subplot(), np.linspace(0, np.pi, 181)
    reach = float(np.clip(1.1 * table["sd_ratio"].fillna(0).max(), 1.25, 2))
    faint: Look = {"color": "#D0D0D0", "linewidth": 0.5, "zorder": 0}
    for radius, style in ((0.5, faint), (1, faint), (reach, {"color": INK, "linewidth": 0.6})):
        axes.plot(radius * np.cos(turn[:91]), radius * np.sin(turn[:91]), **style)
    for r in _CORRELATIONS:
        end = reach * np.array([r, (1 - r**2) ** 0.5])
        axes.plot([0, end[0]], [0, end[1]], **faint)
        axes.text(
            1.015 * end[0],
            1.015 * end[1],
            plain(r),
            ha="left",
            va="bottom" if r < 0.9 else "center",
        )
    axes.text(0.8 * reach, 0.8 * reach, "Correlation", rotation=-45, ha="center", va="center")
    contour: Look = {"color": GREY, "linewidth": 0.6, "linestyle": (0, (3, 2))}
    for radius in (0.25, 0.5, 0.75, 1):
        x, y = 1 + radius * np.cos(turn), radius * np.sin(turn)
        axes.plot(x, np.where(np.hypot(x, y) <= reach, y, np.nan), **contour)
        axes.text(x[160], y[160], plain(radius), color="#555555", ha="right", va="bottom")
    (star,) = axes.plot(1, 0, "*", color=INK, markersize=9, clip_on=False)
    entries = [(star, "Measured"), (legend_handle(**contour), "Centred RMSE ÷ measured SD")]
    shown = table[(table["correlation"] >= 0) & (table["sd_ratio"] <= reach)]
    for k, line in enumerate(shown.itertuples()):
        r, own = min(line.correlation, 1), model_info(line.model)
        look: Look = {"color": own.colour, "markeredgecolor": "white", "markersize": 6}
        (dot,) = axes.plot(
            line.sd_ratio * r,
            line.sd_ratio * (1 - r**2) ** 0.5,
            _MARKERS[k % len(_MARKERS)],
            **look,
        )
        entries.append((dot, own.label))
    axes.set(aspect=1, xlim=(0, 1.08 * reach), ylim=(0, 1.06 * reach), xlabel="SD ÷ measured SD")
    axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], ylabel="SD ÷ measured SD")
    for side in ("left", "bottom"):
        axes.spines[side].set_bounds(0, reach)
    figure.key(entries, columns=3)
    figure.note(selection(len(shown), len(table), "the {} of {} models that fall inside"))
    return figure


def learning_curve(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    model = table["model"].iloc[0]
    figure = PrintedFigure(COLUMN, 62, model_info(model).label)
    axes, colour = figure.add_subplot(), model_info(model).colour
    axes.vlines(table["mixes"], table["rmse_low"], table["rmse_high"], linewidth=0.7, colors=colour)
    axes.plot(table["mixes"], table["rmse"], "o-", color=colour)
    axes.set(
        xscale="log",
        xlabel="Mixes in training (log scale)",
        ylim=(0, axis_limits(table["rmse_high"], 0)[1]),
    )
    axes.set_xticks(table["mixes"], list(map(plain, table["mixes"])))
    axes.set_xticks([], minor=True)
    axes.set_ylabel(typeset.wrap(f"{score_name('rmse', legend)} on new mixes", 150))
    axes.grid()
    figure.note("A bar spans the folds.")
    return figure


def by_input(values: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """The inputs along which the mean error varies most come first."""
    parts = dict(list(values.groupby("variable", sort=False)))
    errors = next(iter(parts.values()))["error"].to_numpy()

    def trend(column: str) -> float:
        ranks = parts[column]["value"].rank().to_numpy()
        bands = pd.Series(errors).groupby(np.nan_to_num(ranks) * 5 // (len(ranks) + 1))
        return float(bands.transform("mean").std())

    columns = {
        name: parts[name]["value"].to_numpy() for name in sorted(parts, key=trend, reverse=True)
    }
    figure, panels = input_grid(
        columns,
        legend,
        model_heading(model, legend),
        in_unit(_ERROR, legend),
        first="along which the error varies most",
    )
    for panel in panels:
        x = panel.x + jitter(len(errors)) * panel.is_category
        panel.axes.axhline(0, color=INK, linewidth=0.6)
        panel.axes.scatter(x, errors, c=model_info(model).colour, **scatter_style(len(x)))
        panel.axes.set_ylim(axis_limits(errors, 0))
    figure.note(
        selection(len(errors), values["of_rows"].iloc[0], "a seeded sample of {} of {} tests")
    )
    return figure


def by_source(table: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    shown = table.loc[sorted(table["tests"].nlargest(_MOST_SOURCES).index)]
    figure = PrintedFigure(
        WIDE, 16 + 0.6 * typeset.size() * len(shown), model_heading(model, legend)
    )
    axes, rows = figure.add_subplot(), np.arange(len(shown))
    spread = np.sqrt(np.maximum(shown["rmse"] ** 2 - shown["bias"] ** 2, 0))
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.errorbar(
        shown["bias"], rows, xerr=spread, fmt="o", color=model_info(model).colour, linewidth=0.8
    )
    names = typeset.fit(list(shown["source"]), 130, 1)
    name_rows(
        axes, [f"{name} ({count})" for name, count in zip(names, shown["tests"], strict=True)]
    )
    axes.set_xlabel(typeset.wrap(in_unit(_ERROR, legend), 200))
    axes.grid(axis="x")
    figure.note(
        "Mean and SD, with the number of tests in brackets.",
        selection(len(shown), len(table), "the {} largest of {} sources"),
    )
    return figure
