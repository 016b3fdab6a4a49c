"""The sheets of an xlsx, xls or ods file as grids."""

import io
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from betonflow.errors import UserError
from betonflow.reading.appearance import appearance
from betonflow.reading.grids import Grid
from betonflow.reading.text import UNSAVED, key_of, listed, quoted, rows_named, setting


def sheet_grids(raw: bytes, name: str, wanted: str | None) -> Iterator[Grid]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            chosen = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        elif not (chosen := [s.name for s in sheets if key_of(s.name) == key_of(wanted)]):
            raise UserError(
                f"{name} has no sheet {quoted(wanted)}. Choose from "
                f"{listed([quoted(s.name) for s in sheets], 20)} with {setting('sheet')}."
            )
        for title in chosen:
            origin = f"{name}, sheet {quoted(title)}" if len(sheets) > 1 else name
            yield _sheet_grid(book, title, origin, raw)
    except (CalamineError, BadZipFile, ParseError, KeyError) as error:
        raise UserError(
            f"{name} cannot be opened as a workbook ({error}). Is it damaged, or locked?"
        ) from None


def _sheet_grid(book: CalamineWorkbook, title: str, origin: str, workbook: bytes) -> Grid:
    shown = appearance(workbook, title)
    if shown.strays:
        raise UserError(
            f"{origin} reaches to cell {listed(shown.strays)}, far outside its table. Delete what "
            "is there, which may be only a space."
        )
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        shown.merged |= {first: last[0] for first, last in sheet.merged_cell_ranges}
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row in (row for row in rows if CellError in map(type, row)):
        row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    # As typed, and as the sheet's CSV has it: 2% for the 0.02 that is stored.
    for i, j in shown.percent:
        if i < len(rows) and j < len(rows[i]) and type(rows[i][j]) in (int, float):
            rows[i][j] = f"{100 * rows[i][j]:.13g}%"
    for (i, j), text in (shown.errors | dict.fromkeys(shown.unsaved, UNSAVED)).items():
        if i < len(rows):
            rows[i] += [""] * (j + 1 - len(rows[i]))
            rows[i][j] = text
    merged = [(i, j) for i, j in shown.merged if i < min(shown.merged[i, j], len(rows))]
    for i, j in (place for place in merged if place[1] < len(rows[place[0]])):
        for row in rows[i + 1 : shown.merged[i, j] + 1]:
            row[j] = rows[i][j]
    notes = []
    if merged:
        notes.append(f"Cells merged over several rows ({len(merged):,}) give their value to each.")
    if hidden := [i + 1 for i in shown.hidden_rows if i < len(rows) and any(rows[i])]:
        notes.append(f"Hidden or filtered out in the sheet, but read: {rows_named(hidden)}.")
    return Grid(origin, [*rows], sheet=sheet.name, notes=tuple(notes))
