"""All of a study's tables in one Excel workbook. Numbers are rounded only for display."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.worksheet.worksheet import Worksheet

from betonflow.config.study import Legend
from betonflow.reports.presentation import Column, format_columns
from betonflow.reports.wording import decimals

_HEADER_ROW = 3


def workbook(tables: Sequence[pd.DataFrame], captions: dict[str, str], legend: Legend) -> bytes:
    """Return an .xlsx file with a list of contents and one sheet for each table.

    `captions` is keyed by file, in the order of `tables`.
    """
    book = Workbook()
    contents = book.worksheets[0]
    contents.title = "contents"
    prefix = "Synthetic data. " if legend.synthetic else ""
    names = [Path(file).stem for file in captions]
    listing = [Column("Sheet", names), Column("Table", list(captions.values()))]
    _fill_sheet(contents, prefix + legend.title, listing)
    for name, table, caption in zip(names, tables, captions.values(), strict=True):
        _fill_sheet(book.create_sheet(name), prefix + caption, format_columns(table, legend))
    book.save(content := io.BytesIO())
    return content.getvalue()


def _fill_sheet(sheet: Worksheet, caption: str, columns: list[Column]) -> None:
    _write_cell(sheet, 1, 1, caption).font = Font(italic=True)
    for position, column in enumerate(columns, 1):
        head = _write_cell(sheet, _HEADER_ROW, position, column.heading)
        head.font = Font(bold=True)
        head.border = Border(bottom=Side(style="thin"))
        texts = [cell for cell in column.cells if isinstance(cell, str)]
        head.alignment = Alignment(horizontal="left" if texts else "right")
        longest = max(len(text) for text in (column.heading, "0" * 8, *texts))
        sheet.column_dimensions[head.column_letter].width = min(longest + 3, 70)
        for row, value in enumerate(column.cells, _HEADER_ROW + 1):
            cell = _write_cell(sheet, row, position, value)
            if isinstance(value, float):
                cell.number_format = _number_format(value, column)
    sheet.freeze_panes = f"A{_HEADER_ROW + 1}"


def _write_cell(sheet: Worksheet, row: int, column: int, value: Any) -> Cell:
    if not isinstance(value, str):
        return sheet.cell(row, column, value)
    cell = sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value))
    # Otherwise text that starts with "=" is written as a formula.
    cell.data_type = "s"
    return cell


def _number_format(value: float, column: Column) -> str:
    if column.share:
        return "0.0%"
    default_places = 0 if value.is_integer() else decimals(value, 4)
    places = default_places if column.places is None else column.places
    return f"0.{'0' * places}" if places else "0"
