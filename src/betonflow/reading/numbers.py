"""Parsing cells as numbers, with a decimal point or a decimal comma.

A cell such as 1,234 can be read in two ways. The other cells of its column or table usually show
which is meant; if nothing does, the user is asked.
"""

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
_UNAMBIGUOUS_POINT = re.compile(r"\.(\d\d?|\d{4,})$|^-?0\.", re.M)
_PARTS = re.compile(
    r"([-+]?)\s?([.,]?\d(?:[\d.,' ]*\d)?[.,]?)([eE][-+]?\d+)?(?:\s|-(?=[dD]))?(.*)", re.ASCII
)
_FORMS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?"),
}
_REMARK = re.compile(r"\D*$|[^\W\d]{3}")
_SIGNS = str.maketrans("−–’", "--'")
_WORDS_FOR_ZERO = ("none", "nil", "无")
UNSAVED_PROBLEM = "is a formula with no saved value. Open the workbook in a spreadsheet and save it"


class _Cell(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN if invalid."""

    point: float = np.nan
    comma: float = np.nan
    unit: str = ""
    kind: str = "number"


@dataclass(frozen=True)
class Numbers:
    """The result of parsing one column. `values` is NaN wherever the cell is not a number.

    `kinds` classifies each distinct cell, and `which` maps each row to its distinct cell. The kinds
    are "number", "blank", "dash", "unknown" (a word such as 'not reported'), "error" (a formula
    error), "unsaved" (a formula without a saved value), "ambiguous", "other unit" and "text".
    `unit` is the unit that was written inside the cells, if any.
    """

    values: np.ndarray
    which: np.ndarray
    kinds: np.ndarray
    unit: str = ""
    notes: tuple[str, ...] = ()

    def are(self, *kinds: str) -> np.ndarray:
        """Return a mask of the rows whose cell is of one of these kinds."""
        return np.isin(self.kinds, kinds)[self.which]


def scan_numbers(table: Table, column: int, unit: str = "") -> Numbers:
    """Parse a column and classify its cells, without raising an error for bad ones.

    `unit` is the unit that cells may carry; by default that of the column's header.
    """
    which, cells = distinct(table.cells[:, column])
    if (plain := _plain_column(cells, table.decimal)) is not None:
        return Numbers(plain[which], which, np.where(np.isnan(plain), "blank", "number"))
    point, comma, units, kinds = _read_cells(cells)
    marks = {table.decimal} if table.decimal else _marks(point, comma)
    ambiguous = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
    if ambiguous.any() and not marks:
        has_comma = (np.abs(point) > np.abs(comma))[ambiguous].any()
        # Go by the other columns. Failing that, 1.234 is a decimal in a comma-separated file.
        marks = _table_decimal_marks(table) or (
            {"."} if table.separator == "," and not has_comma else set()
        )
    values, other = (comma, point) if marks == {","} else (point, comma)
    if not table.decimal:
        values = np.where(np.isnan(values), other, values)
    kinds[(kinds == "number") & np.isnan(values)] = "text"
    kinds[ambiguous & (len(marks) != 1)] = "ambiguous"

    # '3 months' in a column of days must not be read as 3. So a unit in a cell is accepted only if
    # it is the column's unit or is in every cell. Days and % may also be on only some cells.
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
    # Tell the user one example of each way in which cells were reinterpreted.
    decimal_comma = values != point
    has_unit = units != ""
    thousands_comma = np.array([isinstance(c, str) and "," in c for c in cells]) & (values == point)
    is_word = np.array([c.__class__ is str and c.isalpha() for c in cells])
    retyped = [good & mask for mask in (decimal_comma, has_unit, thousands_comma, is_word)]
    header = quoted(table.headers[column])
    notes = tuple(
        f"In {header}, cells such as {quoted(cells[i])} are read as {text_of(values[i])}."
        for i in dict.fromkeys(mask.argmax() for mask in retyped if mask.any())
    )
    values = np.where(good, values, np.nan)
    return Numbers(
        values[which], which, kinds.astype(str), expected if expected in written else "", notes
    )


def read_numbers(table: Table, column: int, unit: str = "", *, is_result: bool = False) -> Numbers:
    """Parse a column like `scan_numbers`, but raise an error at the first invalid cell.

    In a column of results, a formula's error and a remark such as "due 14/03" are blanks instead.
    """
    numbers = scan_numbers(table, column, unit)
    mark = f" with the decimal mark '{table.decimal}'" if table.decimal else ""
    problems = {
        "text": f"is not a number{mark}",
        "other unit": "is not in the column's unit; nothing is converted",
        "ambiguous": "can be read in two ways. Say whether the decimal mark is '.' or ',' with "
        + setting("decimal"),
        "unsaved": UNSAVED_PROBLEM,
    } | ({} if is_result else {"error": "is a formula's error, not a number"})
    faulty = numbers.are(*problems)
    texts = np.flatnonzero(numbers.are("text"))
    # A column that has no number at all is text, unless one remark fills it.
    is_pending = len(np.unique(numbers.which[texts])) == 1
    if is_result and (numbers.are("number").any() or is_pending):
        faulty[texts] = [not _REMARK.match(text_of(c)) for c in table.cells[texts, column]]
    if faulty.any():
        row = int(faulty.argmax())
        raise table.fault(row, column, problems[numbers.kinds[numbers.which[row]]])
    if (infinite := np.isinf(numbers.values)).any():
        raise table.fault(int(infinite.argmax()), column, "is not a finite number")
    return numbers


def _plain_column(cells: np.ndarray, decimal: str | None) -> np.ndarray | None:
    """Parse a column of blanks and unambiguous numbers quickly. Return None for any other."""
    filled = cells != ""
    types = set(map(type, cells[filled]))
    if types == {str}:
        text = "\n".join(cells[filled])
        doubtful = "." in text and (decimal == "," or not _UNAMBIGUOUS_POINT.search(text))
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
            # `other` is the value if the mark in the cell is not the decimal mark.
            if plain[1]:
                other = float(round(value * 1000))
            elif plain[2]:
                other = np.nan
            else:
                other = value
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
    if key in _WORDS_FOR_ZERO:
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
    # A percentage or a mantissa has no thousands separator, so its mark is the decimal mark.
    if (exponent or unit == "%") and not np.isnan([point, comma]).all():
        point = comma = min((v for v in (point, comma) if not np.isnan(v)), key=abs)
    return _Cell(point, comma, unit)


def _marks(point: np.ndarray, comma: np.ndarray) -> set[str]:
    """Return the decimal marks used by the cells that can be read in only one way."""
    only = {".": np.isnan(comma) & ~np.isnan(point), ",": np.isnan(point) & ~np.isnan(comma)}
    return {mark for mark, cells in only.items() if cells.any()}


def decimal_marks(cells: np.ndarray) -> set[str]:
    """Return the decimal marks that the numeric columns use, judged on a sample of rows."""
    marks: set[str] = set()
    for column in cells[:: max(1, cells.size // 50_000, len(cells) // 500)].T:
        point, comma, _, kinds = _read_cells(distinct(column)[1])
        if "text" not in kinds:
            marks |= _marks(point, comma)
    return marks


def _table_decimal_marks(table: Table) -> set[str]:
    """Return `decimal_marks` for the whole table, computed once and then cached."""
    if "marks" not in table.memo:
        table.memo["marks"] = decimal_marks(table.cells)
    return table.memo["marks"]


def _are_fractions(bare: np.ndarray, percentages: np.ndarray) -> bool:
    """Return whether the cells without a % look like fractions: 0.2 among others like 20%."""
    return 0 < np.nanmax(bare, initial=0) <= 1 < np.nanmax(percentages, initial=0) / 5


def typed_number(text: str) -> float:
    """Parse a number given on the command line, with either decimal mark."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text := text.strip()):
        raise UserError(f"{text} can be read in two ways. Write it without a comma.")
    if not TYPED_NUMBER.fullmatch(text):
        raise UserError(f"{quoted(text)} is not a number.")
    return float(text.replace(",", "."))
