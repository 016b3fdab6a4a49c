"""Reading the formatting of a sheet that affects its meaning, and that calamine leaves out.

This covers percentage formats, formulas without a saved value, formula errors, merged cells and
hidden rows. The aim is that a workbook gives the same table as xlsx, xls or ods.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, fromstring, iterparse

CellPosition = tuple[int, int]
_PERCENT_FORMATS = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|\\.')
# Matches a hidden row or column, or a formula (<f>) that is not followed by a saved value (<v>).
_XLSX_HIDDEN_OR_UNSAVED = re.compile(
    rb'hidden="[1t]|(?:</(?:\w+:)?f>|<(?:\w+:)?f [^>]*/>)(?!\s*<(?:\w+:)?v>[^<])'
)
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+\d+)"')
_ODS_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")
# Calamine allocates the whole rectangle up to the last used cell, at 32 bytes a cell.
_MAX_SHEET_CELLS = 12_000_000


@dataclass
class Appearance:
    """The formatting of one sheet. Positions are (row, column), counted from 0.

    `percent` lists the cells shown as percentages, and `unsaved` the formulas without a saved
    value. `merged` maps the top cell of a merged range to the range's last row. `cells` counts the
    cells with a value, and `lowest` and `rightmost` are the outermost of them.
    """

    percent: list[CellPosition] = field(default_factory=list)
    unsaved: list[CellPosition] = field(default_factory=list)
    errors: dict[CellPosition, str] = field(default_factory=dict)
    merged: dict[CellPosition, int] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)
    cells: int = 0
    lowest: CellPosition = (0, 0)
    rightmost: CellPosition = (0, 0)

    def note_value(self, place: CellPosition) -> None:
        """Record that a cell has a value. Cells must be passed in row order."""
        self.cells, self.lowest = self.cells + 1, place
        if place[1] > self.rightmost[1]:
            self.rightmost = place

    @property
    def stray_cells(self) -> list[str]:
        """The names of the outermost cells, if they make the sheet huge and mostly empty."""
        area = (self.lowest[0] + 1) * (self.rightmost[1] + 1)
        corners = dict.fromkeys(map(cell_name, (self.rightmost, self.lowest)))
        return list(corners) if area > max(_MAX_SHEET_CELLS, 10 * self.cells) else []


def cell_name(place: CellPosition) -> str:
    """Return a cell's name in a spreadsheet, such as "B3"."""
    letters, column = "", place[1] + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


def appearance(workbook: bytes, sheet: str) -> Appearance:
    """Read the formatting of one sheet from the bytes of an xlsx, xls or ods file."""
    if not workbook.startswith(b"PK"):
        return _xls(workbook, sheet)
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        if "content.xml" in parts.namelist():
            return _ods(parts, sheet)
        return _xlsx(parts, sheet) if "xl/workbook.xml" in parts.namelist() else Appearance()


def _is_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _name(element: Element) -> str:
    """Return an element's tag without its namespace, which differs in Strict Open XML."""
    return element.tag.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}


def _place(name: str) -> CellPosition:
    """Convert a cell name such as "B3" to (row, column), counted from 0."""
    letters = name.rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**k for k, letter in enumerate(reversed(letters)))
    return int(name[len(letters) :]) - 1, column - 1


def _xlsx(parts: zipfile.ZipFile, sheet: str) -> Appearance:
    """Read an xlsx sheet's formatting. Its cells are parsed only if a quick scan finds a reason."""

    def entries(part: str, path: str) -> list[dict[str, str]]:
        present = part in parts.namelist()
        return list(map(_attributes, fromstring(parts.read(part)).findall(path))) if present else []

    key = next(s["id"] for s in entries("xl/workbook.xml", ".//{*}sheet") if s["name"] == sheet)
    target = next(r["Target"] for r in entries("xl/_rels/workbook.xml.rels", "*") if r["Id"] == key)
    content = parts.read(posixpath.join("/xl", target).lstrip("/"))
    custom_formats = entries("xl/styles.xml", "{*}numFmts/*")
    formats = _PERCENT_FORMATS | {
        f["numFmtId"] for f in custom_formats if _is_percent(f["formatCode"])
    }
    styles = enumerate(entries("xl/styles.xml", "{*}cellXfs/*"))
    percent = {str(k) for k, style in styles if style.get("numFmtId") in formats}
    corner = _DIMENSION.search(content, 0, 5000)
    rows, columns = _place(corner[1].decode()) if corner else (_MAX_SHEET_CELLS, 1)
    if percent or rows * columns >= _MAX_SHEET_CELLS or _XLSX_HIDDEN_OR_UNSAVED.search(content):
        return _walk_xlsx(content, percent)
    return Appearance()


def _walk_xlsx(content: bytes, percent_styles: set[str]) -> Appearance:
    found, row = Appearance(), -1
    for _, element in iterparse(io.BytesIO(content)):
        if _name(element) != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        if element.get("hidden") in ("1", "true"):
            found.hidden_rows.append(row)
        for cell in element:
            column = _place(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            inside = {_name(part): part.text for part in cell}
            if inside.get("v") or "is" in inside:
                found.note_value((row, column))
                if cell.get("s", "0") in percent_styles:
                    found.percent.append((row, column))
            # A formula whose result is "" does have a saved value: an empty string.
            elif "f" in inside and not (cell.get("t") == "str" and "v" in inside):
                found.unsaved.append((row, column))
        element.clear()
    return found


def _xls(workbook: bytes, name: str) -> Appearance:
    import xlrd

    options = {"logfile": io.StringIO(), "ignore_workbook_corruption": True}
    book = xlrd.open_workbook(
        file_contents=workbook, formatting_info=True, on_demand=True, ragged_rows=True, **options
    )
    sheet = book.sheet_by_name(name)
    formats = {key for key, form in book.format_map.items() if _is_percent(form.format_str or "")}
    styles = {k for k, style in enumerate(book.xf_list) if style.format_key in formats}
    percent = []
    if styles:
        places = ((i, j) for i in range(sheet.nrows) for j in range(sheet.row_len(i)))
        percent = [place for place in places if sheet.cell_xf_index(*place) in styles]
    return Appearance(
        percent=percent,
        hidden_rows=sorted(row for row, info in sheet.rowinfo_map.items() if info.hidden),
    )


def _ods(parts: zipfile.ZipFile, sheet: str) -> Appearance:
    found, row = Appearance(), 0
    for element in _ods_rows(parts, sheet):
        row_attributes = _attributes(element)
        # An ods file stores a run of identical rows or cells once, with a count.
        rows = range(row, row + int(row_attributes.get("number-rows-repeated", 1)))
        row = rows.stop
        column = 0
        for cell in element:
            attributes = _attributes(cell)
            columns = range(column, column + int(attributes.get("number-columns-repeated", 1)))
            column = columns.stop
            if "value-type" in attributes or "formula" in attributes:
                found.note_value((rows[-1], columns[-1]))
                if len(rows) * len(columns) < _MAX_SHEET_CELLS:
                    _note_ods_cell(found, cell, [(i, j) for i in rows for j in columns])
        if row_attributes.get("visibility", "visible") != "visible" and found.lowest[0] in rows:
            found.hidden_rows += rows
    return found


def _note_ods_cell(found: Appearance, cell: Element, places: list[CellPosition]) -> None:
    attributes, shown = _attributes(cell), "".join(cell.itertext()).strip()
    if "formula" in attributes and _ODS_ERROR.fullmatch(shown):
        found.errors |= dict.fromkeys(places, shown)
    elif "value-type" not in attributes and not len(cell):
        found.unsaved += places
    elif attributes.get("value-type") == "percentage":
        found.percent += places
    if (span := int(attributes.get("number-rows-spanned", 1))) > 1:
        found.merged |= {place: place[0] + span - 1 for place in places}


def _ods_rows(parts: zipfile.ZipFile, sheet: str) -> Iterator[Element]:
    current = None
    with parts.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            if event == "start" and _name(element) == "table":
                current = _attributes(element).get("name")
            elif event == "end" and _name(element) == "table-row":
                if current == sheet:
                    yield element
                element.clear()
