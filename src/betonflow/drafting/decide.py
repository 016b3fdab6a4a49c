"""Give every column of a table its reading, in steps. Each step sees what is still undecided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from betonflow.drafting.age import read_times
from betonflow.drafting.columns import Column, Kind
from betonflow.drafting.derived import read_derived
from betonflow.drafting.ingredients import read_ingredients
from betonflow.drafting.inputs import read_plain_inputs
from betonflow.drafting.labels import find_label_columns, read_name
from betonflow.drafting.options import UserChoices
from betonflow.drafting.outcomes import (
    Context,
    computed_from_target,
    read_on_broken_specimen,
    read_outcome,
)
from betonflow.drafting.readings import (
    Reading,
    Use,
    column_used_as,
    header_says,
    user_says,
    values_show,
)
from betonflow.drafting.target import TargetColumns
from betonflow.mix.roles import BINDERS, INGREDIENTS, Role
from betonflow.reading.units import FORCES
from betonflow.reading.vocabulary import Vocabulary

# A column with fewer values than this teaches nothing.
_FEWEST_VALUES = 5


@dataclass(frozen=True)
class Decisions:
    """`readings` has every column, in the table's order."""

    readings: dict[Column, Reading]
    context: Context

    def used_as(self, use: Use) -> Column | None:
        return column_used_as(use, self.readings)

    def changed(self, readings: Mapping[Column, Reading]) -> Self:
        return replace(self, readings={**self.readings, **readings})


def decide(
    columns: Sequence[Column], choices: UserChoices, target: TargetColumns, vocabulary: Vocabulary
) -> Decisions:
    readings = {
        column: Reading(Use.LEFT_OUT, header_says("has no header"))
        for column in columns
        if not column.header
    }
    readings |= choices.readings | target.readings

    def undecided(*, and_kept: bool = False) -> list[Column]:
        return [c for c in columns if c not in readings and (and_kept or c not in choices.kept)]

    def roles() -> dict[Column, Role]:
        return {column: reading.role for column, reading in readings.items() if reading.role}

    # 1. Columns that name things.
    readings |= find_label_columns(undecided(), readings)
    readings |= {c: reading for c in undecided() if c.distinct and (reading := read_name(c))}

    # 2. The ingredients. One that is constant stays, since it is part of every ratio and volume.
    is_structural = _is_structural(undecided(and_kept=True), choices.target)
    ingredients = read_ingredients(
        undecided(and_kept=True), roles(), trust_symbols=not is_structural
    )
    readings |= {column: reading for column, reading in ingredients.items() if reading.role}
    readings |= {c: reading for c in undecided() if (reading := _read_uninformative(c))}

    # 3. The age, and other times.
    needs_age = (
        target.days is None and not target.results[0].has_age and "age" not in roles().values()
    )
    others = [column for column in undecided(and_kept=True) if column not in ingredients]
    times = read_times(others, list(ingredients), choices.target, needs_age=needs_age)
    context = Context(
        choices.target,
        vocabulary,
        is_structural,
        has_ingredients=bool(roles()),
        results_start=_results_start(columns, target),
        earliest_days=_earliest_days(target, readings | times),
    )
    for column, reading in times.items():
        if reading.role and context.target_is_fresh and column not in choices.kept:
            readings[column] = Reading(Use.LEFT_OUT, header_says("fresh concrete has no age"))
        elif reading.role:
            readings[column] = reading

    # 4. Columns that follow from the amounts.
    derived = read_derived(undecided(and_kept=True), roles(), [*choices.kept, *choices.readings])
    binders = [column for column, role in roles().items() if role in BINDERS]
    if any(derived[column].is_by_user for column in binders if column in derived):
        # A binder made way for a total that the user keeps, so the rest no longer add up to it.
        readings |= {c: replace(readings[c], role="other_ingredient") for c in binders}
    readings |= derived

    # 5. Columns that are known only after the test.
    suspects = [column for column in undecided() if column not in ingredients]
    outcomes = {c: reading for c in suspects if (reading := read_outcome(c, context))}
    readings |= {column: own for column, own in outcomes.items() if own.use is Use.LEFT_OUT}
    parts = [*undecided(and_kept=True), *(c for c, role in roles().items() if role in INGREDIENTS)]
    readings |= {
        c: own for c, own in computed_from_target(parts, context).items() if c in undecided()
    }

    if batch := column_used_as(Use.BATCH, readings):
        readings |= {c: own for c in undecided() if (own := read_on_broken_specimen(c, batch))}

    # 6. The rest are inputs. Each keeps the most pressing doubt that a step had about it.
    for column, plain in read_plain_inputs(undecided(and_kept=True), readings, context).items():
        reading = _most_pressing(
            times.get(column), ingredients.get(column), plain, outcomes.get(column)
        )
        reading = replace(reading or ingredients.get(column, plain), is_category=plain.is_category)
        is_kept = column in choices.kept
        readings[column] = (
            replace(reading, evidence=user_says(), measured=False) if is_kept else reading
        )
    return Decisions({column: readings[column] for column in columns}, context)


def _most_pressing(*readings: Reading | None) -> Reading | None:
    """Return the first of the steps' readings that raises a question or marks an input measured."""
    return next((own for own in readings if own and (own.is_open or own.measured)), None)


def _is_structural(columns: Sequence[Column], target: Column) -> bool:
    """Return whether the table is of members or bond specimens, and not of mixes."""
    of_member = sum(
        c.says("geometry", "reinforcement", "applied") and not c.says(*INGREDIENTS) for c in columns
    )
    of_mix = sum(
        any(map(c.meaning.spells_out, c.ingredients)) or c.unit == "kg/m³" for c in columns
    )
    if target.unit in FORCES or (target.test == "bond" and of_mix < 3):
        return of_member >= 2 or of_mix < 3
    return of_member >= 3 and of_member > of_mix and target.test != "compressive"


def _read_uninformative(column: Column) -> Reading | None:
    if column.kind is Kind.EMPTY:
        return Reading(Use.LEFT_OUT, values_show("empty"))
    has_blanks = len(column.filled) < len(column.values)
    # A blank is a level of a category, and is none of an ingredient.
    blanks_differ = has_blanks and (column.levels or (column.ingredients and column.typical))
    if column.distinct <= 1 and not blanks_differ:
        return Reading(
            Use.LEFT_OUT, values_show("has one value only" if has_blanks else "constant")
        )
    if len(column.filled) < max(_FEWEST_VALUES, 0.01 * len(column.values)):
        return Reading(Use.LEFT_OUT, values_show(f"has only {len(column.filled)} values"))
    return None


def _results_start(columns: Sequence[Column], target: TargetColumns) -> int | None:
    """Tables list what was done and then what came out, unless the target stands at their start."""
    first = min(j for result in target.results for j in result.columns)
    before = sum(column.is_number for column in columns[:first])
    after = sum(column.is_number and column not in target.readings for column in columns[first:])
    return first if before >= 3 and before >= after / 2 else None


def _earliest_days(target: TargetColumns, readings: Mapping[Column, Reading]) -> float | None:
    for column, reading in readings.items():
        if reading.role == "age" and reading.unit == "days":
            return float(np.min(column.filled))
    return target.results[0].days or target.days
