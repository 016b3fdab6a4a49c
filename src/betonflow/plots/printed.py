"""A figure at its printed size, with room of their own for its heading, keys and notes."""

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
from matplotlib.legend import Legend as Key
from matplotlib.legend_handler import HandlerTuple
from matplotlib.text import Text
from matplotlib.ticker import AutoLocator, MaxNLocator, ScalarFormatter

from betonflow.plots import typeset
from betonflow.plots.labels import plain
from betonflow.plots.typeset import MM

# Widths in mm: one column of a journal's page, one and a half, and two.
COLUMN, WIDE, PAGE = 90, 140, 185
DPI = 300
STAMP = "Synthetic data"
# In points.
_MARGIN, _GAP = 4, 3
_STAMP_ROOM = 80


class PrintedFigure(Figure):
    """`width` and `height`, in mm, are the panels' own; what goes above and below adds to them."""

    def __init__(self, width: float, height: float, heading: str = "") -> None:
        engine = ConstrainedLayoutEngine(w_pad=0.04, h_pad=0.04, wspace=0.03, hspace=0.01)
        super().__init__(figsize=(width / 25.4, height / 25.4), dpi=DPI, layout=engine)
        FigureCanvasAgg(self)
        self._engine, self._room = engine, width * MM - 2 * _MARGIN
        self._above: list[Text] = []
        self._keys: list[Key] = []
        self._notes: list[str] = []
        if heading:
            # Bold type is about a seventh wider.
            fitted = typeset.wrap(heading, (self._room - _STAMP_ROOM) / 1.15)
            self._above.append(self.text(_MARGIN / MM / width, 1, fitted, weight="bold", va="top"))

    def key(self, entries: Sequence[tuple[Any, str]], title: str = "", columns: int = 8) -> None:
        """Add a key under the panels, in as many columns as fit."""
        labels = typeset.fit([label for _, label in entries], min(self._room - 30, 200), 2)
        fitting = (n for n in range(min(columns, len(labels)), 1, -1) if self._holds(labels, n))
        rows = -(-len(labels) // next(fitting, 1))
        key = self.legend(
            [handle for handle, _ in entries],
            labels,
            title=typeset.wrap(title, self._room) or None,
            ncols=-(-len(labels) // rows),
            loc="upper center",
            borderaxespad=0,
            handler_map={tuple: HandlerTuple(ndivide=None)},
        )
        key.set_in_layout(False)
        self._keys.append(key)

    def note(self, *sentences: str) -> None:
        """Add to the small print at the foot."""
        self._notes += [s for s in sentences if s and s not in self._notes]

    def drop_heading(self) -> None:
        while self._above:
            self._above.pop().remove()

    def stamp(self) -> None:
        box = {"boxstyle": "square,pad=0.25", "facecolor": "#FFF3CD", "edgecolor": "#A50F15"}
        style: dict[str, Any] = {"color": "#A50F15", "weight": "bold", "ha": "right", "va": "top"}
        right = 1 - (_MARGIN + 2) / (72 * self.get_figwidth())
        self._above.append(self.text(right, 1, STAMP, bbox=box | {"linewidth": 0.6}, **style))

    def lay_out(self) -> None:
        """Lay everything out, once for all formats."""
        below: list[Key | Text] = [*self._keys]
        if self._notes:
            notes = typeset.wrap(" ".join(self._notes), self._room)
            left = _MARGIN / (72 * self.get_figwidth())
            below.append(self.text(left, 0, notes, color="#444444", va="top"))
        top = max((self._points(item) + _MARGIN + 3 for item in self._above), default=0)
        strips = [self._points(item) + 2 * _GAP for item in below]
        panels = 72 * self.get_figheight()
        total = top + panels + sum(strips)
        self.set_figheight(total / 72)
        for item in self._above:
            item.set_y(1 - _MARGIN / total)
        for position, strip in enumerate(below):
            y = (sum(strips[position:]) - _GAP) / total
            if isinstance(strip, Key):
                strip.set_bbox_to_anchor((0.5, y), self.transFigure)
            else:
                strip.set_y(y)
        for axes in self.axes:
            self._space_ticks(axes)
            _shorten_extremes(axes.xaxis)
            _shorten_extremes(axes.yaxis)
        self._engine.set(rect=(0, sum(strips) / total, 1, panels / total))
        self._engine.execute(self)
        self.set_layout_engine(None)

    def _holds(self, labels: list[str], columns: int) -> bool:
        """Whether a key fits across the figure, each column as wide as its handle and labels."""
        stacks = np.array_split(np.array(labels), -(-len(labels) // -(-len(labels) // columns)))
        return (
            sum(typeset.width(*stack) + 4 * typeset.size() for stack in stacks)
            <= self._room + typeset.size()
        )

    def _points(self, artist: Artist) -> float:
        return artist.get_window_extent().height * 72 / self.dpi

    def _space_ticks(self, axes: Axes) -> None:
        """Matplotlib allows three characters for a number; strengths in psi have five."""
        if type(axes.xaxis.get_major_locator()) is not AutoLocator:
            return
        low, high = axes.get_xlim()
        scale = axes.get_position().width * 72 * self.get_figwidth() / (high - low)
        for bins in range(8, 1, -1):
            locator = MaxNLocator(bins, steps=[1, 2, 5, 10])
            ticks = locator.tick_values(low, high)
            needed = typeset.width(*(plain(round(tick, 12)) for tick in ticks)) + typeset.size()
            if scale * (ticks[1] - ticks[0]) >= needed:
                break
        axes.xaxis.set_major_locator(locator)


def _shorten_extremes(axis: Axis) -> None:
    """Write 4e7 at the tick itself: a common factor at the axis's end is easily overlooked."""
    size = np.abs(axis.get_view_interval()).max()
    if type(axis.get_major_formatter()) is ScalarFormatter and not 1e-4 <= size < 1e5:
        axis.set_major_formatter(lambda value, _: plain(round(value / size, 12) * size))


def grid(figure: PrintedFigure, count: int, columns: int) -> list[Axes]:
    """`count` panels in reading order."""
    cells = figure.add_gridspec(-(-count // columns), columns)
    return [figure.add_subplot(cells[k]) for k in range(count)]


def letter(panels: Sequence[Axes], titles: Iterable[str] = ()) -> None:
    """Title the panels, and letter them if there are several."""
    names = [*titles] or [""] * len(panels)
    for position, (axes, title) in enumerate(zip(panels, names, strict=True)):
        mark = ascii_lowercase[position % 26] * (position // 26 + 1)
        lettered = f"({mark}) {title}".rstrip() if len(panels) > 1 else title
        # A fixed height spares Matplotlib a search for one at every draw.
        axes.set_title(lettered, loc="left", y=1)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Label rows 0, 1, … from the top down."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def write_beside(axes: Axes, label: str, x: float, row: float, gap: float = 3) -> None:
    """A value to the right of its bar or dot, on white so that no line strikes it out."""
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.7}
    axes.annotate(label, (x, row), (gap, 0), textcoords="offset points", va="center", bbox=backing)


def row_pitch(labels: Sequence[str], least: float = 5) -> float:
    """The height in mm of a row that holds any of the labels."""
    return max(least, (typeset.depth(*labels) * typeset.line() + 3) / MM)


def placeholder_figure(reason: str) -> PrintedFigure:
    """Stands in for a figure that these data cannot give."""
    figure = PrintedFigure(COLUMN, 20)
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.text(0.5, 0.5, typeset.wrap(reason, 80 * MM), ha="center", va="center")
    return figure
