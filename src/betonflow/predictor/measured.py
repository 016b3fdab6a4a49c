"""Measured rows that a saved model keeps, recognises or is given."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class KeptTests:
    X: np.ndarray
    y: np.ndarray

    def take(self, which: np.ndarray) -> Self:
        return type(self)(self.X[which], self.y[which])

    def digests(self) -> np.ndarray:
        """A number for each, which is the same for a copy of it to six digits."""
        values = np.nan_to_num(np.column_stack([self.X, self.y]), nan=-np.pi)
        scale = 10.0 ** np.floor(np.log10(np.abs(values) + (values == 0)))
        words = (np.round(values / scale, 5) * scale + 0.0).astype(np.float32).view(np.uint32)
        digests = np.zeros(len(words), np.uint64)
        for column in words.T:
            digests = (digests ^ column) * np.uint64(0x9E3779B97F4A7C15)
            digests ^= digests >> np.uint64(29)
        return digests

    def among(self, digests: np.ndarray) -> np.ndarray:
        """Which are copies of tests with these digests.

        A recipe that is cast daily repeats a result by chance. So where it also has results that
        are new, a copy must stand between the same neighbours, unless all the others are here too.
        """
        own = pd.Series(self.digests())
        equal = own.groupby(own).cumcount() < own.map(pd.Series(digests).value_counts()).fillna(0)
        if equal.sum() == len(digests):
            return equal.to_numpy()
        alone = equal.groupby(KeptTests(self.X, 0 * self.y).digests()).transform("all").to_numpy()
        starts = np.flatnonzero(np.isin(_triples(own.to_numpy()), _triples(digests)))
        return alone | np.isin(np.arange(len(own)), starts[:, None] + np.arange(3))


def _triples(digests: np.ndarray) -> np.ndarray:
    return digests[:-2] + np.uint64(3) * digests[1:-1] + np.uint64(7) * digests[2:]
