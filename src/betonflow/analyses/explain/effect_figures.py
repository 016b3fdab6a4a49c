"""How predictions change with each input, and with the two that interact most."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection

from betonflow.analyses.explain.colouring import Colouring
from betonflow.analyses.explain.shap_figures import Explained
from betonflow.config.study import Legend, Variable
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.input_grid import MAX_PANELS, drawn_levels, input_grid, levels_omitted
from betonflow.plots.labels import in_unit, level_names, levels, model_heading
from betonflow.plots.marks import (
    GREY,
    INK,
    LEVEL_MARKS,
    SCALE,
    Look,
    axis_limits,
    jitter,
    legend_handle,
    name_columns,
    scatter_style,
)
from betonflow.plots.printed import (
    COLUMN,
    PAGE,
    WIDE,
    PrintedFigure,
    letter,
    name_rows,
    placeholder_figure,
)
from betonflow.plots.typeset import MM


def _partners(interactions: pd.DataFrame) -> dict[str, str]:
    """For each input that interacts at all, the one that it interacts with most."""
    found: dict[str, str] = {}
    ranked = interactions[interactions["strength"] > 0].sort_values(
        "strength", ascending=False, kind="stable"
    )
    for first, second in zip(ranked["first"], ranked["second"], strict=True):
        found.setdefault(first, second)
        found.setdefault(second, first)
    return found


def dependence(
    shap: pd.DataFrame, interactions: pd.DataFrame, model: str, legend: Legend
) -> PrintedFigure:
    found, partners, colouring = Explained.read(shap), _partners(interactions), Colouring()
    values = {column: found.values[column].to_numpy() for column in found.values}
    names = [legend.variable(column).name for column in partners.values()]
    long_titles = typeset.width(*names) > 62
    figure, panels = input_grid(
        values, legend, model_heading(model, legend), in_unit("SHAP value", legend), 6 * long_titles
    )
    room = min(panel.room for panel in panels) - 16
    used = list(dict.fromkeys(partners.values()))
    labels = [f"Colour: {legend.variable(column).name}" for column in used]
    titles = dict(zip(used, typeset.fit(labels, room, 3 if long_titles else 1), strict=True))
    for panel in panels:
        x = panel.x + (jitter(len(panel.x)) if panel.is_category else 0)
        y = found.shap[panel.column].to_numpy()
        panel.axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        # A scale for each row, so that the lesser inputs are not drawn flat.
        beside = [other.column for other in panels if other.row == panel.row]
        panel.axes.set_ylim(axis_limits(found.shap[beside], 0, margin=0.07))
        if partner := partners.get(panel.column):
            colouring.scatter(panel.axes, x, y, legend.variable(partner), values[partner])
        else:
            panel.axes.scatter(x, y, c=model_info(model).colour, **scatter_style(len(x)))
        if np.isnan(values[panel.column]).any():
            figure.note("A panel leaves out the specimens whose input is blank.")
    axes = [panel.axes for panel in panels]
    letter(axes, [titles.get(partners.get(panel.column, ""), "") for panel in panels])
    colouring.explain(figure, "Value of the colouring input, by rank")
    return figure


def ice(ice: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Inputs are in order of how far they move a prediction."""
    by_row = ice.groupby(["feature", "id"], sort=False)["predicted"]
    swing = (by_row.max() - by_row.min()).groupby("feature", sort=False).mean()
    order = swing.sort_values(ascending=False, kind="stable").index
    features = ice.groupby("feature")
    curves = {
        column: features.get_group(column).pivot(index="id", columns="value", values="predicted")
        for column in order[:MAX_PANELS]
    }
    values = {c: np.unique(features.get_group(c)["value"].to_numpy(float)) for c in order}
    heading, colour = model_heading(model, legend), model_info(model).colour
    figure, panels = input_grid(values, legend, heading, in_unit("Predicted", legend))
    mean: Look = {"color": INK, "linewidth": 1.6}
    for panel in panels:
        axes, lines = panel.axes, curves[panel.column].to_numpy()
        if panel.is_category or len(panel.x) == 1:
            x = panel.x + jitter(len(lines))[:, None] * panel.is_category
            axes.scatter(x, lines, c=colour, **scatter_style(lines.size)).set(sizes=[4], alpha=0.45)
            half = 0.36 if panel.is_category else np.ptp(axes.get_xlim()) / 10
            axes.hlines(lines.mean(axis=0), panel.x - half, panel.x + half, **mean)
        else:
            paths = [np.column_stack([panel.x, line]) for line in lines]
            axes.add_collection(LineCollection(paths, colors=colour, linewidths=0.4, alpha=0.4))
            axes.plot(panel.x, lines.mean(axis=0), **mean)
        axes.set_ylim(axis_limits(*curves.values()))
    letter([panel.axes for panel in panels])
    dotted = {"marker": "o", "markersize": 2.5} if any(p.is_category for p in panels) else {}
    each = legend_handle(color=colour, linewidth=0.6, **dotted)
    rows = ice["id"].nunique()
    figure.key([(each, f"One of {rows} training rows"), (legend_handle(**mean), "Their mean")])
    return figure


def _edges(variable: Variable, values: pd.Index) -> np.ndarray:
    """Of the cells along one side of a heat map."""
    if levels(variable):
        return np.arange(len(values) + 1) - 0.5
    centres = values.to_numpy(float)
    if len(centres) == 1:
        return np.array(axis_limits(centres))
    return np.concatenate([centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]])


def _surface(axes: Axes, means: pd.DataFrame, x: Variable, y: Variable) -> ScalarMappable:
    """Contours between quantities; cells, which imply nothing in between, for a category."""
    if not levels(y) and min(means.shape) > 1 and np.ptp(means.to_numpy()) > 1e-9:
        filled = axes.contourf(means.columns, means.index, means, levels=10, cmap=SCALE)
        axes.contour(filled, colors="white", linewidths=0.3, linestyles="-")
        return filled
    across, down = _edges(x, means.columns), _edges(y, means.index)
    if levels(y):
        axes.hlines(down[1:-1], across[0], across[-1], color="white", linewidth=1.5)
    if levels(x):
        axes.vlines(across[1:-1], down[0], down[-1], color="white", linewidth=1.5)
    return axes.pcolormesh(across, down, means, cmap=SCALE, edgecolors="face", linewidth=0.1)


def _by_level(
    means: pd.DataFrame, x: Variable, category: Variable, heading: str, legend: Legend
) -> PrintedFigure:
    """A curve along a quantity for each of a few levels."""
    label = typeset.shorten(x.name_with_unit, 190, 3)
    figure = PrintedFigure(COLUMN, 56 + 3 * typeset.depth(label), heading)
    axes = figure.add_subplot(xlabel=label)
    axes.set_ylabel(typeset.wrap(in_unit("Mean prediction", legend), 130))
    marks, entries = dict(zip(levels(category), LEVEL_MARKS, strict=False)), []
    for code, curve in means.iterrows():
        colour, marker = marks[code]
        (line,) = axes.plot(curve.index, curve, color=colour, marker=marker, markersize=3)
        entries.append((line, levels(category)[code]))
    figure.key(entries, category.name)
    return figure


def pair(pair: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    if pair.empty:
        return placeholder_figure("Fewer than two inputs have values, so there is no pair to draw.")
    means = pair.pivot(index="second_value", columns="first_value", values="predicted")
    x, y = (legend.variable(pair[side].iloc[0]) for side in ("first", "second"))
    # Level names read best down the side.
    if len(levels(x)) > len(levels(y)):
        x, y, means = y, x, means.T
    if not levels(x) and 0 < len(levels(y)) <= len(LEVEL_MARKS):
        return _by_level(means, x, y, model_heading(model, legend), legend)
    across, down = (
        drawn_levels(x, means.columns.to_numpy()),
        drawn_levels(y, means.index.to_numpy()),
    )
    omitted = levels_omitted(x, across, means.columns), levels_omitted(y, down, means.index)
    means = means.loc[down or means.index, across or means.columns]

    rows = typeset.fit(level_names(y, down), 110, 1 if len(down) > 12 else 2)
    width = (
        PAGE
        if len(across) > 15
        else WIDE
        if len(across) > 6 or typeset.width(*rows) > 60
        else COLUMN
    )
    tall = max(55, len(rows) * (typeset.depth(*rows) * typeset.line() + 2) / MM)
    room = width * MM - typeset.width(*rows) - 85
    figure = PrintedFigure(width, 1, model_heading(model, legend))
    axes = figure.add_subplot()
    bar = figure.colorbar(_surface(axes, means, x, y), ax=axes, aspect=tall / 2.2, pad=0.03)
    bar.set_label(typeset.wrap(in_unit("Mean prediction", legend), tall * MM))
    bar.outline.set_visible(False)
    foot = name_columns(axes, level_names(x, across), room) if across else typeset.line()
    if down:
        name_rows(axes, rows)
    axes.set_xlabel(typeset.shorten(x.name_with_unit, room, 4))
    axes.set_ylabel(typeset.shorten(y.name_with_unit, tall * MM, 3))
    foot += typeset.depth(axes.get_xlabel()) * typeset.line()
    figure.set_figheight((tall + 5 + foot / MM) / 25.4)
    figure.note(*omitted)
    return figure
