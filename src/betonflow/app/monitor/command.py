"""`betonflow monitor`: review a register, and write a page or a workbook."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from betonflow.app.output import check_output, remember_output, writing
from betonflow.app.prompts import ask_about_columns, ask_shape, can_ask, with_column_questions
from betonflow.app.spreadsheets import write_xlsx
from betonflow.config.study import CaseLayout
from betonflow.drafting.direct import draft_table
from betonflow.files import atomic_write, mark_synthetic, write_text
from betonflow.monitoring.findings import QUESTIONS, heading
from betonflow.monitoring.review import TABLES, Review, review_draft


def monitor_command(
    register: Path,
    output: Path,
    *,
    target: str | None,
    reading: dict[str, Any],
    layout: CaseLayout,
    force: bool,
    yes: bool,
    **options: Any,
) -> None:
    """`reading` has the options of `init`, and `options` those of `review_draft`."""
    read = [register, reading["recipes"], options["model"], options["materials"]]
    check_output(output, read, force=force, suffixes=[".html", ".htm", ".xlsx"])
    asks = can_ask() and not yes
    draft = draft_table(register, target, ask_about_columns if asks else None, **reading)
    shape = cache(ask_shape) if asks else lambda: None
    found = with_column_questions(
        lambda known: review_draft(draft, layout=known, ask_shape=shape, **options), layout
    )
    with writing(output):
        if output.suffix.lower() == ".xlsx":
            with atomic_write(output) as scratch:
                write_xlsx(_sheets(found), scratch, 2)
        else:
            from betonflow.app.monitor.page import review_page

            write_text(review_page(found), output)
    remember_output(output)
    print(*found.remarks, "", repr(found), f"Wrote {output}.", sep="\n", file=sys.stderr)


def _sheets(found: Review) -> dict[str, pd.DataFrame]:
    lines = [("", heading(found.title, found.today, found.synthetic))]
    lines += [("Please check", doubt) for doubt in found.doubts]
    for name, own in found.findings.items():
        lines += [(QUESTIONS[name], sentence) for sentence in (*own.answer, *own.notes)]
    lines += [("How the register was read", remark) for remark in found.remarks]
    summary = pd.DataFrame(lines, columns=["question", "answer"])
    tables = {name: getattr(found, name) for name in TABLES}
    return {"summary": mark_synthetic(summary, synthetic=found.synthetic)} | {
        name: table.round(dict.fromkeys(table.select_dtypes("number"), 4))
        for name, table in tables.items()
    }
