"""What a search needs to know about a kind of tree ensemble."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from betonflow.tuning.search import Range

TREE_COUNTS = Range(10, 100, 1)
Rows = tuple[np.ndarray, np.ndarray]
StagedErrors = Callable[..., np.ndarray]


@dataclass(frozen=True)
class Learner:
    """The search space of a tree ensemble, and the function that scores its settings.

    The last parameter of `space` must be `n_estimators`. A combination of the other parameters,
    such as the depth and the learning rate, is called a shape.

    `scorer(train, held_out)` returns a function of `(seed, **parameters)`, which fits once and
    returns the held-out RMSE of the first 1, 2, … `n_estimators` trees. Each equals the RMSE of a
    separate fit of that size.
    """

    space: dict[str, Range]
    scorer: Callable[[Rows, Rows], StagedErrors]

    def shapes(self) -> list[tuple[float, ...]]:
        """Return every allowed combination of the parameters other than `n_estimators`."""
        *ranges, _ = self.space.values()
        values = [np.arange(r.low, r.high + r.step / 2, r.step).round(12).tolist() for r in ranges]
        return list(product(*values))

    def parameters(self, point: np.ndarray) -> dict[str, float]:
        """Convert a point of the space to keyword arguments, with integer parameters as `int`."""
        pairs = zip(self.space.items(), point.tolist(), strict=True)
        return {
            name: round(value) if limits.step == 1 else value for (name, limits), value in pairs
        }
