"""Finding the mix code, the batch and the casting date in a table of new cases or tests."""

import numpy as np

from betonflow.config.study import Labelling
from betonflow.reading.dates import read_dates
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.quantities import names_casting_date, names_label
from betonflow.reading.text import keys_of


def label_column(finder: ColumnFinder, name: str, header: str | None) -> int | None:
    """Return the column of the "mix", "batch" or "specimen", which has `header` in the study."""

    def fits(j: int) -> bool:
        meaning = finder.meaning(j)
        is_date = finder.holds_dates(j, lambda _: True)
        # A sample is a batch's, and its specimens are cubes or cylinders.
        is_sample = meaning.says("sample")
        return names_label(meaning, name) and not (finder.table.unit(j) or is_date or is_sample)

    return finder.label(name, header, fits)


def label_keys(finder: ColumnFinder, name: str, header: str | None) -> np.ndarray:
    """Return each row's label in the form of `key_of`, or "" where it has none."""
    column, table = label_column(finder, name, header), finder.table
    return (
        np.full(len(table.rows), "", object) if column is None else keys_of(table.cells[:, column])
    )


def casting_dates(finder: ColumnFinder, labelling: Labelling) -> np.ndarray:
    """Return each row's casting date in days since 1970, or NaN where it has none."""
    table, everything = finder.table, range(len(finder.table.headers))
    # These columns may have been used already, to give the age.
    named = [j for j in everything if finder.holds_dates(j, names_casting_date)]
    named = named or [j for j in everything if finder.holds_dates(j, lambda own: own.only("date"))]
    header = (
        labelling.date
        if labelling.date in table.headers or len(named) != 1
        else table.headers[named[0]]
    )
    if (column := finder.label("date", header, named.__contains__)) is None:
        return np.full(len(table.rows), np.nan)
    return read_dates(table, [column], usual=labelling.dates).days[:, 0]
