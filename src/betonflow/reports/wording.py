"""Formatting numbers, lists and names for use in sentences."""

from collections.abc import Iterable
from math import floor, isfinite, log10

from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.models.catalog import LEARNERS, SEARCHES, model_info


def decimals(size: float, digits: int = 3) -> int:
    """Return the decimal places that give a number of this size `digits` significant figures."""
    if not isfinite(size) or size == 0:
        return 0
    return max(0, digits - 1 - floor(log10(abs(size))))


def fixed(value: float, places: int) -> str:
    """Format a number with fixed decimal places, or as "undefined" if it is not finite."""
    return f"{value:z,.{places}f}".replace("-", "−") if isfinite(value) else "undefined"


def number(value: float, digits: int = 3) -> str:
    """Format a number with `digits` significant figures, but never round its whole part."""
    return fixed(value, 0 if float(value).is_integer() else decimals(value, digits))


def amount(value: float, unit: str) -> str:
    return f"{number(value)} {unit}".strip()


def percent(share: float) -> str:
    """Format a share as a percentage, with one decimal where it is close to 0% or 100%."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    near_an_end = 0 < share < 0.045 or 0.995 <= share < 1
    return f"{fixed(100 * share, int(near_an_end))}%"


def join_with_and(items: Iterable[str]) -> str:
    """Join items as "a, b and c", or with semicolons if an item contains a comma."""
    *first, last = words = list(items)
    if any("," in word for word in words) and len(first) > 1:
        return f"{'; '.join(first)}; and {last}"
    return f"{', '.join(first)} and {last}" if first else last


def model_label(name: str) -> str:
    """Return a model's name for use in a sentence: "CatBoost (NG)" instead of "CatBoost, NG"."""
    model = model_info(name)
    if model.learner and model.search:
        return f"{LEARNERS[model.learner]} ({SEARCHES[model.search]})"
    return model.label


def model_labels(models: Iterable[str]) -> str:
    return join_with_and(map(model_label, models))


def on_protocol(protocol: str) -> str:
    """Return a phrase for a validation protocol, such as "on new mixes"."""
    return f"on {PROTOCOL_NAMES[protocol].lower()}"
