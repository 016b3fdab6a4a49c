"""The Matplotlib style of all figures, their fonts, and saving them to files."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.font_manager import FontProperties, fontManager, get_font
from PIL import Image

from betonflow.config.figures import FigureStyle
from betonflow.errors import UserError
from betonflow.files import StrPath, atomic_write
from betonflow.plots.printed import DPI, PrintedFigure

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
# Without a date in the file, the same figure always gives the same bytes.
_SAVE_OPTIONS: dict[str, Any] = {
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
}
_FONT_CACHE_HINT = f"After installing a font, delete the folder {matplotlib.get_cachedir()}."
DEFAULT_STYLE = FigureStyle()
_RC_PARAMS: dict[str, Any] = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "axes.titlesize": "medium",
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
    "svg.fonttype": "none",
    "svg.hashsalt": "betonflow",
}


def _fonts(style: FigureStyle) -> list[str]:
    """Return the chosen font and then its fallbacks. Raise `UserError` if it is not installed."""
    installed = set(fontManager.get_font_names())
    if style.font not in installed:
        suggestion = "".join(
            f" Is {name!r} meant?" for name in get_close_matches(style.font, installed, 1)
        )
        raise UserError(
            f"Key `figures.font`: {style.font!r} is not installed.{suggestion} {_FONT_CACHE_HINT}"
        )
    return list(
        dict.fromkeys(
            [style.font, DEFAULT_STYLE.font, *(f for f in _FALLBACK_FONTS if f in installed)]
        )
    )


def font_warning(text: str, style: FigureStyle) -> str:
    """Return a warning that lists the characters of `text` that no font can draw, or ""."""
    files = [fontManager.findfont(FontProperties(family=[name])) for name in _fonts(style)]
    available = {chr(code) for file in files for code in get_font(file).get_charmap()}
    if not (missing := [c for c in dict.fromkeys(text) if c.isprintable() and c not in available]):
        return ""
    return (
        f"Figures will show boxes for {' '.join(missing[:30])}, which no font has. Install a Noto "
        "font for that script (Debian: `apt install fonts-noto-cjk fonts-noto-core`), and name it "
        f"under `figures.font` unless it is Noto Sans CJK. {_FONT_CACHE_HINT}"
    )


@contextmanager
def styled(style: FigureStyle = DEFAULT_STYLE) -> Iterator[None]:
    """Apply the project's style, ignoring the user's matplotlibrc. Draw and save inside this."""
    # Otherwise Matplotlib warns in every log that a fallback font has no bold face.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    font_params = {"font.family": _fonts(style), "font.size": style.size}
    with matplotlib.style.context(["default", _RC_PARAMS | font_params]):
        yield


def save_figure(
    figure: PrintedFigure, paths: Iterable[StrPath], *, synthetic: bool, titles: bool = True
) -> None:
    """Write the figure to each path, in the format that its suffix names."""
    if not titles:
        figure.drop_heading()
    if synthetic:
        figure.stamp()
    figure.lay_out()
    for path in paths:
        with atomic_write(path) as scratch:
            figure.savefig(scratch, dpi=DPI, **_SAVE_OPTIONS.get(Path(path).suffix, {}))
            if scratch.suffix == ".tiff":
                # Journals refuse an alpha channel.
                with Image.open(scratch) as image:
                    opaque = image.convert("RGB")
                opaque.save(scratch, dpi=(DPI, DPI), compression="tiff_lzw")
