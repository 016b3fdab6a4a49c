"""`betonflow calculator`."""

import sys
from pathlib import Path

from betonflow.app.calculator.page import HOLDS, calculator_page
from betonflow.app.output import check_output, remember_output, writing
from betonflow.files import write_text
from betonflow.predictor.model import load_model


def calculator_command(model: Path, output: Path, *, force: bool = False) -> None:
    check_output(output, [model], force=force, suffixes=[".html", ".htm"])
    saved = load_model(model)
    page = calculator_page(saved)
    with writing(output):
        write_text(page, output)
    remember_output(output)
    said = [*saved.card.introduction, saved.card.error_statement, f"Wrote {output}. {HOLDS}"]
    print(*said, sep="\n", file=sys.stderr)
