"""Which rows a fit learns from and which it is scored on. No split depends on a model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from betonflow.data.dataset import Dataset
from betonflow.data.folds import assign_folds

# From the most lenient to the strictest.
PROTOCOL_NAMES = {
    "random_rows": "Random rows",
    "new_groups": "New mixes",
    "new_sources": "New sources",
}
PROTOCOLS = tuple(PROTOCOL_NAMES)
NEVER_HELD_OUT = -1


@dataclass(frozen=True)
class Split:
    """A "holdout", one fold of a protocol, or "all" rows.

    Splits with one `scheme` share a stored file. Within it, `index` is the fold or, for a
    holdout, counts repeats of a search on the same rows.
    """

    kind: str
    seed: int
    train_fraction: float | None = None
    index: int = 0

    @property
    def scheme(self) -> str:
        parts = (self.kind, self.train_fraction, self.seed)
        return "-".join(str(part) for part in parts if part is not None)

    def __str__(self) -> str:
        """The folder of its fits."""
        return f"{self.scheme}/{self.index}"

    @property
    def shares(self) -> str:
        """A holdout's percentages of training and test rows."""
        share = round(100 * (self.train_fraction or 1))
        return f"{share}/{100 - share}"

    @classmethod
    def parse(cls, scheme: str, index: int | str = 0) -> Self:
        kind, *fraction, seed = scheme.split("-")
        return cls(kind, int(seed), float(fraction[0]) if fraction else None, int(index))

    @property
    def model_seed(self) -> int:
        return self.seed + self.index

    def assign_rows(self, data: Dataset, folds: int | None = None) -> np.ndarray:
        """The fold in which each row is held out. A holdout's test rows are fold 0."""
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
        """The training rows and the test rows."""
        held_out = np.asarray(fold_of) == (self.index if self.kind in PROTOCOLS else 0)
        return data.take(~held_out), data.take(held_out)

    def inner_groups(self, train: Dataset) -> np.ndarray | None:
        """What folds inside the training rows keep whole. A holdout keeps only a row's ages."""
        protocol = protocols(train)[-1] if self.kind == "all" else self.kind
        labels = units(train, protocol)
        return None if labels is train.rows and np.diff(labels).all() else labels


def units(data: Dataset, protocol: str) -> np.ndarray:
    """Each row's label among the things that a protocol deals into folds."""
    if protocol == "new_sources":
        assert data.sources is not None
        return data.sources
    return data.groups if protocol == "new_groups" else data.rows


def protocols(data: Dataset) -> tuple[str, ...]:
    """The protocols that the data supports, the strictest last."""
    if data.sources is not None:
        # An outer and an inner fold each take a source away, and rows must be left to learn from.
        sizes = np.sort(np.unique(data.sources, return_counts=True)[1])
        if sizes[:-2].sum() >= 5:
            return PROTOCOLS
    return PROTOCOLS[:2]


def fold_table(data: Dataset, split: Split, folds: int | None) -> pd.DataFrame:
    return pd.DataFrame({"row": data.rows, "fold": split.assign_rows(data, folds)})
