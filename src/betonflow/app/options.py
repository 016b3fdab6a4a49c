"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from betonflow.config.settings import validate
from betonflow.config.study import CaseLayout, Layout
from betonflow.errors import UserError


def column(text: str) -> typer.models.OptionInfo:
    """Declare an option whose value is the header of a column. `text` is its help."""
    return Option(metavar="COLUMN", help=text)


Folder = Annotated[Path, Option("--directory", "-d", metavar="DIR", help="The project folder.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, if several could be meant.")]
HeaderRow = Annotated[int | None, Option(help="The row of the headers, if it is not found.")]
Decimal = Annotated[str | None, Option(help="'.' or ',', if a cell such as 1,234 is ambiguous.")]
Force = Annotated[
    bool, Option("--force", help="Let -o replace a file that you have made or changed.")
]
Encoding = Annotated[str | None, Option(help="A text file's encoding, such as cp1252.")]
Dates = Annotated[
    Literal["dmy", "mdy"] | None,
    Option(help="The order in dates such as 03/04/2024, if it is ambiguous."),
]
Specimen = Annotated[
    Literal["cube", "cylinder"] | None,
    Option(case_sensitive=False, help="The shape of the specimens."),
]
RecipesFile = Annotated[
    Path | None, Option(metavar="FILE", help="A table of the amounts of each mix code.")
]
Unit = Annotated[str | None, Option(help="The target's unit, if its header has none.")]
Age = Annotated[str | None, column("The age at testing.")]
Group = Annotated[str | None, column("The name of each row's mix.")]
Source = Annotated[str | None, column("The paper or laboratory of each row.")]
Batch = Annotated[str | None, column("The batch or ticket of each row.")]
Date = Annotated[str | None, column("The casting date.")]
Ignore = Annotated[list[str] | None, column("Leave this out. May be repeated.")]
Keep = Annotated[list[str] | None, column("Use this as an input. May be repeated.")]
Roles = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=ROLE", help="Settle a column's role, or none. May be repeated."),
]
Extend = Annotated[bool, Option("--extend", help="Accept inputs far outside the tested range.")]
Materials = Annotated[Path | None, Option(metavar="FILE", help="Your densities, CO₂ and prices.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Ask nothing; only list the open questions.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME=HEADER", help="Say which column is which. May be repeated."),
]
ModelFile = Annotated[Path, Argument(help="A saved model, such as models/blend.zip.")]
TestsFile = Annotated[Path, Argument(help="A table of mixes with their measured results.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A CSV or xlsx file; by default CSV is printed.")
]


def layout_from_options(**options: str | int | None) -> Layout:
    return validate(Layout, options, "The options")


def case_layout(columns: list[str] | None, **options: str | int | None) -> CaseLayout:
    """Make the layout of a table of cases. Each of `columns` is NAME=HEADER."""
    chosen: dict[str, list[str]] = {}
    for text in columns or ():
        name, sign, header = (part.strip() for part in text.partition("="))
        if not (name and sign):
            raise UserError(f"--column {text!r} needs the form NAME=HEADER.")
        chosen.setdefault(name, []).append(header)
    return validate(CaseLayout, {**options, "columns": chosen}, "The options")
