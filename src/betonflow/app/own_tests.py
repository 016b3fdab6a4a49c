"""`betonflow score` and `betonflow adapt`: use a laboratory's own tests with a saved model."""

import sys
from functools import partial
from pathlib import Path

from betonflow.app.output import check_output, write_or_print, writing
from betonflow.app.prompts import with_column_questions
from betonflow.app.sheets import is_for_person, score_sheet, show
from betonflow.app.spreadsheets import Dialect
from betonflow.config.study import CaseLayout, Shape
from betonflow.errors import UserError
from betonflow.predictor.adapt import adapt_to
from betonflow.predictor.model import SavedModel, load_model
from betonflow.predictor.score import score_on


def score_command(
    model: Path,
    tests: Path,
    output: Path | None,
    layout: CaseLayout,
    *,
    force: bool = False,
    specimen: Shape | None = None,
) -> None:
    """Score a saved model on the tests in a file, and print or write the scores."""
    check_output(output, [model, tests], force=force)
    saved = load_model(model)
    found = with_column_questions(partial(score_on, saved, tests, specimen=specimen), layout)
    if is_for_person(output):
        lines = [saved.card.introduction, found.on_reading, found.findings]
        show([score_sheet(saved.card, found.scores)], map(" ".join, lines))
        return
    notes = write_or_print(
        found.scores, output, Dialect.of(found.table, layout.decimal), saved.card.places
    )
    print(*saved.card.introduction, *found.remarks, *notes, sep="\n", file=sys.stderr)


def adapt_command(
    model: Path,
    tests: Path,
    output: Path,
    layout: CaseLayout,
    *,
    force: bool = False,
    extend: bool = False,
    specimen: Shape | None = None,
) -> None:
    """Adapt a saved model to the tests in a file, and save it as a new model."""
    adapted, notes = with_column_questions(
        partial(adapt_to, load_model(model), tests, extend=extend, specimen=specimen), layout
    )
    force = force or _supersedes(adapted, output)
    check_output(output, [model, tests], force=force, suffixes=[".zip"])
    with writing(output):
        adapted.save(output)
    card = adapted.card
    messages = [*notes, *card.introduction, card.error_statement, card.interval_statement]
    print(*messages, f"Wrote {output}, which holds these tests.", sep="\n", file=sys.stderr)


def _supersedes(adapted: SavedModel, path: Path) -> bool:
    """Return whether `path` is an adapted model whose tests are all included in `adapted`."""
    try:
        earlier = load_model(path).own
    except UserError:
        return False
    return earlier is not None and bool(adapted.recognises(earlier).all())
