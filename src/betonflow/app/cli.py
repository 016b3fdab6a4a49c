"""The `betonflow` command. Each subcommand imports its own work, so that all start quickly."""

import gc
import io
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betonflow.app import model_cli
from betonflow.app.options import (
    Age,
    Batch,
    Columns,
    Date,
    Dates,
    Decimal,
    Encoding,
    Extend,
    Folder,
    Force,
    Group,
    HeaderRow,
    Ignore,
    Keep,
    Materials,
    RecipesFile,
    Roles,
    Sheet,
    Source,
    Specimen,
    Unit,
    Yes,
    case_layout,
    column,
    layout_from_options,
)
from betonflow.bundle import BUNDLE
from betonflow.errors import UserError, error_message

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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
    target: Annotated[list[str], column("The measurement to predict. May be repeated.")],
    name: Annotated[str | None, Option(help="The study's name; by default the file's.")] = None,
    unit: Unit = None,
    age: Age = None,
    group: Group = None,
    source: Source = None,
    batch: Batch = None,
    date: Date = None,
    recipes: RecipesFile = None,
    specimen: Specimen = None,
    ignore: Ignore = None,
    keep: Keep = None,
    role: Roles = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    dates: Dates = None,
    yes: Yes = False,
) -> None:
    """Make a project from a spreadsheet, and say what was decided."""
    from betonflow.app.prompts import ask_about_columns, can_ask
    from betonflow.app.working import step_printer
    from betonflow.drafting.options import parse_roles
    from betonflow.project.create import init_project

    account = init_project(
        folder,
        data,
        target,
        name=name,
        layout=layout_from_options(
            sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding, dates=dates
        ),
        recipes=recipes,
        ask=ask_about_columns if can_ask() and not yes else None,
        progress=step_printer(data),
        unit=unit,
        age=age,
        group=group,
        source=source,
        batch=batch,
        date=date,
        specimen=specimen,
        ignore=ignore or (),
        keep=keep or (),
        roles=parse_roles(role or ()),
    )
    print(account)


@app.command()
def check(folder: Folder = Path(), yes: Yes = False) -> None:
    """Read each study's data and say what was understood. Trains nothing."""
    from betonflow.app.check import check_project
    from betonflow.app.prompts import ask_about_columns, can_ask

    for account in check_project(folder, ask_about_columns if can_ask() and not yes else None):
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
def monitor(
    output: Annotated[
        Path, Option("--output", "-o", metavar="PAGE.html", help="The page, or an .xlsx workbook.")
    ],
    register: Annotated[Path | None, Argument(help="The register, as it is kept.")] = None,
    example: Annotated[bool, Option("--example", help="Use a synthetic register.")] = False,
    today: Annotated[
        str | None, Option(metavar="DATE", help="Show it as it was then, such as 2026-07-15.")
    ] = None,
    code: Annotated[
        str | None, Option(metavar="en206|aci318|FILE", help="The acceptance rules.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A saved blend; by default one is trained.")
    ] = None,
    materials: Materials = None,
    target: Annotated[str | None, column("The results that count; by default 28 days'.")] = None,
    unit: Unit = None,
    age: Age = None,
    group: Group = None,
    source: Source = None,
    batch: Batch = None,
    date: Date = None,
    recipes: RecipesFile = None,
    specimen: Specimen = None,
    ignore: Ignore = None,
    keep: Keep = None,
    role: Roles = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    dates: Dates = None,
    columns: Columns = None,
    extend: Extend = False,
    force: Force = False,
    yes: Yes = False,
) -> None:
    """Review a plant's register: batches at risk, changes, conformity and cement."""
    from betonflow.app.monitor.command import monitor_command

    if example == (register is not None):
        raise UserError("Give a register, or try the command with --example.")
    reading = {
        "unit": unit, "age": age, "group": group, "source": source, "batch": batch, "date": date,
        "recipes": recipes, "specimen": specimen, "ignore": ignore or (), "keep": keep or (),
        "role": role or (), "sheet": sheet, "header_row": header_row, "decimal": decimal,
        "encoding": encoding, "dates": dates,
    }  # fmt: skip
    monitor_command(
        register or BUNDLE / "data/synthetic_plant/register.csv",
        output,
        target=target,
        reading=reading,
        layout=case_layout(columns, decimal=decimal, encoding=encoding),
        force=force,
        yes=yes,
        today=today,
        model=model,
        code=code,
        materials=materials,
        extend=extend,
    )


app.add_typer(model_cli.app)


def main() -> None:
    # Collect garbage rarely. Imports create many objects and no garbage, and scanning them would
    # take a sixth of a short command's time.
    gc.set_threshold(100_000)
    # Escape characters that the terminal or pipe cannot encode, such as ³, instead of failing.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="betonflow")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error_message(error)}")
    finally:
        # Skip the final garbage collection, which would only delay the exit.
        gc.freeze()
