"""What a notebook shows: paragraphs, and numbered tables and figures. All text is escaped."""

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
from betonflow.reports.presentation import Column, printed
from betonflow.reports.provenance import provenance
from betonflow.reports.results import Results

_FIGURE_DPI, _SCREEN_DPI = 300, 125
_UNFOLDED_LINES = 32


def _tag(name: str, *content: Any, css: str = "") -> Markup:
    opening = Markup('<{} class="{}">').format(name, css) if css else Markup("<{}>").format(name)
    return opening + Markup().join(content) + Markup("</{}>").format(name)


def _show(html: Markup) -> None:
    display({"text/html": str(html)}, raw=True)


class Page(Results):
    """A table or figure that only other studies build is skipped."""

    _counts: Counter[str]

    def __init__(self, manifest: str) -> None:
        super().__init__(manifest)
        self._counts = Counter()

    def heading(self, text: str) -> None:
        _show(_tag("h2", text))

    def say(self, text: str, lead: str = "") -> None:
        if text:
            _show(_tag("p", _tag("strong", f"{lead} ") if lead else "", text))

    def link(self, file: str, text: str, lead: str) -> None:
        if self.built(file):
            anchor = Markup('<a href="../{}">{}</a>').format(paths.within_run(file), text)
            _show(_tag("p", _tag("strong", f"{lead} "), anchor))

    def points(self, sentences: Iterable[str], lead: str = "") -> None:
        if items := [_tag("li", sentence) for sentence in sentences if sentence]:
            _show((_tag("p", _tag("strong", lead)) if lead else Markup()) + _tag("ul", *items))

    def table(self, name: str, lines: pd.DataFrame | None = None, aside: str = "") -> None:
        """`tables/<name>.csv`, or some `lines` of it, which `aside` then describes."""
        if not self.has(name):
            return
        lines = self.read(name) if lines is None else lines
        columns, footer = printed(lines, self.study.legend)
        grid = _grid(columns)
        if len(lines) > _UNFOLDED_LINES:
            grid = _tag("details", _tag("summary", f"Show the {len(lines):,} lines"), grid)
        caption = self._caption("Table", paths.table(name), aside)
        _show(_tag("figure", caption, grid, _tag("p", footer, css="note") if footer else ""))

    def figure(self, name: str) -> None:
        if not self.built(file := paths.figure(name)):
            return
        with Image.open(self.path(file)) as image, io.BytesIO() as smaller:
            width = round(image.width * _SCREEN_DPI / _FIGURE_DPI)
            # A third of the bytes keeps the page small enough to send.
            image.convert("RGB").save(smaller, "WEBP", quality=80, method=0)
            data = base64.b64encode(smaller.getvalue()).decode()
        picture = Markup('<img src="data:image/webp;base64,{}" width="{}" alt="{}">')
        image_tag = picture.format(data, width, self.manifest.captions[file])
        _show(_tag("figure", image_tag, self._caption("Figure", file)))

    def provenance(self) -> None:
        terms = [_tag("dt", term) + _tag("dd", text) for term, text in provenance(self)]
        _show(_tag("dl", *terms))

    def _caption(self, kind: str, file: str, aside: str = "") -> Markup:
        self._counts[kind] += 1
        mark = "Synthetic data. " * self.study.legend.synthetic
        text = f" {mark}{self.manifest.captions[file]} {aside} "
        title = _tag("strong", f"{kind} {self._counts[kind]}.")
        return _tag("figcaption", title, text, _tag("code", paths.within_run(file)))


@cache
def open_page(manifest: str) -> Page:
    """The notebooks that make up one page share it, and so number their tables in one series."""
    return Page(manifest)


def _grid(columns: list[Column]) -> Markup:
    styled = [(column, _style(column)) for column in columns]
    head = _tag("tr", *(_tag("th", column.heading, css=css) for column, css in styled))
    cells = [[_tag("td", text, css=css) for text in column.texts] for column, css in styled]
    body = [_tag("tr", *row) for row in zip(*cells, strict=True)]
    return _tag("div", _tag("table", _tag("thead", head), _tag("tbody", *body)), css="scroll")


def _style(column: Column) -> str:
    """Numbers go right. Names stay on one line, so that it is the headings that wrap."""
    return "" if not column.longest else "text" if column.longest > 32 else "text short"
