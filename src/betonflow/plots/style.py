"""The one style of every figure, and the one way to save it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.font_manager import fontManager

from betonflow.files import StrPath, atomic
from betonflow.plots.printed import DPI, PrintedFigure
from betonflow.plots.typeset import SIZE

# DejaVu Sans ships with Matplotlib. These supply Chinese, Japanese and Korean, where installed.
_FALLBACK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
)

_STYLE: dict[str, Any] = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "font.size": SIZE,
    "axes.titlesize": SIZE,
    "axes.titlepad": 4,
    "axes.labelpad": 3,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 9),
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.6,
    "patch.linewidth": 0.5,
    "legend.frameon": False,
    "legend.borderpad": 0.2,
    "legend.handlelength": 2.2,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.3,
    "legend.labelspacing": 0.35,
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2.5 for axis in "xy"},
    "pdf.fonttype": 42,
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save inside this. A user's own matplotlibrc has no say."""
    installed = set(fontManager.get_font_names())
    fonts = ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in installed)]
    # It would warn in every log that a fallback font has no bold face.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with matplotlib.style.context(["default", _STYLE | {"font.family": fonts}]):
        yield


def save_figure(figure: PrintedFigure, paths: Iterable[StrPath], *, synthetic: bool) -> None:
    """Write the figure to each path, in the format that its suffix names."""
    if synthetic:
        figure.stamp()
    figure.settle()
    for path in paths:
        undated = {"CreationDate": None} if Path(path).suffix == ".pdf" else None
        with atomic(path) as scratch:
            figure.savefig(scratch, dpi=DPI, metadata=undated)
