"""Cells that an xlsx sheet shows as 2% but stores as 0.02."""

import io
import re
import warnings
import zipfile
from typing import Any

# The two built-in percent formats, or one of the user's own.
_PERCENT_STYLE = re.compile(rb'<xf [^>]*numFmtId="(9|10)"|formatCode="[^"]*[0#] ?%')
_LITERAL = re.compile(r'"[^"]*"|\\.')


def show_percentages(workbook: bytes, sheet: str, rows: list[list[Any]]) -> None:
    """Rewrite such cells as '2%', which is what a user types and what the sheet's CSV holds.

    The fast reader gives no formats, so the slow one is used, on workbooks that have such a style.
    """
    if not workbook.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        styles = parts.read("xl/styles.xml") if "xl/styles.xml" in parts.namelist() else b""
    if not _PERCENT_STYLE.search(styles):
        return
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(workbook), read_only=True, data_only=True)
        book[sheet].reset_dimensions()
        for row, styled in zip(rows, book[sheet].iter_rows(), strict=False):
            for j, cell in enumerate(styled[: len(row)]):
                if type(row[j]) in (int, float) and "%" in _LITERAL.sub(
                    "", cell.number_format or ""
                ):
                    row[j] = f"{100 * row[j]:.13g}%"
