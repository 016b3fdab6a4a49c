"""All of a study's tables for a manuscript, as Word and as LaTeX. Users' text stays text."""

import io
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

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
# The room in a line, and the width of a letter, in mm.
_LINE, _LETTER = 262, 1.65


class Table(NamedTuple):
    caption: str
    columns: list[Column]
    footer: str

    @property
    def lines(self) -> list[tuple[str, ...]]:
        cells = ([column.heading, *column.texts] for column in self.columns)
        return [tuple(map(text_of, line)) for line in zip(*cells, strict=True)]

    @property
    def widths(self) -> np.ndarray:
        """In mm. Headings and long texts wrap."""
        letters = [
            max(
                min(max(map(len, own.texts)), 60),
                *(len(word) + 1 for word in own.heading.split() or " "),
                len(own.heading) // 3,
            )
            for own in self.columns
        ]
        wanted = _LETTER * np.array(letters) + 1
        return wanted * min(1, (_LINE - 2.2 * len(letters)) / wanted.sum())


def manuscript(
    tables: Sequence[pd.DataFrame], captions: dict[str, str], legend: Legend
) -> tuple[bytes, str]:
    mark = "Synthetic data. " * legend.synthetic
    shown = [
        part
        for table, caption in zip(tables, captions.values(), strict=True)
        for part in _narrow(Table(mark + caption, *printed(table, legend)))
    ]
    title = mark + text_of(legend.title)
    return _word(shown, title), _latex(shown, title)


def _narrow(table: Table, most: int = 16) -> list[Table]:
    """One that is too wide goes on in further tables, each with its first column."""
    first, rest = table.columns[:1], table.columns[1:]
    return [
        table._replace(
            caption=table.caption + " (Continued.)" * bool(k), columns=first + rest[k : k + most]
        )
        for k in range(0, max(len(rest), len(first)), most)
    ]


def _word(tables: Sequence[Table], title: str) -> bytes:
    from docx import Document
    from docx.enum.section import WD_ORIENT
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Mm, Pt

    document = Document()
    page, styles = document.sections[0], []
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Mm(297), Mm(210)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(15)
    document.core_properties.author, document.core_properties.comments = "", ""
    document.add_heading(title, 1)
    for name, side in (("Number", WD_ALIGN_PARAGRAPH.RIGHT), ("Words", WD_ALIGN_PARAGRAPH.LEFT)):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.size, style.paragraph_format.alignment = Pt(8), side
        style.paragraph_format.space_after = Pt(0)
        styles.append(style.style_id)
    for number, table in enumerate(tables, 1):
        caption = document.add_paragraph(f"Table {number}. {table.caption}", "Caption")
        caption.paragraph_format.keep_with_next = True
        grid = document.add_table(0, 0, "Light List")
        grid.autofit = False
        for width in table.widths:
            grid.add_column(Mm(width + 2.2))
        for line in table.lines:
            for cell, text, column in zip(grid.add_row().cells, line, table.columns, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph.add_run(text)
                # By its id: looking a style up for each cell would take most of the time.
                paragraph._p.style = styles[bool(column.longest)]
        grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        document.add_paragraph(table.footer, "Words").paragraph_format.space_after = Pt(12)
    document.save(content := io.BytesIO())
    return content.getvalue()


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
        parts += [rf"\begin{{longtable}}{{{kinds}}}", rf"\caption{{{_escaped(table.caption)}}} \\"]
        parts += [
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
