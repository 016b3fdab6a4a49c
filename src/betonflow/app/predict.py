"""`betonflow predict`: apply a saved model to cases, and output a table of predictions."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from betonflow.app.output import check_output, write_or_print
from betonflow.app.prompts import ask_shape, can_ask, with_column_questions
from betonflow.app.sheets import is_for_person, prediction_sheet, show
from betonflow.app.spreadsheets import Dialect, convert_text_to_numbers
from betonflow.config.study import CaseLayout, Input
from betonflow.errors import UserError
from betonflow.predictor.answers import Completed, Questions, complete
from betonflow.predictor.card import Card
from betonflow.predictor.case_labels import read_model_cases
from betonflow.predictor.model import load_model
from betonflow.predictor.specified import known_shape, read_specified
from betonflow.reading.cases import Cases
from betonflow.reading.headers import matches
from betonflow.reading.numbers import TYPED_NUMBER, typed_number
from betonflow.reading.text import counted, listed, quoted, text_of


def predict_command(
    model: Path,
    file: Path | None,
    *,
    values: Sequence[str],
    output: Path | None,
    layout: CaseLayout,
    questions: Questions | None = None,
    force: bool = False,
) -> None:
    """Predict for the rows of `file`, or for one case of `input=value` strings."""
    if file and values:
        raise UserError("Give either a file of cases or --set, not both.")
    check_output(output, [model, file], force=force)
    saved = load_model(model)
    card, questions = saved.card, questions or Questions()
    questions.check(saved)
    rows = file or _one_case(values, card.inputs)

    def predict(layout: CaseLayout) -> tuple[Cases, Completed]:
        cases = read_model_cases(saved, rows, layout)
        return cases, complete(saved, cases, _with_specimen(card, cases, questions))

    cases, (table, remarks) = with_column_questions(predict, layout)
    if is_for_person(output):
        sheet = prediction_sheet(card, cases, table, questions.level or card.accuracy.level)
        lines = [card.introduction, [card.error_statement, card.interval_statement], remarks]
        show([sheet], map(" ".join, lines))
        return
    input_columns = [j for j in cases.positions if j is not None]
    dialect = Dialect.of(cases.table, layout.decimal, input_columns)
    notes = _notes(card, cases, table, questions, remarks)
    typed = partial(
        convert_text_to_numbers, cases=cases, inputs=card.inputs, decimal=dialect.decimal
    )
    output_notes = write_or_print(table, output, dialect, card.places, typed)
    print(*notes, *output_notes, sep="\n", file=sys.stderr)


def _with_specimen(card: Card, cases: Cases, questions: Questions) -> Questions:
    """Ask for the specimens' shape, if a class depends on it and nothing says it."""
    if questions.specified is None or questions.specimen or not can_ask():
        return questions
    if (
        known_shape(card, cases.finder)
        or not read_specified(card, cases.finder, questions.specified).depends_on_shape
    ):
        return questions
    return replace(questions, specimen=ask_shape())


def parse_early(texts: Sequence[str], *, numbers: bool) -> dict[float, str | float]:
    """Parse the `--early` options: AGE=COLUMN or, if `numbers` is true, also AGE=VALUE."""
    early: dict[float, str | float] = {}
    for text in texts:
        age, _, given = (part.strip() for part in text.partition("="))
        if not (TYPED_NUMBER.fullmatch(age) and given):
            raise UserError(f"--early {quoted(text)} needs the form AGE=COLUMN, such as 7=fc7.")
        if typed_number(age) in early:
            raise UserError(f"--early gives the age {age} twice.")
        early[typed_number(age)] = (
            typed_number(given) if numbers and TYPED_NUMBER.fullmatch(given) else given
        )
    return early


def _one_case(values: Sequence[str], inputs: Sequence[Input]) -> dict[str, str]:
    if not values:
        names = listed(
            [quoted(i.column) + (f" ({text_of(i.unit)})" if i.unit else "") for i in inputs], 30
        )
        raise UserError(f"Give a file of cases, or --set input=value for each of {names}.")
    return parse_settings(values, inputs)


def parse_settings(values: Sequence[str], inputs: Sequence[Input]) -> dict[str, str]:
    """Parse the `--set input=value` options into one case."""
    case: dict[str, str] = {}
    for text in values:
        # A header or a level may contain "=". Split at the first one that leaves an input's name.
        cuts = [(text[:i].strip(), text[i + 1 :]) for i, c in enumerate(text) if c == "=" and i]
        if not cuts:
            raise UserError(f"--set {quoted(text)} needs the form input=value.")
        known = (cut for cut in cuts if any(matches(item, cut[:1]) for item in inputs))
        name, value = next(known, cuts[0])
        if name in case:
            raise UserError(f"--set gives {quoted(name)} twice.")
        case[name] = value.strip()
    return case


def _notes(
    card: Card, cases: Cases, table: pd.DataFrame, questions: Questions, remarks: list[str]
) -> list[str]:
    """Return the lines for stderr: what the model is, and how the cases were read and answered."""
    notes = [*card.introduction, card.error_statement, card.interval_statement, card.guarantees]
    if questions.level not in (None, card.accuracy.level):
        notes.append(f"`lower` and `upper` are scaled to {100 * (questions.level or 0):g}%.")
    notes += remarks
    notes += [
        f"Your column {quoted(given)} is kept as {quoted(kept)}."
        for given, kept in zip(cases.columns.columns, table.columns, strict=False)
        if given != kept
    ]
    refused = table["prediction"].isna()
    all_cases = counted(len(table), "case")
    if refused.any():
        notes.append(f"No prediction for {refused.sum():,} of {all_cases}: `warning` says why.")
    if doubtful := int((table["warning"][~refused] != "").sum()):
        notes.append(f"Read the `warning` column for {doubtful:,} of {all_cases}.")
    return list(filter(None, notes))
