"""A figure at its printed size, with separate strips for its heading, legends and footnotes."""

import math
from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.legend_handler import HandlerTuple
from matplotlib.text import Text
from matplotlib.ticker import AutoLocator, MaxNLocator, ScalarFormatter

from betonflow.plots import typeset
from betonflow.plots.labels import plain_number
from betonflow.plots.typeset import POINTS_PER_MM

# Widths in mm: one column of a journal's page, one and a half columns, and two.
COLUMN_WIDTH = 90
MEDIUM_WIDTH = 140
PAGE_WIDTH = 185
DPI = 300
STAMP = "Synthetic data"
# In points.
_MARGIN = 4
_GAP = 3
_STAMP_WIDTH = 80


class PrintedFigure(Figure):
    """A Matplotlib figure whose size is given in millimetres.

    `height` is that of the panels alone. `lay_out` makes the figure taller to hold the heading
    above them, and the legends and footnotes below.
    """

    def __init__(self, width: float, height: float, heading: str = "") -> None:
        engine = ConstrainedLayoutEngine(w_pad=0.04, h_pad=0.04, wspace=0.03, hspace=0.01)
        super().__init__(figsize=(width / 25.4, height / 25.4), dpi=DPI, layout=engine)
        FigureCanvasAgg(self)
        self._engine = engine
        self._text_width = width * POINTS_PER_MM - 2 * _MARGIN
        self._above: list[Text] = []
        self._legends: list[Legend] = []
        self._notes: list[str] = []
        if heading:
            # Bold type is about a seventh wider.
            fitted = typeset.wrap(heading, (self._text_width - _STAMP_WIDTH) / 1.15)
            self._above.append(
                self.text(_MARGIN / POINTS_PER_MM / width, 1, fitted, weight="bold", va="top")
            )

    def add_legend(
        self, entries: Sequence[tuple[Any, str]], title: str = "", columns: int = 8
    ) -> None:
        """Add a legend of (handle, label) pairs under the panels, in as many columns as fit."""
        labels = typeset.fit_labels(
            [label for _, label in entries], min(self._text_width - 30, 200), 2
        )
        fitting = (
            n for n in range(min(columns, len(labels)), 1, -1) if self._legend_fits(labels, n)
        )
        rows = math.ceil(len(labels) / next(fitting, 1))
        legend = self.legend(
            [handle for handle, _ in entries],
            labels,
            title=typeset.wrap(title, self._text_width) or None,
            ncols=math.ceil(len(labels) / rows),
            loc="upper center",
            borderaxespad=0,
            handler_map={tuple: HandlerTuple(ndivide=None)},
        )
        legend.set_in_layout(False)
        self._legends.append(legend)

    def add_note(self, *sentences: str) -> None:
        """Add sentences to the footnote. Empty ones and those added earlier are skipped."""
        self._notes += [s for s in sentences if s and s not in self._notes]

    def drop_heading(self) -> None:
        while self._above:
            self._above.pop().remove()

    def stamp(self) -> None:
        """Mark the figure as showing synthetic data, in its top right corner."""
        box = {"boxstyle": "square,pad=0.25", "facecolor": "#FFF3CD", "edgecolor": "#A50F15"}
        style: dict[str, Any] = {"color": "#A50F15", "weight": "bold", "ha": "right", "va": "top"}
        right = 1 - (_MARGIN + 2) / (72 * self.get_figwidth())
        self._above.append(self.text(right, 1, STAMP, bbox=box | {"linewidth": 0.6}, **style))

    def lay_out(self) -> None:
        """Place the heading, panels, legends and footnote, and freeze the layout for saving."""
        below: list[Legend | Text] = [*self._legends]
        if self._notes:
            notes = typeset.wrap(" ".join(self._notes), self._text_width)
            left = _MARGIN / (72 * self.get_figwidth())
            below.append(self.text(left, 0, notes, color="#444444", va="top"))
        top_height = max(
            (self._height_in_points(item) + _MARGIN + 3 for item in self._above), default=0
        )
        strip_heights = [self._height_in_points(item) + 2 * _GAP for item in below]
        panel_height = 72 * self.get_figheight()
        total_height = top_height + panel_height + sum(strip_heights)
        self.set_figheight(total_height / 72)
        for item in self._above:
            item.set_y(1 - _MARGIN / total_height)
        for position, strip in enumerate(below):
            y = (sum(strip_heights[position:]) - _GAP) / total_height
            if isinstance(strip, Legend):
                strip.set_bbox_to_anchor((0.5, y), self.transFigure)
            else:
                strip.set_y(y)
        for axes in self.axes:
            self._space_ticks(axes)
            _use_scientific_ticks(axes.xaxis)
            _use_scientific_ticks(axes.yaxis)
        self._engine.set(
            rect=(0, sum(strip_heights) / total_height, 1, panel_height / total_height)
        )
        self._engine.execute(self)
        self.set_layout_engine(None)

    def _legend_fits(self, labels: list[str], columns: int) -> bool:
        """Return whether a legend with this many columns fits across the figure."""
        rows = math.ceil(len(labels) / columns)
        stacks = np.array_split(np.array(labels), math.ceil(len(labels) / rows))
        return (
            sum(typeset.width(*stack) + 4 * typeset.font_size() for stack in stacks)
            <= self._text_width + typeset.font_size()
        )

    def _height_in_points(self, artist: Artist) -> float:
        return artist.get_window_extent().height * 72 / self.dpi

    def _space_ticks(self, axes: Axes) -> None:
        """Thin out automatic x ticks until their labels do not touch.

        Matplotlib assumes labels of about three characters, but strengths in psi have five.
        """
        if type(axes.xaxis.get_major_locator()) is not AutoLocator:
            return
        low, high = axes.get_xlim()
        scale = axes.get_position().width * 72 * self.get_figwidth() / (high - low)
        for bins in range(8, 1, -1):
            locator = MaxNLocator(bins, steps=[1, 2, 5, 10])
            ticks = locator.tick_values(low, high)
            needed = (
                typeset.width(*(plain_number(round(tick, 12)) for tick in ticks))
                + typeset.font_size()
            )
            if scale * (ticks[1] - ticks[0]) >= needed:
                break
        axes.xaxis.set_major_locator(locator)


def _use_scientific_ticks(axis: Axis) -> None:
    """Write very large or small ticks in full, as in 4e7.

    Matplotlib would put a common factor at the end of the axis, where it is easily overlooked.
    """
    size = np.abs(axis.get_view_interval()).max()
    if type(axis.get_major_formatter()) is ScalarFormatter and not 1e-4 <= size < 1e5:
        axis.set_major_formatter(lambda value, _: plain_number(round(value / size, 12) * size))


def panel_grid(figure: PrintedFigure, count: int, columns: int) -> list[Axes]:
    """Add `count` panels to the figure, row by row, and return them."""
    cells = figure.add_gridspec(math.ceil(count / columns), columns)
    return [figure.add_subplot(cells[k]) for k in range(count)]


def title_panels(panels: Sequence[Axes], titles: Iterable[str] = ()) -> None:
    """Set the panels' titles, starting with (a), (b), … if there are several panels."""
    names = [*titles] or [""] * len(panels)
    for position, (axes, title) in enumerate(zip(panels, names, strict=True)):
        mark = ascii_lowercase[position % 26] * (position // 26 + 1)
        lettered = f"({mark}) {title}".rstrip() if len(panels) > 1 else title
        # With a fixed `y`, Matplotlib need not search for the title's position at every draw.
        axes.set_title(lettered, loc="left", y=1)


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Label the y positions 0, 1, 2, … from the top down."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def annotate_value(axes: Axes, label: str, x: float, row: float, gap: float = 3) -> None:
    """Write a label to the right of a bar or marker, on white so that no line crosses it."""
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.7}
    axes.annotate(label, (x, row), (gap, 0), textcoords="offset points", va="center", bbox=backing)


def row_height(labels: Sequence[str], minimum: float = 5) -> float:
    """Return the row height, in mm, that is enough for the tallest of the labels."""
    return max(minimum, (typeset.line_count(*labels) * typeset.line_height() + 3) / POINTS_PER_MM)


def placeholder_figure(reason: str) -> PrintedFigure:
    """Return a figure that only says why the real one cannot be drawn from these data."""
    figure = PrintedFigure(COLUMN_WIDTH, 20)
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.text(0.5, 0.5, typeset.wrap(reason, 80 * POINTS_PER_MM), ha="center", va="center")
    return figure
