"""Opening a user's table for drafting, with any recipes from another sheet or file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import Layout, Recipes, Variable
from betonflow.errors import UserError
from betonflow.reading.cases import as_table
from betonflow.reading.quantities import named_ingredients, names_label
from betonflow.reading.recipes import code_column, join_recipes
from betonflow.reading.table import Table, open_table
from betonflow.reading.text import keys_of, listed, quoted
from betonflow.reading.units import split_header
from betonflow.reading.vocabulary import Vocabulary
from betonflow.reading.workbooks import sheet_names

# No Western language puts three accented letters together.
_GARBLED = re.compile(r"[^\x00-\x7f]{3}")


class Opened(NamedTuple):
    """If `recipes` were joined to the table, `codes` is the header of the mix codes."""

    table: Table
    recipes: Recipes | None = None
    codes: str | None = None


def open_for_drafting(
    data: Path | pd.DataFrame,
    targets: Sequence[str],
    layout: Layout,
    vocabulary: Vocabulary,
    *,
    recipes: Path | pd.DataFrame | None = None,
    group: str | None = None,
) -> Opened:
    table = _open(data, layout, targets)
    _refuse_garbled(table)
    codes = [group] if group else _mix_codes(table, vocabulary)
    if recipes is not None:
        if len(codes) != 1:
            raise UserError(
                f"{table.origin}: to join the recipes, name the column of mix codes with --group."
            )
        name = recipes.name if isinstance(recipes, Path) else None
        own = Recipes(file=name, decimal=layout.decimal, encoding=layout.encoding)
        return _joined(table, _open(recipes, own, codes), own, codes[0], vocabulary)
    if not (table.sheet and isinstance(data, Path)):
        return Opened(table)
    if not (others := [sheet for sheet in sheet_names(data) if sheet != table.sheet]):
        return Opened(table)
    if len(codes) == 1 and not _count_amounts(table, vocabulary):
        sheets = [
            candidate
            for sheet in others
            if (candidate := _recipes_on(data, sheet, table, codes[0], vocabulary))
        ]
        if len(sheets) == 1:
            return _joined(table, sheets[0], Recipes(), codes[0], vocabulary)
    note = f"Sheets that are not read: {listed([quoted(sheet) for sheet in others], 10)}."
    if len(codes) == 1 and not _count_amounts(table, vocabulary):
        note += " To use recipes, save them as a file with a row for each mix code, for --recipes."
    return Opened(table.with_note(note))


def _open(data: Path | pd.DataFrame, layout: Layout, headers: Sequence[str]) -> Table:
    wanted = [Variable(column=header) for header in headers]
    if isinstance(data, Path):
        return open_table(data, layout, wanted, name=str(data))
    return as_table(data, wanted, layout)


def _joined(
    tests: Table, recipes: Table, layout: Recipes, codes: str, vocabulary: Vocabulary
) -> Opened:
    if (position := code_column(recipes, codes, vocabulary)) is None:
        raise UserError(recipes.missing_columns([Variable(column=codes)], taken=()))
    header = recipes.headers[position]
    keys = {"sheet": recipes.sheet, "column": None if header == codes else header}
    return Opened(
        join_recipes(tests, recipes, codes, header), layout.model_copy(update=keys), codes
    )


def _recipes_on(
    data: Path, sheet: str, tests: Table, codes: str, vocabulary: Vocabulary
) -> Table | None:
    """Return the sheet's table if it has amounts for most of the tests' mix codes."""
    try:
        table = open_table(data, Layout(sheet=sheet), [Variable(column=codes)], name=str(data))
    except UserError:
        return None
    position = code_column(table, codes, vocabulary)
    if position is None or _count_amounts(table, vocabulary) < 2:
        return None
    used = keys_of(tests.cells[:, tests.locate([Variable(column=codes)])[0]])
    return table if np.isin(used, keys_of(table.cells[:, position])).mean() > 0.5 else None


def _mix_codes(table: Table, vocabulary: Vocabulary) -> list[str]:
    return [header for header in table.headers if names_label(vocabulary.read(header), "mix")]


def _count_amounts(table: Table, vocabulary: Vocabulary) -> int:
    return sum(
        bool(named_ingredients(vocabulary.read(split_header(header)[0]), table.unit(j)))
        for j, header in enumerate(table.headers)
    )


def _refuse_garbled(table: Table) -> None:
    if table.encoding_guessed and any(map(_GARBLED.search, table.headers)):
        raise UserError(
            f"{table.origin} does not say which letters it uses, and its headers read as "
            f"{listed([quoted(header) for header in table.headers], 12)}. Name its encoding with "
            "--encoding, such as cp1251 for Cyrillic or gb18030 for Chinese, or save it as UTF-8."
        )
