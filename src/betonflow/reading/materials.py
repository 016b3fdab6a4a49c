"""Reading a user's sheet of materials, with each one's density, CO₂ factor and price."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from operator import methodcaller

import numpy as np

from betonflow.config.study import Layout, Variable
from betonflow.errors import UserError
from betonflow.reading.cases import Rows, column_finder
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.numbers import read_numbers, scan_numbers
from betonflow.reading.table import Table
from betonflow.reading.text import key_of, keys_of, quoted, text_of
from betonflow.reading.vocabulary import Meaning

# The headers of the sheet that betonflow writes for the user to fill in.
TEMPLATE = ("material", "density (kg/m³)", "co2 (kg/kg)", "price (per kg)")
# The properties, in the order of a `Material`'s fields, with the least and most that each can be.
BOUNDS = {"density": (10, 20_000), "co2": (-3, 30), "price": (-np.inf, np.inf)}
_POUND = 0.45359237
_KILOGRAMS = {"kg": 1, "g": 0.001, "lb": _POUND, "pound": _POUND} | dict.fromkeys(
    ("t", "to", "mt", "tonne", "metric ton", "1000 kg"), 1000
)
_PER = re.compile(r"(?:/|(?<![a-z])(?:per|pro|je|par|por)[ _])\s*(metric ton|1000 kg|[^\W_]+)")
_MASS_OF_CO2 = re.compile(r"(?<![a-z])(kg|g|t|tonne|ton|lb)s?[ _-]?(?:e?co|/|per)")
_BULK = re.compile(r"(?<![a-z])(t|tonnes?|tons?|lbs?|bags?|m3|litres?|liters?)(?![a-z])")


@dataclass(frozen=True)
class MaterialSheet:
    """`properties` has a row for each material: kg/m³, kg CO₂e per kg and price per kg, or NaN.

    `name_column` is the position of the materials' names in `table`.
    """

    table: Table
    name_column: int
    properties: np.ndarray
    remarks: list[str]

    @property
    def names(self) -> list[str]:
        return [text_of(cell) for cell in self.table.cells[:, self.name_column]]


def read_materials(rows: Rows, layout: Layout | None = None) -> MaterialSheet:
    """Read a sheet. A column of numbers that may be a missing property is a question."""
    finder = column_finder(rows, [Variable(column=header) for header in TEMPLATE], layout)
    table = finder.table
    finder.check_names([], ["material", *BOUNDS])

    def find(name: str, header: str | None, fits: Callable[[Meaning], bool]) -> int | None:
        return finder.label(name, header, lambda j: fits(finder.meaning(j)))

    found = {name: find(name, None, methodcaller("says", name)) for name in BOUNDS}
    names = find("material", "material", lambda own: own.only("material", "tag"))
    if names is None:
        names = find("material", None, lambda own: own.only("tag"))
    if names is None:
        raise finder.missing([Variable(column="material")])
    unknown = [j for j in finder.free() if _may_be_property(finder, j)]
    for concept, column in found.items():
        if column is None and unknown and finder.chosen(Variable(column=concept)) is None:
            raise finder.ambiguous(concept, unknown)
    _refuse_units_by_row(finder)

    properties, remarks = np.full((len(table.rows), len(found)), np.nan), finder.remarks()
    for k, (concept, column) in enumerate(found.items()):
        if column is not None:
            properties[:, k], notes = _read_property(table, column, concept)
            remarks += notes
    if np.isnan(properties).all():
        raise UserError(f"{table.origin} has no density, co2 or price. See --template.")
    return MaterialSheet(table, names, properties, remarks)


def _may_be_property(finder: ColumnFinder, column: int) -> bool:
    has_numbers = scan_numbers(finder.table, column).are("number").any()
    return bool(has_numbers) and not finder.meaning(column).says("tag", "date", "year", "hardened")


def _refuse_units_by_row(finder: ColumnFinder) -> None:
    """A column of units does not say which of the other columns it is for."""
    for j in finder.free():
        if finder.meaning(j).only("unit"):
            cells = keys_of(finder.table.cells[:, j])
            if (other := np.array([not re.fullmatch("(.*/)?kg|", cell) for cell in cells])).any():
                problem = "is not per kg. Give each column one unit, in its header"
                raise finder.table.fault(int(other.argmax()), j, problem)


def _read_property(table: Table, column: int, concept: str) -> tuple[np.ndarray, list[str]]:
    """Return a property in the template's unit, and a note if it was converted."""
    numbers, header = read_numbers(table, column), table.headers[column]
    stated = key_of(f"{header} {table.units[column]} {numbers.unit}")
    if concept == "density":
        # A relative density, such as 3.15, cannot be mistaken.
        usual = np.where(numbers.values < 10, 1000, 1)
        factor = 16.018463 if re.search("pcf|lbs?/(cu ?)?ft", stated) else usual
        if "yd" in stated:
            raise UserError(f"{table.origin}: give {quoted(header)} in kg/m³ or lb/ft³.")
    else:
        factor = _factor_per_kilogram(stated, concept, f"{table.origin}: {quoted(header)}")
    values, (low, high) = numbers.values * factor, BOUNDS[concept]
    wanted = TEMPLATE[1 + list(BOUNDS).index(concept)]
    if (odd := (values < low) | (values > high)).any():
        hint = ". If it is per tonne, say so in the header" if concept == "co2" else ""
        raise table.fault(int(odd.argmax()), column, f"cannot be a {wanted}{hint}")
    if np.any(factor != 1):
        return values, [f"{quoted(header)} was converted to {wanted}."]
    is_assumed = concept == "price" and "kg" not in stated
    return values, [
        f"{quoted(header)} is taken to be per kg. For a price per tonne, say so in the header."
    ] * is_assumed


def _factor_per_kilogram(stated: str, concept: str, subject: str) -> float:
    if not (per := _PER.findall(stated) or _BULK.findall(stated)):
        return 1
    if (unit := per[-1].removesuffix("s")) not in _KILOGRAMS:
        # A "ton" may be short, long or metric.
        raise UserError(f"{subject} is per {quoted(per[-1])}. Give it per kg, t (tonne) or lb.")
    mass = _MASS_OF_CO2.search(stated) if concept == "co2" else None
    return (_KILOGRAMS.get(mass[1], 1000) if mass else 1) / _KILOGRAMS[unit]
