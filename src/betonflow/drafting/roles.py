"""Which columns are ingredients, and which is the age."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from betonflow.drafting import hints
from betonflow.drafting.columns import Column
from betonflow.mix.roles import BINDERS, Role
from betonflow.reading.units import TIMES

_AMOUNTS = ("kg", "g", "lb", "oz", "L", "mL", "%", "")
_TEST_AGES = (1, 2, 3, 5, 7, 14, 21, 28, 56, 60, 90, 91, 120, 180, 270, 360, 365)


def ingredient_hint(column: Column) -> Role | None:
    """What a column is an amount of, in whatever unit, going by its header."""
    if column.kind != "number" or column.unit.split(" ")[0].split("/")[0] not in _AMOUNTS:
        return None
    if any(column.says(hint) for hint in (hints.RATIO, hints.PROPERTY, hints.FROM_THE_MIX)):
        return None
    if column.words in hints.BINDER_OR_SAND and (column.unit or column.words == "fa"):
        return hints.BINDER_OR_SAND[column.words]
    named = next((role for role, hint in hints.ROLES if column.says(hint)), None)
    dosed = column.unit in ("kg/m³", "lb/yd³") and not (
        column.says(hints.TOTAL) or column.says(hints.MEASURED)
    )
    return named or ("other_ingredient" if dosed else None)


def ingredient_roles(columns: Sequence[Column]) -> dict[Column, Role]:
    """Roles for the amounts that share the cement's unit: models add and divide them."""
    numbers = [c for c in columns if c.kind == "number" and not c.words.startswith("total")]
    numbers = [c for c in numbers if c.unit or not c.says(hints.SHARE)]
    named = {c: role for c in numbers if (role := ingredient_hint(c))}
    initials = {
        c: role for c in numbers if (role := (hints.INITIALS | hints.BINDER_OR_SAND).get(c.words))
    }
    if {"cement", "water"} <= {*named.values(), *initials.values()}:
        named |= initials
    if not any(role in BINDERS for role in named.values()):
        named |= {c: "other_binder" for c in numbers if c.says(hints.BINDER)}
    anchors = [c for c in named if named[c] == "cement" or c.says(hints.BINDER)]
    if not anchors:
        return {}
    unit = Counter(c.unit for c in anchors).most_common(1)[0][0]
    cement = max(_typical(c) for c in anchors if c.unit == unit)
    roles: dict[Column, Role] = {}
    for column, role in named.items():
        litres = role == "water" and column.unit == re.sub("^g", "mL", unit.replace("kg", "L"))
        # Without units, 0.3 beside 350 of cement is a fraction.
        fraction = not unit and role != "superplasticizer" and _typical(column) < cement / 100
        if (column.unit == unit or litres) and not fraction:
            sand = column.words in hints.BINDER_OR_SAND and _typical(column) > 1.2 * cement
            has_sand = "fine_aggregate" in named.values()
            roles[column] = "fine_aggregate" if sand and not has_sand else role
    if "/" in unit:
        others = (hints.TOTAL, hints.MEASURED, hints.PROPERTY, hints.FROM_THE_MIX, hints.RATIO)
        for column in numbers:
            if column.unit == unit and not any(map(column.says, others)):
                roles.setdefault(column, "other_ingredient")
    return roles


def find_age(columns: Sequence[Column]) -> Column | None:
    """By its header, or else by holding the days on which concrete is usually tested."""
    timed = [
        c
        for c in columns
        if c.kind == "number" and c.unit in ("", *TIMES[:5]) and not c.says(hints.NOT_AGE)
    ]
    by_values = [c for c in timed if c.unit == "days" or (c.unit and c.words == "t")]
    by_values += [c for c in timed if in_days(c) and not ingredient_hint(c)]
    # Hours of curing beside the usual test days are a heat treatment.
    if any(c.unit == "days" and in_days(c) for c in timed):
        timed = [c for c in timed if c.unit != "h"]
    for hint in hints.AGE:
        if named := [c for c in timed if c.says(hint)]:
            return max(named, key=lambda c: (not c.says(hints.MATERIAL), in_days(c), c.distinct))
    return next(iter(by_values), None)


def in_days(column: Column) -> bool:
    ages = column.filled
    return 28 in ages and column.distinct > 1 and bool(np.isin(ages, _TEST_AGES).mean() >= 0.9)


def _typical(column: Column) -> float:
    used = column.filled[column.filled > 0]
    return float(np.median(used)) if len(used) else np.inf
