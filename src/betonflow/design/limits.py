"""Limits on amounts, on w/b and on shares of the binder. All are linear in the amounts."""

import re
from typing import NamedTuple

import numpy as np

from betonflow.design.ingredients import Ingredients
from betonflow.errors import UserError
from betonflow.mix.roles import BINDERS, INGREDIENTS
from betonflow.reading.headers import matches
from betonflow.reading.numbers import typed_number
from betonflow.reading.text import key_of, listed, quoted

_FORM = re.compile(r"(.+?)\s*(<=|>=|≤|≥|==|=|<|>)\s*([\d.,]+|none)\s*(%?)", re.IGNORECASE)
_WORDS = {"w": "water", "b": "binder", "c": "cement", "cm": "binder"}
# Whole kilograms cannot give a ratio exactly.
_EQUAL_RATIOS = 0.005
_EXAMPLES = 'such as "w/b<=0.5", "cement>=280", "slag<=30%" or "fly_ash=0"'


class Limit(NamedTuple):
    """The amounts times `weights` must be at most `bound`. `text` is as it was given."""

    text: str
    weights: np.ndarray
    bound: float

    @property
    def excludes(self) -> np.ndarray:
        """The ingredients of which it allows none."""
        return (self.weights > 0) & (self.bound <= 0) & (self.weights >= 0).all()


def parse_limit(text: str, ingredients: Ingredients) -> list[Limit]:
    if not (found := _FORM.fullmatch(text.strip())):
        raise UserError(f"The limit {quoted(text)} needs a form {_EXAMPLES}.")
    name, sign, number, per_cent = found.groups()
    value = 0 if number.lower() == "none" else typed_number(number) / (100 if per_cent else 1)
    above, below = _sides(name, ingredients)
    if per_cent and below is None:
        below = ingredients.among(BINDERS)
    elif below is None and 0 < value < 1 and above @ ingredients.among(BINDERS):
        raise UserError(f"{quoted(text)}: write a share of the binder with %, as {100 * value:g}%.")
    elif below is not None and value > 10:
        raise UserError(f"{quoted(text)}: write a ratio as a fraction, or with %.")
    limits = []
    for direction in {"<": [1], "≤": [1], ">": [-1], "≥": [-1], "=": [1, -1]}[sign[0]]:
        strict = 1e-6 * (sign in "<>")
        if below is None:
            limits.append(Limit(text, direction * above, direction * value - strict))
        else:
            edge = value + direction * _EQUAL_RATIOS * (sign[0] == "=" and value > 0)
            limits.append(Limit(text, direction * (above - edge * below), -strict))
    return limits


def _sides(name: str, ingredients: Ingredients) -> tuple[np.ndarray, np.ndarray | None]:
    """What stands above the line and, for a ratio, below it."""
    ratios = [item for item in ingredients.inputs if item.role == "water_binder_ratio"]
    if any(matches(item, [name]) for item in ratios):
        name = "w/b"
    above, line, below = name.rpartition("/")
    if not line or ingredients.named(name) is not None:
        return _sum(name, ingredients), None
    return _sum(above, ingredients), _sum(below, ingredients)


def _sum(text: str, ingredients: Ingredients) -> np.ndarray:
    if (whole := ingredients.named(text)) is not None:
        return whole
    weights = np.zeros(len(ingredients.columns))
    for name in map(str.strip, text.strip("() ").split("+")):
        if (
            key_of(name).replace(" ", "_") in set(INGREDIENTS) - set(ingredients.roles)
            and ingredients.named(name) is None
        ):
            continue
        if (own := ingredients.named(_WORDS.get(key_of(name), name))) is None:
            known = listed([*map(quoted, ingredients.names), "binder", "w/b"], 25)
            raise UserError(f"A limit names {quoted(name)}, which is not among {known}.")
        weights = np.maximum(weights, own)
    return weights
