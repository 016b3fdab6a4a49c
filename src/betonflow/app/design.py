"""`betonflow design`: its options read, and its table delivered."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from betonflow.app.output import check_output, write_or_print
from betonflow.app.predict import parse_settings
from betonflow.app.prompts import ask_shape, can_ask, with_column_questions
from betonflow.app.sheets import batch_sheets, is_for_person, show
from betonflow.app.spreadsheets import Dialect
from betonflow.config.study import CaseLayout
from betonflow.design.ingredients import Ingredients
from betonflow.design.proposals import design
from betonflow.design.request import depends_on_shape
from betonflow.errors import UserError
from betonflow.mix.materials import CREDIT
from betonflow.predictor.model import load_model
from betonflow.reading.numbers import typed_number
from betonflow.reading.text import quoted


def design_command(
    model: Path,
    output: Path | None,
    *,
    strengths: Sequence[str],
    ages: Sequence[float],
    materials: Path | None,
    values: Sequence[str],
    require: Sequence[str],
    template: bool,
    layout: CaseLayout,
    force: bool,
    **options: Any,
) -> None:
    others = list(map(_parse_requirement, require))
    check_output(output, [model, materials, *(other[0] for other in others)], force=force)
    saved = load_model(model)
    if template:
        table, remarks = (
            Ingredients.of(saved.card.inputs).template(),
            [f"{CREDIT} Replace them with your own."],
        )
    else:
        asked = _parse_strengths(strengths, ages)
        is_unknown = not (options["specimen"] or saved.card.specimen)
        if is_unknown and depends_on_shape(saved, asked["strength"]) and can_ask():
            options["specimen"] = ask_shape()
        ask = partial(
            design,
            saved,
            **asked,
            materials=materials,
            settings=parse_settings(values, saved.card.inputs),
            require=[(load_model(path), low, high) for path, low, high in others],
            **options,
        )
        found = with_column_questions(lambda known: ask(layout=known), layout)
        if is_for_person(output):
            show(batch_sheets(found), found.brief)
            return
        table, remarks = found.table, found.remarks
    notes = write_or_print(table, output, Dialect.of(None, layout.decimal), saved.card.places)
    print(*remarks, *notes, sep="\n", file=sys.stderr)


def _parse_strengths(strengths: Sequence[str], ages: Sequence[float]) -> dict[str, Any]:
    """Each is AGE=VALUE, or a VALUE with its own --age."""
    pairs = [text.rpartition("=") for text in strengths]
    if len(pairs) <= 1 and len(ages) <= 1 and not any(pair[1] for pair in pairs):
        return {
            "strength": strengths[0] if pairs else None,
            "age": next(iter(ages), None),
        }
    if sum(not pair[1] for pair in pairs) != len(ages):
        raise UserError("Give each strength its age: --strength 7=20 --strength 28=35.")
    given = iter(ages)
    found = {typed_number(age) if sign else next(given): value for age, sign, value in pairs}
    if len(found) < len(pairs):
        raise UserError("Two strengths have the same age.")
    return {"strength": found}


def _parse_requirement(text: str) -> tuple[Path, float, float]:
    path, _, span = text.rpartition("=")
    low, colon, high = span.partition(":")
    if not (path and colon and (low or high)):
        raise UserError(f"--require {quoted(text)} needs the form MODEL=LOW:HIGH.")
    return Path(path), typed_number(low) if low else -np.inf, typed_number(high) if high else np.inf
