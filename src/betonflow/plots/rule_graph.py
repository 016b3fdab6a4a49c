"""The workflow's rules in layers, each below the rules whose files it reads."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from betonflow.plots import text
from betonflow.plots.marks import INK
from betonflow.plots.sheet import COLUMN, Sheet
from betonflow.plots.text import MM
from betonflow.study import Legend

Edge = tuple[str, str]
# A rule, or an edge where it passes through a layer.
Node = str | tuple[Edge, int]

# In points.
_LAYER, _BOX, _GAP = 32, 15, 12


def _reachable(edges: list[Edge], start: str) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        rule = waiting.pop()
        new = {second for first, second in edges if first == rule} - found
        found |= new
        waiting += new
    return found


def _essential(edges: list[Edge]) -> tuple[list[Edge], list[Edge]]:
    """The edges that no longer path implies, and those that would close a cycle."""
    forward: list[Edge] = []
    backward: list[Edge] = []
    for first, second in edges:
        if first != second:
            (backward if first in _reachable(forward, second) else forward).append((first, second))
    kept = [e for e in forward if e[1] not in _reachable([f for f in forward if f != e], e[0])]
    return kept, backward


def _layers(rules: list[str], edges: list[Edge]) -> dict[str, int]:
    layer = dict.fromkeys(rules, 0)
    for _ in rules:
        for first, second in edges:
            layer[second] = max(layer[second], layer[first] + 1)
    # A rule that reads nothing sits just above its first reader.
    for rule in set(rules) - {second for _, second in edges}:
        layer[rule] = (
            min((layer[second] for first, second in edges if first == rule), default=1) - 1
        )
    return layer


def _across(
    rows: list[list[Node]], links: list[tuple[Node, Node]], widths: dict[Node, float]
) -> dict[Node, float]:
    """Sweep down and up, moving each node towards its neighbours and parting any that touch."""
    x = dict.fromkeys(widths, 0.0)
    above = {node: [a for a, b in links if b == node] for node in widths}
    below = {node: [b for a, b in links if a == node] for node in widths}
    both = {node: above[node] + below[node] for node in widths}
    for order, neighbours in [(rows, above), (rows[::-1], below)] * 3 + [(rows, both)] * 4:
        for row in order:
            wanted = {n: np.mean([x[other] for other in neighbours[n] or [n]]) for n in row}
            row.sort(key=wanted.__getitem__)
            steps = [(widths[a] + widths[b]) / 2 + _GAP for a, b in pairwise(row)]
            packed = np.cumsum([0, *steps])
            slack = np.array([wanted[node] for node in row]) - packed
            rising = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
            x.update(zip(row, packed + rising / 2, strict=True))
    return x


def _arrow(points: list[tuple[float, float]]) -> FancyArrowPatch:
    """Through the points, upright at each."""
    corners = [points[0]]
    for (x0, y0), (x1, y1) in pairwise(points):
        corners += [(x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2), (x1, y1)]
    path = Path(corners, [Path.MOVETO] + [Path.CURVE4] * (len(corners) - 1))
    return FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=6, color=INK, linewidth=0.6)


def rule_graph(edges: pd.DataFrame, legend: Legend) -> Sheet:
    every = list(zip(edges["first"], edges["second"], strict=True))
    rules = sorted({rule for edge in every for rule in edge})
    forward, backward = _essential(every)
    layer = _layers(rules, forward)
    labels = {rule: rule + " ↻" * ((rule, rule) in every) for rule in rules}

    depth: dict[Node, int] = {rule: layer[rule] for rule in rules}
    routes: list[list[Node]] = []
    for edge in [*forward, *backward]:
        start, end = layer[edge[0]], layer[edge[1]]
        step = 1 if end > start else -1
        passed = [(edge, level) for level in range(start + step, end, step)]
        depth.update({node: node[1] for node in passed})
        routes.append([edge[0], *passed, edge[1]])
    widths = {n: text.width(labels[n]) + 12 if isinstance(n, str) else 0.0 for n in depth}
    rows = [[n for n in depth if depth[n] == level] for level in sorted(set(depth.values()))]
    x = _across(rows, [link for route in routes for link in pairwise(route)], widths)

    left, right = min(x[n] - widths[n] / 2 for n in x), max(x[n] + widths[n] / 2 for n in x)
    span, tall = max(COLUMN * MM - 6, right - left + 4), _LAYER * max(layer.values()) + _BOX + 4
    sheet = Sheet((span + 6) / MM, (tall + 6) / MM)
    axes = sheet.add_subplot(xlim=((left + right - span) / 2, (left + right + span) / 2))
    axes.set_ylim(tall - _BOX / 2 - 2, -_BOX / 2 - 2)
    axes.set_axis_off()
    for rule in rules:
        y, width = _LAYER * layer[rule], widths[rule]
        corner = (x[rule] - width / 2, y - _BOX / 2)
        shape = "round,pad=0,rounding_size=3"
        axes.add_patch(FancyBboxPatch(corner, width, _BOX, shape, fc="#E3F0F8", ec="#0072B2"))
        axes.text(x[rule], y, labels[rule], ha="center", va="center")
    for route in routes:
        points = [(x[node], float(_LAYER * depth[node])) for node in route]
        down = np.sign(points[-1][1] - points[0][1])
        for end, beside, way in ((0, 1, down), (-1, -2, -down)):
            # Arrows meet a box on the side that they come from, so that their heads stay apart.
            reach = 0.42 * widths[route[end]]
            lean = reach * np.tanh((x[route[beside]] - points[end][0]) / 80)
            points[end] = (points[end][0] + lean + 4 * (down < 0), points[end][1] + way * _BOX / 2)
        axes.add_patch(_arrow(points))
    loops = sum(first == second for first, second in every)
    sheet.note(
        "An arrow that a longer path implies is left out." * (len(routes) + loops < len(every)),
        "↻ marks a rule whose jobs also read each other's files." * (loops > 0),
    )
    return sheet
