"""Drafting a study of a file or a DataFrame, without a project folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from betonflow.config.settings import validate
from betonflow.config.study import SHAPES, Data, DateOrder, Layout, Shape
from betonflow.drafting.draft import Draft, Drafter
from betonflow.drafting.opening import open_for_drafting
from betonflow.drafting.options import Answer, InitOptions, parse_roles
from betonflow.drafting.questions import Ask
from betonflow.drafting.readings import Use
from betonflow.drafting.strength_column import find_strength_column
from betonflow.errors import UserError
from betonflow.files import StrPath
from betonflow.reading.table import Table
from betonflow.reading.text import keys_of, quoted, text_of
from betonflow.reading.vocabulary import bundled_vocabulary

TableSource: TypeAlias = StrPath | pd.DataFrame


def draft_table(
    table: TableSource,
    target: str | None,
    ask: Ask | None = None,
    *,
    unit: str | None = None,
    age: str | None = None,
    group: str | None = None,
    source: str | None = None,
    batch: str | None = None,
    date: str | None = None,
    recipes: TableSource | None = None,
    specimen: Shape | None = None,
    ignore: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    role: Mapping[str, str] | str | Sequence[str] = (),
    sheet: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    dates: DateOrder | None = None,
) -> Draft:
    """Read a table as `betonflow init` does. The keywords are that command's options.

    Without a `target`, it is the table's compressive strength.
    """
    if specimen not in (None, *SHAPES):
        raise UserError(f"The specimen is a cube or a cylinder, not {quoted(specimen)}.")
    keys = {"header_row": header_row, "decimal": decimal, "encoding": encoding, "dates": dates}
    layout, vocabulary = (
        validate(Layout, keys | {"sheet": sheet}, "The options"),
        bundled_vocabulary(),
    )
    data = _path_or_frame(table)
    if target is None:
        target, layout = find_strength_column(data, layout, vocabulary)
    opened = open_for_drafting(
        data,
        [target],
        layout,
        vocabulary,
        recipes=None if recipes is None else _path_or_frame(recipes),
        group=group,
    )
    roles = (
        [f"{header}={own}" for header, own in role.items()] if isinstance(role, Mapping) else role
    )
    options = InitOptions(
        target,
        unit=unit,
        age=age,
        group=group,
        source=source,
        batch=batch,
        date=date,
        specimen=specimen,
        ignore=_as_list(ignore),
        keep=_as_list(keep),
        roles=parse_roles(_as_list(roles)),
        answers={opened.codes: Answer(Use.MIX)} if opened.codes and not group else {},
    )
    name = text_of(data.name) if isinstance(data, Path) else "a table"
    about = Data(file=name, synthetic=_is_marked_synthetic(opened.table))
    return Drafter(opened.table, about, name, vocabulary).draft_with_answers(options, ask)


def _path_or_frame(table: TableSource) -> Path | pd.DataFrame:
    return table if isinstance(table, pd.DataFrame) else Path(table)


def _as_list(texts: str | Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _is_marked_synthetic(table: Table) -> bool:
    """Return whether a column `data` says "synthetic" in every row, as in betonflow's own files."""
    columns = [j for j, header in enumerate(table.headers) if header == "data"]
    return bool(columns) and bool((keys_of(table.cells[:, columns[0]]) == "synthetic").all())
