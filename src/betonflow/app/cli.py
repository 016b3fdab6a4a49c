"""The `betonflow` command. Each subcommand imports its own work, so that all start quickly."""

import io
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betonflow.config.settings import validate
from betonflow.config.study import Layout
from betonflow.errors import UserError, plain_cause

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _column(text: str) -> typer.models.OptionInfo:
    return Option(metavar="COLUMN", help=text)


Folder = Annotated[Path, Option("--directory", "-d", metavar="DIR", help="The project folder.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, if several could be meant.")]
HeaderRow = Annotated[int | None, Option(help="The row of the headers, if it is not found.")]
Decimal = Annotated[str | None, Option(help="'.' or ',', if a cell such as 1,234 is ambiguous.")]
Force = Annotated[bool, Option("--force", help="Let -o replace a file that is not betonflow's.")]
Encoding = Annotated[str | None, Option(help="A text file's encoding, such as cp1252.")]


def _layout(**options: str | int | None) -> Layout:
    return validate(Layout, options, "The options")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"betonflow {version('betonflow')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Predict concrete strength from lab data, with an honest account of the error."""


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The project folder to make or add to.")],
    data: Annotated[Path, Option(metavar="FILE", help="A CSV, TSV, xlsx, xls or ods file.")],
    target: Annotated[list[str], _column("The measurement to predict. May be repeated.")],
    name: Annotated[str | None, Option(help="The study's name; by default the file's.")] = None,
    unit: Annotated[str | None, Option(help="The target's unit, if its header has none.")] = None,
    age: Annotated[str | None, _column("The age at testing.")] = None,
    group: Annotated[str | None, _column("The name of each row's mix.")] = None,
    source: Annotated[str | None, _column("The paper or laboratory of each row.")] = None,
    ignore: Annotated[list[str] | None, _column("Leave this out. May be repeated.")] = None,
    keep: Annotated[list[str] | None, _column("Use this as an input. May be repeated.")] = None,
    role: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=ROLE", help="Settle a column's role, or none. May be repeated."),
    ] = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Make a project from a spreadsheet, and say what was decided."""
    from betonflow.app.working import working
    from betonflow.drafting.options import parse_roles
    from betonflow.drafting.project import init_project

    with working(data) as progress:
        account = init_project(
            folder,
            data,
            target,
            name=name,
            layout=_layout(sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding),
            progress=progress,
            unit=unit,
            age=age,
            group=group,
            source=source,
            ignore=ignore or (),
            keep=keep or (),
            roles=parse_roles(role or ()),
        )
    print(account)


@app.command()
def check(folder: Folder = Path()) -> None:
    """Read each study's data and say what was understood. Trains nothing."""
    from betonflow.app.check import check_project

    for account in check_project(folder):
        print(account)


@app.command()
def run(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[TARGET]... [-- SNAKEMAKE OPTIONS]",
            help="Files, studies, analyses, or tables, figures, reports or models; by default all.",
        ),
    ] = None,
    folder: Folder = Path(),
    preset: Annotated[str | None, Option(help="quick, standard (the default) or thorough.")] = None,
) -> None:
    """Build a project's tables, figures, reports and models."""
    from betonflow.app.run import run_project

    raise typer.Exit(run_project(folder, preset, arguments or []))


@app.command()
def predict(
    model: Annotated[Path, Argument(help="A saved model, such as models/blend.zip.")],
    file: Annotated[
        Path | None, Argument(help="A table of cases, with a column per input.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A CSV or xlsx file; by default CSV is printed.")
    ] = None,
    values: Annotated[
        list[str] | None, Option("--set", metavar="INPUT=VALUE", help="One case, input by input.")
    ] = None,
    force: Force = False,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Predict cases, each with an interval and any warning."""
    from betonflow.app.predict import predict_command

    layout = _layout(sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding)
    predict_command(model, file, values=values or (), output=output, layout=layout, force=force)


@app.command()
def gui(model: Annotated[Path | None, Argument(help="A saved model.")] = None) -> None:
    """Open the desktop predictor."""
    from betonflow.app.window import open_window

    open_window(model)


def main() -> None:
    # A terminal or pipe that lacks a letter, such as the ³ of a unit, must not end the command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="betonflow")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {plain_cause(error)}")
