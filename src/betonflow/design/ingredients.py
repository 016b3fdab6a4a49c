"""A model's inputs as a list of ingredients, with what each weighs, emits and costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from betonflow.config.study import Input
from betonflow.errors import UserError
from betonflow.mix.materials import (
    CO2_RANGES,
    INDICATIVE,
    INDICATIVE_CEMENT,
    INDICATIVE_SOURCE,
    KILOGRAMS,
    PER_VOLUME,
)
from betonflow.mix.proportions import total, water_binder
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, WATERS
from betonflow.predictor.refusals import amount_unit
from betonflow.reading.headers import expected_unit, matches
from betonflow.reading.materials import BOUNDS, TEMPLATE, MaterialSheet
from betonflow.reading.quantities import named_ingredients
from betonflow.reading.text import key_of, listed, quoted, text_of
from betonflow.reading.vocabulary import bundled_vocabulary


@dataclass(frozen=True)
class Ingredients:
    """The inputs at `columns`. A w/b ratio stands for the water, in a model that has no other.

    `properties` has a row for each, with its density, CO₂ and price, and NaN where one is unknown.
    `remarks` say how a user's sheet of them was read.
    """

    inputs: Sequence[Input]
    columns: list[int]
    unit: str
    properties: np.ndarray
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, inputs: Sequence[Input]) -> Self:
        """With the indicative properties."""
        roles, unit = [item.role for item in inputs], amount_unit(inputs)
        if unit is None:
            raise UserError(f"Designing needs a whole mix per unit volume. {_lacking(inputs)}")
        kinds = (*INGREDIENTS, *["water_binder_ratio"] * ("water" not in roles))
        found = cls(inputs, [j for j, role in enumerate(roles) if role in kinds], unit, np.empty(0))
        return replace(found, properties=found.indicative)

    @property
    def roles(self) -> list[str]:
        return [str(self.inputs[j].role).removesuffix("_binder_ratio") for j in self.columns]

    @property
    def names(self) -> list[str]:
        items = [self.inputs[j] for j in self.columns]
        return [item.column if item.role in INGREDIENTS else "water" for item in items]

    @property
    def indicative(self) -> np.ndarray:
        return np.array([INDICATIVE[role] for role in self.roles], float)

    @property
    def co2_ranges(self) -> np.ndarray:
        """The least and the most CO₂ factor that is believed, with a row for each."""
        return np.array([CO2_RANGES.get(role, BOUNDS["co2"]) for role in self.roles], float)

    @property
    def volumes(self) -> np.ndarray:
        """The share of the unit volume that one kg or lb of each ingredient fills."""
        return PER_VOLUME[self.unit] / self.properties[:, 0]

    def factors(self, objective: str) -> np.ndarray:
        """The kg of CO₂e, or the cost, of one unit of each."""
        return KILOGRAMS[self.unit] * self.properties[:, 1 + (objective == "cost")]

    def totals(self, amounts: np.ndarray, objective: str) -> np.ndarray:
        return np.where(amounts == 0, 0, amounts * self.factors(objective)).sum(axis=1)

    def among(self, roles: Sequence[str]) -> np.ndarray:
        """1 for each that has one of the roles, and else 0."""
        return np.isin(self.roles, roles).astype(float)

    def named(self, name: str) -> np.ndarray | None:
        """Return a 0/1 mask of the ingredients that a header, label or role names, or None."""
        key = key_of(name).replace(" ", "_")
        # A w/b ratio stands for the water here, but its header does not name an amount.
        items = [self.inputs[j] for j in self.columns]
        by_header = np.array(
            [i.role in INGREDIENTS and bool(matches(i, [name])) for i in items], float
        )
        by_role = self.among({"binder": BINDERS, "aggregate": AGGREGATES}.get(key, [key]))
        return by_header if by_header.any() else by_role if by_role.any() else None

    def amounts(self, X: np.ndarray) -> np.ndarray:
        roles, amounts = [item.role for item in self.inputs], X[:, self.columns]
        if "water_binder_ratio" in roles and self.roles.count("water") == 1:
            water = water_binder(X, roles) * total(X, roles, BINDERS)
            amounts[:, self.roles.index("water")] = water.round(6)
        return amounts

    def cases(self, amounts: np.ndarray, fixed_inputs: np.ndarray) -> np.ndarray:
        """The reverse of `amounts`. `fixed_inputs` is a row with the remaining inputs."""
        X = np.tile(fixed_inputs, (len(amounts), 1))
        X[:, self.columns] = amounts
        for j in (j for j, item in enumerate(self.inputs) if item.role == "water_binder_ratio"):
            X[:, j] = self.ratios(amounts).round(5)
        return X

    def ratios(self, amounts: np.ndarray) -> np.ndarray:
        return amounts @ self.among(["water"]) / (amounts @ self.among(BINDERS))

    def whose_factors(self) -> str:
        """Say whose CO₂ factors these are."""
        has_cement = self._is_indicative(1) @ self.among(["cement"])
        source = INDICATIVE_SOURCE + INDICATIVE_CEMENT * bool(has_cement)
        return self._whose(1, "CO₂ factors", source, " Give your own with --materials.")

    def whose_prices(self) -> str:
        return self._whose(2, "Prices", "indicative, in US dollars")

    @property
    def has_own_prices(self) -> bool:
        return not np.array_equal(self.properties[:, 2], self.indicative[:, 2], equal_nan=True)

    def _is_indicative(self, column: int) -> np.ndarray:
        indicative = self.indicative[:, column]
        return (self.properties[:, column] == indicative) & (indicative > 0)

    def _whose(self, column: int, what: str, source: str, advice: str = "") -> str:
        def names(mask: np.ndarray) -> str:
            return listed([quoted(self.names[k]) for k in np.flatnonzero(mask)], 12)

        values, indicative = self.properties[:, column], self._is_indicative(column)
        if np.array_equal(values, self.indicative[:, column], equal_nan=True):
            said = f"{what} are {source}.{advice}"
        elif indicative.any():
            said = f"{what} are your own, except for {names(indicative)}. Those are {source}."
        else:
            said = f"{what} are your own."
        missing = np.isnan(values)
        return f"{said} There is none for {names(missing)}." if missing.any() else said

    def template(self) -> pd.DataFrame:
        return pd.DataFrame(dict(zip(TEMPLATE, [self.names, *self.properties.T], strict=True)))

    def with_materials(self, sheet: MaterialSheet) -> Self:
        """Apply a user's properties. Blanks keep their indicative values.

        Prices are the exception once any is given, since the currencies may differ.
        """
        given, taken = np.full(self.properties.shape, np.nan), np.zeros(len(self.columns), bool)
        for row, name in enumerate(sheet.names):
            owners = self._meant_by(name)
            if not owners.any():
                known = listed([quoted(own) for own in self.names], 20)
                problem = f"is not among the model's ingredients, {known}"
                raise sheet.table.fault(row, sheet.name_column, problem)
            if (owners & taken).any():
                raise sheet.table.fault(
                    row, sheet.name_column, "is the same ingredient of the model as an earlier row"
                )
            co2, (low, high) = sheet.properties[row, 1], self.co2_ranges[owners].T
            if ((co2 < low) | (co2 > high)).any():
                problem = f"cannot have {co2:g} kg CO₂e per kg. Check the factor and its unit"
                raise sheet.table.fault(row, sheet.name_column, problem)
            given[owners], taken = sheet.properties[row], taken | owners
        kept = np.isnan(given) & [True, True, np.isnan(given[:, 2]).all()]
        properties = np.where(kept, self.properties, given)
        return replace(self, properties=properties, remarks=tuple(sheet.remarks))

    def _meant_by(self, name: str) -> np.ndarray:
        """Mark the ingredients that a material's name stands for, if it can mean only one thing."""
        if (named := self.named(name)) is not None:
            return named > 0
        roles = named_ingredients(bundled_vocabulary().read(name), "")
        is_specific = len(roles) == 1 and not roles[0].startswith("other")
        owners = self.among(roles) > 0
        return owners & (is_specific and owners.sum() == 1)


def _lacking(inputs: Sequence[Input]) -> str:
    roles = {item.role for item in inputs}
    kinds = {"binder": BINDERS, "water": WATERS, "aggregate": AGGREGATES}
    if missing := [name for name, kind in kinds.items() if not roles & set(kind)]:
        return f"The model lacks a role for {listed(missing)}: see `role` in its study file."
    units = {expected_unit(item) or "no unit" for item in inputs if item.role in INGREDIENTS}
    return (
        f"The model's amounts have {listed(sorted(map(text_of, units)))}, and must all be in kg/m³ "
        "or all in lb/yd³: see `unit` in its study file."
    )
