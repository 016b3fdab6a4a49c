"""Cells as numbers, under either decimal mark. What can be read both ways is never guessed."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from betonflow.errors import UserError
from betonflow.reading.table import Table
from betonflow.reading.text import (
    BLANK_NUMBER,
    DASHES,
    FORMULA_ERROR,
    UNKNOWN_NUMBER,
    UNSAVED,
    distinct,
    key_of,
    quoted,
    setting,
    text_of,
)
from betonflow.reading.units import unit_of

TYPED_NUMBER = re.compile(r"-?\d*[.,]?\d+")
_PLAIN = re.compile(r"(?:(-?[1-9]\d{0,2}[.,]\d{3})|-?\d+([.,]\d+)?)", re.ASCII)
_PLAIN_LINES = re.compile(r"[-0-9.\n]*")
_SURE_POINT = re.compile(r"\.(\d\d?|\d{4,})$|^-?0\.", re.M)
_PARTS = re.compile(
    r"([-+]?)\s?([.,]?\d(?:[\d.,' ]*\d)?[.,]?)([eE][-+]?\d+)?(?:\s|-(?=[dD]))?(.*)", re.ASCII
)
_FORMS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?"),
}
_SIGNS = str.maketrans("−–’", "--'")
_NOTHING = ("none", "nil", "无")
UNSAVED_PROBLEM = "is a formula with no saved value. Open the workbook in a spreadsheet and save it"


class _Cell(NamedTuple):
    """A cell's value under a decimal point, and under a decimal comma; NaN where it has none."""

    point: float = np.nan
    comma: float = np.nan
    unit: str = ""
    kind: str = "number"


@dataclass(frozen=True)
class Numbers:
    """A column's `values`, with NaN in each row that is not of the kind "number".

    The other kinds are "blank", "dash", "unknown" (a word such as 'not reported'), "error" and
    "unsaved" (a formula's), "ambiguous", "other unit" and "text". `kinds` has one for each
    distinct cell, and `which` each row's place among those. `unit` was written within the cells.
    """

    values: np.ndarray
    which: np.ndarray
    kinds: np.ndarray
    unit: str = ""
    notes: tuple[str, ...] = ()

    def are(self, *kinds: str) -> np.ndarray:
        return np.isin(self.kinds, kinds)[self.which]


def scan_numbers(table: Table, column: int, unit: str = "") -> Numbers:
    """Read what can be read. `unit` is the one expected, where the table does not state it."""
    which, cells = distinct(table.cells[:, column])
    if (plain := _plain_column(cells, table.decimal)) is not None:
        return Numbers(plain[which], which, np.where(np.isnan(plain), "blank", "number"))
    point, comma, units, kinds = _read_cells(cells)
    marks = {table.decimal} if table.decimal else _marks(point, comma)
    two_ways = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
    if two_ways.any() and not marks:
        has_comma = (np.abs(point) > np.abs(comma))[two_ways].any()
        # Where commas part the cells, 1.234 is what it seems.
        marks = _marks_of(table) or ({"."} if table.separator == "," and not has_comma else set())
    values, other = (comma, point) if marks == {","} else (point, comma)
    if not table.decimal:
        values = np.where(np.isnan(values), other, values)
    kinds[(kinds == "number") & np.isnan(values)] = "text"
    kinds[two_ways & (len(marks) != 1)] = "ambiguous"

    # '3 months' among days is not 3: a unit must be the column's, or stand in every cell.
    written = set(units[kinds == "number"])
    expected = (unit or table.unit(column)).split(" ")[0]
    if not expected and (len(written) == 1 or written in ({"", "days"}, {"", "%"})):
        expected = max(written)
    wrong = (units != "") & (units != expected)
    if (
        "%" in written
        and "" in written
        and _are_fractions(values[units == ""], values[units == "%"])
    ):
        wrong |= units == "%"
    kinds[wrong] = "other unit"

    good = kinds == "number"
    retyped = [good & (values != point), good & (units != "")]
    retyped.append(
        good & np.array([isinstance(c, str) and "," in c for c in cells]) & (values == point)
    )
    retyped.append(good & np.array([c.__class__ is str and c.isalpha() for c in cells]))
    header = quoted(table.headers[column])
    notes = tuple(
        f"In {header}, cells such as {quoted(cells[i])} are read as {text_of(values[i])}."
        for i in dict.fromkeys(mask.argmax() for mask in retyped if mask.any())
    )
    values = np.where(good, values, np.nan)
    return Numbers(
        values[which], which, kinds.astype(str), expected if expected in written else "", notes
    )


def read_numbers(
    table: Table, column: int, unit: str = "", *, errors_are_blank: bool = False
) -> Numbers:
    """As `scan_numbers`, but the first cell that is neither a number nor a blank is an error."""
    numbers = scan_numbers(table, column, unit)
    mark = f" with the decimal mark '{table.decimal}'" if table.decimal else ""
    problems = {
        "text": f"is not a number{mark}",
        "other unit": "is not in the column's unit; nothing is converted",
        "ambiguous": "can be read in two ways. Say whether the decimal mark is '.' or ',' with "
        + setting("decimal"),
        "unsaved": UNSAVED_PROBLEM,
    } | ({} if errors_are_blank else {"error": "is a formula's error, not a number"})
    if (faulty := numbers.are(*problems)).any():
        row = int(faulty.argmax())
        raise table.fault(row, column, problems[numbers.kinds[numbers.which[row]]])
    if (infinite := np.isinf(numbers.values)).any():
        raise table.fault(int(infinite.argmax()), column, "is not a finite number")
    return numbers


def _plain_column(cells: np.ndarray, decimal: str | None) -> np.ndarray | None:
    """The usual column, of blanks and numbers that leave no doubt, read all at once."""
    filled = cells != ""
    types = set(map(type, cells[filled]))
    if types == {str}:
        text = "\n".join(cells[filled])
        doubtful = "." in text and (decimal == "," or not _SURE_POINT.search(text))
        if doubtful or not _PLAIN_LINES.fullmatch(text):
            return None
    elif not types <= {int, float}:
        return None
    values = np.full(len(cells), np.nan)
    try:
        values[filled] = cells[filled].astype(float)
    except ValueError:
        return None
    return values


def _read_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    point, comma, units, kinds = zip(*map(_read_cell, cells), strict=True)
    return np.array(point), np.array(comma), np.array(units, object), np.array(kinds, object)


def _read_cell(cell: Any) -> _Cell:
    if isinstance(cell, str):
        if plain := _PLAIN.fullmatch(cell):
            value = float(cell.replace(",", "."))
            other = float(round(value * 1000)) if plain[1] else np.nan if plain[2] else value
            return _Cell(other, value) if "," in cell else _Cell(value, other)
    elif isinstance(cell, float | Real | Decimal | np.bool_):
        return _Cell(float(cell), float(cell))
    key = key_of(cell)
    if key in BLANK_NUMBER:
        return _Cell(
            kind="unknown" if key in UNKNOWN_NUMBER else "dash" if key in DASHES else "blank"
        )
    if cell == UNSAVED or FORMULA_ERROR.fullmatch(key):
        return _Cell(kind="unsaved" if cell == UNSAVED else "error")
    if key in _NOTHING:
        return _Cell(0.0, 0.0)
    if key.lstrip("+-") in ("inf", "infinity", "∞"):
        return _Cell(np.inf, np.inf)
    text = text_of(cell)
    # NFKC reads full-width digits, but would also turn a footnote mark (35¹) into a digit.
    parts = _PARTS.fullmatch(unicodedata.normalize("NFKC", text).translate(_SIGNS))
    if not parts or re.search("[\\d.,][¹²³⁰-⁹]", text) or (parts[4] and not unit_of(parts[4])):
        return _Cell(kind="text")
    sign, digits, exponent, unit = parts[1], parts[2], parts[3] or "", unit_of(parts[4])
    point, comma = (
        float(sign + re.sub(f"[^\\d{mark}]", "", digits).replace(",", ".") + exponent)
        if form.fullmatch(digits)
        else np.nan
        for mark, form in _FORMS.items()
    )
    # Nobody groups the thousands of a percentage or a mantissa.
    if (exponent or unit == "%") and not np.isnan([point, comma]).all():
        point = comma = min((v for v in (point, comma) if not np.isnan(v)), key=abs)
    return _Cell(point, comma, unit)


def _marks(point: np.ndarray, comma: np.ndarray) -> set[str]:
    """The decimal marks of the cells that can be read in one way only."""
    only = {".": np.isnan(comma) & ~np.isnan(point), ",": np.isnan(point) & ~np.isnan(comma)}
    return {mark for mark, cells in only.items() if cells.any()}


def decimal_marks(cells: np.ndarray) -> set[str]:
    """The decimal marks that a table's columns of numbers show."""
    marks: set[str] = set()
    for column in cells[:: max(1, cells.size // 50_000, len(cells) // 500)].T:
        point, comma, _, kinds = _read_cells(distinct(column)[1])
        if "text" not in kinds:
            marks |= _marks(point, comma)
    return marks


def _marks_of(table: Table) -> set[str]:
    """Once for a table, however many of its columns leave a doubt."""
    if "marks" not in table.memo:
        table.memo["marks"] = decimal_marks(table.cells)
    return table.memo["marks"]


def _are_fractions(bare: np.ndarray, percentages: np.ndarray) -> bool:
    """Whether cells without a % look like 0.2 beside others like 20%."""
    return 0 < np.nanmax(bare, initial=0) <= 1 < np.nanmax(percentages, initial=0) / 5


def typed_number(text: str) -> float:
    """Of an option, with either decimal mark."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text := text.strip()):
        raise UserError(f"{text} can be read in two ways. Write it without a comma.")
    if not TYPED_NUMBER.fullmatch(text):
        raise UserError(f"{quoted(text)} is not a number.")
    return float(text.replace(",", "."))
