"""Plain random search: the control that shows what the optimisers add."""

from collections.abc import Callable

import numpy as np

from betonflow.tuning.search import Bounds, Objective, Result, Search


def random_search(
    objective: Objective, bounds: Bounds, *, until: Callable[[], bool], seed: int | None = None
) -> Result:
    """Evaluate points drawn uniformly from the allowed values, until `until()` returns True."""
    rng = np.random.default_rng(seed)
    search = Search(objective, bounds)
    while True:
        draw = rng.random((1, len(search.low)))
        stepped = np.floor(draw * (search.last_step + 1)) * search.step
        search.evaluate(search.low + np.where(search.step > 0, stepped, draw * search.width))
        search.end_iteration()
        if until():
            return search.result()
