"""Which of several columns that determine each other to leave out.

A model that had them all would be asked about mixes that cannot exist: more water at the same w/b.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from betonflow.drafting import hints
from betonflow.drafting.columns import Column
from betonflow.drafting.relations import Relations, power_law
from betonflow.drafting.roles import ingredient_hint
from betonflow.mix.roles import AGGREGATES, BINDERS, Role
from betonflow.reading.text import listed


def redundant(
    columns: Sequence[Column], roles: Mapping[Column, Role], keep: Collection[Column] = ()
) -> dict[Column, str]:
    """The columns to leave out, with reasons, so that the rest can vary freely."""
    amounts = {_zero_filled(c): c for c in columns if c.kind == "number"}
    if len(amounts) < 2:
        return {}
    role = {filled: roles.get(column) for filled, column in amounts.items()}
    kept = {filled for filled, column in amounts.items() if column in keep}
    kinds = (BINDERS, BINDERS[1:], AGGREGATES)
    search = Relations(list(amounts), [[c for c in amounts if role[c] in kind] for kind in kinds])

    def derivedness(column: Column) -> tuple[bool, bool, bool, int]:
        ratio = column.says(hints.RATIO) or column.unit.startswith("%")
        return role[column] is None, ratio, column.says(hints.TOTAL), column.position

    left, reasons = list(amounts), {}
    # A part that made way for a kept column still follows from those that are left.
    implied: list[Column] = []
    # Totals go first, so that a ratio is explained by the columns that stay.
    for result in sorted(left, key=lambda c: (c.says(hints.TOTAL), derivedness(c)), reverse=True):
        relation = search.explain(result, left + implied) if result in left else None
        if relation is None:
            continue
        varying = [c for c in relation.members if c.distinct > 1 and c in left]
        choice = max(varying, key=derivedness, default=result)
        # Ingredients that merely move in step, like a fixed dosage, are a design and not a formula.
        if len(varying) < 2 or role[choice]:
            continue
        reason = f"follows from other inputs: {relation}"
        if choice in kept:
            if not (free := [c for c in varying if c not in kept and role[c] != "age"]):
                continue
            reason = f"follows from other inputs, as {choice.name} is kept: {relation}"
            choice = max(free, key=lambda c: (c in relation.above, np.nanmean(c.values)))
            implied.append(choice)
        left.remove(choice)
        reasons[amounts[choice]] = reason

    for column, part, reason in _named_relations(left, role):
        for choice in [c for c in (column, part) if c not in kept][:1]:
            reasons[amounts[choice]] = f"follows from other inputs: {reason}"
    return reasons


def _named_relations(
    columns: list[Column], role: Mapping[Column, Role | None]
) -> Iterator[tuple[Column, Column, str]]:
    """(Column, part, reason) where headers tell what no formula matches: a water ratio may allow
    for what the aggregate absorbs, and a dosage for the admixture's own water."""
    first = {role[c]: c for c in reversed(columns)}
    amounts = {c.words: c for c in columns if role[c] not in (None, "age")}
    for column in (c for c in columns if role[c] is None and "cement" in first):
        if column.says(hints.WATER_RATIO) and "water" in first:
            yield column, first["water"], f"{column.name} is the water over the binder"
        elif column.says(hints.BINDER) and len(set(first) & set(BINDERS)) > 1:
            yield column, first["cement"], f"{column.name} is the sum of the binders"
        elif twin := amounts.get(column.words):
            yield column, twin, f"{column.header} is {twin.header} in another unit"


def made_from_target(columns: Sequence[Column], target: Column) -> dict[Column, str]:
    """Columns computed from the target and others, such as a strength per kilogram of cement."""
    numbers = [c for c in columns if c.kind == "number"]
    search = Relations([target, *numbers])
    found = {}
    for column in sorted(numbers, key=lambda c: (c.says(hints.RATIO), c.position), reverse=True):
        if column.distinct >= 10 and not ingredient_hint(column):
            relation = search.explain(
                column, [target, *(c for c in numbers if c not in found)], top=target
            )
            if relation and target in relation.members:
                found[column] = str(relation)
    while factors := power_law(target, [c for c in numbers if c not in found]):
        suspects = [c for c in factors if c.distinct >= 10 and not ingredient_hint(c)]
        if not suspects:
            break
        column = max(suspects, key=lambda c: abs(np.corrcoef(c.values, target.values)[0, 1]))
        found[column] = f"a formula gives {target.name} from {listed([c.name for c in factors])}"
    return found


def _zero_filled(column: Column) -> Column:
    return (
        replace(column, values=np.nan_to_num(column.values)) if ingredient_hint(column) else column
    )
