"""Imputing, one-hot coding and scaling, as plain arrays that a saved model can hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Imputer:
    """Fills blanks with the training median, or a category's commonest level. Keeps the codes."""

    fill: np.ndarray

    @classmethod
    def learn(cls, X: np.ndarray, categorical: Sequence[int] = ()) -> Self:
        fill = np.zeros(X.shape[1])
        for j, column in enumerate(X.T):
            known = column[~np.isnan(column)]
            if len(known) and j in categorical:
                levels, counts = np.unique(known, return_counts=True)
                fill[j] = levels[counts.argmax()]
            elif len(known):
                fill[j] = np.median(known)
        return cls(fill)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(X), self.fill, X)


@dataclass(frozen=True)
class Encoding:
    """Imputes, standardises numbers (Eq. 1) and gives each level a 0/1 column, in no order.

    Output column k comes from input `origin[k]`; `level[k]` is its code, or NaN for a number.
    """

    imputer: Imputer
    origin: np.ndarray
    level: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def learn(cls, X: np.ndarray, categorical: Sequence[int] = ()) -> Self:
        imputer = Imputer.learn(X, categorical)
        columns = []
        for j, column in enumerate(imputer.transform(X).T):
            if j in categorical:
                columns += [(j, code, 0.0, 1.0) for code in np.unique(column)]
            else:
                columns.append((j, np.nan, column.mean(), scale_of(column)))
        origin, level, centre, scale = np.array(columns).T
        return cls(imputer, origin.astype(int), level, centre, scale)

    def transform(self, X: np.ndarray) -> np.ndarray:
        values = self.imputer.transform(X)[:, self.origin]
        numbers = (values - self.centre) / self.scale
        return np.where(np.isnan(self.level), numbers, values == self.level)


def scale_of(values: np.ndarray) -> float:
    """The standard deviation to divide by: 1 for a constant, whose own is rounding noise."""
    return float(values.std()) if np.ptp(values) > 0 else 1.0
