"""All of a study's tables, formatted for a manuscript in Word and in LaTeX.

Text from the user's files is escaped, so that it is never read as markup.
"""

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
from betonflow.reports.presentation import Column, format_with_footer

# The Latin and Greek letters and the symbols that pdfLaTeX can set without further packages.
_PDFLATEX_CHARACTERS = re.compile("[ -~À-ÿ°±²³µ·¼-¾ĀāĂăĄ-ďĒ-ĥİıŁ-ňŌ-őŒ-ťŪ-žΓΔΘΛΣΦΩα-ω–—‘’“”…−≤≥]")
_LATEX_COMMANDS = {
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
# In mm.
_TEXT_WIDTH = 266
_CHARACTER_WIDTH = 1.7
_COLUMN_GAP = 4
# Cells with more characters than this may be wrapped when a table is short of space.
_WRAP_LENGTH = 24


class Table(NamedTuple):
    """One formatted table, with its caption and the note that goes under it."""

    name: str
    caption: str
    columns: list[Column]
    footer: str

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """The text of every cell, row by row, starting with the headings."""
        cells = ([column.heading, *column.texts] for column in self.columns)
        return [tuple(map(text_of, row)) for row in zip(*cells, strict=True)]

    @property
    def widths(self) -> np.ndarray:
        """The column widths in mm. Columns of long text shrink as far as the page requires."""
        narrowest, widest = (
            np.array([_column_width(column, n) for column in self.columns])
            for n in (_WRAP_LENGTH, 60)
        )
        spare = _TEXT_WIDTH - _COLUMN_GAP * len(narrowest) - narrowest.sum()
        return narrowest + (widest - narrowest) * np.clip(
            spare / max((widest - narrowest).sum(), 1), 0, 1
        )


def _column_width(column: Column, wrap_length: int) -> float:
    """Return a column's width in mm, if cells wrap after `wrap_length` characters.

    The heading wraps only between words.
    """
    word_lengths = [len(word) + 1 for word in column.heading.split()]
    characters = max(*map(len, column.texts), len(column.heading) // 3)
    return (
        _CHARACTER_WIDTH
        * max([min(characters, wrap_length), *(min(word, 60) for word in word_lengths)])
        + 1
    )


class Manuscript(NamedTuple):
    docx: bytes
    tex: str


def manuscript(
    tables: Sequence[pd.DataFrame], captions: dict[str, str], legend: Legend, reduced: bool = False
) -> Manuscript:
    """Return the tables as a Word document and as LaTeX source.

    `captions` is keyed by file, in the order of `tables`. `reduced` adds a warning to the title
    that the run had a small budget.
    """
    prefix = "Synthetic data. " if legend.synthetic else ""
    shown = []
    for table, (file, caption) in zip(tables, captions.items(), strict=True):
        columns, footer = format_with_footer(_without_mirrored_pairs(table), legend)
        shown += _split_if_wide(Table(Path(file).stem, prefix + caption, columns, footer))
    title = prefix + text_of(legend.title)
    if reduced:
        title += " (a first look, on a small budget: not to be quoted)"
    return Manuscript(_to_word(shown, title), _to_latex(shown, title))


def _without_mirrored_pairs(table: pd.DataFrame) -> pd.DataFrame:
    """Keep one direction of each pair of models; the validation's table lists both."""
    return table[table["difference"] <= 0] if {"protocol", "other"} <= set(table) else table


def _split_if_wide(table: Table) -> list[Table]:
    """Split a table that is wider than the page into several, each repeating the first column."""
    parts = [table.columns[:1]]
    for column in table.columns[1:]:
        if (
            sum(_column_width(item, _WRAP_LENGTH) + _COLUMN_GAP for item in (*parts[-1], column))
            > _TEXT_WIDTH
        ):
            parts.append(table.columns[:1])
        parts[-1].append(column)
    return [
        table._replace(
            name=f"{table.name}-{k}" if k else table.name,
            caption=f"{table.caption} (Continued.)" if k else table.caption,
            columns=columns,
        )
        for k, columns in enumerate(parts)
        if columns
    ]


def _to_word(tables: Sequence[Table], title: str) -> bytes:
    from docx import Document
    from docx.enum.section import WD_ORIENT
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Mm, Pt, RGBColor

    document = Document()
    section = document.sections[0]
    style_ids = []
    section.orientation = WD_ORIENT.LANDSCAPE
    section.page_width = Mm(297)
    section.page_height = Mm(210)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(15)
    document.core_properties.author = ""
    document.core_properties.comments = ""
    document.add_heading(title, 1)
    for name in ("Heading 1", "Caption"):
        document.styles[name].font.color.rgb = RGBColor(0, 0, 0)
    for name, side in (("Number", WD_ALIGN_PARAGRAPH.RIGHT), ("Words", WD_ALIGN_PARAGRAPH.LEFT)):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.size = Pt(8)
        style.paragraph_format.alignment = side
        style.paragraph_format.space_after = Pt(1)
        style.font.name = "Arial"
        style_ids.append(style.style_id)
    for number, table in enumerate(tables, 1):
        caption = document.add_paragraph(f"Table {number}. {table.caption}", "Caption")
        caption.paragraph_format.keep_with_next = True
        grid = document.add_table(0, 0, "Normal Table")
        grid.autofit = False
        for width in table.widths:
            grid.add_column(Mm(width + _COLUMN_GAP))
        for line in table.rows:
            for cell, text, column in zip(grid.add_row().cells, line, table.columns, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph.add_run(text)
                # Set the style by its id. Looking it up by name for each cell is very slow.
                paragraph._p.style = style_ids[bool(column.longest_text)]
        for row, edge in ((0, "top"), (0, "bottom"), (-1, "bottom")):
            _add_border(grid.rows[row], edge)
        grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        document.add_paragraph(table.footer, "Words").paragraph_format.space_after = Pt(12)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _add_border(row: Any, side: str) -> None:
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    for properties in (cell._tc.get_or_add_tcPr() for cell in row.cells):
        if (borders := properties.find(qn("w:tcBorders"))) is None:
            properties.append(borders := OxmlElement("w:tcBorders"))
        if borders.find(qn(f"w:{side}")) is None:
            borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))


def _to_latex(tables: Sequence[Table], title: str) -> str:
    parts = [_PREAMBLE, rf"\section*{{{_escaped(title)}}}"]
    for table in tables:
        column_specs = "".join(
            rf">{{\ragged{'right' if column.longest_text else 'left'}\arraybackslash}}"
            rf"p{{{width:.1f}mm}}"
            for column, width in zip(table.columns, table.widths, strict=True)
        )
        head, *body = (" & ".join(f"{{{_escaped(t)}}}" for t in row) + r" \\" for row in table.rows)
        head = rf"\toprule {head} \midrule"
        parts += [
            rf"\begin{{longtable}}{{{column_specs}}}",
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
    return "".join(map(_escape_character, text))


@cache
def _escape_character(letter: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    if letter in _LATEX_COMMANDS:
        return _LATEX_COMMANDS[letter]
    if _PDFLATEX_CHARACTERS.match(letter):
        return unicode_to_latex(letter, replacement_latex_protection="braces-all")
    return rf"\letter{{{letter}}}{{{ord(letter):04X}}}"
