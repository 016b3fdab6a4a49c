"""Detecting cases that are outside the tested range of an input, or far from every tested mix."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from betonflow.data.folds import sample_rows
from betonflow.models.encoding import Encoding
from betonflow.models.kernel import row_blocks, squared_distances

if TYPE_CHECKING:
    from betonflow.data.dataset import Dataset

FAR_QUANTILE = 0.95
MAX_MIXES = 10_000


@dataclass(frozen=True)
class ApplicabilityDomain:
    """The region of the inputs that the training rows cover.

    Attributes
    ----------
    low, high : the tested range of each input.
    tested_levels : a row (input, code) for each level of a category that was tested.
    mix : the positions of the inputs that define a mix.
    encoding, mixes : the encoding of those inputs, and the distinct tested mixes in it.
    reach : the 95% quantile of the distance from a tested mix to the nearest one in another group.
    """

    low: np.ndarray
    high: np.ndarray
    tested_levels: np.ndarray
    mix: np.ndarray
    encoding: Encoding
    mixes: np.ndarray
    reach: float

    @classmethod
    def learn(cls, train: Dataset, seed: int = 0) -> Self:
        X, schema = train.X, train.schema
        levels = [(j, code) for j in schema.categorical for code in np.unique(X[:, j])]
        levels = [(j, code) for j, code in levels if not np.isnan(code)]
        mix = np.array(schema.mix or range(X.shape[1]))
        categorical = np.flatnonzero(np.isin(mix, schema.categorical)).tolist()
        encoding = Encoding.learn(X[:, mix], categorical)
        distinct = np.unique(encoding.imputer.transform(X[:, mix]), axis=0, return_index=True)[1]
        kept = distinct[sample_rows(len(distinct), MAX_MIXES, seed)]
        mixes, groups = encoding.transform(X[kept][:, mix]), train.groups[kept]
        neighbour_distances = np.empty(len(mixes))
        for block in row_blocks(len(mixes), len(mixes)):
            squares = squared_distances(mixes[block], mixes)
            squares[groups[block, None] == groups] = np.inf
            neighbour_distances[block] = np.sqrt(squares.min(axis=1))
        reach = float(np.quantile(np.nan_to_num(neighbour_distances, posinf=0), FAR_QUANTILE))
        low, high = np.fmin.reduce(X), np.fmax.reduce(X)
        return cls(low, high, np.reshape(levels, (-1, 2)), mix, encoding, mixes, reach)

    def widened(self, X: np.ndarray) -> Self:
        """Return the domain extended to include the rows `X`. The `reach` stays the same."""
        categorical = np.unique(self.tested_levels[:, 0]).astype(int)
        levels = [(j, code) for j in categorical for code in X[:, j] if not np.isnan(code)]
        return replace(
            self,
            low=np.fmin.reduce([self.low, *X]),
            high=np.fmax.reduce([self.high, *X]),
            tested_levels=np.unique(np.vstack([self.tested_levels, *levels]), axis=0),
            mixes=np.unique(
                np.vstack([self.mixes, self.encoding.transform(X[:, self.mix])]), axis=0
            ),
        )

    def outside(self, X: np.ndarray) -> np.ndarray:
        """Return, for each cell, whether it is outside its input's range or an untested level."""
        outside = (self.low > X) | (self.high < X)
        inputs, codes = self.tested_levels.T
        for j in np.unique(inputs).astype(int):
            outside[:, j] = ~np.isin(X[:, j], codes[inputs == j]) & ~np.isnan(X[:, j])
        return outside

    def nearest(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's distance to the nearest tested mix, and the input that differs most."""
        distance, most_different = np.empty(len(X)), np.empty(len(X), int)
        for block in row_blocks(len(X), len(self.mixes)):
            cases = self.encoding.transform(X[block][:, self.mix])
            gaps = cases - self.mixes[squared_distances(cases, self.mixes).argmin(axis=1)]
            distance[block] = np.linalg.norm(gaps, axis=1)
            most_different[block] = self.mix[self.encoding.origin[np.abs(gaps).argmax(axis=1)]]
        return distance, most_different

    def far(self, distance: np.ndarray) -> np.ndarray:
        """Return whether each distance from `nearest` is beyond the `reach`."""
        # With categorical inputs, many distances equal the reach exactly. The margin keeps rounding
        # errors from flagging those.
        return distance > self.reach + 1e-6
