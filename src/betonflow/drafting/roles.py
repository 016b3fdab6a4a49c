"""Which columns are the ingredients: of the readings that headers allow, the likeliest mix."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from betonflow.drafting.columns import Column, Verdict
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, Role
from betonflow.reading.text import quoted

DataSettings = dict[Column, Role]

_AMOUNT_UNITS = ("kg", "g", "lb", "oz", "L", "mL", "%", "")
_NO_AMOUNT: tuple[str, ...] = (
    "property",
    "from_the_mix",
    "strength",
    "modulus",
    "tensile",
    "density",
    "hardened",
)
_NO_AMOUNT += ("fresh", "durability", "temperature", "curing", "age", "curing_time", "time", "tag")
_SIEVE = re.compile(r"(?:[\d.,]+ ?[-/–] ?)?(\d+(?:[.,]\d+)?) ?mm", re.IGNORECASE)
# What a unit volume of concrete or mortar weighs.
_MASSES = {"kg/m³": (1900, 2700), "lb/yd³": (3200, 4550)}
_ROWS = 500
# The most that one oddity costs a reading: three standard deviations, squared.
_ODD = 9.0


def proposed(column: Column) -> tuple[Role, ...]:
    """What a column could be an amount of, in whatever unit."""
    unit = column.unit.split(" ")[0].split("/")[0]
    # In a mix's own unit, 'Type I/II cement' and '#57 stone' are amounts whatever else they say.
    dosed = column.unit in _MASSES and column.typical < _MASSES[column.unit][0] * 0.8
    vetoes = ("from_the_mix", "density") if dosed and column.says(*INGREDIENTS) else _NO_AMOUNT
    if column.kind != "number" or unit not in _AMOUNT_UNITS or column.says(*vetoes):
        return ()
    if (sieve := _SIEVE.fullmatch(column.name)) and column.typical > 100:
        return ("coarse_aggregate" if float(sieve[1].replace(",", ".")) > 5 else "fine_aggregate",)
    if column.says("water_binder_ratio"):
        return ("water",) if column.typical > 100 and unit != "%" else ()
    if column.says("ratio") and not dosed:
        return ()
    found = column.meaning.found
    named = [role for role in INGREDIENTS if role in found]
    # In 'cement kiln dust' or 'steel slag sand' the last word says what it is; 'FA' may be two.
    specific = [role for role in named if role != "other_ingredient"] or named
    last = max((max(found[role]) for role in specific), default=None)
    if roles := tuple(role for role in specific if max(found[role]) == last):
        return roles
    return ("other_ingredient",) if dosed and not column.says("total", "binder") else ()


def ingredient_roles(
    columns: Sequence[Column], told: Mapping[Column, Role | None]
) -> dict[Column, Verdict]:
    """Roles for the amounts that share one unit: models add and divide them."""
    options = {c: roles for c in columns if c not in told and (roles := proposed(c))}
    options |= {c: (role,) for c, role in told.items() if role in INGREDIENTS}
    options = {c: roles for c, roles in options.items() if c.typical or c in told}
    totals = [c for c in columns if c not in told and c.meaning.only("binder", "total", "amount")]
    choices = [
        (unit, members)
        for unit in dict.fromkeys(c.unit for c in (*options, *totals))
        if (members := _members(unit, options, totals, told))
    ]
    verdicts = {}
    if choices:
        unit, members = max(choices, key=lambda pair: (len(pair[1]), "%" not in pair[0]))
        verdicts = _settle(unit, _one_water(members, told))
    verdicts |= _ratio([c for c in columns if c not in told], verdicts)
    for column in options.keys() - verdicts.keys():
        twin = options[column] == ("water",) and "water" in (v.role for v in verdicts.values())
        why = "a second water" if twin else "an amount, but not in the unit of a binder"
        verdicts[column] = Verdict("input", why)
    return verdicts


def _members(
    unit: str,
    options: Mapping[Column, tuple[Role, ...]],
    totals: Sequence[Column],
    told: Mapping[Column, Role | None],
) -> dict[Column, tuple[Role, ...]]:
    """The amounts that can be in this unit, if they include the binder."""
    litres = unit.replace("kg", "L") if "kg" in unit else unit.replace("g", "mL")
    members = {
        c: roles
        for c, roles in options.items()
        if c.unit in (unit, "") or c in told or (roles == ("water",) and c.unit == litres)
    }
    largest = max((c.typical for c in members if members[c][0] in BINDERS), default=0)
    if largest > 100 and "%" in unit:
        return {}
    if largest > 100:
        shares = [c for c in members if not c.unit and _is_share(c, members[c], largest)]
        members = {c: roles for c, roles in members.items() if c in told or c not in shares}
    elif unit in _MASSES:
        members = {c: roles for c, roles in members.items() if c.unit or c in told}
    if ("cement",) not in members.values():
        # Beside the whole binder, its additions would be counted twice.
        whole = [c for c in totals if c.unit in (unit, "") and c.kind == "number"][:1]
        parts = sum(c.values for c in members if members[c][0] in BINDERS)
        if whole and np.nanmedian(np.nan_to_num(parts) / whole[0].values) < 0.9:
            members = {
                c: ("other_ingredient",) if roles[0] in BINDERS and c not in told else roles
                for c, roles in members.items()
            } | {whole[0]: ("other_binder",)}
    binders = [c for c in members if members[c][0] in BINDERS]
    usual = np.median(sum(np.nan_to_num(c.values) for c in binders))
    # Without cement, the binders must be all there is, and not replacements of an unnamed one.
    complete = usual > 150 or (usual > 95 if "%" in unit else 0.95 < usual < 1.05)
    named = ("cement",) in members.values() or any(c in told or c in totals for c in binders)
    return members if named or complete or abs(usual - 100) < 5 else {}


def _is_share(column: Column, roles: tuple[Role, ...], binder: float) -> bool:
    """Among masses, a column without a unit may still be a percentage or a fraction."""
    if column.says("share") or (roles[0] in AGGREGATES and column.filled.max() <= 100):
        return True
    return roles[0] in (*BINDERS, "water") and column.typical < binder / 100


def _one_water(
    members: dict[Column, tuple[Role, ...]], told: Mapping[Column, Role | None]
) -> dict[Column, tuple[Role, ...]]:
    """Total and effective water are one water, twice. What is added to it is an ingredient."""
    waters = [c for c in members if members[c] == ("water",)]
    binder = sum(np.nan_to_num(c.values) for c in members if members[c][0] in BINDERS)
    least = sum(np.nan_to_num(c.values) for c in members if set(members[c]) <= set(BINDERS))

    def plausible(column: Column) -> float:
        return float(np.mean((column.values > 0.12 * least) & (column.values < 1.5 * binder)))

    def rank(c: Column) -> tuple[bool, float, bool, bool]:
        return c in told, round(plausible(c), 1), not c.says("extra"), c.says("effective")

    main = max(
        (c for c in waters if c in told or plausible(c) > (0.8 if c.says("extra") else 0.3)),
        key=rank,
        default=None,
    )
    members = dict(members)
    for column in (c for c in waters if c is not main and c not in told):
        if column.says("extra") or (main and column.typical < 0.5 * main.typical):
            members[column] = ("other_ingredient",)
        else:
            del members[column]
    return members


def _settle(unit: str, members: Mapping[Column, tuple[Role, ...]]) -> dict[Column, Verdict]:
    rows = slice(None, None, max(1, len(next(iter(members)).values) // _ROWS))
    amounts = {column: np.nan_to_num(column.values[rows]) for column in members}
    mass = float(np.median(sum(amounts.values())))
    unit = unit or next((u for u, (low, high) in _MASSES.items() if low < mass < high), "")
    two_ways = [column for column, roles in members.items() if len(roles) > 1]
    readings = [
        dict(zip(members, roles, strict=True)) for roles in islice(product(*members.values()), 256)
    ]
    ranked = sorted(((_oddity(r, amounts, two_ways), r) for r in readings), key=lambda p: p[0])
    least, best = ranked[0]
    verdicts = {}
    for column, role in best.items():
        why, doubt = "its header", ""
        if column in two_ways:
            cost, other = next(((k, r[column]) for k, r in ranked if r[column] != role), (99, ""))
            why = f"its amounts make a likelier mix than as {other}"
            if cost - least < 3:
                doubt = f"{quoted(column.header)} is taken as {role}, but could be {other}. "
                doubt += f'If it is, use --role "{column.header}={other}".'
        elif not column.says(role):
            why = "its amounts" if role != "other_ingredient" else "an amount in the mix's unit"
        verdicts[column] = Verdict("input", why, role, column.unit or unit, doubt=doubt)
        if role in AGGREGATES and _leaves_a_hole(column, members):
            why += "; nothing takes its place where it is blank"
            verdicts[column] = replace(verdicts[column], why=why, blank="impute")
    return verdicts


def _leaves_a_hole(column: Column, members: Iterable[Column]) -> bool:
    """A mix that really has none of a main ingredient has more of the others."""
    if not (blank := np.isnan(column.values)).any() or blank.all():
        return False
    rest = np.nansum([other.values for other in members if other is not column], axis=0)
    usual = np.median(rest[~blank])
    return column.typical > 0.2 * usual and np.median(rest[blank]) - usual < 0.3 * column.typical


def _oddity(
    reading: DataSettings, amounts: Mapping[Column, np.ndarray], open_: list[Column]
) -> float:
    """How unlike concrete the rows are, as a sum of squared standard scores."""

    def total(*roles: str) -> np.ndarray:
        return sum((amounts[c] for c in reading if reading[c] in roles), 0 * total_mass)

    def odd(amount: np.ndarray, usual: float, spread: float) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.fmin((np.log(amount / total(*BINDERS) / usual) / spread) ** 2, _ODD)

    total_mass = np.sum(list(amounts.values()), axis=0)
    roles = set(reading.values())
    if not roles & set(BINDERS):
        return np.inf
    cost = odd(total("water"), 0.45, 0.4).mean() if "water" in roles else 0.0
    if roles & set(AGGREGATES):
        # A table that leaves the sand out is less odd than a mix with a pinch of it.
        sand = total("fine_aggregate")
        cost += np.where(sand > 0, odd(sand, 1.8, 0.6), _ODD / 2).mean()
        cost += 4 * (np.median(total(*BINDERS)) > 100 and np.median(total_mass) < 1200)
    else:
        cost += 3
    # Beside a plain sand, initials stand for something else.
    sands = [c for c in reading if reading[c] == "fine_aggregate" and not c.says("recycled")]
    if set(sands) & set(open_):
        cost += 2 * _ODD * np.mean(sum(amounts[c] > 0 for c in sands) > 1)
    # 'FA' beside 'Fly ash' is not fly ash.
    taken = {role for column, role in reading.items() if column not in open_} & set(BINDERS)
    return float(cost + _ODD * sum(reading[column] in taken for column in open_))


def _ratio(columns: Sequence[Column], verdicts: Mapping[Column, Verdict]) -> dict[Column, Verdict]:
    """A water/binder ratio has a role where it tells what the water does not."""
    ratios = [c for c in columns if c.says("water_binder_ratio") and 0.1 < c.typical < 2]
    if not ratios:
        return {}
    ratio = max(ratios, key=lambda c: (len(c.filled), "b" in "".join(c.meaning.words)))
    water = next((c for c, verdict in verdicts.items() if verdict.role == "water"), None)
    if water and np.mean(~(water.values > 0) & (ratio.values > 0)) < 0.05:
        return {}
    why = f"stands in where {quoted(water.header)} is not given" if water else "there is no water"
    return {ratio: Verdict("input", why, "water_binder_ratio")}
