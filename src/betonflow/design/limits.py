"""Limits as specifications write them: on a sum of amounts, or on the ratio of two such sums.

Every limit is linear in the amounts, since a ratio's limit is multiplied by its denominator.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from betonflow.design.ingredients import Ingredients
from betonflow.errors import UserError
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS
from betonflow.reading.headers import matches
from betonflow.reading.numbers import typed_number
from betonflow.reading.text import key_of, listed, quoted, text_of

_NUMBER = r"\d[\d.,]*|[.,]\d+"
# The last sign counts, because a header may contain one, as in "Sand <4 mm".
_FORM = re.compile(r"(.*[^<>=\s])\s*(<=|>=|≤|≥|==|=|<|>)\s*([^<>=≤≥]+)")
_VALUE = re.compile(rf"({_NUMBER}|none)\s*(%?)", re.IGNORECASE)
_FACTOR_FIRST = re.compile(rf"({_NUMBER})\s*[*×·]?\s*(\D.*)")
_FACTOR_LAST = re.compile(rf"(.+?)\s*[*×·]\s*({_NUMBER})")
_SIGNS = {"<=": "≤", ">=": "≥", "==": "="}
_SHORT_NAMES = {"w": "water", "b": "binder", "c": "cement", "cm": "binder"}
# Whole kilograms cannot give a ratio exactly, so `=` allows this share of it.
_RATIO_TOLERANCE = 0.01
_STRICT_MARGIN = 1e-6
# A smaller amount of binder, water or aggregate was meant as a share, a ratio or thousands.
_LEAST_BULK = 5
_EXAMPLES = 'such as "cement>=280", "slag<=30%" or "water/(cement+0.4*fly_ash)<=0.5"'


class Inequality(NamedTuple):
    """The amounts times `weights` must be at most `bound`. `text` is the limit that it is from."""

    text: str
    weights: np.ndarray
    bound: float

    @property
    def excludes(self) -> np.ndarray:
        """A mask of the ingredients that this inequality forces to zero."""
        return (self.weights > 0) & (self.bound <= 0) & (self.weights >= 0).all()


@dataclass(frozen=True)
class Limit:
    """Two arrays weight the amounts. The denominator is None unless the limit is on a ratio."""

    text: str
    numerator: np.ndarray
    denominator: np.ndarray | None
    sign: str
    value: float

    def values(self, amounts: np.ndarray) -> np.ndarray:
        return (
            amounts
            @ self.numerator
            / (1 if self.denominator is None else amounts @ self.denominator)
        )

    def meaning(self, ingredients: Ingredients) -> str:
        """Say how the limit was understood, in the model's own ingredients."""

        def terms(weights: np.ndarray) -> list[str]:
            return [
                f"{f'{weight:g} × ' * (weight != 1)}{text_of(name)}"
                for weight, name in zip(weights.tolist(), ingredients.names, strict=True)
                if weight
            ]

        def written(weights: np.ndarray) -> str:
            text = " + ".join(terms(weights)) or "0"
            return f"({text})" if " " in text and self.denominator is not None else text

        if self.denominator is None:
            added, taken = np.maximum(self.numerator, 0), np.maximum(-self.numerator, 0)
            amount = " − ".join([written(added), *terms(taken)])
            return f"{amount} {self.sign} {self.value:g} {ingredients.unit}"
        return f"{written(self.numerator)} / {written(self.denominator)} {self.sign} {self.value:g}"

    def inequalities(self) -> Iterator[Inequality]:
        strict = _STRICT_MARGIN * (self.sign in "<>")
        for side in [1, -1] if self.sign == "=" else [1] if self.sign in "<≤" else [-1]:
            if self.denominator is None:
                yield Inequality(self.text, side * self.numerator, side * self.value - strict)
            else:
                edge = self.value * (1 + side * _RATIO_TOLERANCE * (self.sign == "="))
                yield Inequality(
                    self.text, side * (self.numerator - edge * self.denominator), -strict
                )
        if self.denominator is not None:
            yield Inequality(self.text, -self.denominator, -_STRICT_MARGIN)


def parse_limit(text: str, ingredients: Ingredients) -> Limit:
    if not (found := _FORM.fullmatch(text.strip())):
        raise UserError(f"The limit {quoted(text)} needs a form {_EXAMPLES}.")
    left, sign, right = found[1], _SIGNS.get(found[2], found[2]), found[3].strip()
    if right.replace("3", "³").endswith(ingredients.unit):
        right = right[: -len(ingredients.unit)].strip()
    numerator, denominator = _quantity(left, ingredients)
    if not (number := _VALUE.fullmatch(right)):
        if denominator is not None or (other := _sum(right, ingredients)) is None:
            raise UserError(f"The limit {quoted(text)} needs a form {_EXAMPLES}.")
        # Two amounts can be equal only within the tolerance of a ratio.
        if sign == "=":
            return _checked(Limit(text, numerator, other, sign, 1))
        return Limit(text, numerator - other, None, sign, 0)
    value = 0 if number[1].lower() == "none" else typed_number(number[1])
    if number[2]:
        denominator = (
            _whole_of(text, numerator, ingredients) if denominator is None else denominator
        )
        return _checked(Limit(text, numerator, denominator, sign, value / 100))
    is_bulk = numerator @ ingredients.among([*BINDERS, *AGGREGATES, "water"])
    if denominator is None and 0 < value < _LEAST_BULK and is_bulk:
        raise UserError(
            f"{quoted(text)} would mean {value:g} {ingredients.unit}. Write a share with %, a "
            'ratio as "w/b<=0.5", and thousands without a separator.'
        )
    if denominator is not None and value > 20:
        raise UserError(f"{quoted(text)}: write a ratio as a fraction, or with %.")
    return _checked(Limit(text, numerator, denominator, sign, value))


def _checked(limit: Limit) -> Limit:
    if limit.denominator is not None and not limit.denominator.any():
        raise UserError(f"{quoted(limit.text)} divides by something that the model does not have.")
    return limit


def _whole_of(text: str, part: np.ndarray, ingredients: Ingredients) -> np.ndarray:
    """Return what a percentage is of: the aggregate for an aggregate, and the binder for a binder.

    A superplasticiser is dosed on the binder too.
    """
    for members, whole in (((*BINDERS, "superplasticizer"), BINDERS), (AGGREGATES, AGGREGATES)):
        is_within = not part[ingredients.among(members) == 0].any()
        if is_within and not np.array_equal(part, ingredients.among(whole)):
            return ingredients.among(whole)
    raise UserError(f'{quoted(text)}: say what it is a share of, as in "water/binder<=45%".')


def _quantity(text: str, ingredients: Ingredients) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the numerator's weights and, for a ratio, the denominator's."""
    ratios = (
        (numerator, denominator)
        for first, second in _cuts(text, "/")
        # Without brackets, a sum beside the line, or a factor after it, could be read in two ways.
        if (numerator := _term(first, ingredients)) is not None
        and (denominator := _group(second, ingredients)) is not None
    )
    ratio = next(ratios, None)
    for item in (item for item in ingredients.inputs if matches(item, [text])):
        if item.role == "water_binder_ratio":
            return _as_water_binder(text, ratio, ingredients)
        if item.role not in INGREDIENTS:
            raise UserError(f"{quoted(text)} is no ingredient. Give its value with --set or --age.")
    if (named := _named(text, ingredients)) is not None:
        return named, None
    if ratio:
        return ratio
    if (amount := _sum(text, ingredients)) is None:
        known = listed([*map(quoted, ingredients.names), "binder", "aggregate"], 25)
        raise UserError(
            f"A limit names {quoted(text)}, which is not among {known}, nor a sum or ratio of "
            "them. In a ratio, put brackets around a sum, and around a factor after the line."
        )
    return amount, None


def _as_water_binder(
    header: str, as_written: tuple[np.ndarray, np.ndarray] | None, ingredients: Ingredients
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights for the model's w/b header. Refuse one that spells another ratio."""
    ratio = ingredients.among(["water"]), ingredients.among(BINDERS)
    if as_written and not np.array_equal(as_written, ratio):
        raise UserError(
            f"The model takes its input {quoted(header)} for water over all the binder. Write "
            "water/binder or water/cement, whichever you mean."
        )
    return ratio


def _cuts(text: str, mark: str) -> Iterator[tuple[str, str]]:
    """Yield each way of cutting the text at one `mark`. A header may contain it too."""
    return ((text[:k].strip(), text[k + 1 :].strip()) for k, own in enumerate(text) if own == mark)


def _sum(text: str, ingredients: Ingredients) -> np.ndarray | None:
    """Return the weights of terms joined by +, or None if the text is not that."""
    if (whole := _term(text, ingredients)) is not None:
        return whole
    for first, rest in _cuts(text, "+"):
        head = _term(first, ingredients)
        if head is not None and (tail := _sum(rest, ingredients)) is not None:
            return head + tail
    return None


def _group(text: str, ingredients: Ingredients) -> np.ndarray | None:
    """Return the weights of a name or of a sum in brackets, or else None."""
    if (named := _named(text, ingredients)) is not None:
        return named
    return _sum(text[1:-1].strip(), ingredients) if text[:1] + text[-1:] == "()" else None


def _term(text: str, ingredients: Ingredients) -> np.ndarray | None:
    """Return the weights of a group with any factor, or else None."""
    if (group := _group(text, ingredients)) is not None:
        return group
    for pattern, (factor, name) in ((_FACTOR_FIRST, (1, 2)), (_FACTOR_LAST, (2, 1))):
        found = pattern.fullmatch(text)
        if found and (weights := _term(found[name].strip(), ingredients)) is not None:
            return typed_number(found[factor]) * weights
    return None


def _named(name: str, ingredients: Ingredients) -> np.ndarray | None:
    """Return the weights of a name: zeros for a role that the model lacks, None if unknown."""
    found = ingredients.named(name)
    found = ingredients.named(_SHORT_NAMES.get(key_of(name), name)) if found is None else found
    is_role = key_of(name).replace(" ", "_") in INGREDIENTS
    return np.zeros(len(ingredients.columns)) if found is None and is_role else found
