"""The data themselves. Seaborn is imported where it is used, since the rule files import this."""

from dataclasses import dataclass
from itertools import chain, combinations_with_replacement
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from betonflow.config.study import Legend, Variable
from betonflow.plots import typeset
from betonflow.plots.input_grid import drawn_levels, levels_omitted, places
from betonflow.plots.labels import level_names, levels, number, plain, selection
from betonflow.plots.marks import DENSE, GREY, INK, SCALE, Look, axis_limits, jitter, round_ticks
from betonflow.plots.printed import COLUMN, PAGE, PrintedFigure, letter, row_pitch
from betonflow.plots.typeset import MM

MAX_CORRELATED = 20
MAX_PARALLEL = 24
MAX_PAIRED = 8
_MOST_RELATED = "the {} of {} inputs that are most related to the target"
_LEVEL_ROOM = 80
_POINTS = "#0072B2"
_BESIDE: Look = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "center"}


@dataclass(frozen=True)
class Ruler:
    """A variable's values and ticks, placed between 0 and 1."""

    at: np.ndarray
    ticks: np.ndarray
    labels: list[str]
    omission: str

    @classmethod
    def of(cls, variable: Variable, values: np.ndarray, bins: int) -> Self:
        if codes := drawn_levels(variable, values):
            offsets = 0.5 + jitter(len(values), 0.15, variable.column)
            at = (places(codes, values) + offsets) / len(codes)
            ticks = (np.arange(len(codes)) + 0.5) / len(codes)
            omission = levels_omitted(variable, codes, values)
            return cls(at, ticks, level_names(variable, codes), omission)
        low, high = axis_limits(values)
        marks = round_ticks(low, high, bins) if np.isfinite(values).any() else []
        ticks = (np.array(marks) - low) / (high - low)
        return cls((values - low) / (high - low), ticks, [plain(mark) for mark in marks], "")


def _wide(sample: pd.DataFrame) -> pd.DataFrame:
    return sample.pivot(index="id", columns="variable", values="value").astype(float)


def _sampled(sample: pd.DataFrame) -> str:
    rows, total = sample["id"].nunique(), sample["of_rows"].iloc[0]
    return selection(rows, total, "a seeded sample of {} of {} rows")


def _strongest(relation: pd.Series, most: int) -> list[str]:
    """The names of the largest values, in their own order."""
    kept = set(relation.abs().fillna(-1).nlargest(most).index)
    return [name for name in relation.index if name in kept]


def _relation(frame: pd.DataFrame, legend: Legend) -> pd.Series:
    """Each input's correlation with the target; for a category, that of its levels' means."""
    y = frame[legend.target.column]
    columns = {
        item.column: y.groupby(frame[item.column]).transform("mean")
        if item.levels
        else frame[item.column]
        for item in legend.inputs
    }
    with np.errstate(all="ignore"):
        return pd.DataFrame(columns).corrwith(y)


def _importance(frame: pd.DataFrame, legend: Legend) -> pd.Series:
    """To Extra Trees, which also see an input that matters only together with others."""
    from sklearn.ensemble import ExtraTreesRegressor

    X = frame[[item.column for item in legend.inputs]]
    trees = ExtraTreesRegressor(60, min_samples_leaf=3, random_state=0)
    trees.fit(X.fillna(X.median()).fillna(0).to_numpy(), frame[legend.target.column])
    return pd.Series(trees.feature_importances_, X.columns)


def correlation(table: pd.DataFrame, legend: Legend) -> PrintedFigure:
    import seaborn as sns

    matrix, target = table.pivot(index="first", columns="second", values="r"), legend.target.column
    inputs = [item.column for item in legend.inputs if item.column in matrix]
    columns = [*_strongest(matrix.loc[inputs, target], MAX_CORRELATED), target]
    count, names = len(columns), [legend.variable(column).name for column in columns]
    r = matrix.loc[columns, columns].to_numpy(float)

    numbered = typeset.width(*names) > 85
    labels = typeset.fit(names, 125 if numbered else 65, 2)
    if numbered:
        labels = [f"{label} [{k}]" for k, label in enumerate(labels, 1)]
    margin = typeset.width(*labels) / MM + 5
    width = float(np.clip(margin + 8.3 * count, COLUMN, PAGE))
    cell = min(14, (width - margin) / count)
    foot = 6 if numbered else 0.72 * typeset.width(*names) / MM + 6
    figure = PrintedFigure(width, count * max(cell, row_pitch(labels) - 0.7) + foot + 15)
    axes = figure.add_subplot()
    cells = np.array([[number(value, like=1) for value in row] for row in r])
    cells = np.char.replace(cells, "0.", ".") if cell < 8 else cells
    # Seaborn leaves a missing value unlabelled, so it is drawn as 0 and labelled n/a.
    shades: Look = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1, "cbar": False, "linewidths": 0.6}
    upper = ~np.tri(count, dtype=bool)
    sns.heatmap(np.nan_to_num(r), mask=upper, annot=cells, fmt="", ax=axes, **shades)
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
    figure.note(
        selection(count - 1, len(inputs), _MOST_RELATED),
        "Categories have no order, so they are left out." * (len(inputs) < len(legend.inputs)),
        "n/a: one of the two does not vary." * bool(np.isnan(r).any()),
    )
    return figure


def _paired(frame: pd.DataFrame, legend: Legend) -> tuple[list[Variable], list[str], float]:
    """As many variables as leave room for their names and levels; those names; and their pitch."""
    relation = _importance(frame, legend)
    named = typeset.width(*(name for item in legend.inputs for name in levels(item).values()))
    room = PAGE * MM - 32 - np.clip(named, 23, _LEVEL_ROOM)
    for most in range(min(MAX_PAIRED, len(relation)), 0, -1):
        pitch = min(110, room / (most + 1))
        crowded = [
            item.column
            for item in legend.inputs
            if item.levels and frame[item.column].nunique() * typeset.line() > 0.82 * pitch
        ]
        columns = [*_strongest(relation.drop(crowded), most), legend.target.column]
        variables: list[Variable] = [legend.variable(column) for column in columns]
        names = [item.name_with_unit for item in variables]
        labels = typeset.side_by_side(names, pitch, 3)
        if labels or most <= 5:
            break
    return variables, labels or typeset.fit(names, 0.85 * pitch, 5), pitch


def pair_plot(sample: pd.DataFrame, legend: Legend) -> PrintedFigure:
    import seaborn as sns

    frame = _wide(sample)
    variables, names, pitch = _paired(frame, legend)
    rulers = [Ruler.of(item, frame[item.column].to_numpy(), 4) for item in variables]
    count, labels = len(rulers), [typeset.fit(ruler.labels, _LEVEL_ROOM, 1) for ruler in rulers]
    reach, sideways = (typeset.width(*chain(*own)) + 8 for own in (labels, labels[1:]))
    side = max(COLUMN, min(PAGE, (count * pitch + sideways + 4 * typeset.line()) / MM))
    figure = PrintedFigure(side, side + (reach - sideways) / MM)
    # As insets of one set of axes, the panels stay evenly spaced whatever their labels.
    whole = figure.add_subplot()
    whole.set_axis_off()
    size = float(np.clip(pitch / np.sqrt(len(frame)) * 0.8, 1.1, 3)) ** 2
    dots: Look = {"s": size, "color": _POINTS, "alpha": 0.5, "linewidth": 0, "rasterized": True}
    for column, row in combinations_with_replacement(range(count), 2):
        x, y = rulers[column], rulers[row]
        box = np.array([column, count - 1 - row, 0.92, 0.92]) / count
        axes = whole.inset_axes(tuple(box), xticks=[], yticks=[], xlim=(0, 1))
        if row == column:
            bins = len(x.ticks) if levels(variables[row]) and len(x.ticks) else 16
            sns.histplot(x=x.at, bins=bins, binrange=(0, 1), color=GREY, ec="white", ax=axes)
        else:
            sns.scatterplot(x=x.at, y=y.at, ax=axes, **dots).set_ylim(0, 1)
        axes.set_ylabel("")
        axes.spines[:].set(visible=True, color=GREY, linewidth=0.5)
        if row == count - 1:
            axes.set_xticks(x.ticks, labels[column], rotation=90)
            axes.annotate(names[column], (0.5, 0), (0, -reach), va="top", **_BESIDE)
        if column == 0 < row:
            axes.set_yticks(y.ticks, labels[row])
            turned: Look = {"rotation": 90, "rotation_mode": "anchor", "va": "bottom"}
            axes.annotate(names[row], (0, 0.5), (-sideways, 0), **turned, **_BESIDE)
    figure.note(
        selection(
            count - 1,
            len(legend.inputs),
            "the {} of {} inputs that matter most to a tree model, of those that fit a panel",
        ),
        _sampled(sample),
    )
    return figure


def _parallel(axes: Axes, rulers: list[Ruler], names: list[str], pitch: float) -> None:
    """The last ruler is the target's, and doubles as the colour bar."""
    last, target = len(rulers) - 1, rulers[-1].at
    order = np.random.default_rng(0).permutation(len(target))
    heights = np.column_stack([ruler.at for ruler in rulers])[order]
    paths = np.stack([np.broadcast_to(np.arange(last + 1), heights.shape), heights], axis=2)
    dense = len(order) > DENSE
    lines = LineCollection(list(paths), colors=SCALE(target[order]), rasterized=dense)
    lines.set(linewidth=0.35 if dense else 0.6, alpha=0.45 if dense else 0.7, joinstyle="bevel")
    axes.add_collection(lines)
    axes.vlines(range(last + 1), 0, 1, color=INK, linewidth=0.7)
    shades = np.linspace(0, 1, 256)[:, None]
    extent = (last, last + 5 / pitch, 0, 1)
    axes.imshow(shades, cmap=SCALE, extent=extent, origin="lower", aspect="auto")
    box = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "boxstyle": "round,pad=0.12"}
    for k, ruler in enumerate(rulers):
        labels = typeset.fit(ruler.labels, pitch - 6, 2 if len(ruler.labels) <= 8 else 1)
        x, side = (k + 8 / pitch, "left") if k == last else (k, "center")
        for at, label in zip(ruler.ticks, labels, strict=True):
            axes.text(x, at, label, ha=side, va="center", bbox=box)
    axes.set_xticks(range(last + 1), names)
    axes.set(yticks=[], xlim=(-0.5, last + 0.55), ylim=(-0.03, 1.03))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def parallel_coordinates(sample: pd.DataFrame, legend: Legend) -> PrintedFigure:
    """Inputs that do not fit across the page go on in further panels, each ending in the target."""
    frame = _wide(sample)
    columns = _strongest(_relation(frame, legend), MAX_PARALLEL)
    width = PAGE if len(columns) > 2 else COLUMN
    for most in range(8, 4, -1):
        bands = np.array_split(np.array(columns, dtype=object), -(-len(columns) // most))
        groups = [[*map(legend.variable, band), legend.target] for band in bands]
        pitches = [(width * MM - 8) / (len(group) + 0.05) for group in groups]
        names = [[item.name_with_unit for item in group] for group in groups]
        whole = [typeset.side_by_side(own, p, 4) for own, p in zip(names, pitches, strict=True)]
        if all(whole):
            break
    rulers = [[Ruler.of(v, frame[v.column].to_numpy(), 6) for v in group] for group in groups]
    least = 68 if len(groups) == 1 else 42
    heights = [max(least, 3.5 * max(len(r.ticks) for r in own)) for own in rulers]
    labels = [w or typeset.fit(n, p - 6, 5) for w, n, p in zip(whole, names, pitches, strict=True)]
    feet = sum(8 + typeset.depth(*own) * typeset.line() / MM for own in labels)
    figure = PrintedFigure(width, sum(heights) + feet)
    panels = list(figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0])
    for band in zip(panels, rulers, labels, pitches, strict=True):
        _parallel(*band)
    letter(panels)
    blanks = frame[columns].isna().any(axis=None)
    figure.note(
        selection(len(columns), len(legend.inputs), _MOST_RELATED),
        _sampled(sample),
        *(ruler.omission for own in rulers for ruler in own),
        "A line breaks at a blank cell." * bool(blanks),
    )
    return figure
