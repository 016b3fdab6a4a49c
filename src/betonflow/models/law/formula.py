"""Abrams's law, with an efficiency factor for each binder and the Eurocode's curve of age."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from betonflow.mix.proportions import total
from betonflow.mix.roles import BINDERS
from betonflow.models.encoding import Imputer

USUAL_DAYS, USUAL_RATIO = 28.0, 0.45
_EARLIEST = 1e-6
# Added to the water and the binder, as a share of their means, so that a zero stays finite.
_PADDING = 0.01


@dataclass(frozen=True)
class Amounts:
    """Reads the law's quantities from a row. `age_unit` is in days."""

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
        pads = [float(_PADDING * total(filled, roles, of).mean() or 1) for of in ([water], BINDERS)]
        return cls(tuple(roles), imputer, pads[0], pads[1], age_unit)

    @property
    def has_water(self) -> bool:
        return "water" in self.roles or "water_binder_ratio" in self.roles

    def fill(self, X: np.ndarray) -> np.ndarray:
        """A ratio stands in for a blank water."""
        filled = self.imputer.transform(X)
        if "water" in self.roles and "water_binder_ratio" in self.roles:
            j = self.roles.index("water")
            water = total(X, self.roles, ["water_binder_ratio"]) * total(
                filled, self.roles, BINDERS
            )
            filled[:, j] = np.where(np.isnan(X[:, j]) & (water > 0), water, filled[:, j])
        return filled

    def read(self, filled: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The binders by role, log(water/binder) and the age in days, as far as the roles tell."""
        X, roles = np.maximum(filled, 0), self.roles
        binders = np.column_stack([total(X, roles, [role]) for role in BINDERS])
        binders[:, 0] += self.binder_pad
        if "water" in roles:
            ratio = (total(X, roles, ["water"]) + self.water_pad) / binders.sum(axis=1)
        elif self.has_water:
            ratio = total(X, roles, ["water_binder_ratio"]) + self.water_pad
        else:
            ratio = np.full(len(X), USUAL_RATIO)
        days = (
            total(X, roles, ["age"]) * self.age_unit if "age" in roles else 0 * ratio + USUAL_DAYS
        )
        return binders, np.log(ratio), days


@dataclass(frozen=True)
class Law:
    """log f = a − b·log(w / (c + Σ kᵢ(t)·SCMᵢ)) + (s + s′·log(w/b))·(1 − √(28/t)) + g·log(t/28).

    The ratios are relative to 0.45. `k` has the efficiency of each binder but cement, at 28 days,
    and kᵢ(t) = kᵢ·(t/28)^hᵢ·(2 × cement's share)^m, since the others need cement to react with.
    """

    a: float
    b: float
    s: float
    s_wet: float
    g: float
    m: float
    k: np.ndarray
    h: np.ndarray

    def log_strength(self, binders: np.ndarray, ratio: np.ndarray, days: np.ndarray) -> np.ndarray:
        """The arguments are as `Amounts.read` gives them, and are broadcast together."""
        age = np.maximum(days, _EARLIEST) / USUAL_DAYS
        shares = binders / binders.sum(axis=-1, keepdims=True)
        others = (shares[..., 1:] * self.k * age[..., None] ** self.h).sum(axis=-1)
        efficiency = shares[..., 0] + others * (2 * shares[..., 0]) ** self.m
        wet = ratio - np.log(USUAL_RATIO)
        gain = (self.s + self.s_wet * wet) * (1 - age**-0.5) + self.g * np.log(age)
        return self.a + np.clip(gain - self.b * (wet - np.log(efficiency)), -30, 5)
