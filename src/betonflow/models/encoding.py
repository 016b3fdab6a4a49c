"""Imputation, one-hot encoding and scaling, as plain arrays that a saved model can hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Imputer:
    """Fills blanks with the column's training median, or with a category's commonest level.

    Categories remain numeric codes. A column that was entirely blank is filled with 0.
    """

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
    """Imputes blanks, standardises numeric inputs and one-hot encodes categories.

    The standardisation is Eq. 1 of the compressive-strength paper. Output column k comes from the
    input `origin[k]`. `level[k]` is the category code that it indicates, or NaN if it is numeric.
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
        standardised = (values - self.centre) / self.scale
        return np.where(np.isnan(self.level), standardised, values == self.level)


def scale_of(values: np.ndarray) -> float:
    """Return the standard deviation, or 1 if the values are constant and it is unsafe to divide."""
    return float(values.std()) if np.ptp(values) > 0 else 1.0
