"""The subcommands that put a question to a saved model."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betonflow.app.options import (
    Decimal,
    Encoding,
    Force,
    HeaderRow,
    ModelFile,
    Output,
    Sheet,
    TestsFile,
    layout_of,
)

app = typer.Typer()


@app.command()
def predict(
    model: ModelFile,
    file: Annotated[
        Path | None, Argument(help="A table of cases, with a column per input.")
    ] = None,
    output: Output = None,
    values: Annotated[
        list[str] | None, Option("--set", metavar="INPUT=VALUE", help="One case, input by input.")
    ] = None,
    level: Annotated[float | None, Option(help="The intervals' level, such as 0.95.")] = None,
    specified: Annotated[
        float | None, Option(metavar="VALUE", help="Add the chance that a test falls below this.")
    ] = None,
    reach: Annotated[
        float | None, Option(metavar="VALUE", help="Add the age at which the lower limit has this.")
    ] = None,
    early: Annotated[
        list[str] | None,
        Option(metavar="AGE=COLUMN", help="Each row's result at an age; with --set, AGE=VALUE."),
    ] = None,
    force: Force = False,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Predict cases, each with an interval and any warning."""
    from betonflow.app.predict import parse_early, predict_command
    from betonflow.predictor.answers import Questions

    predict_command(
        model,
        file,
        values=values or (),
        output=output,
        layout=layout_of(sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding),
        questions=Questions(level, specified, reach, parse_early(early or (), numbers=not file)),
        force=force,
    )


@app.command()
def score(
    model: ModelFile,
    tests: TestsFile,
    output: Output = None,
    force: Force = False,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Say how well a model does on your own tests."""
    from betonflow.app.own_tests import score_command

    layout = layout_of(sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding)
    score_command(model, tests, output, layout, force=force)


@app.command()
def adapt(
    model: ModelFile,
    tests: TestsFile,
    output: Annotated[Path, Option("--output", "-o", metavar="NEW.zip", help="The new model.")],
    force: Force = False,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Make a model for your laboratory, from as little as one test."""
    from betonflow.app.own_tests import adapt_command

    layout = layout_of(sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding)
    adapt_command(model, tests, output, layout, force=force)


@app.command()
def gui(model: Annotated[Path | None, Argument(help="A saved model.")] = None) -> None:
    """Open the desktop predictor."""
    from betonflow.app.window import open_window

    open_window(model)
