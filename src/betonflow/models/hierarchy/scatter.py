"""The variances of batches and of tests, and how they are estimated."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from betonflow.models.blend.features import distinct_rows
from betonflow.models.blend.fitted import Blend
from betonflow.models.blend.posterior import MIX_EFFECT_TERM

# An assumed variance weighs as much as this many observations.
PRIOR_COUNT = 10
# Up to this many tests of a recipe at one age may well be the specimens of one batch.
_MOST_REPLICATES = 3
# The batch's share of the scatter of a recipe that was cast often, if batches have no names.
_BATCH_SHARE = 0.5


@dataclass(frozen=True)
class Scatter:
    """The SDs by which a test differs from the mean of its mix.

    `batch` is shared by all the tests of a batch, and is on the link scale. `tests` is each test's
    own, for its usual number of specimens, at each of the ages `days`. It is on the link scale if
    it was estimated `from_register`, and is otherwise an SD of the blend's root.
    """

    batch: float
    days: np.ndarray
    tests: np.ndarray
    from_register: bool = False

    @classmethod
    def without_batches(
        cls, blend: Blend, X: np.ndarray, y: np.ndarray, sources: np.ndarray
    ) -> Self:
        """Divide the scatter between batch and test, for a table that cannot tell them apart.

        A mix that was cast once is one batch, so half the variance of a mix's random effect is
        taken to be the batch's, and the process's noise the test's. Recipes that were cast often
        show the total, which the noise then already includes.
        """
        process, target = blend.process, blend.target
        assert process.noise is not None
        noise = (target.scale * process.noise) ** 2
        batch = target.scale**2 * process.terms[MIX_EFFECT_TERM].variance / 2
        points = blend.features.transform(X, sources)
        cell = distinct_rows(np.column_stack([points.mixes, points.water, sources, points.age]))[1]
        roots = pd.Series(y ** (1 / target.power))
        sizes = np.bincount(cell)[cell]
        squares = (roots - roots.groupby(cell).transform("mean")) ** 2 * sizes / (sizes - 1).clip(1)
        squares = squares[sizes > _MOST_REPLICATES].to_numpy()
        total = shrunk(squares.sum(), len(squares), batch + noise)
        share = max(0.3, shrunk(_BATCH_SHARE * len(squares), len(squares), batch / (batch + noise)))
        total = np.clip(total, noise, noise + share * total)
        to_link = 2 / (target.centre or 1) if target.power == 2 else 1
        return cls(
            float(to_link * np.sqrt(share * total)), np.ones(1), np.sqrt([(1 - share) * total])
        )

    def of_test(self, days: np.ndarray, root_slope: np.ndarray) -> np.ndarray:
        """Return a test's own SD on the link scale. `root_slope` is that of `Link`."""
        sd = np.interp(np.log1p(days), np.log1p(self.days), self.tests)
        return sd if self.from_register else sd / np.maximum(root_slope, 1e-12)


def shrunk(total: float, count: float, assumed: float) -> float:
    """Return the mean `total` / `count`, drawn towards what is assumed without any data."""
    return float((total + PRIOR_COUNT * assumed) / (count + PRIOR_COUNT))
