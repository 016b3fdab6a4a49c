"""`betonflow predict`: a saved model and some cases in, a table of predictions out."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from betonflow.app.output import check_output, deliver
from betonflow.app.spreadsheets import Dialect, with_numbers
from betonflow.config.study import Input, Layout
from betonflow.errors import UserError
from betonflow.predictor.card import SYNTHETIC, Card
from betonflow.predictor.model import load_model
from betonflow.reading.cases import Cases, read_cases
from betonflow.reading.headers import matches
from betonflow.reading.text import counted, key_of, listed, quoted


def predict_command(
    model: Path,
    file: Path | None,
    *,
    values: Sequence[str],
    output: Path | None,
    layout: Layout,
    force: bool = False,
) -> None:
    """Predict for the rows of `file`, or for one case of `input=value` strings."""
    if file and values:
        raise UserError("Give either a file of cases or --set, not both.")
    check_output(output, [model, file], force=force)
    saved = load_model(model)
    card = saved.card
    cases = read_cases(file or _one_case(values, card.inputs), card.inputs, layout)
    table = saved.complete(cases)
    dialect, notes = Dialect.of(cases, layout.decimal), _notes(card, cases, table)
    typed = partial(with_numbers, cases=cases, inputs=card.inputs, decimal=dialect.decimal)
    more = deliver(table, output, dialect, card.places, typed)
    print(*notes, *more, sep="\n", file=sys.stderr)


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
