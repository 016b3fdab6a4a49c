"""Reading the sheets of an xlsx, xls or ods file into grids of cells."""

import io
from collections.abc import Iterator
from pathlib import Path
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
    """Yield a grid for the sheet named `wanted` or, if that is None, for every visible sheet."""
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
    """Read one sheet as it is displayed, with its percentages, errors and merged cells."""
    formatting = appearance(workbook, title)
    if formatting.stray_cells:
        raise UserError(
            f"{origin} reaches to cell {listed(formatting.stray_cells)}, far outside its table. "
            "Delete what is there, which may be only a space."
        )
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        formatting.merged |= {first: last[0] for first, last in sheet.merged_cell_ranges}
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row in rows:
        if CellError in map(type, row):
            row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    # A cell shown as 2% is stored as 0.02. Read it as "2%", as a CSV export of the sheet has it.
    for i, j in formatting.percent:
        if i < len(rows) and j < len(rows[i]) and type(rows[i][j]) in (int, float):
            rows[i][j] = f"{100 * rows[i][j]:.13g}%"
    for (i, j), text in (formatting.errors | dict.fromkeys(formatting.unsaved, UNSAVED)).items():
        if i < len(rows):
            rows[i] += [""] * (j + 1 - len(rows[i]))
            rows[i][j] = text
    merged = [(i, j) for i, j in formatting.merged if i < min(formatting.merged[i, j], len(rows))]
    for i, j in merged:
        if j < len(rows[i]):
            for row in rows[i + 1 : formatting.merged[i, j] + 1]:
                row[j] = rows[i][j]
    notes = []
    if merged:
        notes.append(f"Cells merged over several rows ({len(merged):,}) give their value to each.")
    if hidden := [i + 1 for i in formatting.hidden_rows if i < len(rows) and any(rows[i])]:
        notes.append(f"Hidden or filtered out in the sheet, but read: {rows_named(hidden)}.")
    return Grid(origin, [*rows], sheet=sheet.name, notes=tuple(notes))


def sheet_names(path: Path) -> list[str]:
    """Return the names of the visible sheets of a workbook that has been read before."""
    sheets = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())).sheets_metadata
    return [
        sheet.name
        for sheet in sheets
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
