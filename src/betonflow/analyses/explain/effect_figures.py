"""Figures of how the prediction changes with each input, and with the two that interact most."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection

from betonflow.analyses.explain.colouring import Colouring
from betonflow.analyses.explain.shap_figures import ShapValues
from betonflow.config.study import Legend, Variable
from betonflow.models.catalog import model_info
from betonflow.plots import typeset
from betonflow.plots.input_grid import MAX_PANELS, drawn_levels, input_grid, omitted_levels_note
from betonflow.plots.labels import level_names, levels, model_heading, with_unit
from betonflow.plots.marks import (
    COLOUR_MAP,
    GREY,
    INK,
    LEVEL_MARKS,
    Style,
    axis_limits,
    jitter,
    label_columns,
    legend_handle,
    scatter_style,
)
from betonflow.plots.printed import (
    COLUMN_WIDTH,
    MEDIUM_WIDTH,
    PAGE_WIDTH,
    PrintedFigure,
    label_rows,
    placeholder_figure,
    title_panels,
)
from betonflow.plots.typeset import POINTS_PER_MM


def _strongest_partners(interactions: pd.DataFrame) -> dict[str, str]:
    """Map each input to the one that it interacts with most, if it interacts with any."""
    partners: dict[str, str] = {}
    ranked = interactions[interactions["strength"] > 0].sort_values(
        "strength", ascending=False, kind="stable"
    )
    for first, second in zip(ranked["first"], ranked["second"], strict=True):
        partners.setdefault(first, second)
        partners.setdefault(second, first)
    return partners


def dependence(
    shap: pd.DataFrame, interactions: pd.DataFrame, model: str, legend: Legend
) -> PrintedFigure:
    """Draw each input's SHAP values against its own values, coloured by its strongest partner."""
    explained = ShapValues.read(shap)
    partners = _strongest_partners(interactions)
    colouring = Colouring()
    values = {column: explained.values[column].to_numpy() for column in explained.values}
    names = [legend.variable(column).name for column in partners.values()]
    long_titles = typeset.width(*names) > 62
    figure, panels = input_grid(
        values,
        legend,
        model_heading(model, legend),
        with_unit("SHAP value", legend),
        extra_height=6 if long_titles else 0,
    )
    title_width = min(panel.width for panel in panels) - 16
    used = list(dict.fromkeys(partners.values()))
    labels = [f"Colour: {legend.variable(column).name}" for column in used]
    titles = dict(
        zip(used, typeset.fit_labels(labels, title_width, 3 if long_titles else 1), strict=True)
    )
    for panel in panels:
        x = panel.x + (jitter(len(panel.x)) if panel.is_category else 0)
        y = explained.shap[panel.column].to_numpy()
        panel.axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        # Each row of panels has its own y scale, so that weaker inputs do not look flat.
        same_row = [other.column for other in panels if other.row == panel.row]
        panel.axes.set_ylim(axis_limits(explained.shap[same_row], 0, margin=0.07))
        if partner := partners.get(panel.column):
            colouring.scatter(panel.axes, x, y, legend.variable(partner), values[partner])
        else:
            panel.axes.scatter(x, y, c=model_info(model).colour, **scatter_style(len(x)))
        if np.isnan(values[panel.column]).any():
            figure.add_note("A panel leaves out the specimens whose input is blank.")
    axes = [panel.axes for panel in panels]
    title_panels(axes, [titles.get(partners.get(panel.column, ""), "") for panel in panels])
    colouring.add_legends(figure, "Value of the colouring input, by rank")
    return figure


def ice(ice: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw the ICE curves of each input, starting with the input that moves predictions most."""
    by_row = ice.groupby(["feature", "id"], sort=False)["predicted"]
    mean_range = (by_row.max() - by_row.min()).groupby("feature", sort=False).mean()
    order = mean_range.sort_values(ascending=False, kind="stable").index
    features = ice.groupby("feature")
    curves = {
        column: features.get_group(column).pivot(index="id", columns="value", values="predicted")
        for column in order[:MAX_PANELS]
    }
    values = {c: np.unique(features.get_group(c)["value"].to_numpy(float)) for c in order}
    heading = model_heading(model, legend)
    colour = model_info(model).colour
    figure, panels = input_grid(values, legend, heading, with_unit("Predicted", legend))
    mean_style: Style = {"color": INK, "linewidth": 1.6}
    for panel in panels:
        axes = panel.axes
        predicted = curves[panel.column].to_numpy()
        if panel.is_category or len(panel.x) == 1:
            x = panel.x + jitter(len(predicted))[:, None] * panel.is_category
            axes.scatter(x, predicted, c=colour, **scatter_style(predicted.size)).set(
                sizes=[4], alpha=0.45
            )
            half_width = 0.36 if panel.is_category else np.ptp(axes.get_xlim()) / 10
            axes.hlines(
                predicted.mean(axis=0), panel.x - half_width, panel.x + half_width, **mean_style
            )
        else:
            paths = [np.column_stack([panel.x, line]) for line in predicted]
            axes.add_collection(LineCollection(paths, colors=colour, linewidths=0.4, alpha=0.4))
            axes.plot(panel.x, predicted.mean(axis=0), **mean_style)
        axes.set_ylim(axis_limits(*curves.values()))
    title_panels([panel.axes for panel in panels])
    dotted = {"marker": "o", "markersize": 2.5} if any(p.is_category for p in panels) else {}
    curve_handle = legend_handle(color=colour, linewidth=0.6, **dotted)
    rows = ice["id"].nunique()
    figure.add_legend(
        [
            (curve_handle, f"One of {rows} training rows"),
            (legend_handle(**mean_style), "Their mean"),
        ]
    )
    return figure


def _cell_edges(variable: Variable, values: pd.Index) -> np.ndarray:
    """Return the cell edges along one side of a heat map."""
    if levels(variable):
        return np.arange(len(values) + 1) - 0.5
    centres = values.to_numpy(float)
    if len(centres) == 1:
        return np.array(axis_limits(centres))
    return np.concatenate([centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]])


def _draw_surface(axes: Axes, means: pd.DataFrame, x: Variable, y: Variable) -> ScalarMappable:
    """Draw the mean prediction over two inputs, and return the artist for its colour bar.

    Two numeric inputs get contours. A category gets a heat map, as nothing lies between its levels.
    """
    if not levels(y) and min(means.shape) > 1 and np.ptp(means.to_numpy()) > 1e-9:
        filled = axes.contourf(means.columns, means.index, means, levels=10, cmap=COLOUR_MAP)
        axes.contour(filled, colors="white", linewidths=0.3, linestyles="-")
        return filled
    x_edges, y_edges = _cell_edges(x, means.columns), _cell_edges(y, means.index)
    if levels(y):
        axes.hlines(y_edges[1:-1], x_edges[0], x_edges[-1], color="white", linewidth=1.5)
    if levels(x):
        axes.vlines(x_edges[1:-1], y_edges[0], y_edges[-1], color="white", linewidth=1.5)
    return axes.pcolormesh(
        x_edges, y_edges, means, cmap=COLOUR_MAP, edgecolors="face", linewidth=0.1
    )


def _curves_by_level(
    means: pd.DataFrame, x: Variable, category: Variable, heading: str, legend: Legend
) -> PrintedFigure:
    """Draw the mean prediction against a numeric input, with one curve for each level."""
    label = typeset.shorten(x.name_with_unit, 190, 3)
    figure = PrintedFigure(COLUMN_WIDTH, 56 + 3 * typeset.line_count(label), heading)
    axes = figure.add_subplot(xlabel=label)
    axes.set_ylabel(typeset.wrap(with_unit("Mean prediction", legend), 130))
    marks = dict(zip(levels(category), LEVEL_MARKS, strict=False))
    entries = []
    for code, curve in means.iterrows():
        colour, marker = marks[code]
        (line,) = axes.plot(curve.index, curve, color=colour, marker=marker, markersize=3)
        entries.append((line, levels(category)[code]))
    figure.add_legend(entries, category.name)
    return figure


def pair(pair: pd.DataFrame, model: str, legend: Legend) -> PrintedFigure:
    """Draw the mean prediction over the two inputs that interact most."""
    if pair.empty:
        return placeholder_figure("Fewer than two inputs have values, so there is no pair to draw.")
    means = pair.pivot(index="second_value", columns="first_value", values="predicted")
    x, y = (legend.variable(pair[side].iloc[0]) for side in ("first", "second"))
    # Put the input with more levels on the y axis, where their names are easier to read.
    if len(levels(x)) > len(levels(y)):
        x, y, means = y, x, means.T
    if not levels(x) and 0 < len(levels(y)) <= len(LEVEL_MARKS):
        return _curves_by_level(means, x, y, model_heading(model, legend), legend)
    x_codes = drawn_levels(x, means.columns.to_numpy())
    y_codes = drawn_levels(y, means.index.to_numpy())
    omitted = (
        omitted_levels_note(x, x_codes, means.columns),
        omitted_levels_note(y, y_codes, means.index),
    )
    means = means.loc[y_codes or means.index, x_codes or means.columns]

    row_labels = typeset.fit_labels(level_names(y, y_codes), 110, 1 if len(y_codes) > 12 else 2)
    if len(x_codes) > 15:
        width = PAGE_WIDTH
    elif len(x_codes) > 6 or typeset.width(*row_labels) > 60:
        width = MEDIUM_WIDTH
    else:
        width = COLUMN_WIDTH
    height = max(
        55,
        len(row_labels)
        * (typeset.line_count(*row_labels) * typeset.line_height() + 2)
        / POINTS_PER_MM,
    )
    axis_width = width * POINTS_PER_MM - typeset.width(*row_labels) - 85
    figure = PrintedFigure(width, 1, model_heading(model, legend))
    axes = figure.add_subplot()
    bar = figure.colorbar(_draw_surface(axes, means, x, y), ax=axes, aspect=height / 2.2, pad=0.03)
    bar.set_label(typeset.wrap(with_unit("Mean prediction", legend), height * POINTS_PER_MM))
    bar.outline.set_visible(False)
    label_height = (
        label_columns(axes, level_names(x, x_codes), axis_width)
        if x_codes
        else typeset.line_height()
    )
    if y_codes:
        label_rows(axes, row_labels)
    axes.set_xlabel(typeset.shorten(x.name_with_unit, axis_width, 4))
    axes.set_ylabel(typeset.shorten(y.name_with_unit, height * POINTS_PER_MM, 3))
    label_height += typeset.line_count(axes.get_xlabel()) * typeset.line_height()
    figure.set_figheight((height + 5 + label_height / POINTS_PER_MM) / 25.4)
    figure.add_note(*omitted)
    return figure
