"""Fitted tree-based models as plain arrays, which predict without scikit-learn."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from betonflow.models.encoding import Imputer
from betonflow.models.kernel import row_blocks


class Predictor(Protocol):
    def predict(self, X: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Forest:
    """An ensemble of binary trees, which predicts (`start` + the sum of leaf values) / `divisor`.

    The nodes of all trees are numbered together, and each tree begins at one of `roots`. A row goes
    to the node `left` if its `feature` is at most `threshold`, and otherwise to `right`. At a leaf,
    `feature` is −1.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    start: float
    divisor: float

    def __post_init__(self) -> None:
        nodes = len(self.feature)
        columns = (self.feature, self.threshold, self.left, self.right, self.value)
        if any(column.shape != (nodes,) for column in columns):
            raise ValueError("a forest's arrays differ in length")
        inner = np.flatnonzero(self.feature >= 0)
        children = (self.left[inner], self.right[inner])
        # Each node must be a root or have one parent, with a lower number. That rules out cycles.
        reached = np.sort(np.concatenate([self.roots, *children]))
        forward = all((child > inner).all() for child in children)
        if not (forward and np.array_equal(reached, np.arange(nodes))):
            raise ValueError("a forest's nodes do not form trees")

    @classmethod
    def gather(
        cls, trees: list[Any], *, weight: float = 1, start: float = 0, divisor: float = 1
    ) -> Self:
        """Collect fitted scikit-learn regression trees, multiplying their leaves by `weight`."""
        sizes = np.array([tree.tree_.node_count for tree in trees])
        roots = sizes.cumsum() - sizes
        feature, threshold, left, right, value = (
            np.concatenate([getattr(tree.tree_, name).ravel() for tree in trees])
            for name in ("feature", "threshold", "children_left", "children_right", "value")
        )
        leaf = left < 0
        offset = roots.repeat(sizes)
        return cls(
            roots.astype(np.int32),
            np.where(leaf, -1, feature).astype(np.int32),
            np.where(leaf, 0, threshold),
            np.where(leaf, -1, left + offset).astype(np.int32),
            np.where(leaf, -1, right + offset).astype(np.int32),
            np.where(leaf, weight * value, 0),
            float(start),
            float(divisor),
        )

    def predict(self, X: np.ndarray) -> np.ndarray:
        total = np.full(len(X), self.start, float)
        for block in row_blocks(len(X), len(self.roots)):
            # Compare in single precision and add tree by tree, as scikit-learn does. The sum then
            # matches to the last bit, which matters when a combiner's trees split on it.
            for values in self.value[self._leaves(X[block].astype(np.float32))]:
                total[block] += values
        return total / self.divisor

    def _leaves(self, X: np.ndarray) -> np.ndarray:
        """Return the leaf that each row reaches in each tree, shape (trees, rows)."""
        nodes = self.roots.astype(np.intp).repeat(len(X))
        active = np.flatnonzero(self.feature[nodes] >= 0)
        while len(active):
            current = nodes[active]
            below = X[active % len(X), self.feature[current]] <= self.threshold[current]
            nodes[active] = current = np.where(below, self.left[current], self.right[current])
            active = active[self.feature[current] >= 0]
        return nodes.reshape(len(self.roots), len(X))


@dataclass(frozen=True)
class Imputed:
    """A `Forest` or `ObliviousTrees` whose inputs are imputed first."""

    imputer: Imputer
    ensemble: Predictor

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.ensemble.predict(self.imputer.transform(X))


@dataclass(frozen=True)
class Fusion:
    """A base model plus a correction from learners that were fitted to its residuals.

    The correction is the `combiner`'s prediction from the learners' outputs or, if there is no
    combiner, their sum.
    """

    base: Predictor
    imputer: Imputer
    learners: tuple[Predictor, ...]
    combiner: Predictor | None

    def corrections(self, X: np.ndarray) -> np.ndarray:
        """Return each learner's predicted residual, shape (rows, learners)."""
        imputed = self.imputer.transform(X)
        outputs = [learner.predict(imputed) for learner in self.learners]
        return np.reshape(outputs, (len(outputs), len(X))).T

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.combiner is None:
            return self.base.predict(X) + self.corrections(X).sum(axis=1)
        return self.base.predict(X) + self.combiner.predict(self.corrections(X))
