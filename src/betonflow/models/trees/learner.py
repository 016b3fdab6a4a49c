"""What a tree ensemble tells the searches about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from betonflow.tuning.search import Range

TREE_COUNTS = Range(10, 100, 1)
Rows = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Learner:
    """`space` ends with `n_estimators`.

    `staged_errors(train, held_out, seed, **parameters)` gives the held-out RMSE of the first
    1, 2… `n_estimators` trees of one fit. Those equal separate fits of that many trees.
    """

    space: dict[str, Range]
    staged_errors: Callable[..., np.ndarray]

    def shapes(self) -> list[tuple[float, ...]]:
        """Every allowed setting but for the number of trees."""
        *ranges, _ = self.space.values()
        return list(
            product(
                *(np.arange(r.low, r.high + r.step / 2, r.step).round(12).tolist() for r in ranges)
            )
        )

    def parameters(self, point: np.ndarray) -> dict[str, float]:
        """A point of the space by name, with integers as integers."""
        pairs = zip(self.space.items(), point.tolist(), strict=True)
        return {
            name: round(value) if limits.step == 1 else value for (name, limits), value in pairs
        }
