"""Splits of the data into training and test rows. They are the same for every model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from betonflow.data.dataset import Dataset
from betonflow.data.folds import assign_folds

# A protocol is a way of cross-validating: it holds out rows, whole mixes or whole sources.
# They are listed from the most lenient to the strictest.
PROTOCOL_NAMES = {
    "random_rows": "Random rows",
    "new_groups": "New mixes",
    "new_sources": "New sources",
}
PROTOCOLS = tuple(PROTOCOL_NAMES)
NEVER_HELD_OUT = -1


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
        row of the file always stay together.
        """
        if self.kind in PROTOCOLS:
            assert folds is not None
            return assign_folds(units(data, self.kind), folds, self.seed)
        rows, row_of_test = np.unique(data.rows, return_inverse=True)
        fold_of = np.full(len(rows), NEVER_HELD_OUT)
        if self.train_fraction:
            training = min(round(self.train_fraction * len(rows)), len(rows) - 2)
            fold_of[np.random.default_rng(self.seed).permutation(len(rows))[training:]] = 0
        return fold_of[row_of_test]

    def train_test(self, data: Dataset, fold_of: ArrayLike) -> tuple[Dataset, Dataset]:
        """Return the training rows and the test rows, given the result of `assign_rows`."""
        held_out = np.asarray(fold_of) == (self.index if self.kind in PROTOCOLS else 0)
        return data.take(~held_out), data.take(held_out)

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
    """Return each test's label for the unit that a protocol holds out: row, mix or source."""
    if protocol == "new_sources":
        assert data.sources is not None
        return data.sources
    return data.groups if protocol == "new_groups" else data.rows


def protocols(data: Dataset) -> tuple[str, ...]:
    """Return the protocols that the data supports, the strictest last."""
    if data.sources is not None:
        # The outer and the inner fold each hold out a source. Even if those are the two largest,
        # some rows must remain for training.
        sizes = np.sort(np.unique(data.sources, return_counts=True)[1])
        if sizes[:-2].sum() >= 5:
            return PROTOCOLS
    return PROTOCOLS[:2]


def fold_table(data: Dataset, split: Split, folds: int | None) -> pd.DataFrame:
    """Return each test's row number and the fold in which it is held out."""
    return pd.DataFrame({"row": data.rows, "fold": split.assign_rows(data, folds)})
