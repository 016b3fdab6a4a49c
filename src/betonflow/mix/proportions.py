"""Sums and ratios of a mix's ingredients. `X` has a row for each mix and a column for each role."""

from collections.abc import Collection, Sequence

import numpy as np

from betonflow.mix.materials import INDICATIVE, PER_VOLUME
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, WATERS

Roles = Sequence[str | None]
# No concrete has more water for its binder; ordinary ones have 0.15 to 1.2.
WETTEST = 2.0


def total(X: np.ndarray, roles: Roles, of: Collection[str]) -> np.ndarray:
    """Added column by column, so that a row's sum does not depend on the rows beside it."""
    return sum((X[:, j] for j, role in enumerate(roles) if role in of), np.zeros(len(X)))


def impossible_zeros(X: np.ndarray, blank: np.ndarray, roles: Roles) -> np.ndarray:
    """Of the `blank` cells that `X` holds as zero, those that would leave no possible mix."""
    water, binder = total(X, roles, ["water"]), total(X, roles, BINDERS)
    # Too little binder for the water means that the main one was not written down.
    lacking = (binder == 0) | (water / WETTEST > binder)
    # Without cement or water beside it, a lone addition is not known to be the binder.
    main = ["cement"] if "cement" in roles else BINDERS if "water" in roles else ()
    impossible = np.zeros_like(blank)
    for j, role in enumerate(roles):
        if role == "water" or role in main:
            impossible[:, j] = blank[:, j] & (water == 0 if role == "water" else lacking)
    return impossible


def water_binder(X: np.ndarray, roles: Roles) -> np.ndarray:
    """From the amounts or, where those do not give it, from a column of ratios; else NaN."""
    water, binder = total(X, roles, ["water"]), total(X, roles, BINDERS)
    stated = total(X, roles, ["water_binder_ratio"]) if "water_binder_ratio" in roles else np.nan
    known = (binder > 0) & ~np.isnan(water) & ("water" in roles)
    return np.where(known, water / np.where(known, binder, 1), stated)


def volume(X: np.ndarray, roles: Roles, unit: str) -> np.ndarray:
    """Of the ingredients, without air, as a share of the unit volume that their amounts are for."""
    solids = (role for role in INGREDIENTS if role != "water")
    shares = sum(total(X, roles, [role]) / INDICATIVE[role].density for role in solids)
    water = water_binder(X, roles) * total(X, roles, BINDERS)
    water = np.where(np.isnan(water), total(X, roles, ["water"]), water)
    return PER_VOLUME[unit] * (shares + water / INDICATIVE["water"].density)


def unit_per_volume(roles: Roles, units: Sequence[str]) -> str | None:
    """That of the amounts, if they are a whole mix per unit volume."""
    own = {
        unit.replace("L/", "kg/")
        for role, unit in zip(roles, units, strict=True)
        if role in INGREDIENTS
    }
    whole = all(set(roles) & set(kind) for kind in (BINDERS, AGGREGATES, WATERS))
    return own.pop() if whole and len(own) == 1 and own <= set(PER_VOLUME) else None
