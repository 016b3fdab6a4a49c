"""Sums and ratios of a mix's ingredients.

Throughout, `X` has a row for each mix and a column for each input, and `roles` gives the role of
each column.
"""

from collections.abc import Collection, Sequence

import numpy as np

from betonflow.mix.materials import INDICATIVE, PER_VOLUME
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, WATERS

Roles = Sequence[str | None]
# The highest water/binder ratio that is taken as possible. Ordinary concretes have 0.15 to 1.2.
MAX_WATER_BINDER = 2.0


def total(X: np.ndarray, roles: Roles, of: Collection[str]) -> np.ndarray:
    """Return each row's sum over the columns whose role is in `of`.

    Columns are added one at a time, so that the rounding of a row's sum does not depend on how many
    other rows there are.
    """
    return sum((X[:, j] for j, role in enumerate(roles) if role in of), np.zeros(len(X)))


def impossible_zeros(X: np.ndarray, blank: np.ndarray, roles: Roles) -> np.ndarray:
    """Return a mask of the blank cells that cannot mean zero.

    `blank` marks the cells that were blank and that `X` now holds as zero. Such a zero is
    impossible if it leaves the mix with no water, or with too little binder for its water.
    """
    water, binder = total(X, roles, ["water"]), total(X, roles, BINDERS)
    # Too little binder for the water means that the main binder was not recorded.
    too_little_binder = (binder == 0) | (water / MAX_WATER_BINDER > binder)
    main_binders: Collection[str]
    if "cement" in roles:
        main_binders = ["cement"]
    elif "water" in roles:
        main_binders = BINDERS
    else:
        # In a table with neither cement nor water, an addition such as slag may really be zero.
        main_binders = ()
    impossible = np.zeros_like(blank)
    for j, role in enumerate(roles):
        if role == "water":
            impossible[:, j] = blank[:, j] & (water == 0)
        elif role in main_binders:
            impossible[:, j] = blank[:, j] & too_little_binder
    return impossible


def water_binder(X: np.ndarray, roles: Roles) -> np.ndarray:
    """Return each mix's water/binder ratio, or NaN where it is unknown.

    It is computed from the amounts where possible, and otherwise taken from a column of ratios.
    """
    water, binder = total(X, roles, ["water"]), total(X, roles, BINDERS)
    stated = total(X, roles, ["water_binder_ratio"]) if "water_binder_ratio" in roles else np.nan
    known = (binder > 0) & ~np.isnan(water) & ("water" in roles)
    return np.where(known, water / np.where(known, binder, 1), stated)


def volume(X: np.ndarray, roles: Roles, unit: str) -> np.ndarray:
    """Return the absolute volume of each mix's ingredients, without air.

    The result is a fraction of the unit volume that the amounts are given for, so a complete mix
    comes to about 1. It uses the indicative densities in materials.py.
    """
    solids = (role for role in INGREDIENTS if role != "water")
    shares = sum(total(X, roles, [role]) / INDICATIVE[role].density for role in solids)
    water = water_binder(X, roles) * total(X, roles, BINDERS)
    water = np.where(np.isnan(water), total(X, roles, ["water"]), water)
    return PER_VOLUME[unit] * (shares + water / INDICATIVE["water"].density)


def unit_per_volume(roles: Roles, units: Sequence[str]) -> str | None:
    """Return the ingredients' unit, such as kg/m³, if they describe a complete mix.

    A complete mix has binder, aggregate and water, all in one unit of `PER_VOLUME`; litres count as
    kilograms. Otherwise the result is None.
    """
    ingredient_units = {
        unit.replace("L/", "kg/")
        for role, unit in zip(roles, units, strict=True)
        if role in INGREDIENTS
    }
    complete = all(set(roles) & set(kind) for kind in (BINDERS, AGGREGATES, WATERS))
    return (
        ingredient_units.pop()
        if complete and len(ingredient_units) == 1 and ingredient_units <= set(PER_VOLUME)
        else None
    )
