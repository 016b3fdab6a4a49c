"""Turning a study's file into its clean data set, with a note on everything that was changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import DataSettings, Input, Variable
from betonflow.data.dataset import Dataset, Schema
from betonflow.data.groups import connected_labels, group_equal_rows, group_named_rows
from betonflow.data.ingest_record import IngestRecord
from betonflow.errors import UserError
from betonflow.files import sha256_of
from betonflow.reading.dates import add_day_counts
from betonflow.reading.grids import check_size
from betonflow.reading.headers import expected_unit
from betonflow.reading.measurements import read_measurements, target_columns
from betonflow.reading.table import Table, open_table
from betonflow.reading.text import counted, keys_of, listed, quoted, rows_named, text_of
from betonflow.reading.units import IN_DAYS

MIN_ROWS, MIN_GROUPS = 20, 10

_DITTO = ('"', "''", "”", "〃", "ditto", "ibid", "idem", "same as above")


class Ingested(NamedTuple):
    data: Dataset
    record: IngestRecord


def ingest(settings: DataSettings, file: Path) -> Ingested:
    """Read and clean the study's table in `file`. Return the data and a record of the changes."""
    table = open_study_table(settings, file)
    dataset, notes = clean_table(settings, table)
    rows_read = len(table.rows)
    without_target = rows_read - len(np.unique(dataset.rows))
    name = settings.data.file or file.name
    return Ingested(dataset, IngestRecord(name, sha256_of(file), rows_read, without_target, notes))


def open_study_table(settings: DataSettings, path: Path) -> Table:
    """Open the study's file as a `Table`, adding any age that is computed from two dates."""
    name = settings.data.file or path.name
    if not path.exists():
        raise UserError(f"{name}: there is no such file. {settings.data.if_missing}".strip())
    ages = [Variable(column=header) for header in settings.target.ages]
    table = open_table(path, settings.data, [settings.target, *settings.inputs, *ages], name=name)
    return add_day_counts(table, settings.inputs)


def clean_table(settings: DataSettings, table: Table) -> tuple[Dataset, tuple[str, ...]]:
    """Check the table's tests and group them into mixes and sources.

    Return the data set, and notes on what was dropped or filled in.
    """
    labels = [Variable(column=name) for name in {settings.group, settings.source} if name]
    in_file = [
        item for item in settings.inputs if not (settings.target.ages and item.role == "age")
    ]
    variables = [settings.target, *in_file, *labels]
    position_of = dict(zip((v.column for v in variables), table.locate(variables), strict=True))
    tests = read_measurements(table, settings, target_columns(table, settings.target))
    X, rows = tests.X, table.rows[tests.at]
    notes = [*table.notes, *tests.notes]
    refuse_few_tests(table, settings.target.column, tests.y)
    check_size(table.origin, rows=len(rows))
    notes += _mark_zero_water_missing(X, settings.inputs, rows)
    if all(len(pd.unique(values)) == 1 for values in X.T):
        raise UserError(f"{table.origin}: every input is the same in every row.")
    for item, values in zip(settings.inputs, X.T, strict=True):
        if np.isnan(values).all():
            raise UserError(f"{table.origin}: the input {quoted(item.column)} has no values.")
    sources = None
    if settings.source:
        # Fill down before rows are dropped: the row that names a source may have no target.
        sources, blank = read_sources(table, position_of[settings.source])
        sources = sources[tests.at]
        if blank.any():
            cells = counted(blank.sum(), "blank")
            notes.append(f"{quoted(settings.source)} has {cells}, filled from the row above.")
    groups = connected_labels(group_recipes(X, settings.inputs), rows)
    if settings.group:
        names = keys_of(table.cells[tests.at, position_of[settings.group]])
        groups = group_names(names, sources, groups, join_equal=settings.join_equal)
        if len(unnamed := np.unique(rows[names == ""])):
            notes.append(
                f"{quoted(settings.group)} has {counted(len(unnamed), 'blank')}; those rows join "
                f"the mix with equal inputs ({rows_named(unnamed)})."
            )
    _refuse_few_groups(table, settings, groups)
    if sources is not None:
        sources, source_notes = _link_sources(sources, groups)
        notes += source_notes
    schema = schema_of(settings)
    if sources is not None and settings.source:
        # Name each source as it was first spelled in the file.
        source_cells = pd.Series(table.cells[:, position_of[settings.source]])
        names = source_cells.groupby(_source_cells(table, position_of[settings.source])).transform(
            "first"
        )
        names = names.iloc[tests.at]
        names = names.map(text_of, na_action="ignore").fillna("")
        by_source = names.groupby(sources).unique()
        schema = replace(
            schema, source_names=tuple(list(filter(None, spellings)) for spellings in by_source)
        )
    return Dataset(schema, X, tests.y, rows, groups, sources), tuple(notes)


def refuse_few_tests(table: Table, target: str, y: np.ndarray) -> None:
    """Raise `UserError` if there are too few tests, or if the target is constant."""
    if len(y) < MIN_ROWS:
        raise UserError(
            f"{table.origin} has {counted(len(y), 'row')} with a value of {quoted(target)}; at "
            f"least {MIN_ROWS} are needed."
        )
    if np.ptp(y) == 0:
        raise UserError(
            f"{table.origin}: {quoted(target)} is the same in every row: nothing can be learnt."
        )


def read_sources(table: Table, column: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's source number, and a mask of the rows filled from the row above."""
    blank = np.isin(keys_of(table.cells[:, column]), ["", *_DITTO])
    return pd.factorize(_source_cells(table, column), use_na_sentinel=False)[0], blank


def _source_cells(table: Table, column: int) -> pd.Series:
    """Return the normalised source names, with blanks and ditto marks filled from above."""
    names = pd.Series(keys_of(table.cells[:, column]), dtype=object)
    return names.mask(names.isin(["", *_DITTO])).ffill()


def group_recipes(X: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    """Label the rows that have equal inputs, ignoring age and measured inputs."""
    mix = [j for j, item in enumerate(inputs) if item.role != "age" and not item.measured]
    values = X if len(mix) == len(inputs) else X[:, mix]
    return group_equal_rows(values, np.array([inputs[j].tolerance for j in mix]))


def group_names(
    names: np.ndarray, sources: np.ndarray | None, recipes: np.ndarray, *, join_equal: bool
) -> np.ndarray:
    """Label the mixes by their names. A row with a blank name joins the rows with its recipe.

    With `join_equal`, rows with the same recipe are one mix even if their names differ.
    """
    rows, unnamed = np.arange(len(names)), names == ""
    # The label `-1 - rows` is unique to each row, so it links that row to no other.
    numbers = np.where(unnamed, -1 - rows, pd.factorize(names)[0])
    groups = group_named_rows(numbers, np.zeros_like(rows) if sources is None else sources, recipes)
    return connected_labels(
        groups, np.where(join_equal | np.isin(recipes, recipes[unnamed]), recipes, -1 - rows)
    )


def _link_sources(sources: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray | None, list[str]]:
    """Merge sources that share a mix. Return their labels (None if one is left) and notes."""
    linked = connected_labels(sources, groups)
    before, after = len(np.unique(sources)), linked.max() + 1
    notes = []
    if after < before:
        notes.append(f"Sources that share a mix count as one, so {before} become {after}.")
    if after == 1:
        return None, [*notes, "With one source, the error on a new source cannot be measured."]
    return linked, notes


def _refuse_few_groups(table: Table, settings: DataSettings, groups: np.ndarray) -> None:
    if (count := int(groups.max()) + 1) >= MIN_GROUPS:
        return
    if settings.group:
        rule = f"as {quoted(settings.group)} names them"
        if settings.join_equal:
            rule += ", with equal inputs joined"
    else:
        mix = [quoted(settings.inputs[j].column) for j in schema_of(settings).mix]
        rule = f"rows with equal {listed(mix)} are one mix"
    raise UserError(
        f"{table.origin} has {counted(count, 'mix')} ({rule}); at least {MIN_GROUPS} are needed to "
        "measure the error on new ones. If another column names the mixes or batches, give it "
        "with --group (`group` in a study file)."
    )


def schema_of(settings: DataSettings) -> Schema:
    inputs = settings.inputs
    return Schema(
        inputs=tuple(item.column for item in inputs),
        target=settings.target.column,
        roles=tuple(item.role for item in inputs),
        categorical=tuple(j for j, item in enumerate(inputs) if item.levels),
        measured=tuple(j for j, item in enumerate(inputs) if item.measured),
        strength=settings.target.strength,
        synthetic=settings.data.synthetic,
        age_unit=IN_DAYS.get(expected_unit(settings.age), 1) if settings.age else 1,
    )


def _mark_zero_water_missing(
    X: np.ndarray, inputs: Sequence[Input], rows: np.ndarray
) -> Iterator[str]:
    """Replace a water or water/binder ratio of 0 by NaN in `X`, and yield a note on it.

    Concrete that was tested had water, so a 0 can only mean "not reported".
    """
    for role in ("water", "water_binder_ratio"):
        waters = [j for j, item in enumerate(inputs) if item.role == role]
        if waters and (dry := (X[:, waters] == 0).all(axis=1)).any():
            X[np.ix_(dry, waters)] = np.nan
            name, where = quoted(inputs[waters[0]].column), rows_named(np.unique(rows[dry]))
            yield f"{name} is 0 in {where}, which is taken as not reported."
