"""Turning a study's file into its clean data set, with a note on everything that was changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import DataSettings, Input, Variable
from betonflow.data.dataset import Dataset, Schema
from betonflow.data.groups import label_rows
from betonflow.data.ingest_record import IngestRecord
from betonflow.data.levels import Levels, read_levels
from betonflow.data.splits import MIN_GROUPS
from betonflow.errors import UserError
from betonflow.files import sha256_of
from betonflow.reading.dates import add_day_counts
from betonflow.reading.grids import check_size
from betonflow.reading.measurements import (
    Measurements,
    days_per_unit,
    merge_specimens,
    read_measurements,
    study_results,
)
from betonflow.reading.recipes import join_recipes
from betonflow.reading.table import Table, open_table
from betonflow.reading.text import counted, listed, quoted, rows_named

MIN_ROWS, MIN_BATCHES = 20, 20


class Ingested(NamedTuple):
    data: Dataset
    record: IngestRecord


class CleanTable(NamedTuple):
    """`notes` say what was dropped or filled in. `untested` counts the rows without a result."""

    data: Dataset
    notes: tuple[str, ...]
    untested: int


def ingest(settings: DataSettings, file: Path) -> Ingested:
    """Read and clean the study's table in `file`. Return the data and a record of the changes."""
    table = open_study_table(settings, file)
    dataset, notes, untested = clean_table(settings, table)
    name = settings.data.file or file.name
    return Ingested(dataset, IngestRecord(name, sha256_of(file), len(table.rows), untested, notes))


def open_study_table(settings: DataSettings, path: Path) -> Table:
    """Open the study's file, with its recipes joined and any age computed from two dates."""
    name = settings.data.file or path.name
    for file in settings.files(path):
        if not file.exists():
            shown = name if file == path else file
            raise UserError(f"{shown}: there is no such file. {settings.data.if_missing}".strip())
    results = [Variable(column=header) for header in settings.target.headers[1:]]
    # The sheet of recipes has most of the inputs, and must not be taken for that of the tests.
    inputs = () if settings.data.recipes else settings.inputs
    table = open_table(path, settings.data, [settings.target, *inputs, *results], name=name)
    if (layout := settings.data.recipes) and settings.group:
        codes, file = layout.column or settings.group, settings.files(path)[-1]
        recipes = open_table(file, layout, [Variable(column=codes)], name=layout.file or name)
        table = join_recipes(table, recipes, settings.group, codes)
    return add_day_counts(table, settings.inputs)


def clean_table(settings: DataSettings, table: Table) -> CleanTable:
    """Check the table's tests, and give each its source, mix, batch and date."""
    inputs = settings.inputs_with_columns
    columns = table.locate([settings.target, *inputs])[1:]
    tests = read_measurements(table, settings, study_results(table, settings), columns)
    notes = [*table.notes, *tests.notes]
    refuse_few_tests(table, settings.target.column, tests.y)
    check_size(table.origin, rows=len(tests.y))
    notes += _mark_zero_water_missing(tests.X, settings.inputs, table.rows[tests.at])
    if all(len(pd.unique(values)) == 1 for values in tests.X.T):
        raise UserError(f"{table.origin}: every input is the same in every row.")
    for item, values in zip(settings.inputs, tests.X.T, strict=True):
        if np.isnan(values).all():
            raise UserError(f"{table.origin}: the input {quoted(item.column)} has no values.")
    untested = len(table.rows) - len(np.unique(tests.at))

    levels = read_levels(settings, table, tests)
    notes += levels.notes
    _refuse_few_groups(table, settings, levels)
    kept = np.arange(len(tests.y))
    if levels.batches is not None or settings.target.age_columns:
        batches = tests.at if levels.batches is None else levels.batches
        if settings.target.gives_age:
            kept, repeats = _without_repeated_rows(tests, batches, table)
            notes += repeats
        tests, first, _ = merge_specimens(
            tests.take(kept), batches[kept], table, strength=settings.target.strength
        )
        notes += [note for note in tests.notes if note not in notes]
        kept = kept[first]
        refuse_few_tests(table, settings.target.column, tests.y)

    def of_kept(labels: np.ndarray | None) -> np.ndarray | None:
        return None if labels is None else labels[kept]

    names = {key: getattr(levels, key) for key in ("source_names", "mix_names", "batch_names")}
    dataset = Dataset(
        replace(schema_of(settings), **names),
        tests.X,
        tests.y,
        table.rows[tests.at],
        levels.mixes[kept],
        of_kept(levels.sources),
        of_kept(levels.batches),
        of_kept(levels.dates),
        tests.specimens if tests.specimens.shape[1] > 1 else None,
    )
    return CleanTable(dataset, tuple(notes), untested)


def _without_repeated_rows(
    tests: Measurements, batches: np.ndarray, table: Table
) -> tuple[np.ndarray, list[str]]:
    """Find the tests to keep, where a batch's row was entered twice with the same results."""
    of_test = label_rows([batches, *tests.X.T, *tests.specimens.T])
    rows = pd.Series(of_test).groupby(tests.at).agg(tuple)
    repeated = np.isin(tests.at, rows.index[rows.duplicated()])
    if not repeated.any():
        return np.arange(len(repeated)), []
    where = rows_named(np.unique(table.rows[tests.at[repeated]]))
    return np.flatnonzero(~repeated), [
        f"Rows that repeat an earlier row of their batch count once: {where}."
    ]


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


def _refuse_few_groups(table: Table, settings: DataSettings, levels: Levels) -> None:
    """A register may have few mixes, since it is validated on batches instead."""
    if (count := int(levels.mixes.max()) + 1) >= MIN_GROUPS:
        return
    if levels.batches is not None and levels.batches.max() + 1 >= MIN_BATCHES:
        return
    if settings.group:
        rule = f"as {quoted(settings.group)} names them"
        if settings.join_equal:
            rule += ", with equal inputs joined"
    else:
        mix = [quoted(settings.inputs[j].column) for j in schema_of(settings).mix]
        rule = f"rows with equal {listed(mix)} are one mix"
    hint = ""
    if measured := [quoted(item.column) for item in settings.inputs if item.measured]:
        hint = f" If {listed(measured)} can tell mixes apart, use --keep (remove `measured`)."
    raise UserError(
        f"{table.origin} has {counted(count, 'mix')} ({rule}); at least {MIN_GROUPS} are needed to "
        f"measure the error on new ones, or else {MIN_BATCHES} batches. If a column names the "
        "mixes or the batches, give it with --group or --batch (`group` or `batch` in a study "
        f"file).{hint}"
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
        age_unit=days_per_unit(settings.age),
        only_codes=all(item.column == settings.group for item in inputs if item.defines_mix)
        and bool(settings.batch or settings.date),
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
