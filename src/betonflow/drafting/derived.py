"""Columns that are computed from a mix's amounts, such as the total binder or w/b.

A model that had them all would be asked about mixes that cannot exist, such as one with more water
at the same w/b. Only relations among ingredients are looked for: a member's dimensions all stay.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from betonflow.drafting.columns import Column, rank_correlation
from betonflow.drafting.readings import Reading, Topic, Use, header_says, user_says, values_show
from betonflow.drafting.relations import Relation, Relations
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, Role

_NAMES_A_FORMULA = ("total", "binder", "ratio", "water_binder_ratio", "share", "density")
_SUMS = (BINDERS, BINDERS[1:], AGGREGATES, ("coarse_aggregate",), ("fine_aggregate",))


def read_derived(
    columns: Sequence[Column], roles: Mapping[Column, Role], kept: Collection[Column]
) -> dict[Column, Reading]:
    """Leave out what follows from the amounts or, if the user keeps that, one of its parts."""
    amounts = [column for column, role in roles.items() if role in INGREDIENTS]
    if len(amounts) < 2:
        return {}
    others = [c for c in columns if c.is_number and c not in roles and _could_be_derived(c)]
    # A blank amount is zero. The search knows the filled-in copies, which map back to the columns.
    copies = {replace(c, values=np.nan_to_num(c.values)): c for c in amounts}
    parts = list(copies)
    copies |= {column: column for column in others}
    sums = [[part for part in parts if roles[copies[part]] in kind] for kind in _SUMS]
    search, relations = Relations(list(copies), sums), {}
    # A subtotal is among the amounts, and would otherwise count twice.
    for part in sorted(parts, key=lambda part: (part.says("total"), part.position), reverse=True):
        relation = search.explain(part, parts)
        if relation and _is_subtotal(relation, {p: roles[copies[p]] for p in parts}):
            relations[copies[part]] = relation
            parts.remove(part)
    for column in others:
        if (relation := search.explain(column, parts)) and _is_formula(relation):
            relations[column] = relation

    readings = {}
    for column, relation in relations.items():
        free = [copies[c] for c in relation.members[1:] if c.distinct > 1]
        free = [c for c in free if c not in kept and c not in readings]
        if column not in kept:
            evidence = header_says("follows from other inputs", column.says(*_NAMES_A_FORMULA))
            readings[column] = Reading(
                Use.LEFT_OUT, evidence + values_show(str(relation)), Topic.INGREDIENT
            )
        elif free:
            why = f"follows from other inputs, as {column.name} is kept: {relation}"
            readings[free[0]] = Reading(Use.LEFT_OUT, user_says(why))
    unexplained = [column for column in others if column not in relations and column not in kept]
    return readings | _inexact(unexplained, {c: roles[c] for c in amounts if c not in readings})


def _could_be_derived(column: Column) -> bool:
    return column.says(*_NAMES_A_FORMULA, *INGREDIENTS) or not column.meaning.found


def _is_subtotal(relation: Relation, roles: Mapping[Column, Role]) -> bool:
    own = roles[relation.result]
    is_vague = own in ("other_ingredient", "other_binder")
    return relation.is_sum and (is_vague or all(roles[part] == own for part in relation.above))


def _is_formula(relation: Relation) -> bool:
    """A fixed dosage moves in step with the binder, but is a design and not a formula."""
    result = relation.result
    if sum(column.distinct > 1 for column in relation.members) < 2:
        return False
    if relation.is_sum or result.says("ratio", "water_binder_ratio"):
        return True
    # A dosage in per cent is derived only from the amount of the same ingredient.
    if result.ingredients:
        return any(
            set(result.ingredients) & set(part.ingredients) - {"other_ingredient"}
            for part in relation.above
        )
    return bool(relation.below) and relation.factor in (1, 100)


def _inexact(columns: Sequence[Column], roles: Mapping[Column, Role]) -> dict[Column, Reading]:
    """Leave out a w/b or a total binder that follows the amounts, although no formula fits exactly.

    A ratio may allow for the water that the aggregate absorbs, or count fly ash at a fraction.
    """
    binders = [column for column, role in roles.items() if role in BINDERS]
    water = next((column for column, role in roles.items() if role == "water"), None)
    binder, readings = np.nansum([column.values for column in binders], axis=0), {}
    for column in columns:
        if column.says("water_binder_ratio") and water and binders:
            expected, what = (
                water.values / np.where(binder > 0, binder, np.nan),
                "the water over the binder",
            )
        elif column.meaning.only("binder", "total", "amount") and binders:
            expected, what = binder, "the sum of the binders"
        else:
            continue
        follows = rank_correlation(column, replace(column, values=expected)) > 0.5
        evidence = header_says(f"follows from other inputs: it is {what}")
        evidence += values_show("its values follow those", follows)
        readings[column] = Reading(
            Use.LEFT_OUT if follows else Use.INPUT, evidence, Topic.INGREDIENT
        )
    return readings
