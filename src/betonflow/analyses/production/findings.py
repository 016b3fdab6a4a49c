"""Showing a review's answers and tables on the report's page."""

from betonflow.analyses.production.display import for_people
from betonflow.monitoring.findings import QUESTIONS
from betonflow.monitoring.review import cement_unit
from betonflow.reports.page import Page


def show_answer(page: Page, name: str) -> None:
    page.heading(QUESTIONS[name])
    page.bullets(page.read("production_findings", about=name, kind="answer")["sentence"])


def show_table(page: Page, name: str) -> None:
    """Show one of the review's tables, if it has rows, and then the notes on it."""
    if len(rows := page.read(f"production_{name}")):
        shown = for_people(name, rows, page.study.target.unit, cement_unit(page.study))
        page.table(f"production_{name}", shown)
    page.paragraph(" ".join(page.read("production_findings", about=name, kind="note")["sentence"]))
