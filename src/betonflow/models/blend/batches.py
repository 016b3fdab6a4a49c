"""How much of the scatter between tests of one recipe is shared by a batch's tests."""

import numpy as np
import pandas as pd

from betonflow.models.blend.features import Points, distinct_rows

# Pairs of tests that weigh as much as the assumption made without any.
_PRIOR_PAIRS = 10


def batch_share(points: Points, roots: np.ndarray) -> tuple[float, float]:
    """The correlation between a batch's tests at two ages, and how far to trust it, from 0 to 1.

    Tests are taken in the table's order, and a recipe's next batch starts where an age comes again.
    """
    recipe = distinct_rows(np.column_stack([points.mixes, points.water, points.sources]))[1]
    cells = pd.Series(roots).groupby([recipe, points.age])
    counts = cells.transform("size").to_numpy()
    scatter = (roots - cells.transform("mean").to_numpy()) * np.sqrt(
        counts / np.maximum(counts - 1, 1)
    )
    current: dict[int, dict[float, int]] = {}
    pairs = []
    for row in np.flatnonzero(counts > 2).tolist():
        batch = current.setdefault(recipe[row], {})
        if points.age[row] in batch:
            batch.clear()
        pairs += [(earlier, row) for earlier in list(batch.values())[-1:]]
        batch[points.age[row]] = row
    first, second = scatter[np.array(pairs, int).reshape(-1, 2).T]
    if not (size := np.sqrt((first @ first) * (second @ second))):
        return 0.0, 0.0
    return float(np.clip(first @ second / size, 0, 0.98)), len(pairs) / (len(pairs) + _PRIOR_PAIRS)
