"""The subcommands that use a saved model. Their docstrings are the help text."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betonflow.app.options import (
    Columns,
    Dates,
    Decimal,
    Encoding,
    Extend,
    Force,
    HeaderRow,
    Materials,
    ModelFile,
    Output,
    Sheet,
    Specimen,
    TestsFile,
    case_layout,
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
        str | None,
        Option(
            metavar="VALUE|COLUMN",
            help="Add the chance that a test falls below this value or class, or each row's.",
        ),
    ] = None,
    reach: Annotated[
        float | None, Option(metavar="VALUE", help="Add the age at which the lower limit has this.")
    ] = None,
    early: Annotated[
        list[str] | None,
        Option(metavar="AGE=COLUMN", help="Each row's result at an age; with --set, AGE=VALUE."),
    ] = None,
    temperature: Annotated[
        float | None, Option(metavar="CELSIUS", help="The concrete's temperature as it hardens.")
    ] = None,
    specimen: Specimen = None,
    force: Force = False,
    column: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    dates: Dates = None,
) -> None:
    """Predict cases, each with an interval and any warning."""
    from betonflow.app.predict import parse_early, predict_command
    from betonflow.predictor.answers import Questions

    predict_command(
        model,
        file,
        values=values or (),
        output=output,
        layout=case_layout(
            column,
            sheet=sheet,
            header_row=header_row,
            decimal=decimal,
            encoding=encoding,
            dates=dates,
        ),
        questions=Questions(
            level,
            specified,
            reach,
            parse_early(early or (), numbers=not file),
            temperature,
            specimen,
        ),
        force=force,
    )


@app.command()
def score(
    model: ModelFile,
    tests: TestsFile,
    output: Output = None,
    specimen: Specimen = None,
    force: Force = False,
    column: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    dates: Dates = None,
) -> None:
    """Say how well a model does on your own tests."""
    from betonflow.app.own_tests import score_command

    layout = case_layout(
        column, sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding, dates=dates
    )
    score_command(model, tests, output, layout, force=force, specimen=specimen)


@app.command()
def adapt(
    model: ModelFile,
    tests: TestsFile,
    output: Annotated[Path, Option("--output", "-o", metavar="NEW.zip", help="The new model.")],
    extend: Extend = False,
    specimen: Specimen = None,
    force: Force = False,
    column: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    dates: Dates = None,
) -> None:
    """Make a model for your laboratory, from as little as one test."""
    from betonflow.app.own_tests import adapt_command

    layout = case_layout(
        column, sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding, dates=dates
    )
    adapt_command(model, tests, output, layout, force=force, extend=extend, specimen=specimen)


def _repeated(name: str, form: str, text: str) -> typer.models.OptionInfo:
    return Option(name, metavar=form, help=f"{text} May be repeated.")


@app.command()
def design(
    model: ModelFile,
    strength: Annotated[
        list[str] | None,
        _repeated("--strength", "[AGE=]VALUE", "The strength, or a class such as C30/37."),
    ] = None,
    age: Annotated[list[float] | None, Option(help="Its age; by default 28 days.")] = None,
    risk: Annotated[float, Option(help="The chance allowed of a test below it.")] = 0.05,
    minimise: Annotated[str, Option("--minimise", "--minimize", help="co2 or cost.")] = "co2",
    materials: Materials = None,
    template: Annotated[bool, Option("--template", help="Only write a sheet for those.")] = False,
    limit: Annotated[
        list[str] | None, _repeated("--limit", "LIMIT", 'Such as "w/b<=0.5" or "slag<=30%".')
    ] = None,
    values: Annotated[
        list[str] | None, _repeated("--set", "INPUT=VALUE", "An input that is no ingredient.")
    ] = None,
    require: Annotated[
        list[str] | None, _repeated("--require", "MODEL=LOW:HIGH", "Another model's range.")
    ] = None,
    require_risk: Annotated[
        float | None, Option(help="The chance allowed of missing each end; by default --risk.")
    ] = None,
    specimen: Specimen = None,
    front: Annotated[bool, Option("--front", help="The best mix for each strength.")] = False,
    trials: Annotated[int | None, Option(metavar="N", help="Mixes to cast next.")] = None,
    output: Output = None,
    force: Force = False,
    column: Columns = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Propose the mix of least CO₂ or cost that has a strength."""
    from betonflow.app.design import design_command

    design_command(
        model,
        output,
        strengths=strength or (),
        ages=age or (),
        materials=materials,
        values=values or (),
        require=require or (),
        template=template,
        layout=case_layout(column, sheet=sheet, decimal=decimal, encoding=encoding),
        force=force,
        risk=risk,
        require_risk=require_risk,
        specimen=specimen,
        minimise=minimise.lower(),
        limits=limit or (),
        front=front,
        trials=trials,
    )


@app.command()
def calculator(
    model: ModelFile,
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html", help="The page.")],
    force: Force = False,
) -> None:
    """Write a calculator for a blend: one page that opens in any browser, offline."""
    from betonflow.app.calculator.command import calculator_command

    calculator_command(model, output, force=force)


@app.command()
def gui(model: Annotated[Path | None, Argument(help="A saved model.")] = None) -> None:
    """Open the desktop predictor."""
    from betonflow.app.window import open_window

    open_window(model)
