"""The specified strength of each case: a value, a class such as C30/37, or a column of either."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from betonflow.config.study import SHAPES, Shape, Target, Variable
from betonflow.errors import UserError
from betonflow.mix.classes import StrengthClass, parse_class
from betonflow.predictor.card import Card
from betonflow.reading.headers import expected_unit
from betonflow.reading.inputs import check_unit
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.numbers import TYPED_NUMBER, scan_numbers, typed_number
from betonflow.reading.table import Table
from betonflow.reading.text import distinct, quoted, text_of

# Few strengths in MPa are above this, and few in psi below it.
_MOST_MPA = 150


class Specified(NamedTuple):
    """Each case's specified strength on cylinders and on cubes; NaN where it has none."""

    cylinder: np.ndarray
    cube: np.ndarray

    @property
    def depends_on_shape(self) -> bool:
        return bool((self.cylinder < self.cube).any())

    def on(self, shape: Shape | None) -> np.ndarray:
        """Without a shape, return the cube strength, which is the stricter."""
        return self.cylinder if shape == "cylinder" else self.cube


def read_specified(card: Card, finder: ColumnFinder, given: float | str) -> Specified:
    table = finder.table
    if isinstance(given, str) and given not in table.headers and TYPED_NUMBER.fullmatch(given):
        given = typed_number(given)
    if not isinstance(given, str):
        if not (0 if card.target.strength else -np.inf) < given < np.inf:
            raise UserError(f"`specified` cannot be {given:g}.")
        return Specified(*np.full((2, len(table.rows)), given, float))
    if given not in table.headers and (named := class_for(card.target, given)):
        return Specified(*np.tile(np.array(named)[:, None], len(table.rows)))

    column = finder.use(table.locate([Variable(column=given)])[0], "the specified strength")
    check_unit(table, column, card.target)
    found, unclear = specified_in_column(table, column, card.target)
    if unclear.any():
        problem = "is neither a strength nor a class such as C30/37"
        raise table.fault(int(unclear.argmax()), column, problem)
    return found


def specified_in_column(table: Table, column: int, target: Target) -> tuple[Specified, np.ndarray]:
    """Read a column of values or classes. Also return a mask of the cells that are neither."""
    numbers = scan_numbers(table, column, expected_unit(target))
    which, cells = distinct(table.cells[:, column])
    classes = np.array([class_for(target, text_of(cell)) or (np.nan, np.nan) for cell in cells])
    values = np.where(np.isnan(classes[which]), numbers.values[:, None], classes[which])
    values[~(values > (0 if target.strength else -np.inf))] = np.nan
    return Specified(*values.T), np.isnan(values[:, 0]) & ~numbers.are("blank", "dash", "unknown")


def class_for(target: Target, text: str) -> StrengthClass | None:
    """Read a strength class. Classes are in MPa, and nothing is converted."""
    found = parse_class(text)
    if found and (unit := expected_unit(target)) not in ("", "MPa"):
        raise UserError(
            f"The class {quoted(text)} is in MPa, and the results in {unit}. Give a value."
        )
    return found


def known_shape(card: Card, finder: ColumnFinder) -> Shape | None:
    """Return the shape of the model's specimens or, failing that, the one that the headers name."""
    return card.specimen or shape_named(finder, range(len(finder.table.headers)))


def shape_named(finder: ColumnFinder, columns: Collection[int]) -> Shape | None:
    """Return the shape that the headers of these columns name, if they name just one."""
    named = [shape for shape in SHAPES if any(finder.meaning(j).says(shape) for j in columns)]
    return named[0] if len(named) == 1 else None


def check_plausible(card: Card, values: np.ndarray | float) -> None:
    """Refuse a strength in MPa for a model in psi, and the reverse."""
    unit, values = expected_unit(card.target), np.atleast_1d(values)
    odd = values[
        (values < _MOST_MPA) & (unit == "psi") | (values > 5 * _MOST_MPA) & (unit == "MPa")
    ]
    if len(odd):
        raise UserError(f"{odd[0]:g} is no likely strength in {unit}. Nothing is converted.")


def shape_remarks(card: Card, shape: Shape | None) -> list[str]:
    """Say which of a class's two strengths was taken. Refuse the one that the model is not of."""
    if shape is None:
        return [
            "Nothing says whether the specimens are cubes or cylinders, so each class is taken at "
            "its cube strength, which is the stricter. Say which with --specimen."
        ]
    if card.specimen not in (None, shape):
        raise UserError(
            f"The model predicts {card.specimen}s, and nothing is converted to {shape}s. Leave out "
            "--specimen, or give a value instead of a class."
        )
    return [f"Each class is taken at its {shape} strength."]
