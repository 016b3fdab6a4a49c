"""Measuring, wrapping and shortening text so that it fits in a figure. Widths are in points."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from os.path import commonprefix

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

POINTS_PER_MM = 72 / 25.4


def font_size() -> float:
    """Return the font size of the current style, in points."""
    return rcParams["font.size"]


def line_height() -> float:
    """Return the height of one line of text, in points."""
    return 1.25 * font_size()


@cache
def _character_widths(family: tuple[str, ...], points: float) -> Callable[[str], float]:
    """Return a cached function that gives the advance width of one character in this font."""
    font = FontProperties(family=list(family), size=points)

    @cache
    def advance(character: str) -> float:
        # Measure it between two bars, so that a space has a width too.
        between, alone = (
            text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
            for text in (f"|{character}|", "||")
        )
        return between - alone

    return advance


def width(*texts: str) -> float:
    """Return the width of the widest line of any of the texts.

    Kerning is ignored, since it only makes text narrower.
    """
    advance = _character_widths(tuple(rcParams["font.family"]), font_size())
    return max(
        (sum(map(advance, text_line)) for t in texts for text_line in t.split("\n")), default=0
    )


def line_count(*texts: str) -> int:
    """Return the number of lines of the text that has the most."""
    return max((text.count("\n") + 1 for text in texts), default=1)


def wrap(text: str, max_width: float) -> str:
    """Wrap text at spaces to `max_width`.

    A word that is too wide is broken after "_", "/" or "-" or, failing that, anywhere.
    """
    lines = [""]
    for word in text.split():
        parts = [word] if width(word) <= max_width else re.findall(r".[^_/-]*[_/-]*", word)
        pieces = [
            piece for part in parts for piece in ([part] if width(part) <= max_width else part)
        ]
        for position, piece in enumerate(pieces):
            joined = f"{lines[-1]}{'' if position else ' '}{piece}".lstrip()
            if width(joined) <= max_width or not lines[-1]:
                lines[-1] = joined
            else:
                lines.append(piece)
    return "\n".join(lines)


def shorten(text: str, max_width: float, max_lines: int) -> str:
    """Wrap text, and replace its middle by "…" if it needs more than `max_lines`.

    The ends are kept because that is where column headers differ most, and where their units are.
    """
    fitted = wrap(text, max_width)
    keep = min(len(text), int(max_lines * max_width / 2))
    while line_count(fitted) > max_lines and (keep := keep - 1) > 1:
        head, tail = text[: keep - keep // 2], text[-(keep // 2) :]
        fitted = wrap(f"{head.rstrip()}…{tail.lstrip()}", max_width)
    return fitted


def fit_labels(texts: Sequence[str], max_width: float, max_lines: int) -> list[str]:
    """Shorten several texts so that they fit and can still be told apart.

    Texts that become equal lose their common beginning instead. If they are still equal, they are
    numbered.
    """
    fitted = [shorten(text, max_width, max_lines) for text in texts]
    for clash in _repeated(fitted):
        alike = [k for k, text in enumerate(fitted) if text == clash]
        if len({texts[k] for k in alike}) == 1:
            continue
        shared = commonprefix([texts[k] for k in alike])  # noqa: RUF071 (these are not paths)
        start = max(shared.rfind(" ") + 1, len(shared) - 6)
        for k in alike:
            fitted[k] = shorten(f"…{texts[k][start:]}", max_width, max_lines)
    clashes = _repeated(fitted)
    return [
        shorten(f"{texts[k]} [{k + 1}]", max_width, max_lines) if text in clashes else text
        for k, text in enumerate(fitted)
    ]


def fit_side_by_side(texts: Sequence[str], spacing: float, max_lines: int) -> list[str] | None:
    """Wrap labels whose centres are `spacing` apart, without breaking a word.

    Return None if they would touch, be too wide, or need more than `max_lines`.
    """
    wrapped = [wrap(text, max(spacing - 5, width(*text.split()))) for text in texts]
    widths = [width(text) for text in wrapped]
    apart = all((left + right) / 2 <= spacing - 3 for left, right in pairwise(widths))
    return (
        wrapped
        if apart and max(widths) <= 1.25 * spacing and line_count(*wrapped) <= max_lines
        else None
    )


def _repeated(texts: Sequence[str]) -> list[str]:
    return [text for text, count in Counter(texts).items() if count > 1]
