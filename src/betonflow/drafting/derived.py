"""Columns that are computed from others.

A model that had them all would be asked about mixes that cannot exist: more water at the same w/b.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from betonflow.drafting.columns import Column
from betonflow.drafting.relations import Relation, Relations, power_law
from betonflow.drafting.roles import proposed
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, Role
from betonflow.reading.text import listed


def redundant(
    columns: Sequence[Column], roles: Mapping[Column, Role], keep: Collection[Column] = ()
) -> dict[Column, str]:
    """The columns to leave out, with reasons, so that the rest can vary freely."""
    numbers = sorted((c for c in columns if c.kind == "number"), key=lambda c: not _of_the_mix(c))
    own = {_zero_filled(c): c for c in numbers if roles.get(c) != "age"}
    if len(own) < 2:
        return {}
    role = {filled: roles.get(column) for filled, column in own.items()}
    kinds = (BINDERS, BINDERS[1:], AGGREGATES, ("coarse_aggregate",), ("fine_aggregate",))
    search = Relations(list(own), [[c for c in own if role[c] in kind] for kind in kinds])

    def derivedness(c: Column) -> tuple[bool, bool, bool, int]:
        # Totals go first, so that a ratio is explained by the columns that stay.
        ratio = c.says("ratio", "water_binder_ratio") or "%" in c.unit
        return c.says("total", "binder"), role[c] is None, ratio, c.position

    left, found = list(own), {}
    for result in sorted(own, key=derivedness, reverse=True):
        if (relation := search.explain(result, left)) and _is_computed(relation, role):
            found[result] = (str(relation), [*relation.above, *relation.below])
            if own[result] not in keep:
                left.remove(result)
    found = dict(_named_relations(left, role)) | found
    reasons = {own[c]: f"follows from other inputs: {why}" for c, (why, _) in found.items()}
    for result, (why, parts) in found.items():
        free = [own[c] for c in parts if own[c] not in (*keep, *reasons) and c.distinct > 1]
        if own[result] in keep and free:
            reasons[free[0]] = f"follows from other inputs, as {result.name} is kept: {why}"
    return {column: reason for column, reason in reasons.items() if column not in keep}


def _is_computed(relation: Relation, role: Mapping[Column, Role | None]) -> bool:
    """Ingredients that merely move in step, like a fixed dosage, are a design and not a formula."""
    result, above = relation.result, relation.above
    if sum(c.distinct > 1 for c in relation.members) < 2:
        return False
    if relation.is_sum:
        subtotal = role[result] in (None, "other_ingredient", "other_binder")
        return subtotal or all(role[part] == role[result] for part in above)
    if role[result] or (proposed(result) and not any(_same_thing(result, c) for c in above)):
        return False
    # Two unlike things in a fixed proportion are no formula either.
    named = result.says("ratio", "share", "total", "binder", "water_binder_ratio")
    return bool(relation.below) or named or relation.factor == 1 or _same_thing(result, above[0])


def _same_thing(first: Column, second: Column) -> bool:
    specific = set(proposed(first)) & set(proposed(second)) - {"other_ingredient"}
    plain = ("share", "amount", "total", "ratio")
    return bool(specific) or first.meaning.without(*plain) in second.meaning.without(*plain)


def _named_relations(
    columns: list[Column], role: Mapping[Column, Role | None]
) -> Iterator[tuple[Column, tuple[str, list[Column]]]]:
    """Where headers tell what no formula matches: a water ratio may allow for what the aggregate
    absorbs, and a dosage for the admixture's own water."""
    first = {role[c]: c for c in reversed(columns)}
    binders = [c for c in columns if role[c] in BINDERS]
    amounts = {c.meaning.words: c for c in columns if role[c] in INGREDIENTS}
    for column in (c for c in columns if role[c] is None and binders):
        if column.says("water_binder_ratio") and "water" in first:
            yield column, (f"{column.name} is the water over the binder", [first["water"]])
        elif column.meaning.only("binder", "total", "amount") and len(binders) > 1:
            yield column, (f"{column.name} is the sum of the binders", binders)
        elif (
            (twin := amounts.get(column.meaning.words))
            and twin.unit != column.unit
            and proposed(column)
        ):
            yield column, (f"{column.header} is {twin.header} in another unit", [twin])


def made_from_target(columns: Sequence[Column], target: Column) -> dict[Column, str]:
    """Columns computed from the target and others, such as a strength per kilogram of cement."""
    numbers = [c for c in columns if c.kind == "number"]
    search = Relations([target, *numbers])
    found = {}
    for column in sorted(numbers, key=lambda c: (c.says("ratio"), c.position), reverse=True):
        if column.distinct >= 10 and not proposed(column):
            others = [target, *(c for c in numbers if c not in found)]
            if (relation := search.explain(column, others, target)) and target in relation.members:
                found[column] = str(relation)
    while factors := power_law(target, [c for c in numbers if c not in found]):
        suspects = [c for c in factors if c.distinct >= 10 and not proposed(c)]
        if not suspects:
            break
        rows = ~np.isnan(target.values)
        column = max(suspects, key=lambda c: abs(np.corrcoef(c.values[rows], target.filled)[0, 1]))
        found[column] = f"a formula gives {target.name} from {listed([c.name for c in factors])}"
    return found


def _of_the_mix(column: Column) -> bool:
    return bool(proposed(column)) or column.says("ratio", "total", "binder", "water_binder_ratio")


def _zero_filled(column: Column) -> Column:
    return replace(column, values=np.nan_to_num(column.values)) if proposed(column) else column
