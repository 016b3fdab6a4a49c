"""Figures of the data: the correlation matrix, a pair plot and parallel coordinates.

Seaborn is imported inside the functions, so that it is not loaded when the rule files import this
module.
"""

import math
from dataclasses import dataclass
from itertools import chain, combinations_with_replacement
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from betonflow.config.study import Legend, Variable
from betonflow.plots import typeset
from betonflow.plots.input_grid import drawn_levels, level_positions, omitted_levels_note
from betonflow.plots.labels import level_names, levels, number, plain_number, selection_note
from betonflow.plots.marks import (
    COLOUR_MAP,
    DENSE_POINT_COUNT,
    GREY,
    INK,
    Style,
    axis_limits,
    jitter,
    round_ticks,
)
from betonflow.plots.printed import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    PrintedFigure,
    row_height,
    title_panels,
)
from betonflow.plots.typeset import POINTS_PER_MM

# The largest number of inputs that each of the three figures shows.
MAX_CORRELATED = 20
MAX_PARALLEL = 24
MAX_PAIRED = 8
_MOST_RELATED_NOTE = "the {} of {} inputs that are most related to the target"
_MAX_TICK_WIDTH = 80
_POINT_COLOUR = "#0072B2"
_AXIS_LABEL_STYLE: Style = {
    "xycoords": "axes fraction",
    "textcoords": "offset points",
    "ha": "center",
}


@dataclass(frozen=True)
class UnitScale:
    """A variable's values and axis ticks, rescaled to lie between 0 and 1."""

    positions: np.ndarray
    ticks: np.ndarray
    labels: list[str]
    omission_note: str

    @classmethod
    def of(cls, variable: Variable, values: np.ndarray, bins: int) -> Self:
        """Rescale `values`. The levels of a category are evenly spaced, with jitter."""
        if codes := drawn_levels(variable, values):
            offsets = 0.5 + jitter(len(values), 0.15, variable.column)
            positions = (level_positions(codes, values) + offsets) / len(codes)
            ticks = (np.arange(len(codes)) + 0.5) / len(codes)
            omission = omitted_levels_note(variable, codes, values)
            return cls(positions, ticks, level_names(variable, codes), omission)
        low, high = axis_limits(values)
        tick_values = round_ticks(low, high, bins) if np.isfinite(values).any() else []
        ticks = (np.array(tick_values) - low) / (high - low)
        return cls(
            (values - low) / (high - low), ticks, [plain_number(mark) for mark in tick_values], ""
        )


def _to_wide(sample: pd.DataFrame) -> pd.DataFrame:
    return sample.pivot(index="id", columns="variable", values="value").astype(float)


def _sample_note(sample: pd.DataFrame) -> str:
    rows = sample["id"].nunique()
    total = sample["of_rows"].iloc[0]
    return selection_note(rows, total, "a seeded sample of {} of {} rows")


def _largest(values: pd.Series, count: int) -> list[str]:
    """Return the labels of the `count` largest absolute values, in their original order."""
    kept = set(values.abs().fillna(-1).nlargest(count).index)
    return [name for name in values.index if name in kept]


def _target_correlations(frame: pd.DataFrame, legend: Legend) -> pd.Series:
    """Return each input's correlation with the target.

    A category is first replaced by the mean target of each level.
    """
    y = frame[legend.target.column]
    columns = {
        item.column: y.groupby(frame[item.column]).transform("mean")
        if item.levels
        else frame[item.column]
        for item in legend.inputs
    }
    with np.errstate(all="ignore"):
        return pd.DataFrame(columns).corrwith(y)


def _tree_importances(frame: pd.DataFrame, legend: Legend) -> pd.Series:
    """Return each input's importance in an Extra Trees model.

    Unlike a correlation, this also detects an input that matters only together with others.
    """
    from sklearn.ensemble import ExtraTreesRegressor

    X = frame[[item.column for item in legend.inputs]]
    trees = ExtraTreesRegressor(60, min_samples_leaf=3, random_state=0)
    trees.fit(X.fillna(X.median()).fillna(0).to_numpy(), frame[legend.target.column])
    return pd.Series(trees.feature_importances_, X.columns)


def correlation(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw the lower triangle of the correlation matrix of the numeric variables."""
    import seaborn as sns

    matrix = table.pivot(index="first", columns="second", values="r")
    target = legend.target.column
    inputs = [item.column for item in legend.inputs if item.column in matrix]
    columns = [*_largest(matrix.loc[inputs, target], MAX_CORRELATED), target]
    count = len(columns)
    names = [legend.variable(column).name for column in columns]
    r = matrix.loc[columns, columns].to_numpy(float)

    # Long names are written only beside the rows; the columns then refer to them by number.
    numbered = typeset.width(*names) > 85
    labels = typeset.fit_labels(names, 125 if numbered else 65, 2)
    if numbered:
        labels = [f"{label} [{k}]" for k, label in enumerate(labels, 1)]
    margin = typeset.width(*labels) / POINTS_PER_MM + 5
    width = float(np.clip(margin + 8.3 * count, COLUMN_WIDTH, PAGE_WIDTH))
    cell_size = min(14, (width - margin) / count)
    bottom_margin = 6 if numbered else 0.72 * typeset.width(*names) / POINTS_PER_MM + 6
    figure = PrintedFigure(
        width, count * max(cell_size, row_height(labels) - 0.7) + bottom_margin + 15
    )
    axes = figure.add_subplot()
    cell_labels = np.array([[number(value, like=1) for value in row] for row in r])
    cell_labels = np.char.replace(cell_labels, "0.", ".") if cell_size < 8 else cell_labels
    # Seaborn leaves a missing value unlabelled, so it is drawn as 0 and labelled n/a.
    heatmap_style: Style = {
        "cmap": "RdBu_r",
        "vmin": -1,
        "vmax": 1,
        "cbar": False,
        "linewidths": 0.6,
    }
    upper = ~np.tri(count, dtype=bool)
    sns.heatmap(np.nan_to_num(r), mask=upper, annot=cell_labels, fmt="", ax=axes, **heatmap_style)
    middles = np.arange(count) + 0.5
    axes.set_yticks(middles, labels, rotation=0)
    if numbered:
        axes.set_xticks(middles, [f"[{k + 1}]" for k in range(count)], rotation=0)
    else:
        axes.set_xticks(middles, names, rotation=45, ha="right", rotation_mode="anchor")
    axes.tick_params(length=0)
    shrink = min(1, 50 / (width - margin))
    bar = figure.colorbar(
        axes.collections[0], location="bottom", shrink=shrink, aspect=22, pad=0.02
    )
    bar.set_label("Pearson's r")
    bar.set_ticks([-1, -0.5, 0, 0.5, 1])
    bar.outline.set_visible(False)
    figure.add_note(selection_note(count - 1, len(inputs), _MOST_RELATED_NOTE))
    if len(inputs) < len(legend.inputs):
        figure.add_note("Categories have no order, so they are left out.")
    if np.isnan(r).any():
        figure.add_note("n/a: one of the two does not vary.")
    return figure


def _choose_pair_variables(
    frame: pd.DataFrame, legend: Legend
) -> tuple[list[Variable], list[str], float]:
    """Choose the most important variables whose names and levels fit in the pair plot.

    Return the variables, ending with the target, their labels, and the panel spacing in points.
    """
    importances = _tree_importances(frame, legend)
    level_width = typeset.width(*(name for item in legend.inputs for name in levels(item).values()))
    available_width = PAGE_WIDTH * POINTS_PER_MM - 32 - np.clip(level_width, 23, _MAX_TICK_WIDTH)
    for count in range(min(MAX_PAIRED, len(importances)), 0, -1):
        spacing = min(110, available_width / (count + 1))
        crowded = [
            item.column
            for item in legend.inputs
            if item.levels and frame[item.column].nunique() * typeset.line_height() > 0.82 * spacing
        ]
        columns = [*_largest(importances.drop(crowded), count), legend.target.column]
        variables: list[Variable] = [legend.variable(column) for column in columns]
        names = [item.name_with_unit for item in variables]
        labels = typeset.fit_side_by_side(names, spacing, 3)
        if labels or count <= 5:
            break
    return variables, labels or typeset.fit_labels(names, 0.85 * spacing, 5), spacing


def pair_plot(sample: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw a scatter plot for each pair of the main variables, with histograms on the diagonal."""
    import seaborn as sns

    frame = _to_wide(sample)
    variables, names, spacing = _choose_pair_variables(frame, legend)
    scales = [UnitScale.of(item, frame[item.column].to_numpy(), 4) for item in variables]
    count = len(scales)
    labels = [typeset.fit_labels(scale.labels, _MAX_TICK_WIDTH, 1) for scale in scales]
    # The distance from the panels to the variables' names, which must clear the tick labels.
    bottom_offset = typeset.width(*chain(*labels)) + 8
    left_offset = typeset.width(*chain(*labels[1:])) + 8
    side = max(
        COLUMN_WIDTH,
        min(
            PAGE_WIDTH, (count * spacing + left_offset + 4 * typeset.line_height()) / POINTS_PER_MM
        ),
    )
    figure = PrintedFigure(side, side + (bottom_offset - left_offset) / POINTS_PER_MM)
    # As insets of one set of axes, the panels stay evenly spaced whatever their labels.
    outer_axes = figure.add_subplot()
    outer_axes.set_axis_off()
    size = float(np.clip(spacing / np.sqrt(len(frame)) * 0.8, 1.1, 3)) ** 2
    dots: Style = {
        "s": size,
        "color": _POINT_COLOUR,
        "alpha": 0.5,
        "linewidth": 0,
        "rasterized": True,
    }
    for column, row in combinations_with_replacement(range(count), 2):
        x, y = scales[column], scales[row]
        box = np.array([column, count - 1 - row, 0.92, 0.92]) / count
        axes = outer_axes.inset_axes(tuple(box), xticks=[], yticks=[], xlim=(0, 1))
        if row == column:
            bins = len(x.ticks) if levels(variables[row]) and len(x.ticks) else 16
            sns.histplot(x=x.positions, bins=bins, binrange=(0, 1), color=GREY, ec="white", ax=axes)
        else:
            sns.scatterplot(x=x.positions, y=y.positions, ax=axes, **dots).set_ylim(0, 1)
        axes.set_ylabel("")
        axes.spines[:].set(visible=True, color=GREY, linewidth=0.5)
        if row == count - 1:
            axes.set_xticks(x.ticks, labels[column], rotation=90)
            axes.annotate(
                names[column], (0.5, 0), (0, -bottom_offset), va="top", **_AXIS_LABEL_STYLE
            )
        if column == 0 < row:
            axes.set_yticks(y.ticks, labels[row])
            rotated: Style = {"rotation": 90, "rotation_mode": "anchor", "va": "bottom"}
            axes.annotate(names[row], (0, 0.5), (-left_offset, 0), **rotated, **_AXIS_LABEL_STYLE)
    figure.add_note(
        selection_note(
            count - 1,
            len(legend.inputs),
            "the {} of {} inputs that matter most to a tree model, of those that fit a panel",
        ),
        _sample_note(sample),
    )
    return figure


def _draw_parallel_panel(
    axes: Axes, scales: list[UnitScale], names: list[str], spacing: float
) -> None:
    """Draw one panel of parallel coordinates. The last axis is the target's and the colour bar."""
    last = len(scales) - 1
    target = scales[-1].positions
    order = np.random.default_rng(0).permutation(len(target))
    heights = np.column_stack([scale.positions for scale in scales])[order]
    paths = np.stack([np.broadcast_to(np.arange(last + 1), heights.shape), heights], axis=2)
    dense = len(order) > DENSE_POINT_COUNT
    lines = LineCollection(list(paths), colors=COLOUR_MAP(target[order]), rasterized=dense)
    lines.set(linewidth=0.35 if dense else 0.6, alpha=0.45 if dense else 0.7, joinstyle="bevel")
    axes.add_collection(lines)
    axes.vlines(range(last + 1), 0, 1, color=INK, linewidth=0.7)
    shades = np.linspace(0, 1, 256)[:, None]
    extent = (last, last + 5 / spacing, 0, 1)
    axes.imshow(shades, cmap=COLOUR_MAP, extent=extent, origin="lower", aspect="auto")
    box = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "boxstyle": "round,pad=0.12"}
    for k, scale in enumerate(scales):
        labels = typeset.fit_labels(scale.labels, spacing - 6, 2 if len(scale.labels) <= 8 else 1)
        x, side = (k + 8 / spacing, "left") if k == last else (k, "center")
        for height, label in zip(scale.ticks, labels, strict=True):
            axes.text(x, height, label, ha=side, va="center", bbox=box)
    axes.set_xticks(range(last + 1), names)
    axes.set(yticks=[], xlim=(-0.5, last + 0.55), ylim=(-0.03, 1.03))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def parallel_coordinates(sample: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Draw each row as a line across the inputs, coloured by its target.

    Inputs that do not fit across the page continue in further panels, each ending in the target.
    """
    frame = _to_wide(sample)
    columns = _largest(_target_correlations(frame, legend), MAX_PARALLEL)
    width = PAGE_WIDTH if len(columns) > 2 else COLUMN_WIDTH
    # Put fewer inputs in a panel until their names fit without breaking a word.
    for per_panel in range(8, 4, -1):
        bands = np.array_split(np.array(columns, dtype=object), math.ceil(len(columns) / per_panel))
        groups = [[*map(legend.variable, band), legend.target] for band in bands]
        spacings = [(width * POINTS_PER_MM - 8) / (len(group) + 0.05) for group in groups]
        names = [[item.name_with_unit for item in group] for group in groups]
        unbroken = [
            typeset.fit_side_by_side(texts, spacing, 4)
            for texts, spacing in zip(names, spacings, strict=True)
        ]
        if all(unbroken):
            break
    scales = [[UnitScale.of(v, frame[v.column].to_numpy(), 6) for v in group] for group in groups]
    min_height = 68 if len(groups) == 1 else 42
    heights = [
        max(min_height, 3.5 * max(len(scale.ticks) for scale in panel_scales))
        for panel_scales in scales
    ]
    labels = [
        wrapped or typeset.fit_labels(texts, spacing - 6, 5)
        for wrapped, texts, spacing in zip(unbroken, names, spacings, strict=True)
    ]
    label_height = sum(
        8 + typeset.line_count(*texts) * typeset.line_height() / POINTS_PER_MM for texts in labels
    )
    figure = PrintedFigure(width, sum(heights) + label_height)
    panels = list(figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0])
    for band in zip(panels, scales, labels, spacings, strict=True):
        _draw_parallel_panel(*band)
    title_panels(panels)
    figure.add_note(
        selection_note(len(columns), len(legend.inputs), _MOST_RELATED_NOTE),
        _sample_note(sample),
        *(scale.omission_note for panel_scales in scales for scale in panel_scales),
    )
    if frame[columns].isna().any(axis=None):
        figure.add_note("A line breaks at a blank cell.")
    return figure
