"""All of a study's tables for a manuscript, as Word and as LaTeX. Users' text stays text."""

import io
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import Legend
from betonflow.reading.text import text_of
from betonflow.reports.presentation import Column, printed

# Latin, Greek and the signs of our own tables, which pdfLaTeX has without further packages.
_PLAIN = re.compile("[ -~À-ÿ°±²³µ·¼-¾ĀāĂăĄ-ďĒ-ĥİıŁ-ňŌ-őŒ-ťŪ-žΓΔΘΛΣΦΩα-ω–—‘’“”…−≤≥]")
_SIGNS = {
    "₂": r"\textsubscript{2}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "^": r"\textasciicircum{}",
}
_PREAMBLE = r"""% Any LaTeX compiles this.
% For letters that show as [U+...], use XeLaTeX, and \setmainfont with a font that has them.
\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{array,booktabs,iftex,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \newcommand{\letter}[2]{[U+#2]}
\else
  \usepackage{fontspec}
  \newcommand{\letter}[2]{\iffontchar\font"#2 #1\else[U+#2]\fi}
\fi
\setlength{\tabcolsep}{3pt}
\setlength{\LTcapwidth}{\linewidth}
\begin{document}
\footnotesize
"""
# In mm: the room in a line, a letter, and the gap between columns.
_LINE, _LETTER, _GAP = 266, 1.7, 4
_WRAP = 24


class Table(NamedTuple):
    name: str
    caption: str
    columns: list[Column]
    footer: str

    @property
    def lines(self) -> list[tuple[str, ...]]:
        cells = ([column.heading, *column.texts] for column in self.columns)
        return [tuple(map(text_of, line)) for line in zip(*cells, strict=True)]

    @property
    def widths(self) -> np.ndarray:
        """In mm. Long texts give way, as far as the line needs."""
        least, most = (np.array([_width(own, n) for own in self.columns]) for n in (_WRAP, 60))
        room = _LINE - _GAP * len(least) - least.sum()
        return least + (most - least) * np.clip(room / max((most - least).sum(), 1), 0, 1)


def _width(column: Column, longest: int) -> float:
    """Headings wrap between words, and texts of over `longest` letters."""
    words = [len(word) + 1 for word in column.heading.split()]
    letters = max(*map(len, column.texts), len(column.heading) // 3)
    return _LETTER * max([min(letters, longest), *(min(word, 60) for word in words)]) + 1


class Manuscript(NamedTuple):
    docx: bytes
    tex: str


def manuscript(
    tables: Sequence[pd.DataFrame], captions: dict[str, str], legend: Legend, reduced: bool = False
) -> Manuscript:
    mark = "Synthetic data. " * legend.synthetic
    shown = [
        part
        for table, (file, caption) in zip(tables, captions.items(), strict=True)
        for part in _narrow(Table(Path(file).stem, mark + caption, *printed(_once(table), legend)))
    ]
    title = (
        mark
        + text_of(legend.title)
        + " (a first look, on a small budget: not to be quoted)" * reduced
    )
    return Manuscript(_word(shown, title), _latex(shown, title))


def _once(table: pd.DataFrame) -> pd.DataFrame:
    """The validation's pairs stand in both directions."""
    return table[table["difference"] <= 0] if {"protocol", "other"} <= set(table) else table


def _narrow(table: Table) -> list[Table]:
    """One that is too wide goes on in further tables, each with its first column."""
    parts = [table.columns[:1]]
    for column in table.columns[1:]:
        if sum(_width(own, _WRAP) + _GAP for own in (*parts[-1], column)) > _LINE:
            parts.append(table.columns[:1])
        parts[-1].append(column)
    return [
        table._replace(
            name=table.name + f"-{k}" * bool(k),
            caption=table.caption + " (Continued.)" * bool(k),
            columns=columns,
        )
        for k, columns in enumerate(parts)
        if columns
    ]


def _word(tables: Sequence[Table], title: str) -> bytes:
    from docx import Document
    from docx.enum.section import WD_ORIENT
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Mm, Pt, RGBColor

    document = Document()
    page, styles = document.sections[0], []
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Mm(297), Mm(210)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(15)
    document.core_properties.author, document.core_properties.comments = "", ""
    document.add_heading(title, 1)
    for name in ("Heading 1", "Caption"):
        document.styles[name].font.color.rgb = RGBColor(0, 0, 0)
    for name, side in (("Number", WD_ALIGN_PARAGRAPH.RIGHT), ("Words", WD_ALIGN_PARAGRAPH.LEFT)):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.size, style.paragraph_format.alignment = Pt(8), side
        style.paragraph_format.space_after, style.font.name = Pt(1), "Arial"
        styles.append(style.style_id)
    for number, table in enumerate(tables, 1):
        caption = document.add_paragraph(f"Table {number}. {table.caption}", "Caption")
        caption.paragraph_format.keep_with_next = True
        grid = document.add_table(0, 0, "Normal Table")
        grid.autofit = False
        for width in table.widths:
            grid.add_column(Mm(width + _GAP))
        for line in table.lines:
            for cell, text, column in zip(grid.add_row().cells, line, table.columns, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph.add_run(text)
                # By its id: looking a style up for each cell would take most of the time.
                paragraph._p.style = styles[bool(column.longest)]
        for row, edge in ((0, "top"), (0, "bottom"), (-1, "bottom")):
            _rule(grid.rows[row], edge)
        grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        document.add_paragraph(table.footer, "Words").paragraph_format.space_after = Pt(12)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _rule(row: Any, side: str) -> None:
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    for properties in (cell._tc.get_or_add_tcPr() for cell in row.cells):
        if (borders := properties.find(qn("w:tcBorders"))) is None:
            properties.append(borders := OxmlElement("w:tcBorders"))
        if borders.find(qn(f"w:{side}")) is None:
            borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))


def _latex(tables: Sequence[Table], title: str) -> str:
    parts = [_PREAMBLE, rf"\section*{{{_escaped(title)}}}"]
    for table in tables:
        kinds = "".join(
            rf">{{\ragged{'right' if column.longest else 'left'}\arraybackslash}}p{{{width:.1f}mm}}"
            for column, width in zip(table.columns, table.widths, strict=True)
        )
        head, *body = (
            " & ".join(f"{{{_escaped(t)}}}" for t in line) + r" \\" for line in table.lines
        )
        head = rf"\toprule {head} \midrule"
        parts += [
            rf"\begin{{longtable}}{{{kinds}}}",
            rf"\caption{{{_escaped(table.caption)}}}\label{{tab:{table.name}}} \\",
            rf"{head} \endfirsthead",
            rf"{head} \endhead",
            *body,
            r"\bottomrule",
            r"\end{longtable}",
        ]
        parts += [_escaped(table.footer), ""]
    return "\n".join([*parts, r"\end{document}", ""])


def _escaped(text: str) -> str:
    return "".join(map(_letter, text))


@cache
def _letter(letter: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    if letter in _SIGNS:
        return _SIGNS[letter]
    if _PLAIN.match(letter):
        return unicode_to_latex(letter, replacement_latex_protection="braces-all")
    return rf"\letter{{{letter}}}{{{ord(letter):04X}}}"
