"""A fitted blend as plain arrays and one CatBoost model: all that a saved file holds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from betonflow.models.blend.features import Features, distinct_rows
from betonflow.models.encoding import Encoding
from betonflow.models.kernel import row_blocks, squared_distances

if TYPE_CHECKING:
    from catboost import CatBoost

_CELLS_AT_ONCE = 4_000_000


def matern(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Matérn 3/2 correlation (1 + r) exp(−r), with r = √3 |a − b|, and its factor exp(−r)."""
    r = squared_distances(A, B)
    # Smaller correlations change nothing, and subnormal ones slow the factorisation.
    np.sqrt(np.minimum(3 * r, 2500, out=r), out=r)
    decay = np.exp(-r)
    r += 1
    r *= decay
    return r, decay


def weighted_mean(process: np.ndarray, trees: np.ndarray, process_weight: float) -> np.ndarray:
    return process_weight * process + (1 - process_weight) * trees


@dataclass(frozen=True)
class Process:
    """A Gaussian process's mean at the age knots, as a sum of terms over the training mixes.

    `lengths` has shape (terms, encoded columns), and `weights` (terms, training mixes, knots).
    """

    encoding: Encoding
    support: np.ndarray
    lengths: np.ndarray
    weights: np.ndarray

    def curves(self, mixes: np.ndarray) -> np.ndarray:
        curves = np.zeros((len(mixes), self.weights.shape[2]))
        for lengths, weights in zip(self.lengths, self.weights, strict=True):
            support = self.support / lengths
            for block in row_blocks(len(mixes), len(support)):
                points = self.encoding.transform(mixes[block]) / lengths
                curves[block] += matern(points, support)[0] @ weights
        return curves


@dataclass(frozen=True)
class Trees:
    """CatBoost on a mix's features and its log age."""

    booster: "CatBoost"
    knots: np.ndarray

    def curves(self, mixes: np.ndarray) -> np.ndarray:
        curves = np.empty((len(mixes), len(self.knots)))
        step = max(1, _CELLS_AT_ONCE // (len(self.knots) * (mixes.shape[1] + 1)))
        for start in range(0, len(mixes), step):
            block = mixes[start : start + step]
            cases = np.empty((len(block) * len(self.knots), block.shape[1] + 1), np.float32, "F")
            cases[:, :-1] = np.repeat(block, len(self.knots), axis=0)
            cases[:, -1] = np.tile(self.knots, len(block))
            predicted = self.booster.predict(cases, thread_count=1)
            curves[start : start + step] = predicted.reshape(len(block), -1)
        return curves


@dataclass(frozen=True)
class TargetScale:
    """The members learn (y^(1/power) − centre) / scale. No root is predicted below `floor`."""

    power: int
    centre: float
    scale: float
    floor: float

    def transform(self, y: np.ndarray) -> np.ndarray:
        return (y ** (1 / self.power) - self.centre) / self.scale

    def restore(self, values: np.ndarray) -> np.ndarray:
        roots = values * self.scale + self.centre
        return roots if self.power == 1 else np.maximum(roots, self.floor) ** self.power


@dataclass(frozen=True)
class Blend:
    """The weighted mean of two members' curves of strength against age, made non-decreasing."""

    features: Features
    target: TargetScale
    process: Process
    trees: Trees
    process_weight: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Predict from raw inputs, shape (n_samples, n_features), with NaN for blanks."""
        X = np.asarray(X, float)
        predicted = np.empty(len(X))
        step = max(1, _CELLS_AT_ONCE // max(X.shape[1], 32))
        for start in range(0, len(X), step):
            rows, ages = self.features.transform(X[start : start + step])
            mixes, mix_of_row = distinct_rows(rows)
            members = self.process.curves(mixes), self.trees.curves(mixes)
            curves = weighted_mean(*members, self.process_weight)
            predicted[start : start + step] = self.features.age.read(curves, mix_of_row, ages)
        return self.target.restore(predicted)
