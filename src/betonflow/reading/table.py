"""Finding the table within a file: its sheet, its headers and units, and its rows of data."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

import numpy as np

from betonflow.config.study import DateOrder, Layout, Variable
from betonflow.errors import CellError, UserError
from betonflow.mix.roles import INGREDIENTS
from betonflow.reading.appearance import cell_name
from betonflow.reading.delimited import text_grid
from betonflow.reading.framing_rows import (
    filled,
    find_header,
    find_non_data_rows,
    has_content,
    read_heading,
)
from betonflow.reading.grids import HEADER_SEARCH_ROWS, MAX_MEGABYTES, Grid, check_size
from betonflow.reading.headers import matches
from betonflow.reading.text import key_of, listed, quoted, rows_named, setting
from betonflow.reading.units import split_header
from betonflow.reading.workbooks import sheet_grids

_BLOCK_ROWS = 128
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@dataclass(frozen=True)
class Table:
    """The headers and data cells of a table. Cells are unparsed, and an empty one is "".

    `origin` names the file in messages, and `rows` names each row. `units` come from a row of
    units. `decimal` is the decimal mark that the user stated, and `separator` is that of a text
    file. `encoding_guessed` says that the bytes left it open. `in_file` is false for a table that
    was made from a DataFrame or a mapping. `made_from` gives the columns behind each column that
    was computed while reading. `memo` caches results computed from the cells.
    """

    origin: str
    headers: tuple[str, ...]
    units: tuple[str, ...]
    rows: np.ndarray
    cells: np.ndarray
    decimal: str | None = None
    separator: str | None = None
    sheet: str | None = None
    notes: tuple[str, ...] = ()
    encoding_guessed: bool = False
    date_order: DateOrder | None = None
    in_file: bool = True
    made_from: Mapping[int, Sequence[int]] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def take(self, which: np.ndarray) -> Self:
        """Return the rows where the mask `which` is true."""
        return (
            self if which.all() else replace(self, rows=self.rows[which], cells=self.cells[which])
        )

    def take_rows(self, positions: np.ndarray) -> Self:
        """Return the rows at these positions, in that order."""
        return replace(self, rows=self.rows[positions], cells=self.cells[positions], memo={})

    def with_column(
        self,
        header: str,
        unit: str,
        cells: Sequence[Any] | np.ndarray,
        made_from: Sequence[int] = (),
    ) -> Self:
        return replace(
            self,
            headers=(*self.headers, header),
            units=(*self.units, unit),
            cells=np.column_stack([self.cells, np.array(cells, object)]),
            made_from={**self.made_from, len(self.headers): made_from},
        )

    def with_note(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def unit(self, column: int) -> str:
        """Return a column's unit, from its header or else from the row of units."""
        return split_header(self.headers[column])[1] or self.units[column]

    def fault(self, row: int, column: int, problem: str) -> UserError:
        """Return an error that names a cell. `problem` continues the sentence: "is not a date"."""
        place = f"{self.origin}, row {self.rows[row]}, column {quoted(self.headers[column])}"
        if self.sheet:
            place += f" (cell {cell_name((self.rows[row] - 1, column))})"
        return CellError(f"{place}: {quoted(self.cells[row, column])} {problem}.", column)

    def locate(self, variables: Sequence[Variable]) -> list[int]:
        """Return each variable's column position. Raise `UserError` unless it has exactly one."""
        found = [matches(variable, self.headers) for variable in variables]
        if missing := [v for v, at in zip(variables, found, strict=True) if not at]:
            raise UserError(self.missing_columns(missing, {j for at in found for j in at}))
        uses = Counter(j for columns in found for j in columns)
        for variable, columns in zip(variables, found, strict=True):
            if len(columns) > 1:
                both = listed([f"{quoted(self.headers[j])} (column {j + 1})" for j in columns])
                name = quoted(variable.column)
                raise UserError(f"{self.origin}: {both} could each be {name}. Rename one.")
            if uses[columns[0]] > 1:
                name = quoted(self.headers[columns[0]])
                raise UserError(f"{self.origin}: the column {name} is asked for in two ways.")
        return [columns[0] for columns in found]

    def missing_columns(self, missing: Sequence[Variable], taken: Collection[int]) -> str:
        """Say that the table lacks these variables, with a hint at the likely cause."""
        first = missing[0].column
        others = {key_of(h): h for j, h in enumerate(self.headers) if h and j not in taken}
        close = get_close_matches(key_of(first), others, n=1)
        hint = f" Is {quoted(others[close[0]])} meant?" if close else ""
        roles = {getattr(variable, "role", None) for variable in missing}
        if roles <= set(INGREDIENTS) - {"water", "cement"}:
            hint += " If a mix has none of it, add the column with zeros."
        bare = Variable(column=split_header(first)[0])
        if other_unit := [
            j for j in matches(bare, self.headers) if j not in taken and self.unit(j)
        ]:
            header = quoted(self.headers[other_unit[0]])
            hint = f" {header} is in another unit, and nothing is converted."
        available = listed([quoted(header) for header in self.headers if header] or ["none"], 30)
        names = listed([quoted(variable.column) for variable in missing], 10)
        text = f"{self.origin} has no column {names}.{hint} Its columns are {available}."
        if self.encoding_guessed:
            text += f" If letters look wrong, use {setting('encoding')}."
        return text


def read_grids(path: Path, name: str, layout: Layout, *, limited: bool) -> Iterator[Grid]:
    """Yield a text file's grid, or a grid for each candidate sheet. Errors call the file `name`."""
    try:
        size = path.stat().st_size
        if limited and size > MAX_MEGABYTES * 10**6:
            raise UserError(f"{name} has {size / 1e6:,.0f} MB; the limit is {MAX_MEGABYTES} MB.")
        raw = path.read_bytes()
    except OSError as error:
        raise UserError(f"{name}: {error.strerror}.") from None
    if not raw:
        raise UserError(f"{name} is empty.")
    # Go by the content and not the suffix, since many programs export text under the name .xls.
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from sheet_grids(raw, name, layout.sheet)
    elif path.suffix.lower() in _WORKBOOKS and raw.lstrip()[:1] == b"<":
        raise UserError(f"{name} is a web page, not a workbook. Open it and save it as xlsx.")
    else:
        yield text_grid(raw, name, layout.encoding, limited)


def open_table(
    path: Path, layout: Layout, wanted: Sequence[Variable], *, name: str, limited: bool = True
) -> Table:
    """Read the table whose headers best match `wanted`. `limited` applies the training limits."""
    best: list[tuple[Grid, int]] = []
    most = -1
    for grid in read_grids(path, name, layout, limited=limited):
        if header := find_header(grid.rows, layout.header_row, wanted):
            row, score = header
            if score > most:
                best, most = [], score
            if score == most:
                best.append((grid, row))
    if not best and layout.header_row:
        raise UserError(
            f"{name}: row {layout.header_row} is empty. Correct {setting('header_row')}."
        )
    if not best:
        raise UserError(f"{name} is empty.")
    if len(best) > 1:
        sheets = listed([quoted(grid.sheet) for grid, _ in best], 20)
        problem = "each have" if most else "all lack"
        raise UserError(
            f"{name}: the sheets {sheets} {problem} the column {quoted(wanted[0].column)}. "
            f"Choose one with {setting('sheet')}."
        )
    return _table_from_grid(*best[0], layout, wanted, limited)


def tables_in(path: Path, layout: Layout, *, name: str) -> Iterator[Table]:
    """Read each sheet that holds a table, for when no column's header is known yet."""
    for grid in read_grids(path, name, layout, limited=True):
        found = find_header(grid.rows, layout.header_row, ())
        # A sheet of notes has no rows under its fullest one.
        if found and any(map(has_content, grid.rows[found[0] + 1 :])):
            yield _table_from_grid(grid, found[0], layout, (), limited=True)


def _table_from_grid(
    grid: Grid, header: int, layout: Layout, wanted: Sequence[Variable], limited: bool
) -> Table:
    """Build the table from the header row and the data rows below it.

    To save memory, the grid's rows are emptied as they are copied.
    """
    notes = list(grid.notes)
    body = [i for i in range(header + 1, len(grid.rows)) if has_content(grid.rows[i])]
    if limited:
        check_size(grid.origin, rows=len(body) - HEADER_SEARCH_ROWS)
    if grid.separator:
        notes += _check_lengths(grid, header, body)
    headers, units, used = read_heading(grid.rows, header, body, wanted)
    if above := [i + 1 for i in range(header) if has_content(grid.rows[i])]:
        notes.append(
            f"The headers are in row {header + 1}; no data is read from {rows_named(above)}."
        )
    if used:
        notes.append(f"Read as units or further headers, not as data: {rows_named(used)}.")
    body = body[len(used) :]
    if skipped := find_non_data_rows(grid.rows, header, body):
        notes.append(f"Left out as summaries, remarks or repeated headers: {rows_named(skipped)}.")
        body = sorted(set(body) - {row - 1 for row in skipped})
    if not body:
        raise UserError(f"{grid.origin} has no rows of data below the headers in row {header + 1}.")
    width = len(headers)
    if limited:
        check_size(grid.origin, rows=len(body), columns=width)
    # The array is column-major because it is later read by column. It is filled in blocks of rows
    # that fit in the processor's cache.
    cells = np.empty((len(body), width), object, order="F")
    for start in range(0, len(body), _BLOCK_ROWS):
        rows = body[start : start + _BLOCK_ROWS]
        block = np.full((len(rows), width), "", object)
        for row, i in zip(block, rows, strict=True):
            row[: len(grid.rows[i])] = grid.rows[i][:width]
            grid.rows[i] = []
        cells[start : start + len(rows)] = block
    return Table(
        grid.origin,
        tuple(headers),
        tuple(units),
        np.array(body) + 1,
        cells,
        layout.decimal,
        grid.separator,
        grid.sheet,
        tuple(notes),
        grid.encoding_guessed,
        layout.dates,
    )


def _check_lengths(grid: Grid, header: int, body: list[int]) -> list[str]:
    """Refuse rows with more cells than headers, and return a note on rows with fewer.

    An unquoted separator within a cell would shift every later cell into the wrong column.
    """
    width = len(grid.rows[header])
    for i in body:
        if has_content(grid.rows[i][width:]) and filled(grid.rows[i]) > 1:
            raise UserError(
                f"{grid.origin}, row {i + 1} has {len(grid.rows[i])} cells, but the headers in row "
                f"{header + 1} have {width}. Put quotes around a cell that holds "
                f"{grid.separator!r}, or give the right {setting('header_row')}."
            )
    short = [i + 1 for i in body if len(grid.rows[i]) < width and filled(grid.rows[i]) > 1]
    note = "Fewer cells than headers, so the last columns are taken as blank"
    return [f"{note}: {rows_named(short)}."] if short and any(grid.rows[header][-1:]) else []
