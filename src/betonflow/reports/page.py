"""Displaying paragraphs and numbered tables and figures in a notebook. All text is escaped."""

import base64
import io
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

import pandas as pd
from IPython.display import display
from markupsafe import Markup
from PIL import Image

from betonflow import paths
from betonflow.reports.presentation import Column, format_with_footer
from betonflow.reports.provenance import provenance
from betonflow.reports.results import Results

_FIGURE_DPI = 300
_SCREEN_DPI = 125
_MAX_UNCOLLAPSED_ROWS = 32


def _tag(name: str, *content: Any, css: str = "") -> Markup:
    opening = Markup('<{} class="{}">').format(name, css) if css else Markup("<{}>").format(name)
    return opening + Markup().join(content) + Markup("</{}>").format(name)


def _show(html: Markup) -> None:
    display({"text/html": str(html)}, raw=True)


class Page(Results):
    """A run's results, with methods that display them as HTML in a notebook.

    A table or figure that this study does not build is skipped. A name that the page cannot have in
    any study raises `KeyError`.
    """

    _counts: Counter[str]

    def __init__(self, manifest: str) -> None:
        super().__init__(manifest)
        self._counts = Counter()

    def heading(self, text: str) -> None:
        _show(_tag("h2", text))

    def paragraph(self, text: str, lead: str = "") -> None:
        """Show a paragraph that opens with `lead` in bold. Show nothing if `text` is empty."""
        if text:
            _show(_tag("p", _tag("strong", f"{lead} ") if lead else "", text))

    def link(self, file: str, text: str, lead: str) -> None:
        """Show a link to one of the run's files, if the study has it."""
        if self.has_file(file):
            anchor = Markup('<a href="../{}">{}</a>').format(paths.within_run(file), text)
            _show(_tag("p", _tag("strong", f"{lead} "), anchor))

    def bullets(self, sentences: Iterable[str], lead: str = "") -> None:
        """Show the sentences that are not empty as a bulleted list, under `lead` in bold."""
        if items := [_tag("li", sentence) for sentence in sentences if sentence]:
            _show((_tag("p", _tag("strong", lead)) if lead else Markup()) + _tag("ul", *items))

    def table(self, name: str, rows: pd.DataFrame | None = None, remark: str = "") -> None:
        """Show `tables/<name>.csv`, or only the given `rows`. `remark` is added to the caption."""
        if not self.has_table(name):
            return
        rows = self.read(name) if rows is None else rows
        columns, footer = format_with_footer(rows, self.study.legend)
        html = _html_table(columns)
        if len(rows) > _MAX_UNCOLLAPSED_ROWS:
            html = _tag("details", _tag("summary", f"Show the {len(rows):,} lines"), html)
        caption = self._caption("Table", paths.table(name), remark)
        _show(_tag("figure", caption, html, _tag("p", footer, css="note") if footer else ""))

    def figure(self, name: str) -> None:
        """Show `figures/<name>.png`, embedded in the page."""
        if not self.has_file(file := paths.figure(name)):
            return
        with Image.open(self.path(file)) as image, io.BytesIO() as smaller:
            width = round(image.width * _SCREEN_DPI / _FIGURE_DPI)
            # WebP needs about a third of the bytes, which keeps the page small enough to send.
            image.convert("RGB").save(smaller, "WEBP", quality=80, method=0)
            data = base64.b64encode(smaller.getvalue()).decode()
        picture = Markup('<img src="data:image/webp;base64,{}" width="{}" alt="{}">')
        image_tag = picture.format(data, width, self.manifest.captions[file])
        _show(_tag("figure", image_tag, self._caption("Figure", file)))

    def provenance(self) -> None:
        """Show the data file, settings and software versions that the page was made from."""
        terms = [_tag("dt", term) + _tag("dd", text) for term, text in provenance(self)]
        _show(_tag("dl", *terms))

    def _caption(self, kind: str, file: str, remark: str = "") -> Markup:
        self._counts[kind] += 1
        prefix = "Synthetic data. " if self.study.legend.synthetic else ""
        text = f" {prefix}{self.manifest.captions[file]} {remark} "
        title = _tag("strong", f"{kind} {self._counts[kind]}.")
        return _tag("figcaption", title, text, _tag("code", paths.within_run(file)))


@cache
def open_page(manifest: str) -> Page:
    """Return the `Page` of a manifest.

    It is cached, so that the notebooks of one page number their tables and figures consecutively.
    """
    return Page(manifest)


def _html_table(columns: list[Column]) -> Markup:
    styled = [(column, _css_class(column)) for column in columns]
    head = _tag("tr", *(_tag("th", column.heading, css=css) for column, css in styled))
    cells = [[_tag("td", text, css=css) for text in column.texts] for column, css in styled]
    body = [_tag("tr", *row) for row in zip(*cells, strict=True)]
    return _tag("div", _tag("table", _tag("thead", head), _tag("tbody", *body)), css="scroll")


def _css_class(column: Column) -> str:
    """Return a column's CSS class.

    Numbers need none and are aligned right. Short texts stay on one line, so that the headings wrap
    instead.
    """
    if not column.longest_text:
        return ""
    return "text" if column.longest_text > 32 else "text short"
