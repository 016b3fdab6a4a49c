"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betonflow.config.settings import validate
from betonflow.config.study import Layout


def column(text: str) -> typer.models.OptionInfo:
    """Declare an option whose value is the header of a column. `text` is its help."""
    return Option(metavar="COLUMN", help=text)


Folder = Annotated[Path, Option("--directory", "-d", metavar="DIR", help="The project folder.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, if several could be meant.")]
HeaderRow = Annotated[int | None, Option(help="The row of the headers, if it is not found.")]
Decimal = Annotated[str | None, Option(help="'.' or ',', if a cell such as 1,234 is ambiguous.")]
Force = Annotated[bool, Option("--force", help="Let -o replace a file that is not betonflow's.")]
Encoding = Annotated[str | None, Option(help="A text file's encoding, such as cp1252.")]
ModelFile = Annotated[Path, Argument(help="A saved model, such as models/blend.zip.")]
TestsFile = Annotated[Path, Argument(help="A table of mixes with their measured results.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A CSV or xlsx file; by default CSV is printed.")
]


def layout_from_options(**options: str | int | None) -> Layout:
    return validate(Layout, options, "The options")
