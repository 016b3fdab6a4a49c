"""CatBoost's symmetric trees as plain arrays, so that they predict without it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from betonflow.models.kernel import row_blocks

_NEVER = np.finfo(np.float32).max


@dataclass(frozen=True)
class ObliviousTrees:
    """`start` plus a leaf of each tree. Every level of a tree asks one question of all cases.

    `features` and `borders` have shape (trees, depth). Bit d of the leaf's number says whether
    that feature, in single precision, is above that border.
    """

    features: np.ndarray
    borders: np.ndarray
    leaves: np.ndarray
    start: float

    def __post_init__(self) -> None:
        trees, depth = self.features.shape
        if self.borders.shape != (trees, depth) or self.leaves.shape != (trees, 2**depth):
            raise ValueError("its trees' arrays differ in length")

    @classmethod
    def of(cls, booster: Any) -> Self:
        with TemporaryDirectory() as folder:
            booster.save_model(str(file := Path(folder, "trees.json")), format="json")
            model = json.loads(file.read_bytes())
        trees, (scale, (start,)) = model["oblivious_trees"], model["scale_and_bias"]
        depth = max(1, *(len(tree["splits"] or ()) for tree in trees))
        features = np.zeros((len(trees), depth), np.int32)
        borders = np.full(features.shape, _NEVER, np.float32)
        leaves = np.zeros((len(trees), 2**depth))
        for t, tree in enumerate(trees):
            leaves[t, : len(tree["leaf_values"])] = tree["leaf_values"]
            for d, split in enumerate(tree["splits"] or ()):
                features[t, d], borders[t, d] = split["float_feature_index"], split["border"]
        return cls(features, borders, scale * leaves, float(start))

    @classmethod
    def weighted(cls, parts: Sequence["ObliviousTrees"], weights: Sequence[float]) -> Self:
        """The weighted sum, as one ensemble."""
        depth = max(part.features.shape[1] for part in parts)

        def joined(arrays: list[np.ndarray], width: int, fill: float = 0) -> np.ndarray:
            pads = [((0, 0), (0, width - array.shape[1])) for array in arrays]
            return np.vstack(
                [np.pad(a, p, constant_values=fill) for a, p in zip(arrays, pads, strict=True)]
            )

        return cls(
            joined([part.features for part in parts], depth),
            joined([part.borders for part in parts], depth, float(_NEVER)),
            joined([w * part.leaves for part, w in zip(parts, weights, strict=True)], 2**depth),
            float(np.dot([part.start for part in parts], weights)),
        )

    def predict(self, X: np.ndarray) -> np.ndarray:
        total, trees = np.empty(len(X)), np.arange(len(self.leaves))[:, None]
        for block in row_blocks(len(X), len(trees)):
            total[block] = self.leaves[
                trees, leaf_numbers(self.features, self.borders, X[block])
            ].sum(axis=0)
        return total + self.start


def leaf_numbers(features: np.ndarray, borders: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Shape (trees, cases)."""
    columns = np.clip(X, -_NEVER, _NEVER).T.astype(np.float32, order="C")
    numbers = np.zeros((len(features), len(X)), np.uint16)
    for d in reversed(range(features.shape[1])):
        numbers += numbers
        numbers += columns[features[:, d]] > borders[:, d, None]
    return numbers
