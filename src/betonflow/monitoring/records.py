"""A register, arranged by batch, as it stood at the end of one day."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from betonflow.config.study import Study, Variable
from betonflow.data.dataset import Dataset
from betonflow.data.groups import label_rows
from betonflow.data.levels import label_batches
from betonflow.data.register import USUAL_TESTING_DAYS
from betonflow.errors import UserError
from betonflow.monitoring.classes import read_classes
from betonflow.reading.dates import casting_days, date_in_words
from betonflow.reading.headers import expected_unit
from betonflow.reading.results import parse_result_header, with_bare_ages
from betonflow.reading.table import Table
from betonflow.reading.text import keys_of, rows_named, text_of
from betonflow.reading.vocabulary import bundled_vocabulary

# A test within this share of the age of acceptance counts as being of that age.
_SAME_AGE = 0.15
# In days: the least pause that sets the last dates apart, and the most that a date is out of turn.
_LEAST_PAUSE, _MOST_OUT_OF_TURN = 21, 75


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
    days : the age of each test.
    shape_note, is_shape_assumed : as in `Classes`.
    doubts : sentences on rows whose dates cannot be used, or look mistyped.
    """

    study: Study
    table: Table
    batches: pd.DataFrame
    data: Dataset
    batch_of_test: np.ndarray
    days: np.ndarray
    today: float
    age: float
    shape_note: str
    is_shape_assumed: bool
    doubts: list[str]

    @property
    def unit(self) -> str:
        return expected_unit(self.study.target)

    @property
    def known_on(self) -> np.ndarray:
        """The day on which each result became known."""
        return self.data.dates + self.days

    @cached_property
    def is_early(self) -> np.ndarray:
        return self.days < (1 - _SAME_AGE) * self.age

    @cached_property
    def acceptance_tests(self) -> np.ndarray:
        """The position of each batch's test at the age of acceptance, in the order of casting."""
        gaps = pd.Series(np.abs(self.days - self.age))
        near = gaps[gaps <= _SAME_AGE * self.age]
        return near.groupby(self.batch_of_test[near.index]).idxmin().to_numpy(int)


def records_of(study: Study, table: Table, data: Dataset, today: float | None) -> Records:
    """Arrange the tests `data` of a study's `table`. `today` is by default its latest date."""
    if not study.date or data.dates is None or np.isnan(data.dates).all():
        raise UserError(
            f"{table.origin} has no casting dates, which monitoring needs. If a column holds them, "
            "name it with --date."
        )
    cast = casting_days(table, _column(table, study.date))[0]
    names, codes = _texts(table, study.batch), _texts(table, study.group)
    row_of_test = pd.Index(table.rows).get_indexer(data.rows)
    batch_of_row, age = _batches(study, table, names, codes, cast), _acceptance_age(study, data)
    days = data.testing_dates - data.dates if study.age else np.full(len(data), age)
    known_on = np.floor(cast[row_of_test] + days)
    is_ahead = np.zeros(len(cast), bool)
    if today is None:
        is_ahead = _are_ahead(cast)
        today = float(np.nanmax([*cast[~is_ahead], *known_on[~is_ahead[row_of_test]]]))

    rows = np.unique(batch_of_row, return_index=True)[1]
    rows = rows[(cast[rows] <= today) & ~is_ahead[rows]]
    if not len(rows):
        raise UserError(f"{table.origin} has no batch that was cast by {date_in_words(today)}.")
    rows = rows[np.lexsort([rows, cast[rows]])]
    known = (known_on <= today) & ~is_ahead[row_of_test]
    batch_of_test = pd.Index(batch_of_row[rows]).get_indexer(batch_of_row[row_of_test[known]])

    classes = read_classes(study, table, codes)
    batches = pd.DataFrame(
        {
            "batch": np.where(names == "", [f"row {row}" for row in table.rows], names),
            "mix": codes,
            "cast": cast,
            "class": classes.labels,
            "specified": classes.specified,
        }
    )
    # A row for each specimen may give the class only once.
    of_batch = batches[["class", "specified"]].replace("", np.nan).groupby(batch_of_row)
    batches[["class", "specified"]] = of_batch.transform("first").fillna({"class": ""})
    doubtful = {
        "Left out for having no usable casting date": np.isnan(cast),
        "Left out for a casting date well after all the others": is_ahead,
        "Check a casting date that is months from those around it": _are_out_of_turn(cast)
        & ~is_ahead,
    }
    return Records(
        study,
        table.take_rows(rows),
        batches.iloc[rows].reset_index(drop=True),
        data.take(known),
        batch_of_test,
        days[known],
        today,
        age,
        classes.shape_note,
        classes.is_shape_assumed,
        [
            f"{text}: {rows_named(table.rows[which])}."
            for text, which in doubtful.items()
            if which.any()
        ],
    )


def _are_ahead(cast: np.ndarray) -> np.ndarray:
    """Mark the last one or two casting days if a long pause precedes them: a typo, or a booking."""
    days = np.unique(cast[np.isfinite(cast)])
    gaps = np.diff(days)
    longest_usual = (
        max(_LEAST_PAUSE, 2 * np.quantile(gaps[:-2], 0.95)) if len(gaps) > 10 else np.inf
    )
    ahead = days[1:][-2:][gaps[-2:] > longest_usual]
    return cast >= ahead.min(initial=np.inf)


def _are_out_of_turn(cast: np.ndarray) -> np.ndarray:
    """In a register that is kept in order of casting, mark the dates that are far out of it."""
    around = pd.Series(cast).rolling(15, min_periods=1, center=True)
    is_far = np.abs(cast - around.median().to_numpy()) > _MOST_OUT_OF_TURN
    return is_far & (is_far.mean() < 0.02)


def _column(table: Table, header: str) -> int:
    return table.locate([Variable(column=header)])[0]


def _texts(table: Table, header: str | None) -> np.ndarray:
    """Return a column's cells, each as that name was first spelled; all "" without a header."""
    if header is None:
        return np.full(len(table.rows), "", object)
    cells = table.cells[:, _column(table, header)]
    _, first, which = np.unique(keys_of(cells), return_index=True, return_inverse=True)
    return np.array([text_of(cell) for cell in cells[first]], object)[which]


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


def _acceptance_age(study: Study, data: Dataset) -> float:
    """Return the age in days that the target's header names, or else 28."""
    if study.named_age is not None:
        return study.named_age * data.schema.age_unit
    header = parse_result_header(study.target.column, bundled_vocabulary())
    return (None if study.age else with_bare_ages({0: header})[0].days) or USUAL_TESTING_DAYS
