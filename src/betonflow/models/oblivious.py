"""CatBoost's oblivious (symmetric) trees as plain arrays, which predict without CatBoost."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from betonflow.models.kernel import row_blocks

_FLOAT32_MAX = np.finfo(np.float32).max


@dataclass(frozen=True)
class ObliviousTrees:
    """An ensemble of oblivious trees, in which all nodes at one depth share the same split.

    The prediction is `start` plus one leaf value from each tree. `features` and `borders` have
    shape (trees, depth). Bit d of a leaf's index is 1 if the feature at depth d, in single
    precision, is above the border at that depth.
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
        """Extract the trees of a fitted CatBoost model."""
        with TemporaryDirectory() as folder:
            booster.save_model(str(file := Path(folder, "trees.json")), format="json")
            model = json.loads(file.read_bytes())
        trees = model["oblivious_trees"]
        scale, (start,) = model["scale_and_bias"]
        depth = max(1, *(len(tree["splits"] or ()) for tree in trees))
        features = np.zeros((len(trees), depth), np.int32)
        # A shallower tree is padded with borders that no value exceeds.
        borders = np.full(features.shape, _FLOAT32_MAX, np.float32)
        leaves = np.zeros((len(trees), 2**depth))
        for t, tree in enumerate(trees):
            leaves[t, : len(tree["leaf_values"])] = tree["leaf_values"]
            for d, split in enumerate(tree["splits"] or ()):
                features[t, d], borders[t, d] = split["float_feature_index"], split["border"]
        return cls(features, borders, scale * leaves, float(start))

    @classmethod
    def weighted_sum(cls, parts: Sequence["ObliviousTrees"], weights: Sequence[float]) -> Self:
        """Return one ensemble that predicts the weighted sum of the predictions of `parts`."""
        depth = max(part.features.shape[1] for part in parts)

        def pad_and_stack(arrays: list[np.ndarray], width: int, fill: float = 0) -> np.ndarray:
            pads = [((0, 0), (0, width - array.shape[1])) for array in arrays]
            return np.vstack(
                [np.pad(a, p, constant_values=fill) for a, p in zip(arrays, pads, strict=True)]
            )

        return cls(
            pad_and_stack([part.features for part in parts], depth),
            pad_and_stack([part.borders for part in parts], depth, float(_FLOAT32_MAX)),
            pad_and_stack(
                [w * part.leaves for part, w in zip(parts, weights, strict=True)], 2**depth
            ),
            float(np.dot([part.start for part in parts], weights)),
        )

    def predict(self, X: np.ndarray) -> np.ndarray:
        total = np.empty(len(X))
        trees = np.arange(len(self.leaves))[:, None]
        for block in row_blocks(len(X), len(trees)):
            indices = leaf_indices(self.features, self.borders, X[block])
            total[block] = self.leaves[trees, indices].sum(axis=0)
        return total + self.start


def leaf_indices(features: np.ndarray, borders: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return the index of the leaf that each row reaches in each tree, shape (trees, rows)."""
    columns = np.clip(X, -_FLOAT32_MAX, _FLOAT32_MAX).T.astype(np.float32, order="C")
    indices = np.zeros((len(features), len(X)), np.uint16)
    for d in reversed(range(features.shape[1])):
        indices += indices  # Shift left by one bit.
        indices += columns[features[:, d]] > borders[:, d, None]
    return indices
