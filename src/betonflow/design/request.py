"""Turning a user's request into a design problem, or into a message on what is wrong with it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from betonflow.config.study import CaseLayout, Input, Layout, Shape
from betonflow.data.splits import MIN_GROUPS
from betonflow.design.ingredients import Ingredients
from betonflow.design.limits import parse_limit
from betonflow.design.problem import RISK, Problem, Requirement
from betonflow.errors import UserError
from betonflow.mix.roles import INGREDIENTS, WATERS
from betonflow.models.law.formula import REFERENCE_DAYS
from betonflow.predictor.cautions import tested_range
from betonflow.predictor.model import SavedModel
from betonflow.predictor.refusals import VOLUME_REFUSAL_MARGIN
from betonflow.predictor.specified import check_plausible, class_for
from betonflow.reading.cases import Rows, read_cases
from betonflow.reading.headers import expected_unit, matches
from betonflow.reading.materials import read_materials
from betonflow.reading.numbers import typed_number
from betonflow.reading.text import counted, listed, quoted
from betonflow.reading.units import IN_DAYS

OBJECTIVES = {"co2": "CO₂", "cost": "cost"}
_FEWEST_MIXES = 3
# A model can do without a measured input if this share of its tests lack it.
_LEAST_BLANK_SHARE = 0.2
# A second model must explain this share of the variation in held-out tests.
_LEAST_R2 = 0.1
# A value or a class such as "C30/37", or one of those for each age.
Strength: TypeAlias = float | str | Mapping[float, float | str]


def build_problem(
    model: SavedModel,
    strength: Strength,
    *,
    age: float | None = None,
    risk: float = RISK,
    minimise: str = "co2",
    materials: Rows | None = None,
    layout: Layout | None = None,
    columns: Mapping[str, str] | None = None,
    limits: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    require: Sequence[tuple[SavedModel, float, float]] = (),
    require_risk: float | None = None,
    specimen: Shape | None = None,
) -> Problem:
    model.require_posterior("Designing a mix")
    if model.card.only_known_mixes:
        raise UserError(
            f"This model knows only its own {counted(model.card.mixes, 'mix')}. Designing another "
            f"needs the amounts and tests of at least {MIN_GROUPS}."
        )
    if not model.card.target.strength:
        raise UserError("Designing a mix needs a model of a strength.")
    require_risk = risk if require_risk is None else require_risk
    if odd := [own for own in (risk, require_risk) if not 0.001 <= own <= 0.5]:
        raise UserError(f"A risk is from 0.001 to 0.5, such as 0.05; not {odd[0]:g}.")
    if minimise not in OBJECTIVES:
        raise UserError(f"What is minimised is co2 or cost, not {quoted(minimise)}.")
    ingredients = Ingredients.of(model.card.inputs)
    if not (model.possible and len(model.possible.volumes)):
        raise UserError(
            "The tested mixes come nowhere near a unit volume. Is an ingredient missing?"
        )
    if materials is not None:
        ingredients = ingredients.with_materials(
            read_materials(materials, CaseLayout.of(layout, columns))
        )
    texts, settings = [limits] if isinstance(limits, str) else limits, settings or {}
    parsed = [parse_limit(text, ingredients) for text in texts]
    inputs = [
        item for each in (model, *(other[0] for other in require)) for item in each.card.inputs
    ]
    _check_settings(settings, inputs)
    fixed_inputs = _with_settings(model, settings)
    excluded = [own.excludes for limit in parsed for own in limit.inequalities()]
    absent = np.any([np.zeros(len(ingredients.columns)), *excluded], axis=0)
    tested = _tested(model, ingredients, fixed_inputs, absent)
    if (
        not 1 - VOLUME_REFUSAL_MARGIN
        < (usual := np.median(tested @ ingredients.volumes))
        < 1 + VOLUME_REFUSAL_MARGIN
        and materials is not None
    ):
        raise UserError(
            f"At these densities the tested mixes would make {usual:.2f} of a unit volume. Give "
            "the particles' densities, not bulk ones."
        )
    if len(unknown := np.flatnonzero(np.isnan(ingredients.factors(minimise)) & tested.any(axis=0))):
        names = [ingredients.names[k] for k in unknown]
        raise UserError(
            f"The {OBJECTIVES[minimise]} of {listed([quoted(name) for name in names])} is not "
            "known. Give it with --materials (--template writes the sheet), or do without it: "
            f"--limit {quoted(f'{names[0]}=0')}."
        )
    needs = [_requirement(model, *other, require_risk, settings) for other in require]
    strengths = _strengths(model, strength, age, specimen or model.card.specimen)
    return Problem(
        model, ingredients, fixed_inputs, tested, strengths, risk, minimise, parsed, needs
    )


def usual_age(model: SavedModel) -> float:
    """The study's named age, or 28 days if that is among the tested ages; else the commonest."""
    if not (item := model.card.age):
        return np.nan
    ages = model.all_tests.X[:, model.card.inputs.index(item)]
    usual = model.card.named_age or REFERENCE_DAYS / IN_DAYS.get(expected_unit(item), 1)
    tested, counts = np.unique(ages[~np.isnan(ages)], return_counts=True)
    return float(usual if tested[0] <= usual <= tested[-1] else tested[counts.argmax()])


def _strengths(
    model: SavedModel, strength: Strength, age: float | None, shape: Shape | None
) -> dict[float, float]:
    if not model.card.age and (age is not None or isinstance(strength, Mapping)):
        raise UserError("This model has no age: give one strength, without an age.")
    given = (
        strength
        if isinstance(strength, Mapping)
        else {usual_age(model) if age is None else age: strength}
    )
    given = {at: _specified(model, value, shape) for at, value in given.items()}
    if not (given and all(0 < value < np.inf for value in given.values())):
        raise UserError("A required strength must be a positive number.")
    check_plausible(model.card, np.array(list(given.values())))
    if item := model.card.age:
        low, high = (
            end[model.card.inputs.index(item)] for end in (model.domain.low, model.domain.high)
        )
        if odd := [at for at in given if not low <= at <= high]:
            raise UserError(
                f"The age {odd[0]:g} is outside the tested {tested_range(item, low, high)}."
            )
    return {float(at): float(given[at]) for at in sorted(given)}


def _specified(model: SavedModel, given: float | str, shape: Shape | None) -> float:
    """Read a value or a class. Without a shape, a class has its cube strength: the stricter."""
    if not isinstance(given, str):
        return given
    if (named := class_for(model.card.target, given)) is None:
        return typed_number(given)
    return named.cylinder if shape == "cylinder" else named.cube


def depends_on_shape(model: SavedModel, strength: Strength | None) -> bool:
    """Return whether a class is asked for that has other values on cubes than on cylinders."""
    given = strength.values() if isinstance(strength, Mapping) else [strength]
    classes = [class_for(model.card.target, own) for own in given if isinstance(own, str)]
    return any(own and own.cylinder < own.cube for own in classes)


def _check_settings(settings: Mapping[str, Any], inputs: Sequence[Input]) -> None:
    free = [item for item in inputs if item.role is None]
    for name in settings:
        if not any(matches(item, [name]) for item in free):
            known = listed([quoted(item.column) for item in free] or ["none here"], 20)
            raise UserError(
                f"{quoted(name)} cannot be set. --set is for inputs other than ingredients and "
                f"age: {known}. Use --limit for an amount, and --age for the age."
            )


def _with_settings(model: SavedModel, settings: Mapping[str, Any]) -> np.ndarray:
    """Return a typical tested row, with the user's settings applied.

    A measured input is not known before casting. For a register it stays blank, which stands for
    each mix's usual value. Otherwise it must be set, unless it was often blank in training: then it
    gets the value that was imputed there.
    """
    row = model.typical_case
    for j, item in enumerate(model.card.inputs):
        is_set = item.role is None and matches(item, list(settings))
        if item.measured and model.known_mixes:
            if is_set:
                raise UserError(
                    f"{quoted(item.column)} cannot be set. The model knows only how it varies "
                    "between the batches of one mix, and not how to give a mix another value."
                )
        elif is_set:
            row[j] = read_cases(settings, [item]).X[0, 0]
        elif item.measured:
            tested = model.all_tests.X[:, j] if model.tests else np.zeros(1)
            if item.levels or np.isnan(tested).mean() < _LEAST_BLANK_SHARE:
                raise UserError(
                    f"{quoted(item.column)} is measured on a specimen. Give it with --set."
                )
            row[j] = np.nanmedian(tested)
    return row


def _tested(
    model: SavedModel, ingredients: Ingredients, fixed_inputs: np.ndarray, absent: np.ndarray
) -> np.ndarray:
    """Return the distinct, complete tested mixes that have none of the `absent` ingredients.

    Only those of the requested categories are kept, if there are enough of them.
    """
    X = model.tested_recipes
    amounts = ingredients.amounts(X)
    with np.errstate(all="ignore"):
        ratios = ingredients.ratios(amounts)
    usable = np.isfinite(amounts).all(axis=1) & (ratios > 0) & (ratios < np.inf)
    usable &= ~amounts[:, absent].any(axis=1)
    levelled = [j for j, item in enumerate(model.card.inputs) if item.levels]
    alike = np.unique(
        amounts[usable & (X[:, levelled] == fixed_inputs[levelled]).all(axis=1)], axis=0
    )
    if not usable.any():
        names = listed([quoted(ingredients.names[k]) for k in np.flatnonzero(absent)] or ["blanks"])
        raise UserError(f"No tested mix is without {names}, so none can be designed.")
    return alike if len(alike) >= _FEWEST_MIXES else np.unique(amounts[usable], axis=0)


def _requirement(
    model: SavedModel,
    other: SavedModel,
    low: float,
    high: float,
    risk: float,
    settings: Mapping[str, Any],
) -> Requirement:
    """Match the second model's inputs to those of the strength model, by name or else by role."""
    if not low <= high:
        raise UserError(f"A requirement runs from low to high, not from {low:g} to {high:g}.")
    if (r2 := other.card.accuracy.r2) is None or r2 < _LEAST_R2:
        raise UserError(
            f"The model of {quoted(other.card.target.name)} predicts next to nothing, so it cannot "
            f"check a mix. {other.card.error_statement}"
        )
    ours, columns = model.card.inputs, []
    for item in other.card.inputs:
        named = matches(item, [own.column for own in ours])
        found = named or [j for j, own in enumerate(ours) if item.role and own.role == item.role]
        same = len(found) == 1 and expected_unit(ours[found[0]]) in (expected_unit(item), "")
        same = (same or not expected_unit(item)) and len(found) == 1
        if item.role in (*INGREDIENTS, *WATERS) and not same:
            raise UserError(
                f"The model of {quoted(other.card.target.name)} needs {quoted(item.name_with_unit)}"
                ", which the model of strength does not have in that unit."
            )
        columns.append(found[0] if same and ours[found[0]].levels == item.levels else -1)
    return Requirement(other, low, high, risk, np.array(columns), _with_settings(other, settings))
