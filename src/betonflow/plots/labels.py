"""Formatting numbers, scores, inputs and model names for figures."""

import math
import re
from collections.abc import Iterable

from betonflow.config.study import Input, Legend, Variable
from betonflow.evaluation.metrics import METRICS
from betonflow.models.catalog import model_info
from betonflow.plots import typeset


def number(value: float, digits: int = 3, *, like: float | None = None, sign: str = "") -> str:
    """Format a number with `digits` significant figures, or as "n/a" if it is not finite.

    With `like`, use the decimal places that this other number would get, so that several numbers
    line up. `sign="+"` also shows the sign of a positive number.
    """
    if not math.isfinite(value):
        return "n/a"
    size = abs(value if like is None else like)
    if size and not 1e-4 <= size < 1e5:
        prefix = "+" if sign and value > 0 else ""
        return prefix + plain_number(float(f"{value:.{digits}g}"))
    decimals = max(0, digits - 1 - math.floor(math.log10(size or 1)))
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def plain_number(value: float) -> str:
    """Format a number as one would type it: 28, 0.45 or 3.5e7."""
    written = f"{value:z.6g}" if abs(value) < 1e5 else f"{value:.5e}"
    return re.sub(r"\.?0*e\+?(-?)0*", r"e\1", written).replace("-", "−")


def with_unit(quantity: str, legend: Legend) -> str:
    """Return an axis label with the target's unit, such as "Error (MPa)"."""
    return f"{quantity} ({legend.target.unit})" if legend.target.unit else quantity


def amount(value: float, legend: Legend, max_width: float = math.inf) -> str:
    """Format a value with the target's unit, or without it if that is wider than `max_width`."""
    text = f"{number(value)} {legend.target.unit}".rstrip()
    return text if typeset.width(text) <= max_width else number(value)


def score_name(score: str, legend: Legend) -> str:
    """Return a score's axis label, with the target's unit if the score has one."""
    metric = METRICS[score]
    return with_unit(metric.label, legend) if metric.in_unit else metric.label


def score_value(score: str, value: float) -> str:
    """Format a score with three significant figures, or R² with three decimals."""
    return number(value, 4, like=1) if score == "r2" and not abs(value) >= 10 else number(value)


def model_heading(model: str, legend: Legend) -> str:
    return f"{legend.target.name}: {model_info(model).label}"


def levels(variable: Variable) -> dict[int, str]:
    """Return a category's level names by code, or an empty dict for a numeric variable."""
    return (variable.levels or {}) if isinstance(variable, Input) else {}


def level_names(variable: Variable, codes: Iterable[float]) -> list[str]:
    return [levels(variable)[int(code)] for code in codes]


def input_value(variable: Variable, value: float) -> str:
    """Format one value of an input: a number with its unit, a level's name, or "blank"."""
    if math.isnan(value):
        return "blank"
    if levels(variable):
        return levels(variable)[int(value)]
    return f"{plain_number(value)} {variable.unit}".rstrip()


def selection_note(shown: int, total: int, template: str) -> str:
    """Return a footnote that says only a part is shown, or "" if everything is.

    `template` has one {} for each of the two counts, as in "the {} largest of {} sources".
    """
    return f"Shown: {template.format(f'{shown:,}', f'{total:,}')}." if shown < total else ""
