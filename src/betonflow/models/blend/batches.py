"""How the tests of one recipe scatter, and how much of that a batch's tests share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.models.blend.features import Points, distinct_rows

# So many tests, or pairs of them, weigh as much as what is assumed without any.
_PRIOR_TESTS = 10
# Up to this many tests of a recipe at one age may well be the specimens of one batch.
_SPECIMENS = 3
# Batches always differ, also where a table's order hides which tests belong together.
_LEAST_SHARE = 0.3


class Scatter(NamedTuple):
    """Variances of a test's root: what its batch gives to all ages, and its own."""

    batch: float
    specimen: float


def scatter_of(points: Points, roots: np.ndarray, assumed: Scatter) -> Scatter:
    """From recipes that were cast again and again, as far as there are any."""
    recipe = distinct_rows(np.column_stack([points.mixes, points.water, points.sources]))[1]
    tests = pd.DataFrame({"recipe": recipe, "age": points.age, "root": roots})
    cells = tests.groupby(["recipe", "age"])["root"]
    counts = cells.transform("size")
    gaps = (roots - cells.transform("mean")) * np.sqrt(counts / np.maximum(counts - 1, 1))
    tests = tests.assign(gap=gaps, turn=cells.cumcount())[counts > _SPECIMENS]
    total = float(np.append(tests["gap"] ** 2, [sum(assumed)] * _PRIOR_TESTS).mean())
    # Only the table's order tells which tests are one batch's. They follow each other as they
    # age, or have the same turn at each age.
    before = tests.groupby("recipe").shift()
    earlier = before["gap"].where(before["age"] < tests["age"])
    in_turn = tests.groupby(["recipe", "turn"])["gap"].shift()
    prior = assumed.batch / sum(assumed)
    share = max(
        _LEAST_SHARE, *(_shared(tests["gap"], other, prior) for other in (earlier, in_turn))
    )
    return Scatter(share * total, (1 - share) * total)


def _shared(gaps: pd.Series, partners: pd.Series, prior: float) -> float:
    first, second = gaps[partners.notna()], partners.dropna()
    found = first @ second / (np.sqrt((first @ first) * (second @ second)) or 1)
    return float(np.average([min(found, 0.98), prior], weights=[len(first), _PRIOR_TESTS]))
