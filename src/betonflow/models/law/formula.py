"""Abrams's law, with an efficiency factor for each binder and the Eurocode's age curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from betonflow.mix.proportions import total
from betonflow.mix.roles import BINDERS
from betonflow.models.encoding import Imputer

# The law's reference age and water/binder ratio. They also stand in if a study has no such input.
REFERENCE_DAYS, REFERENCE_RATIO = 28.0, 0.45
_MIN_DAYS = 1e-6
# Added to the water and the binder, as a share of their means, to keep log(water/binder) finite.
_PADDING = 0.01


@dataclass(frozen=True)
class Amounts:
    """Extracts what the law needs from raw inputs: the binders, water/binder and the age.

    `water_pad` and `binder_pad` are small amounts that are added to avoid zeros. `age_unit` is the
    number of days in one unit of the age column.
    """

    roles: tuple[str | None, ...]
    imputer: Imputer
    water_pad: float
    binder_pad: float
    age_unit: float

    @classmethod
    def learn(
        cls, X: np.ndarray, roles: Sequence[str | None], categorical: Sequence[int], age_unit: float
    ) -> Self:
        imputer = Imputer.learn(X, categorical)
        filled = np.maximum(imputer.transform(X), 0)
        water = "water" if "water" in roles else "water_binder_ratio"
        water_pad = float(_PADDING * total(filled, roles, [water]).mean() or 1)
        binder_pad = float(_PADDING * total(filled, roles, BINDERS).mean() or 1)
        return cls(tuple(roles), imputer, water_pad, binder_pad, age_unit)

    @property
    def has_water(self) -> bool:
        return "water" in self.roles or "water_binder_ratio" in self.roles

    def fill(self, X: np.ndarray) -> np.ndarray:
        """Impute blanks. A blank water is computed from the row's w/b ratio, if it has one."""
        filled = self.imputer.transform(X)
        if "water" in self.roles and "water_binder_ratio" in self.roles:
            j = self.roles.index("water")
            ratio = total(X, self.roles, ["water_binder_ratio"])
            water = ratio * total(filled, self.roles, BINDERS)
            filled[:, j] = np.where(np.isnan(X[:, j]) & (water > 0), water, filled[:, j])
        return filled

    def read(self, filled: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the binders (a column per role), log(water/binder) and the age in days.

        If no input has the role of water or of age, the reference value is used.
        """
        X, roles = np.maximum(filled, 0), self.roles
        binders = np.column_stack([total(X, roles, [role]) for role in BINDERS])
        binders[:, 0] += self.binder_pad
        if "water" in roles:
            ratio = (total(X, roles, ["water"]) + self.water_pad) / binders.sum(axis=1)
        elif self.has_water:
            ratio = total(X, roles, ["water_binder_ratio"]) + self.water_pad
        else:
            ratio = np.full(len(X), REFERENCE_RATIO)
        if "age" in roles:
            days = total(X, roles, ["age"]) * self.age_unit
        else:
            days = 0 * ratio + REFERENCE_DAYS
        return binders, np.log(ratio), days


@dataclass(frozen=True)
class Law:
    """The coefficients of the strength law.

        log f = a − b·log(w / (c + Σ kᵢ(t)·SCMᵢ)) + (s + s′·log(w/B))·(1 − √(28/t)) + g·log(t/28)

    Here f is the strength, t the age in days, w the water, c the cement, SCMᵢ each other binder and
    B the total binder. Both ratios are divided by 0.45, and s′ is `s_wet`.

    `k` holds the efficiency factor of each SCM at 28 days, in a binder that is half cement. In
    general kᵢ(t) = kᵢ·(t/28)^hᵢ·(2c/B)^m, since an SCM reacts slowly and needs cement to do so.
    """

    a: float
    b: float
    s: float
    s_wet: float
    g: float
    m: float
    k: np.ndarray
    h: np.ndarray

    def log_strength(
        self, binders: np.ndarray, log_ratio: np.ndarray, days: np.ndarray
    ) -> np.ndarray:
        """Return log f. The arguments come from `Amounts.read`, and are broadcast together."""
        age = np.maximum(days, _MIN_DAYS) / REFERENCE_DAYS
        shares = binders / binders.sum(axis=-1, keepdims=True)
        scm_as_cement = (shares[..., 1:] * self.k * age[..., None] ** self.h).sum(axis=-1)
        efficiency = shares[..., 0] + scm_as_cement * (2 * shares[..., 0]) ** self.m
        relative_log_ratio = log_ratio - np.log(REFERENCE_RATIO)
        age_gain = (self.s + self.s_wet * relative_log_ratio) * (1 - age**-0.5) + self.g * np.log(
            age
        )
        return self.a + np.clip(
            age_gain - self.b * (relative_log_ratio - np.log(efficiency)), -30, 5
        )
