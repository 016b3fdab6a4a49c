"""The levels of a table's tests: each one's source, mix, batch and casting date."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from betonflow.config.study import DataSettings, Input, Variable
from betonflow.data.groups import connected_labels, group_equal_rows, group_named_rows, label_rows
from betonflow.reading.dates import casting_days
from betonflow.reading.measurements import Measurements
from betonflow.reading.table import Table
from betonflow.reading.text import counted, keys_of, quoted, rows_named, text_of

_ROWS_PER_MIX_AT_A_PLANT = 5
_DITTO = ('"', "''", "”", "〃", "ditto", "ibid", "idem", "same as above")


@dataclass(frozen=True)
class Levels:
    """Labels for each test, None where the table does not give them, and the names behind them."""

    mixes: np.ndarray
    sources: np.ndarray | None
    batches: np.ndarray | None
    dates: np.ndarray | None
    source_names: tuple[list[str], ...]
    mix_names: tuple[list[str], ...]
    batch_names: tuple[str, ...]
    notes: list[str]


def read_levels(settings: DataSettings, table: Table, tests: Measurements) -> Levels:
    """Read the columns that the study names as `source`, `group`, `batch` and `date`."""
    source, group, batch, date = (
        table.locate([Variable(column=header)])[0] if header else None
        for header in (settings.source, settings.group, settings.batch, settings.date)
    )
    rows, notes = table.rows[tests.at], []

    sources = None
    if source is not None:
        # Fill down before rows are dropped: the row that names a source may have no target.
        sources, blank = read_sources(table, source)
        sources = sources[tests.at]
        if blank.any():
            cells = counted(blank.sum(), "blank")
            notes.append(f"{quoted(settings.source)} has {cells}, filled from the row above.")

    mixes = connected_labels(group_recipes(tests.X, settings.inputs), rows)
    describes_mix = any(item.defines_mix for item in settings.inputs)
    if not describes_mix and group is None and (batch, date) != (None, None):
        mixes = np.zeros(len(rows), int) if sources is None else label_rows([sources])
        notes.append("No column tells mixes apart, so all batches are taken to be of one mix.")
    if group is not None:
        names = keys_of(table.cells[tests.at, group])
        mixes = group_names(names, sources, mixes, join_equal=settings.join_equal)
        if len(unnamed := np.unique(rows[names == ""])):
            notes.append(
                f"{quoted(settings.group)} has {counted(len(unnamed), 'blank')}; those rows join "
                f"the mix with equal inputs ({rows_named(unnamed)})."
            )

    dates = None
    if date is not None:
        days, date_notes = casting_days(table, date)
        dates, notes = days[tests.at], notes + date_notes
    batches, batch_names = None, []
    if batch is not None or dates is not None:
        keys = np.full(len(rows), "") if batch is None else keys_of(table.cells[tests.at, batch])
        batches = label_batches(keys, dates, mixes, _unnamed_batches(settings, tests, dates))
        mixes = connected_labels(mixes, batches)
        if batch is not None:
            first = tests.at[np.unique(batches, return_index=True)[1]]
            batch_names = [text_of(cell) for cell in table.cells[first, batch]]
        elif not settings.target.gives_age:
            notes.append("Rows with the same date, mix and inputs are taken for one batch.")

    elif settings.target.gives_age and _is_production_log(rows, mixes):
        batches = label_rows([rows])
        notes.append("Mixes are cast again and again, and each row is taken for one batch.")

    source_names: tuple[list[str], ...] = ()
    if sources is not None and source is not None:
        sources, source_notes = _link_sources(sources, mixes)
        notes += source_notes
        if sources is not None:
            source_names = _names(table, source, _source_cells(table, source), tests.at, sources)
    mix_names: tuple[list[str], ...] = ()
    if group is not None:
        mix_names = _names(table, group, pd.Series(keys_of(table.cells[:, group])), tests.at, mixes)
    return Levels(
        mixes, sources, batches, dates, source_names, mix_names, tuple(batch_names), notes
    )


def _is_production_log(rows: np.ndarray, mixes: np.ndarray) -> bool:
    """Return whether mixes have more rows than the replicates of a research table would explain."""
    return len(np.unique(rows)) >= _ROWS_PER_MIX_AT_A_PLANT * (mixes.max() + 1)


def label_batches(
    names: np.ndarray, dates: np.ndarray | None, mixes: np.ndarray | None, unnamed: np.ndarray
) -> np.ndarray:
    """Label the batches. `unnamed` labels the tests whose batch has no name.

    Plants use a number again on another day or for another mix, so those are part of a name.
    """
    parts = [names, np.where(names == "", unnamed, -1), dates, mixes]
    return label_rows(part for part in parts if part is not None)


def _unnamed_batches(
    settings: DataSettings, tests: Measurements, dates: np.ndarray | None
) -> np.ndarray:
    """A batch is a row that holds all ages, or else the rows of one date and equal inputs."""
    if settings.target.gives_age or dates is None:
        return tests.at
    per_batch = [j for j, item in enumerate(settings.inputs) if item.defines_mix]
    undated = np.where(np.isnan(dates), tests.at, -1)
    return label_rows([undated, *tests.X[:, per_batch].T])


def _names(
    table: Table, column: int, keys: pd.Series, at: np.ndarray, labels: np.ndarray
) -> tuple[list[str], ...]:
    """Return the names under each label, each as it was first spelled in the file."""
    names = pd.Series(table.cells[:, column]).groupby(keys).transform("first").iloc[at]
    pairs = pd.DataFrame({"label": labels, "name": names.to_numpy()}).drop_duplicates().dropna()
    found: list[list[str]] = [[] for _ in range(labels.max() + 1)]
    for label, name in pairs.itertuples(index=False):
        if text_of(name):
            found[label].append(text_of(name))
    return tuple(found)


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
    mix = [j for j, item in enumerate(inputs) if item.defines_mix]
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
