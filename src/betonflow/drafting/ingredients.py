"""Which columns are the amounts of a mix's ingredients.

Models add and divide the amounts, so a column gets a role only if it is in the binder's unit.
Where a header allows two roles, as 'FA' does, the reading that makes the likelier concrete wins.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product

import numpy as np

from betonflow.drafting.columns import Column
from betonflow.drafting.readings import Reading, Topic, Use, header_says, values_show
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, Role

# The roles that each column could have, and one choice among them.
Candidates = dict[Column, tuple[Role, ...]]
Assignment = Mapping[Column, Role]

# What a unit volume of concrete or mortar weighs.
UNIT_MASSES = {"kg/m³": (1900, 2700), "lb/yd³": (3200, 4550)}
_SAMPLED_ROWS = 500
# The most that one implausible ratio costs an assignment: three standard deviations, squared.
_WORST_COST = 9.0
# An assignment is clearly the best if every other costs at least this much more.
_CLEAR_MARGIN = 3.0
# An amount that is this share of the binder would matter if it were a binder or an aggregate.
_LARGE_SHARE = 0.05


def read_ingredients(
    columns: Sequence[Column], given: Assignment, *, trust_symbols: bool
) -> dict[Column, Reading]:
    """Read the amounts and any water/binder ratio. `given` has the roles that the user gave.

    Unless `trust_symbols`, a header such as 'c1' or 'S' is no ingredient.
    """
    candidates: Candidates = {}
    for column in columns:
        roles = _possible_roles(column)
        if roles and column.typical and (trust_symbols or not _is_symbol(column, roles)):
            candidates[column] = roles
    candidates |= {column: (role,) for column, role in given.items() if role in INGREDIENTS}
    kinds = {role for roles in candidates.values() for role in roles}
    if "fine_aggregate" in kinds and "coarse_aggregate" not in kinds:
        # Beside the sand, plain "aggregate" is the stone.
        plain = [c for c in candidates if c not in given and c.meaning.only("aggregate", "amount")]
        candidates |= dict.fromkeys(plain, ("coarse_aggregate",))
    totals = [column for column in columns if _names_whole_binder(column, candidates)]

    units = dict.fromkeys(column.unit for column in (*candidates, *totals))
    mixes = [(unit, _amounts_in(unit, candidates, totals, given)) for unit in units]
    unit, amounts = max(
        mixes, key=lambda pair: (len(pair[1]), "%" not in pair[0]), default=("", {})
    )
    readings = _assign_roles(unit, _with_one_water(amounts, given)) if amounts else {}
    if not any(
        c in given or not _is_symbol(c, amounts[c]) or r.is_sure for c, r in readings.items()
    ):
        # Symbols alone, in amounts that make no mix, are something else.
        readings = {}
    readings |= _water_binder_ratio(columns, readings, given)
    for column in candidates.keys() - readings.keys() - given.keys():
        readings[column] = _amount_without_role(column, candidates[column], readings)
    return {column: reading for column, reading in readings.items() if column not in given}


def _possible_roles(column: Column) -> tuple[Role, ...]:
    is_flag = column.distinct == 2 and set(column.filled) == {0, 1} and not column.unit
    if not column.is_number or is_flag:
        return ()
    if not column.says(*INGREDIENTS) and column.ingredients and column.typical <= 100:
        # A header that is only a size, over small numbers, is a sieve analysis.
        return ()
    if column.says("water_binder_ratio") and column.typical > 100 and "%" not in column.unit:
        # No ratio is that large: 'w_b' is the mass of water in the batch.
        return ("water",)
    if column.unit in UNIT_MASSES:
        if column.typical > 0.9 * UNIT_MASSES[column.unit][0] and not column.ingredients:
            return ()
        if not column.says("total", "binder", "density", "co2", "price", "analysis"):
            return column.ingredients or ("other_ingredient",)
    if column.meaning.only(
        "water", "share", "amount", "material", "ratio"
    ) and column.unit.startswith("%"):
        return ("water",)
    return column.ingredients


def _is_symbol(column: Column, roles: Sequence[Role]) -> bool:
    """Return whether only a letter or two say that the column is an ingredient."""
    return (
        column.unit not in UNIT_MASSES
        and not any(column.meaning.spells_out(r) for r in (*roles, "binder"))
        and column.says(*roles)
    )


def _names_whole_binder(column: Column, candidates: Candidates) -> bool:
    """'Powder' is the binder in a table that has no other, and a filler in any other table."""
    if not column.is_number:
        return False
    if column.meaning.other_words("amount") == ["powder"]:
        return not any(roles[0] in BINDERS for roles in candidates.values())
    return column.meaning.only("binder", "total", "amount")


def _amounts_in(
    unit: str, candidates: Candidates, totals: Sequence[Column], given: Assignment
) -> Candidates:
    """Return the amounts that can be in this unit, or nothing if they do not include the binder."""
    litres = unit.replace("kg", "L") if "kg" in unit else unit.replace("g", "mL")
    amounts = {
        column: roles
        for column, roles in candidates.items()
        if column.unit in (unit, "")
        or column in given
        or (roles == ("water",) and column.unit == litres)
    }
    totals = [column for column in totals if column.unit in (unit, "")][:1]
    binders = [*totals, *(column for column in amounts if amounts[column][0] in BINDERS)]
    largest = max((column.typical for column in binders), default=0)
    if largest > 100 and "%" in unit:
        return {}
    # Beside masses, a column that has no unit may still be a percentage or a fraction.
    for column in [column for column in amounts if not column.unit and column not in given]:
        if _is_share(column, amounts[column], largest) if largest > 100 else unit in UNIT_MASSES:
            del amounts[column]

    has_cement = ("cement",) in amounts.values()
    if totals and not has_cement and not _adds_up(totals[0], amounts):
        # The total stands for the binder, so its named parts must not count a second time.
        for column in [c for c in amounts if amounts[c][0] in BINDERS and c not in given]:
            amounts[column] = ("other_ingredient", *amounts[column][1:])
        amounts[totals[0]] = ("other_binder",)
    binders = [column for column in amounts if amounts[column][0] in BINDERS]
    usual = np.median(sum(np.nan_to_num(column.values) for column in binders))
    # Without cement, the binders must be all that there is, not replacements of an unnamed one.
    are_masses = usual > 150 and "%" not in unit
    are_complete = are_masses or abs(usual - 100) < 5 or abs(usual - 1) < 0.05
    is_named = has_cement or any(c in given or (c in totals and "%" not in c.unit) for c in binders)
    return amounts if is_named or are_complete else {}


def _adds_up(total: Column, amounts: Candidates) -> bool:
    """Return whether the binders make up the total, with or without those of doubtful role."""
    possible = [column for column, roles in amounts.items() if roles[0] in BINDERS]
    whole = np.where(total.values > 0, total.values, np.nan)
    return any(
        0.9 <= np.nanmedian(sum(np.nan_to_num(column.values) for column in parts) / whole) <= 1.1
        for parts in (possible, [column for column in possible if len(amounts[column]) == 1])
    )


def _is_share(column: Column, roles: Sequence[Role], binder: float) -> bool:
    if column.says("share") or (set(roles) <= set(AGGREGATES) and column.filled.max() <= 100):
        return True
    return roles[0] in (*BINDERS, "water") and column.typical < binder / 100


def _with_one_water(amounts: Candidates, given: Assignment) -> Candidates:
    """Total and effective water are one water, given twice. Added water is an ingredient."""
    waters = [column for column in amounts if amounts[column] == ("water",)]
    most = sum(np.nan_to_num(c.values) for c in amounts if amounts[c][0] in BINDERS)
    least = sum(np.nan_to_num(c.values) for c in amounts if set(amounts[c]) <= set(BINDERS))

    def plausible_share(column: Column) -> float:
        return float(np.mean((column.values > 0.1 * least) & (column.values < 2 * most)))

    def preference(column: Column) -> tuple[bool, float, bool, bool]:
        share = round(plausible_share(column), 1)
        return column in given, share, not column.says("extra"), column.says("effective")

    fitting = [
        c for c in waters if c in given or plausible_share(c) > (0.8 if c.says("extra") else 0.3)
    ]
    main, amounts = max(fitting, key=preference, default=None), dict(amounts)
    for column in waters:
        if column is not main and column not in given:
            if column.says("extra") or (main and column.typical < 0.5 * main.typical):
                amounts[column] = ("other_ingredient",)
            else:
                del amounts[column]
    return amounts


def _assign_roles(unit: str, candidates: Candidates) -> dict[Column, Reading]:
    rows = slice(None, None, max(1, len(next(iter(candidates)).values) // _SAMPLED_ROWS))
    amounts = {column: np.nan_to_num(column.values[rows]) for column in candidates}
    mass = float(np.median(sum(amounts.values())))
    unit = unit or next((u for u, (low, high) in UNIT_MASSES.items() if low < mass < high), "")
    two_ways = [column for column, roles in candidates.items() if len(roles) > 1]
    assignments = [
        dict(zip(candidates, roles, strict=True))
        for roles in islice(product(*candidates.values()), 256)
    ]
    costs = [_implausibility(assignment, amounts, two_ways) for assignment in assignments]
    best = assignments[int(np.argmin(costs))]
    binder = float(np.median(_total(best, amounts, BINDERS)))
    fits = _makes_a_mix(best, amounts)

    readings = {}
    for column, role in best.items():
        rivals = [
            cost for cost, other in zip(costs, assignments, strict=True) if other[column] != role
        ]
        is_clear = min(rivals, default=np.inf) - min(costs) >= _CLEAR_MARGIN
        is_large = column.typical >= _LARGE_SHARE * binder
        is_vague = role == "other_ingredient" and is_large and not column.says("additive", "water")
        is_vague |= column.says("binder_or_aggregate")
        # Without a coarse aggregate beside it, "fine" may be a fineness.
        is_vague |= column.meaning.only("fineness") and not any(
            other.says("coarse_aggregate") for other in best
        )
        # A lone letter needs an amount that only this ingredient could have.
        is_letter = (
            len("".join(column.meaning.words[:1])) == 1
            and role in ("slag", *AGGREGATES)
            and column.name.isascii()
            and column.typical < 0.5 * binder
        )
        if is_letter and column.unit not in UNIT_MASSES:
            continue
        evidence = header_says("its header", not is_vague and not is_letter)
        evidence += values_show("its amounts fit a mix", is_clear and (fits or not is_large))
        has_holes = role in ("cement", *AGGREGATES) and _blanks_are_unreported(
            column, [c for c in best if role in AGGREGATES or best[c] in BINDERS]
        )
        readings[column] = Reading(
            Use.INPUT,
            evidence,
            Topic.INGREDIENT,
            role,
            column.unit or unit,
            blank="impute" if has_holes else None,
        )
    return readings


def _total(
    assignment: Assignment, amounts: Mapping[Column, np.ndarray], roles: Iterable[str]
) -> np.ndarray:
    zeros = np.zeros(len(next(iter(amounts.values()))))
    return sum((amounts[column] for column, role in assignment.items() if role in roles), zeros)


def _makes_a_mix(assignment: Assignment, amounts: Mapping[Column, np.ndarray]) -> bool:
    """Return whether nearly all rows have a water/binder ratio that concrete can have."""
    water, binder = _total(assignment, amounts, ["water"]), _total(assignment, amounts, BINDERS)
    if not water.any():
        # Then the units, or the presence of aggregate, must vouch for symbols.
        vouched = any(not _is_symbol(column, [role]) for column, role in assignment.items())
        return vouched or bool(
            np.median(_total(assignment, amounts, AGGREGATES)) > np.median(binder)
        )
    known = (water > 0) & (binder > 0)
    if not known.any():
        return False
    return bool(np.mean((water > 0.1 * binder) & (water < 1.3 * binder), where=known) >= 0.95)


def _implausibility(
    assignment: Assignment, amounts: Mapping[Column, np.ndarray], two_ways: Sequence[Column]
) -> float:
    """Score how unlike concrete the rows are, as a sum of squared standard scores."""
    roles, binder = set(assignment.values()), _total(assignment, amounts, BINDERS)
    if not roles & set(BINDERS):
        return np.inf

    def cost_of(amount: np.ndarray, usual_ratio: float, log_sd: float) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.fmin((np.log(amount / binder / usual_ratio) / log_sd) ** 2, _WORST_COST)

    cost = 0.0
    if "water" in roles:
        cost += cost_of(_total(assignment, amounts, ["water"]), 0.45, 0.4).mean()
    if roles & set(AGGREGATES):
        # A table that leaves the sand out is less odd than a mix with a pinch of it.
        sand = _total(assignment, amounts, ["fine_aggregate"])
        cost += np.where(sand > 0, cost_of(sand, 1.8, 0.6), _WORST_COST / 2).mean()
        is_too_light = np.median(binder) > 100 and np.median(sum(amounts.values())) < 1200
        cost += 4 * is_too_light
    else:
        cost += 3
    # Beside a column of plain sand, 'FA' is not sand. Beside one of fly ash, it is not fly ash.
    sands = [
        c for c, role in assignment.items() if role == "fine_aggregate" and not c.says("recycled")
    ]
    if set(sands) & set(two_ways):
        cost += 2 * _WORST_COST * np.mean(sum(amounts[column] > 0 for column in sands) > 1)
    taken = {role for column, role in assignment.items() if column not in two_ways} & set(BINDERS)
    return float(cost + _WORST_COST * sum(assignment[column] in taken for column in two_ways))


def _blanks_are_unreported(column: Column, amounts: Iterable[Column]) -> bool:
    """Return whether its blanks are unknown: a mix without it would have more of the rest."""
    blank = np.isnan(column.values)
    if not blank.any() or blank.all():
        return False
    rest = sum((np.nan_to_num(c.values) for c in amounts if c is not column), np.zeros(len(blank)))
    usual = np.median(rest[~blank])
    return column.typical > 0.2 * usual and np.median(rest[blank]) - usual < 0.3 * column.typical


def _water_binder_ratio(
    columns: Sequence[Column], readings: Mapping[Column, Reading], given: Assignment
) -> dict[Column, Reading]:
    """A water/binder ratio has a role only where it tells what the water does not."""
    ratios = [
        c for c in columns if c.is_number and c.says("water_binder_ratio") and 0.1 < c.typical < 2
    ]
    if not ratios or "water_binder_ratio" in given.values():
        return {}
    ratio = max(
        ratios, key=lambda column: (len(column.filled), "b" in "".join(column.meaning.words))
    )
    water = next((column for column, reading in readings.items() if reading.role == "water"), None)
    if water and np.mean(~(water.values > 0) & (ratio.values > 0)) < 0.05:
        return {}
    why = f"it stands in where {water.header} is not given" if water else "there is no water"
    evidence = header_says("its header") + values_show(why)
    return {ratio: Reading(Use.INPUT, evidence, Topic.INGREDIENT, "water_binder_ratio")}


def _amount_without_role(
    column: Column, roles: Sequence[Role], others: Mapping[Column, Reading]
) -> Reading:
    """Read an amount that cannot be added to the others. Ask unless it is plainly a percentage."""
    if roles == ("water",) and any(reading.role == "water" for reading in others.values()):
        return Reading(Use.INPUT, header_says("a second water"), Topic.INGREDIENT)
    is_dosage = "%" in column.unit or column.says("share") or "/" in column.unit.removesuffix("/m³")
    matters = roles[0] != "other_ingredient" and not is_dosage and column.distinct > 2
    evidence = header_says("an amount, but not in the unit of a binder")
    return Reading(Use.INPUT, evidence, Topic.INGREDIENT if matters else None)
