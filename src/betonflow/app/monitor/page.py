"""A review as one HTML page, which needs no script and no other file."""

import base64
import io
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from jinja2 import Environment

from betonflow.analyses.production.display import for_people
from betonflow.analyses.production.figures import history
from betonflow.monitoring.conformity import FAILS
from betonflow.monitoring.findings import AT_RISK, QUESTIONS, heading
from betonflow.monitoring.review import TABLES, Review
from betonflow.plots.printed import COLUMN_WIDTH, PAGE_WIDTH
from betonflow.plots.style import styled

_MOST_ROWS = 200
# Open batches that are not at risk are listed only up to this many rows.
_MOST_SAFE_ROWS = 12


def review_page(found: Review) -> str:
    template, style = (
        Path(__file__).with_name(name).read_text("utf-8") for name in ("page.html.j2", "page.css")
    )
    charts = [_chart(found, width) for width in (PAGE_WIDTH, COLUMN_WIDTH) if len(found.history)]
    return (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            review=found,
            heading=heading(found.title, found.today, found.synthetic),
            questions=QUESTIONS,
            tables={name: _table(found, name) for name in TABLES},
            charts=charts,
            style=style,
            version=version("betonflow"),
        )
    )


def _table(found: Review, name: str) -> dict[str, object]:
    """Return a table's headings, its rows with whether each needs action, and how many are cut."""
    table, most = getattr(found, name), _MOST_ROWS
    marked = pd.Series(False, table.index)
    if name == "open":
        marked = ~(table["chance_below"] < AT_RISK)
        most = min(max(marked.sum(), _MOST_SAFE_ROWS), most)
    elif name == "conformity":
        marked = table["verdict"] == FAILS
    elif name == "mixes":
        marked = table["margin"] < 0
    shown = for_people(name, table[:most], found.unit, found.amount_unit)
    # A remark gets a line of its own, under its row.
    remarks = shown.pop("Remark") if "Remark" in shown else [""] * len(shown)
    rows = list(zip(shown.to_numpy().tolist(), remarks, marked, strict=False))
    return {"headings": list(shown), "rows": rows, "cut": len(table) - len(shown)}


def _chart(found: Review, width: float) -> str:
    """Draw the chart at this width in mm, as the address of an SVG image."""
    with styled(), io.BytesIO() as file:
        figure = history(found, width)
        if found.synthetic:
            figure.stamp()
        figure.lay_out()
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"
