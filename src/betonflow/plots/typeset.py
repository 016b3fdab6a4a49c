"""Fitting users' text into the room that a figure has for it. Widths are in points."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from os.path import commonprefix

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

MM = 72 / 25.4


def size() -> float:
    """Of the text that is being drawn."""
    return rcParams["font.size"]


def line() -> float:
    return 1.25 * size()


@cache
def _advances(family: tuple[str, ...], points: float) -> Callable[[str], float]:
    font = FontProperties(family=list(family), size=points)

    @cache
    def advance(character: str) -> float:
        between, alone = (
            text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
            for text in (f"|{character}|", "||")
        )
        return between - alone

    return advance


def width(*texts: str) -> float:
    """Of the widest line. It ignores kerning, which only makes text narrower."""
    advance = _advances(tuple(rcParams["font.family"]), size())
    return max((sum(map(advance, own)) for t in texts for own in t.split("\n")), default=0)


def depth(*texts: str) -> int:
    """The most lines that any of the texts has."""
    return max((text.count("\n") + 1 for text in texts), default=1)


def wrap(text: str, room: float) -> str:
    """Break at spaces; a word too wide breaks after punctuation or, failing that, anywhere."""
    lines = [""]
    for word in text.split():
        parts = [word] if width(word) <= room else re.findall(r".[^_/-]*[_/-]*", word)
        pieces = [piece for part in parts for piece in ([part] if width(part) <= room else part)]
        for position, piece in enumerate(pieces):
            joined = f"{lines[-1]}{'' if position else ' '}{piece}".lstrip()
            if width(joined) <= room or not lines[-1]:
                lines[-1] = joined
            else:
                lines.append(piece)
    return "\n".join(lines)


def shorten(text: str, room: float, lines: int) -> str:
    """Wrap, and drop the middle if need be: headers differ most at their ends, where units are."""
    fitted, keep = wrap(text, room), min(len(text), int(lines * room / 2))
    while depth(fitted) > lines and (keep := keep - 1) > 1:
        head, tail = text[: keep - keep // 2], text[-(keep // 2) :]
        fitted = wrap(f"{head.rstrip()}…{tail.lstrip()}", room)
    return fitted


def fit(texts: Sequence[str], room: float, lines: int) -> list[str]:
    """Shorten texts so that they can still be told apart, by their number as a last resort."""
    fitted = [shorten(text, room, lines) for text in texts]
    for clash in _repeated(fitted):
        alike = [k for k, text in enumerate(fitted) if text == clash]
        shared = commonprefix([texts[k] for k in alike])  # noqa: RUF071 (these are not paths)
        start = max(shared.rfind(" ") + 1, len(shared) - 6)
        for k in alike if len({texts[k] for k in alike}) > 1 else ():
            fitted[k] = shorten(f"…{texts[k][start:]}", room, lines)
    clashes = _repeated(fitted)
    return [
        shorten(f"{texts[k]} [{k + 1}]", room, lines) if text in clashes else text
        for k, text in enumerate(fitted)
    ]


def side_by_side(texts: Sequence[str], pitch: float, lines: int) -> list[str] | None:
    """Labels centred `pitch` apart with every word whole, or None if they cannot be."""
    wrapped = [wrap(text, max(pitch - 5, width(*text.split()))) for text in texts]
    widths = [width(text) for text in wrapped]
    apart = all((left + right) / 2 <= pitch - 3 for left, right in pairwise(widths))
    return wrapped if apart and max(widths) <= 1.25 * pitch and depth(*wrapped) <= lines else None


def _repeated(texts: Sequence[str]) -> list[str]:
    return [text for text, count in Counter(texts).items() if count > 1]
