"""Splits of the data into training and test rows. They are the same for every model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from betonflow.data.dataset import Dataset
from betonflow.data.folds import assign_folds

# A protocol is a way of cross-validating: it holds out rows, later batches, mixes or sources.
# They are listed from the most lenient to the strictest.
PROTOCOL_NAMES = {
    "random_rows": "Random rows",
    "later_batches": "Later batches",
    "new_groups": "New mixes",
    "new_sources": "New sources",
}
PROTOCOLS = tuple(PROTOCOL_NAMES)
NEVER_HELD_OUT = -1
# The fewest mixes on which an error for new mixes is measured.
MIN_GROUPS = 10
# `later_batches` only trains on this first share of the batches, and needs this many of them.
_EARLIEST_SHARE, _FEWEST_EARLY_BATCHES = 0.4, 10


@dataclass(frozen=True)
class Split:
    """Identifies one split into training and test rows.

    `kind` is "holdout" (one random split), the name of a protocol (one of its folds), or "all"
    (every row is a training row). For a protocol, `index` is the fold. For a holdout, it numbers
    the repeats of a search on the same rows.
    """

    kind: str
    seed: int
    train_fraction: float | None = None
    index: int = 0

    @property
    def scheme(self) -> str:
        """The split's name without its index. Splits of one scheme share a file of folds."""
        parts = (self.kind, self.train_fraction, self.seed)
        return "-".join(str(part) for part in parts if part is not None)

    def __str__(self) -> str:
        """Return the name of the folder that holds the fits on this split."""
        return f"{self.scheme}/{self.index}"

    @property
    def shares(self) -> str:
        """A holdout's percentages of training and test rows, such as "90/10"."""
        share = round(100 * (self.train_fraction or 1))
        return f"{share}/{100 - share}"

    @classmethod
    def parse(cls, scheme: str, index: int | str = 0) -> Self:
        """Build a split from the `scheme` and `index` wildcards of a path."""
        kind, *fraction, seed = scheme.split("-")
        return cls(kind, int(seed), float(fraction[0]) if fraction else None, int(index))

    @property
    def model_seed(self) -> int:
        return self.seed + self.index

    def assign_rows(self, data: Dataset, folds: int | None = None) -> np.ndarray:
        """Return the fold in which each test is held out.

        A holdout's test rows get 0, and its training rows get `NEVER_HELD_OUT`. Tests from the same
        row of the file, or from the same batch, always stay together.
        """
        if self.kind in PROTOCOLS:
            assert folds is not None
            if self.kind == "later_batches":
                return _folds_in_time(data, folds)
            return assign_folds(units(data, self.kind), folds, self.seed)
        rows, row_of_test = np.unique(units(data, "random_rows"), return_inverse=True)
        fold_of = np.full(len(rows), NEVER_HELD_OUT)
        if self.train_fraction:
            training = min(round(self.train_fraction * len(rows)), len(rows) - 2)
            fold_of[np.random.default_rng(self.seed).permutation(len(rows))[training:]] = 0
        return fold_of[row_of_test]

    def train_test(self, data: Dataset, fold_of: ArrayLike) -> tuple[Dataset, Dataset]:
        """Return the training rows and the test rows, given the result of `assign_rows`."""
        held_out = np.asarray(fold_of) == (self.index if self.kind in PROTOCOLS else 0)
        test = data.take(held_out)
        if self.kind == "later_batches":
            assert test.dates is not None
            return data.take(known_before(data, test.dates.min())), test
        return data.take(~held_out), test

    def inner_groups(self, train: Dataset) -> np.ndarray | None:
        """Return the groups that cross-validation within the training rows must keep together.

        A fold uses the groups of its protocol, and "all" those of the strictest protocol. A holdout
        only keeps together the tests from one row of the file. None means that every test may be
        assigned independently.
        """
        protocol = protocols(train)[-1] if self.kind == "all" else self.kind
        labels = units(train, protocol)
        return None if labels is train.rows and np.diff(labels).all() else labels


def units(data: Dataset, protocol: str) -> np.ndarray:
    """Label each test by the unit that a protocol holds out: its row, batch, mix or source."""
    if protocol == "new_sources":
        assert data.sources is not None
        return data.sources
    if data.batches is None:
        return data.groups if protocol == "new_groups" else data.rows
    return _ranked(data.groups if protocol == "new_groups" else data.batches, data)


def _ranked(labels: np.ndarray, data: Dataset) -> np.ndarray:
    """Number the labels by their tests' values, so that the order of the rows is immaterial."""
    _, label_of_test, counts = np.unique(labels, return_inverse=True, return_counts=True)
    columns = np.nan_to_num([np.nansum(data.X, axis=1), data.testing_dates, data.y])
    means = [(np.bincount(label_of_test, values) / counts).round(6) for values in columns]
    return np.lexsort(means).argsort()[label_of_test]


def protocols(data: Dataset) -> tuple[str, ...]:
    """Return the protocols that the data supports, the strictest last."""
    found = ["random_rows"]
    if data.register and (_folds_in_time(data, 1) == 0).any():
        found.append("later_batches")
    has_few_mixes = data.schema.only_codes or len(np.unique(data.groups)) < MIN_GROUPS
    if data.register and has_few_mixes:
        return tuple(found)
    found.append("new_groups")
    if data.sources is not None:
        # The outer and the inner fold each hold out a source. Even if those are the two largest,
        # some rows must remain for training.
        sizes = np.sort(np.unique(data.sources, return_counts=True)[1])
        if sizes[:-2].sum() >= 5:
            found.append("new_sources")
    return tuple(found)


def known_before(data: Dataset, day: float) -> np.ndarray:
    """Return a mask of the results that were known before a batch was cast on this day."""
    return data.testing_dates < day


def _folds_in_time(data: Dataset, folds: int) -> np.ndarray:
    """Cut the later casting dates into periods with equally many dates, one for each fold.

    A period holds out only the mixes that had a result by its start.
    """
    dates, batches, fold_of = data.dates, data.batches, np.full(len(data), NEVER_HELD_OUT)
    if dates is None:
        return fold_of
    days = np.unique(dates[np.isfinite(dates)])
    later = days[int(_EARLIEST_SHARE * len(days)) :]
    first_known = np.sort(pd.Series(data.testing_dates).groupby(batches).min().to_numpy())
    later = later[later > first_known[:_FEWEST_EARLY_BATCHES][-1]]
    if not len(later):
        return fold_of
    # Periods start on days that have a mix which was known from the start, so that none is empty.
    known_at_first = np.isin(data.groups, data.groups[known_before(data, later[0])])
    anchors = np.intersect1d(later, dates[known_at_first])
    if len(anchors) < MIN_GROUPS:
        return fold_of
    for fold, period in enumerate(np.array_split(anchors, folds)):
        is_known_mix = np.isin(data.groups, data.groups[known_before(data, period[0])])
        fold_of[(dates >= period[0]) & is_known_mix] = fold
    return fold_of


def fold_table(data: Dataset, split: Split, folds: int | None) -> pd.DataFrame:
    """Return each test's row number and the fold in which it is held out."""
    return pd.DataFrame({"row": data.rows, "fold": split.assign_rows(data, folds)})
