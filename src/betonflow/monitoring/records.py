"""A register, arranged by batch, as it stood at the end of one day."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from betonflow.config.study import Shape, Study, Variable
from betonflow.data.dataset import Dataset
from betonflow.data.groups import label_rows
from betonflow.data.levels import label_batches
from betonflow.data.register import USUAL_TESTING_DAYS
from betonflow.errors import UserError
from betonflow.mix.classes import parse_class
from betonflow.predictor.specified import Specified, specified_in_column
from betonflow.reading.dates import casting_days, date_in_words
from betonflow.reading.headers import expected_unit
from betonflow.reading.table import Table
from betonflow.reading.text import keys_of, rows_named, text_of

# A test within this share of the age of acceptance counts as being of that age.
_SAME_AGE = 0.15


@dataclass(frozen=True)
class Records:
    """What a register knew by `today`. Dates are in days since 1970.

    Attributes
    ----------
    table : the first row of each batch, as it stands in the file.
    batches : for each batch, in the order of casting: its `batch` name, `mix` code, `cast` date,
        `class` and `specified` strength. A batch may have no result yet.
    data, batch_of_test : the tests, and the position of each one's batch.
    age : the age of acceptance, in days.
    depends_on_shape : whether a class has different strengths for cubes and cylinders.
    """

    study: Study
    table: Table
    batches: pd.DataFrame
    data: Dataset
    batch_of_test: np.ndarray
    today: float
    age: float
    depends_on_shape: bool
    notes: list[str]

    @property
    def unit(self) -> str:
        return expected_unit(self.study.target)

    @cached_property
    def days(self) -> np.ndarray:
        """The age of each test."""
        return self.data.testing_dates - self.data.dates

    @cached_property
    def is_early(self) -> np.ndarray:
        return self.days < (1 - _SAME_AGE) * self.age

    @cached_property
    def acceptance_tests(self) -> np.ndarray:
        """The position of each batch's test at the age of acceptance, in the order of casting."""
        gaps = pd.Series(np.abs(self.days - self.age))
        near = gaps[gaps <= _SAME_AGE * self.age]
        return near.groupby(self.batch_of_test[near.index]).idxmin().to_numpy(int)


def records_of(
    study: Study, table: Table, data: Dataset, today: float | None, specimen: Shape | None
) -> Records:
    """Arrange the tests `data` of a study's `table`. `today` is by default its latest date."""
    if not study.date or data.dates is None or np.isnan(data.dates).all():
        raise UserError(
            f"{table.origin} has no casting dates, which monitoring needs. If a column holds them, "
            "name it with --date."
        )
    cast = casting_days(table, _column(table, study.date))[0]
    undated = table.rows[np.isnan(cast)]
    notes = [f"Left out for having no casting date: {rows_named(undated)}."] if len(undated) else []
    names, codes = _texts(table, study.batch), _texts(table, study.group)
    row_of_test = _positions(table, data.rows)
    batch_of_row = _batches(study, table, names, codes, cast)
    is_dated = np.isfinite(cast[row_of_test])
    if today is None:
        today = float(np.floor(max(np.nanmax(cast), data.testing_dates[is_dated].max())))

    rows = np.unique(batch_of_row, return_index=True)[1]
    rows = rows[cast[rows] <= today]
    if not len(rows):
        raise UserError(f"{table.origin} has no batch that was cast by {date_in_words(today)}.")
    rows = rows[np.lexsort([rows, cast[rows]])]
    known = is_dated & (np.floor(data.testing_dates) <= today)
    batch_of_test = pd.Index(batch_of_row[rows]).get_indexer(batch_of_row[row_of_test[known]])

    labels, specified = _classes(study, table, codes)
    batches = pd.DataFrame(
        {
            "batch": np.where(names == "", [f"row {row}" for row in table.rows], names),
            "mix": codes,
            "cast": cast,
            "class": labels,
            "specified": specified.on(specimen),
        }
    )
    # A row for each specimen may give the class only once.
    of_batch = batches[["class", "specified"]].replace("", np.nan).groupby(batch_of_row)
    batches[["class", "specified"]] = of_batch.transform("first").fillna({"class": ""})
    return Records(
        study,
        table.take_rows(rows),
        batches.iloc[rows].reset_index(drop=True),
        data.take(known),
        batch_of_test,
        today,
        _acceptance_age(study, data),
        specified.depends_on_shape,
        notes,
    )


def _column(table: Table, header: str) -> int:
    return table.locate([Variable(column=header)])[0]


def _texts(table: Table, header: str | None) -> np.ndarray:
    """Return a column's cells, each as that name was first spelled; all "" without a header."""
    if header is None:
        return np.full(len(table.rows), "", object)
    cells = table.cells[:, _column(table, header)]
    _, first, which = np.unique(keys_of(cells), return_index=True, return_inverse=True)
    return np.array([text_of(cell) for cell in cells[first]], object)[which]


def _positions(table: Table, rows: np.ndarray) -> np.ndarray:
    return pd.Index(table.rows).get_indexer(rows)


def _batches(
    study: Study, table: Table, names: np.ndarray, codes: np.ndarray, cast: np.ndarray
) -> np.ndarray:
    """Label each row's batch, as `read_levels` does for the rows that have a result."""
    if study.target.gives_age:
        unnamed = np.arange(len(names))
    else:
        columns = table.locate([item for item in study.inputs if item.defines_mix])
        unnamed = label_rows([codes, *(keys_of(table.cells[:, j]) for j in columns)])
    return label_batches(names, cast, codes, unnamed)


def _classes(study: Study, table: Table, codes: np.ndarray) -> tuple[np.ndarray, Specified]:
    """Return each row's class and its strengths, from the column of classes or the mix's code."""
    if study.strength_class:
        texts = _texts(table, study.strength_class)
        specified = specified_in_column(table, _column(table, study.strength_class), study.target)[
            0
        ]
    else:
        named = {code: parse_class(code) for code in set(codes)}
        # A code such as M30 may be a mere number, but C30/37 can only be a class.
        pairs = {code: own for code, own in named.items() if own and own.cylinder < own.cube}
        texts = np.full(len(codes), "", object)
        specified = Specified(*np.transpose([pairs.get(code, (np.nan, np.nan)) for code in codes]))
    # 'C30/37 XC4' and 'c30/37' are one class.
    is_pair = specified.cylinder < specified.cube
    labels = texts.copy()
    labels[is_pair] = [f"C{a:g}/{b:g}" for a, b in np.transpose(specified)[is_pair]]
    is_single = specified.cylinder == specified.cube
    labels[is_single] = (
        pd.Series(texts[is_single]).groupby(specified.cube[is_single]).transform("first")
    )
    return labels, specified


def _acceptance_age(study: Study, data: Dataset) -> float:
    """Return the age that the target's header names, or else 28 days."""
    if study.named_age is not None:
        return study.named_age * data.schema.age_unit
    return USUAL_TESTING_DAYS
