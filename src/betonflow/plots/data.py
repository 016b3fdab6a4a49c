"""The data themselves. Variables lie on one set of axes, which is many times faster than a grid."""

from dataclasses import dataclass
from itertools import chain, combinations_with_replacement
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from betonflow.plots import text
from betonflow.plots.input_grid import drawn_levels, levels_omitted, places
from betonflow.plots.marks import DENSE, GREY, INK, SCALE, Look, jitter, padded, round_ticks
from betonflow.plots.sheet import COLUMN, PAGE, Sheet, letter, name_rows, row_pitch
from betonflow.plots.text import MM
from betonflow.plots.wording import level_names, levels, number, plain, selection
from betonflow.study import Legend, Variable

MAX_CORRELATED = 20
MAX_PARALLEL = 24
MAX_PAIRED = 8
_MOST_RELATED = "the {} of {} inputs that are most related to the target"
_LEVEL_ROOM = 80
_POINTS = "#0072B2"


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
        low, high = padded(values)
        marks = round_ticks(low, high, bins) if np.isfinite(values).any() else []
        ticks = (np.array(marks) - low) / (high - low)
        return cls((values - low) / (high - low), ticks, [plain(mark) for mark in marks], "")


def _wide(sample: pd.DataFrame) -> pd.DataFrame:
    return sample.pivot(index="row", columns="variable", values="value").astype(float)


def _sampled(sample: pd.DataFrame) -> str:
    rows, total = sample["row"].nunique(), sample["of_rows"].iloc[0]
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


def correlation(table: pd.DataFrame, legend: Legend) -> Sheet:
    matrix, target = table.pivot(index="first", columns="second", values="r"), legend.target.column
    inputs = [item.column for item in legend.inputs if item.column in matrix]
    columns = [*_strongest(matrix.loc[inputs, target], MAX_CORRELATED), target]
    count, names = len(columns), [legend.variable(column).name for column in columns]
    r = np.where(np.tri(count, dtype=bool), matrix.loc[columns, columns].to_numpy(float), np.nan)

    numbered = text.width(*names) > 85
    labels = text.fit(names, 125 if numbered else 65, 2)
    if numbered:
        labels = [f"{label} [{k}]" for k, label in enumerate(labels, 1)]
    margin = text.width(*labels) / MM + 5
    width = float(np.clip(margin + 8.3 * count, COLUMN, PAGE))
    cell = min(14, (width - margin) / count)
    foot = 6 if numbered else 0.72 * text.width(*names) / MM + 6
    sheet = Sheet(width, count * max(cell, row_pitch(labels) - 0.7) + foot + 15)
    axes = sheet.add_subplot()
    edges = np.arange(count + 1) - 0.5
    mesh = axes.pcolormesh(edges, edges, r, cmap="RdBu_r", vmin=-1, vmax=1, ec="white", lw=0.6)
    for column, row in combinations_with_replacement(range(count), 2):
        value = r[row, column]
        label = number(value, like=1)
        label = label.replace("0.", ".") if cell < 8 else label
        colour = "white" if abs(value) > 0.6 else INK
        axes.text(column, row, label, ha="center", va="center", color=colour, in_layout=False)
    name_rows(axes, labels)
    if numbered:
        axes.set_xticks(range(count), [f"[{k + 1}]" for k in range(count)])
    else:
        axes.set_xticks(range(count), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    shrink = min(1, 50 / (width - margin))
    bar = sheet.colorbar(mesh, location="bottom", shrink=shrink, aspect=22, pad=0.02)
    bar.set_label("Pearson's r")
    bar.set_ticks([-1, -0.5, 0, 0.5, 1])
    bar.outline.set_visible(False)
    sheet.note(
        selection(count - 1, len(inputs), _MOST_RELATED),
        "Categories have no order, so they are left out." * (len(inputs) < len(legend.inputs)),
        "n/a: one of the two does not vary." * bool(np.isnan(r[np.tril_indices(count)]).any()),
    )
    return sheet


def _paired(frame: pd.DataFrame, legend: Legend) -> tuple[list[Variable], list[str], float]:
    """As many variables as leave room for their names and levels; those names; and their pitch."""
    relation = _relation(frame, legend)
    named = text.width(*(name for item in legend.inputs for name in levels(item).values()))
    room = PAGE * MM - 32 - np.clip(named, 23, _LEVEL_ROOM)
    for most in range(min(MAX_PAIRED, len(relation)), 0, -1):
        pitch = min(110, room / (most + 1))
        crowded = [
            item.column
            for item in legend.inputs
            if item.levels and frame[item.column].nunique() * text.LINE > 0.82 * pitch
        ]
        columns = [*_strongest(relation.drop(crowded), most), legend.target.column]
        variables: list[Variable] = [legend.variable(column) for column in columns]
        names = [item.name_with_unit for item in variables]
        labels = text.side_by_side(names, pitch, 3)
        if labels or most <= 5:
            break
    return variables, labels or text.fit(names, 0.85 * pitch, 5), pitch


def _histogram(ruler: Ruler, is_category: bool) -> list[list[tuple[float, float]]]:
    """The corners of its bars, in a unit square."""
    bins = len(ruler.ticks) if is_category and len(ruler.ticks) else 16
    counts, edges = np.histogram(ruler.at[np.isfinite(ruler.at)], bins, (0, 1))
    heights, inset = 0.92 * counts / max(1, counts.max()), 0.15 / bins * is_category
    return [
        [(left + inset, 0), (left + inset, top), (right - inset, top), (right - inset, 0)]
        for left, right, top in zip(edges, edges[1:], heights, strict=False)
    ]


def pair_plot(sample: pd.DataFrame, legend: Legend) -> Sheet:
    frame = _wide(sample)
    variables, names, pitch = _paired(frame, legend)
    rulers = [Ruler.of(item, frame[item.column].to_numpy(), 4) for item in variables]
    count, fill = len(rulers), 0.92
    labels = [text.fit(ruler.labels, _LEVEL_ROOM, 1) for ruler in rulers]
    reach, sideways = (text.width(*chain(*own)) + 8 for own in (labels, labels[1:]))
    side = max(COLUMN, min(PAGE, (count * pitch + sideways + 4 * text.LINE) / MM))
    sheet = Sheet(side, side + (reach - sideways) / MM)
    axes = sheet.add_subplot(xlim=(-0.01, count), ylim=(-0.01, count))
    axes.spines[:].set_visible(False)

    points, frames, bars = [np.empty((0, 2))], [], []
    for column, row in combinations_with_replacement(range(count), 2):
        corner = np.array([column, count - 1 - row])
        frames.append(corner + fill * np.array([(0, 0), (0, 1), (1, 1), (1, 0)]))
        if row == column:
            shapes = _histogram(rulers[row], bool(levels(variables[row])))
            bars += list(corner + fill * np.array(shapes))
        else:
            points.append(corner + fill * np.column_stack([rulers[column].at, rulers[row].at]))
    size = float(np.clip(pitch / np.sqrt(len(frame)) * 0.8, 1.1, 3))
    x, y = np.vstack(points).T
    axes.plot(x, y, "o", color=_POINTS, ms=size, mew=0, alpha=0.5, rasterized=True)
    axes.add_collection(PolyCollection(bars, facecolors=GREY, edgecolors="white", linewidths=0.2))
    axes.add_collection(PolyCollection(frames, facecolors="none", edgecolors=GREY, linewidths=0.5))

    across = [k + fill * ruler.ticks for k, ruler in enumerate(rulers)]
    up = [count - 1 - k + fill * ruler.ticks for k, ruler in enumerate(rulers)]
    axes.set_xticks(np.concatenate(across), [*chain(*labels)], rotation=90)
    # The top panel is a histogram, whose height is a count.
    axes.set_yticks(np.concatenate([[], *up[1:]]), [*chain(*labels[1:])])
    offset: Look = {"textcoords": "offset points", "annotation_clip": False}
    for k, name in enumerate(names):
        axes.annotate(name, (k + fill / 2, 0), (0, -reach), ha="center", va="top", **offset)
        if k:
            at = (0, count - 1 - k + fill / 2)
            turned: Look = {"rotation": 90, "rotation_mode": "anchor", "va": "bottom"}
            axes.annotate(name, at, (-sideways, 0), ha="center", **turned, **offset)
    sheet.note(
        selection(count - 1, len(legend.inputs), f"{_MOST_RELATED}, of those that fit a panel"),
        _sampled(sample),
    )
    return sheet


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
        labels = text.fit(ruler.labels, pitch - 6, 2 if len(ruler.labels) <= 8 else 1)
        x, side = (k + 8 / pitch, "left") if k == last else (k, "center")
        for at, label in zip(ruler.ticks, labels, strict=True):
            axes.text(x, at, label, ha=side, va="center", bbox=box)
    axes.set_xticks(range(last + 1), names)
    axes.set(yticks=[], xlim=(-0.5, last + 0.55), ylim=(-0.03, 1.03))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def parallel_coordinates(sample: pd.DataFrame, legend: Legend) -> Sheet:
    """Inputs that do not fit across the page go on in further panels, each ending in the target."""
    frame = _wide(sample)
    columns = _strongest(_relation(frame, legend), MAX_PARALLEL)
    width = PAGE if len(columns) > 2 else COLUMN
    for most in range(8, 4, -1):
        bands = np.array_split(np.array(columns, dtype=object), -(-len(columns) // most))
        groups = [[*map(legend.variable, band), legend.target] for band in bands]
        pitches = [(width * MM - 8) / (len(group) + 0.05) for group in groups]
        names = [[item.name_with_unit for item in group] for group in groups]
        whole = [text.side_by_side(own, p, 4) for own, p in zip(names, pitches, strict=True)]
        if all(whole):
            break
    rulers = [[Ruler.of(v, frame[v.column].to_numpy(), 6) for v in group] for group in groups]
    least = 68 if len(groups) == 1 else 42
    heights = [max(least, 3.5 * max(len(r.ticks) for r in own)) for own in rulers]
    labels = [w or text.fit(n, p - 6, 5) for w, n, p in zip(whole, names, pitches, strict=True)]
    feet = sum(8 + text.depth(*own) * text.LINE / MM for own in labels)
    sheet = Sheet(width, sum(heights) + feet)
    panels = list(sheet.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0])
    for band in zip(panels, rulers, labels, pitches, strict=True):
        _parallel(*band)
    letter(panels)
    blanks = frame[columns].isna().any(axis=None)
    sheet.note(
        selection(len(columns), len(legend.inputs), _MOST_RELATED),
        _sampled(sample),
        *(ruler.omission for own in rulers for ruler in own),
        "A line breaks at a blank cell." * bool(blanks),
    )
    return sheet
