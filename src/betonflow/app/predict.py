"""`betonflow predict`: a saved model and some cases in, a table of predictions out."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from betonflow.app.spreadsheets import Dialect, csv_text, with_numbers, write_xlsx
from betonflow.config.study import Input, Layout
from betonflow.errors import UserError
from betonflow.files import atomic
from betonflow.predictor.card import SYNTHETIC, Card
from betonflow.predictor.model import load_model
from betonflow.reading.cases import Cases, read_cases
from betonflow.reading.headers import matches
from betonflow.reading.text import counted, key_of, listed, quoted


def predict_command(
    model: Path, file: Path | None, *, values: Sequence[str], output: Path | None, layout: Layout
) -> None:
    """Predict for the rows of `file`, or for one case of `input=value` strings."""
    if file and values:
        raise UserError("Give either a file of cases or --set, not both.")
    if output:
        _check_output(output, [model, file] if file else [model])
    saved = load_model(model)
    card = saved.card
    cases = read_cases(file or _one_case(values, card.inputs), card.inputs, layout)
    table = saved.complete(cases)
    dialect, notes = Dialect.of(cases, card.inputs, layout.decimal), _notes(card, cases, table)
    if output is None:
        text, more = csv_text(table, dialect, terminal=sys.stdout.isatty())
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    else:
        more = _write(output, table, cases, card, dialect)
    print(*notes, *more, sep="\n", file=sys.stderr)


def _check_output(output: Path, read: list[Path]) -> None:
    if output.suffix.lower() not in (".csv", ".xlsx"):
        raise UserError(f"{output}: the output's name must end in .csv or .xlsx.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in read):
        raise UserError(f"{output} is being read, and is never overwritten. Name another output.")


def _one_case(values: Sequence[str], inputs: Sequence[Input]) -> dict[str, str]:
    if not values:
        names = listed([quoted(item.column) for item in inputs], 30)
        raise UserError(f"Give a file of cases, or --set input=value for each of {names}.")
    case: dict[str, str] = {}
    for text in values:
        # A header or a level may itself hold an equals sign.
        cuts = [(text[:i].strip(), text[i + 1 :]) for i, c in enumerate(text) if c == "=" and i]
        if not cuts:
            raise UserError(f"--set {quoted(text)} needs the form input=value.")
        known = (cut for cut in cuts if any(matches(item, cut[:1]) for item in inputs))
        name, value = next(known, cuts[0])
        if key_of(name) in map(key_of, case):
            raise UserError(f"--set gives {quoted(name)} twice.")
        case[name] = value.strip()
    return case


def _write(
    output: Path, table: pd.DataFrame, cases: Cases, card: Card, dialect: Dialect
) -> list[str]:
    notes: list[str] = []
    try:
        with atomic(output) as scratch:
            if output.suffix.lower() == ".xlsx":
                typed = with_numbers(table, cases, card.inputs, dialect.decimal)
                write_xlsx(typed, scratch, card.places)
            else:
                text, notes = csv_text(table, dialect)
                # Excel needs the byte-order mark to see that letters beyond ASCII are UTF-8.
                scratch.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig")
    except OSError as error:
        held = " Is it open in another program?" if isinstance(error, PermissionError) else ""
        raise UserError(f"{output} cannot be written: {error.strerror}.{held}") from None
    return [*notes, f"Wrote {counted(len(table), 'prediction')} to {output}."]


def _notes(card: Card, cases: Cases, table: pd.DataFrame) -> list[str]:
    notes = [SYNTHETIC] if card.synthetic else []
    notes += [card.summary, card.error_statement, card.interval_statement, *cases.notes]
    notes += [
        f"Your column {quoted(given)} is kept as {quoted(kept)}."
        for given, kept in zip(cases.columns.columns, table.columns, strict=False)
        if given != kept
    ]
    if doubtful := int((table["warning"] != "").sum()):
        notes.append(
            f"Read the `warning` column for {doubtful:,} of {counted(len(table), 'case')}: "
            "there the error may be larger than the interval shows."
        )
    return notes
