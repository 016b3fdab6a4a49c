"""A model's inputs as a list of ingredients, with what each weighs, emits and costs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from betonflow.config.study import Input, Layout, Variable
from betonflow.errors import UserError
from betonflow.mix.materials import INDICATIVE, KILOGRAMS, PER_VOLUME
from betonflow.mix.proportions import total, water_binder
from betonflow.mix.roles import AGGREGATES, BINDERS, INGREDIENTS, WATERS
from betonflow.predictor.refusals import amount_unit
from betonflow.reading.cases import Rows, as_table
from betonflow.reading.headers import expected_unit, matches
from betonflow.reading.numbers import read_numbers
from betonflow.reading.text import key_of, listed, quoted, text_of

MATERIAL = Variable(column="material", aliases=("name", "ingredient"))
# In the order of a `Material`'s fields, each with the least and the most that it can be.
PROPERTIES = {
    Variable(column="density (kg/m³)"): (10, 20_000),
    Variable(column="co2 (kg/kg)", aliases=("co2", "CO2e", "gwp")): (-3, 30),
    Variable(column="price (per kg)", aliases=("price", "cost")): (-np.inf, np.inf),
}


@dataclass(frozen=True)
class Ingredients:
    """The inputs at `columns`. A w/b ratio stands for the water, in a model that has no other.

    `properties` has a row for each, with its density, CO₂ and price, and NaN where one is unknown.
    """

    inputs: Sequence[Input]
    columns: list[int]
    unit: str
    properties: np.ndarray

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
    def volumes(self) -> np.ndarray:
        """Of one unit of each, as a share of the unit volume."""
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
        """As `among`, for a header, a label or a role."""
        key = key_of(name).replace(" ", "_")
        by_header = np.array([bool(matches(self.inputs[j], [name])) for j in self.columns], float)
        by_role = self.among({"binder": BINDERS, "aggregate": AGGREGATES}.get(key, [key]))
        return by_header if by_header.any() else by_role if by_role.any() else None

    def amounts(self, X: np.ndarray) -> np.ndarray:
        roles, amounts = [item.role for item in self.inputs], X[:, self.columns]
        if "water_binder_ratio" in roles and self.roles.count("water") == 1:
            water = water_binder(X, roles) * total(X, roles, BINDERS)
            amounts[:, self.roles.index("water")] = water.round(6)
        return amounts

    def cases(self, amounts: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The reverse of `amounts`. `others` is a row with the remaining inputs."""
        X = np.tile(others, (len(amounts), 1))
        X[:, self.columns] = amounts
        for j in (j for j, item in enumerate(self.inputs) if item.role == "water_binder_ratio"):
            X[:, j] = self.ratios(amounts).round(5)
        return X

    def ratios(self, amounts: np.ndarray) -> np.ndarray:
        return amounts @ self.among(["water"]) / (amounts @ self.among(BINDERS))

    def template(self) -> pd.DataFrame:
        table = pd.DataFrame(self.properties, columns=[item.column for item in PROPERTIES])
        return pd.concat([pd.Series(self.names, name=MATERIAL.column), table], axis=1)

    def with_materials(self, rows: Rows, layout: Layout | None = None) -> Self:
        """What the sheet leaves out stays indicative, but for prices: currencies do not mix."""
        table = as_table(rows, [MATERIAL, *PROPERTIES], layout)
        given = np.full(self.properties.shape, np.nan)
        (first,) = table.locate([MATERIAL])
        owners = [self.named(text_of(name)) for name in table.cells[:, first]]
        for row, owner in enumerate(owners):
            if owner is None:
                known = listed([quoted(name) for name in self.names], 20)
                raise table.fault(row, first, f"is not among the model's ingredients, {known}")
            if any(earlier is not None and earlier @ owner for earlier in owners[:row]):
                raise table.fault(row, first, "is given twice")
        for k, (item, (low, high)) in enumerate(PROPERTIES.items()):
            for column in _columns_of(item, table.headers):
                values = read_numbers(table, column).values
                if k == 0:
                    # A relative density, such as 3.15, cannot be mistaken.
                    values = np.where(values < 10, 1000 * values, values)
                if (odd := (values < low) | (values > high)).any():
                    raise table.fault(
                        int(odd.argmax()),
                        column,
                        f"cannot be a {item.column}; is it per tonne"
                        if k
                        else "cannot be a density in kg/m³",
                    )
                for owner, value in zip(owners, values, strict=True):
                    given[np.flatnonzero(np.array(owner)), k] = value
        if np.isnan(given).all():
            raise UserError(f"{table.origin} has no density, co2 or price. See --template.")
        kept = np.isnan(given) & [True, True, np.isnan(given[:, 2]).all()]
        return replace(self, properties=np.where(kept, self.properties, given))


def _columns_of(item: Variable, headers: Sequence[str]) -> list[int]:
    """By the header's first word. One that is per tonne or per pound is refused."""
    words = {key_of(name).split()[0] for name in (item.column, *item.aliases)}
    found = [j for j, header in enumerate(headers) if key_of(header).startswith(tuple(words))][:1]
    if found and re.search(r"(/|per )\s*(t\b|ton|lb|pound|ft|yd)", key_of(headers[found[0]])):
        raise UserError(
            f"{quoted(headers[found[0]])} must be a {item.column}. Nothing is converted."
        )
    return found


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
