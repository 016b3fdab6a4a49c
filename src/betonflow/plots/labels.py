"""What figures call numbers, scores, inputs and models."""

import math
import re
from collections.abc import Iterable

from betonflow.config.study import Input, Legend, Variable
from betonflow.evaluation.metrics import METRICS
from betonflow.models.catalog import model_info
from betonflow.plots import typeset


def number(value: float, digits: int = 3, *, like: float | None = None, sign: str = "") -> str:
    """With the decimals that give `like`, by default the value, `digits` significant figures."""
    if not math.isfinite(value):
        return "n/a"
    size = abs(value if like is None else like)
    if size and not 1e-4 <= size < 1e5:
        return "+" * bool(sign and value > 0) + plain(float(f"{value:.{digits}g}"))
    decimals = max(0, digits - 1 - math.floor(math.log10(size or 1)))
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def plain(value: float) -> str:
    """As one would type it: 28, 0.45 or 3.5e7."""
    written = f"{value:z.6g}" if abs(value) < 1e5 else f"{value:.5e}"
    return re.sub(r"\.?0*e\+?(-?)0*", r"e\1", written).replace("-", "−")


def in_unit(quantity: str, legend: Legend) -> str:
    """An axis label for something that is measured in the target's unit."""
    return f"{quantity} ({legend.target.unit})" if legend.target.unit else quantity


def amount(value: float, legend: Legend, room: float = math.inf) -> str:
    """With the target's unit if there is room for it; the axes give it too."""
    whole = f"{number(value)} {legend.target.unit}".rstrip()
    return whole if typeset.width(whole) <= room else number(value)


def score_name(score: str, legend: Legend) -> str:
    metric = METRICS[score]
    return in_unit(metric.label, legend) if metric.in_unit else metric.label


def score_value(score: str, value: float) -> str:
    return number(value, 4, like=1) if score == "r2" and not abs(value) >= 10 else number(value)


def model_heading(model: str, legend: Legend) -> str:
    return f"{legend.target.name}: {model_info(model).label}"


def levels(variable: Variable) -> dict[int, str]:
    """A category's names by code; nothing for a quantity."""
    return (variable.levels or {}) if isinstance(variable, Input) else {}


def level_names(variable: Variable, codes: Iterable[float]) -> list[str]:
    return [levels(variable)[int(code)] for code in codes]


def setting(variable: Variable, value: float) -> str:
    """One cell of an input, in words."""
    if math.isnan(value):
        return "blank"
    if levels(variable):
        return levels(variable)[int(value)]
    return f"{plain(value)} {variable.unit}".rstrip()


def selection(shown: int, total: int, things: str) -> str:
    """Owns up to a selection, if there was one. `things` has a {} for each of the two counts."""
    return f"Shown: {things.format(f'{shown:,}', f'{total:,}')}." if shown < total else ""
