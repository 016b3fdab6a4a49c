"""Writing result tables as CSV or xlsx, in a form that the user's spreadsheet reads correctly."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from betonflow.config.study import Input
from betonflow.errors import UserError
from betonflow.files import escape_formula
from betonflow.reading.cases import Cases
from betonflow.reading.numbers import decimal_marks
from betonflow.reading.table import Table
from betonflow.reading.text import distinct, keys_of, text_of

# The columns that betonflow computes, each mapped to whether it is in the target's unit.
RESULT_COLUMNS = dict.fromkeys(("prediction", "lower", "upper", "rmse", "mae", "bias"), True)
RESULT_COLUMNS |= dict.fromkeys(("chance_below", "r2", "coverage"), False)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_MOMENT, _TIME, _DURATION = "yyyy-mm-dd hh:mm:ss", "hh:mm:ss", "[h]:mm:ss"
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_576, 16_384, 32_767


@dataclass(frozen=True)
class Dialect:
    """The separator and the decimal mark of a CSV file."""

    separator: str
    decimal: str

    @classmethod
    def of(cls, table: Table | None, stated: str | None, numeric: Sequence[int] = ()) -> Self:
        """Return the dialect of the user's own file, so that the output matches it.

        A decimal mark that the user `stated` wins. Otherwise it is inferred from the columns at the
        positions `numeric`, and failing that from all columns.
        """
        if not (table and table.in_file and table.separator):
            return cls(";", ",") if stated == "," else cls(",", ".")
        marks = decimal_marks(table.cells[:, list(numeric)]) or decimal_marks(table.cells)
        shown = marks.pop() if len(marks) == 1 else None
        # Spreadsheets separate cells with semicolons in locales that have a decimal comma.
        return cls(table.separator, stated or shown or ("," if table.separator == ";" else "."))


def csv_text(table: pd.DataFrame, dialect: Dialect) -> tuple[str, list[str]]:
    """Return the table as CSV text, and notes."""
    escaped: list[str] = []

    def format_cell(cell: Any, digits: int) -> str:
        if isinstance(cell, float):
            return "" if math.isnan(cell) else f"{cell:.{digits}g}".replace(".", dialect.decimal)
        text = str(cell)
        if isinstance(cell, str) and escape_formula(text) != text:
            escaped.append(text)
            return escape_formula(text)
        return text

    columns = {
        j: [format_cell(cell, 6 if name in RESULT_COLUMNS else 15) for cell in column.tolist()]
        for j, (name, column) in enumerate(table.items())
    }
    header = [format_cell(name, 15) for name in table.columns]
    # With "\r\n" as the line ending, pandas quotes a cell that holds either of those characters.
    text = pd.DataFrame(columns).to_csv(
        index=False, header=header, sep=dialect.separator, lineterminator="\r\n"
    )
    note = (
        "Text that a spreadsheet would run as a formula was given a leading apostrophe; "
        "xlsx output keeps it as it was."
    )
    return text.replace("\r\n", "\n"), [note] if escaped else []


def convert_text_to_numbers(
    table: pd.DataFrame, cases: Cases, inputs: Sequence[Input], decimal: str
) -> pd.DataFrame:
    """Convert the cases' columns from text to numbers, for xlsx. Names such as 007 stay text."""
    if not all(isinstance(c, str) for c in cases.columns.to_numpy().flat):
        return table
    table = table.copy()
    read = dict(zip(cases.positions, zip(inputs, cases.X.T, strict=True), strict=True))
    for j, cells in enumerate(cases.columns.to_numpy().T):
        if j in read and not read[j][0].levels:
            table.isetitem(
                j, np.where(np.isnan(read[j][1]) | (keys_of(cells) == ""), cells, read[j][1])
            )
        else:
            table.isetitem(j, _as_numbers(cells, decimal))
    return table


def write_xlsx(tables: Mapping[str, pd.DataFrame], path: Path, places: int) -> None:
    """Write a sheet for each table. Text cells never become numbers or formulas.

    Results keep all their digits. Those in the target's unit are displayed with `places` decimals.
    """
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    with path.open("wb") as file, Workbook(file, options) as book:
        for name, table in tables.items():
            _write_sheet(book, name, table, places)


def _write_sheet(book: Any, title: str, table: pd.DataFrame, places: int) -> None:
    longest = max((len(c) for c in table.to_numpy(object).flat if isinstance(c, str)), default=0)
    if len(table) >= _XLSX_ROWS or table.shape[1] > _XLSX_COLUMNS or longest > _XLSX_CHARACTERS:
        raise UserError("The table, or one of its cells, is too large for xlsx. Write a .csv file.")
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    formats = {code: book.add_format({"num_format": code}) for code in (_MOMENT, _TIME, _DURATION)}
    sheet.freeze_panes(1, 0)
    for j, (name, column) in enumerate(table.head(100).items()):
        width = min(max(len(text_of(cell)) for cell in [name, *column.dropna()]) + 3, 60)
        if name in RESULT_COLUMNS:
            shown = {"num_format": f"{0:.{places if RESULT_COLUMNS[name] else 3}f}"}
            sheet.set_column(j, j, 13, book.add_format(shown))
        else:
            sheet.set_column(j, j, width)
        sheet.write_string(0, j, text_of(name), bold)
    for i, row in enumerate(table.itertuples(index=False, name=None), 1):
        for j, cell in enumerate(row):
            if isinstance(cell, float):
                if math.isfinite(cell):
                    sheet.write_number(i, j, cell)
            elif isinstance(cell, str):
                if cell:
                    sheet.write_string(i, j, _UNPRINTABLE.sub(" ", cell))
            elif cell is not pd.NaT:
                sheet.write(i, j, cell, formats.get(_time_format(cell)))


def _time_format(cell: Any) -> str:
    """Return the number format that shows a time as it was typed; "" for any other cell."""
    if isinstance(cell, datetime.datetime):
        return _MOMENT if cell.time() != datetime.time() else ""
    if isinstance(cell, datetime.timedelta):
        return _DURATION
    return _TIME if isinstance(cell, datetime.time) else ""


def _as_numbers(cells: np.ndarray, decimal: str) -> np.ndarray:
    """Return the column as numbers if that loses no information, and otherwise unchanged."""
    which, texts = distinct(cells)
    number = re.compile(rf"-?(0|[1-9]\d{{0,14}})(\{decimal}\d+)?", re.ASCII)
    blank = keys_of(texts) == ""
    if not all(number.fullmatch(text.strip()) for text in texts[~blank]):
        return cells
    values = texts.copy()
    values[~blank] = [float(text.replace(",", ".")) for text in texts[~blank]]
    # Keep the text if distinct cells would become equal, like the specimen names 1.1 and 1.10.
    return values[which] if len(set(values)) == len(values) else cells
