"""Numbers and names as they read in a sentence."""

from collections.abc import Iterable
from math import floor, isfinite, log10

from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.models.catalog import LEARNERS, SEARCHES, model_info


def decimals(size: float, digits: int = 3) -> int:
    """The decimal places that give a number of this size so many significant digits."""
    if not isfinite(size) or size == 0:
        return 0
    return max(0, digits - 1 - floor(log10(abs(size))))


def fixed(value: float, places: int) -> str:
    return f"{value:z,.{places}f}".replace("-", "−") if isfinite(value) else "undefined"


def number(value: float, digits: int = 3) -> str:
    return fixed(value, 0 if float(value).is_integer() else decimals(value, digits))


def amount(value: float, unit: str) -> str:
    return f"{number(value)} {unit}".strip()


def percent(share: float) -> str:
    """Without rounding a few to none, or nearly all to all."""
    near_an_end = 0 < share < 0.045 or 0.995 <= share < 1
    return f"{fixed(100 * share, int(near_an_end))}%"


def series(items: Iterable[str]) -> str:
    """ "a, b and c"; with semicolons where an item has a comma of its own."""
    *first, last = words = list(items)
    if any("," in word for word in words) and len(first) > 1:
        return f"{'; '.join(first)}; and {last}"
    return f"{', '.join(first)} and {last}" if first else last


def label(name: str) -> str:
    """A model's label, with its search in brackets where a comma would break the sentence."""
    model = model_info(name)
    if model.learner and model.search:
        return f"{LEARNERS[model.learner]} ({SEARCHES[model.search]})"
    return model.label


def labels(models: Iterable[str]) -> str:
    return series(map(label, models))


def on(protocol: str) -> str:
    return f"on {PROTOCOL_NAMES[protocol].lower()}"
