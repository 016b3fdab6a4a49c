"""What a register knows about each test, beyond its inputs and its result."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

# A table counts as a register if it has this many batches for each mix, and as many repeats in all.
_BATCHES_PER_MIX, _FEWEST_REPEATS = 2, 10
# The age at which a result is taken to become known, if the table has no ages.
USUAL_TESTING_DAYS = 28.0


@dataclass(frozen=True)
class Register:
    """The mix, the batch, the casting date and the specimens of each test.

    `mixes` and `batches` are integer labels. `dates` are days since 1970, or NaN if unknown.
    `specimens` has the results whose mean is the test's, padded with NaN.
    """

    mixes: np.ndarray
    batches: np.ndarray
    dates: np.ndarray
    specimens: np.ndarray

    def take(self, which: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @property
    def repeats_mixes(self) -> bool:
        """Whether mixes were cast often enough to tell a batch's effect from its mix's."""
        mixes, batches = len(np.unique(self.mixes)), len(np.unique(self.batches))
        return batches >= max(_BATCHES_PER_MIX * mixes, mixes + _FEWEST_REPEATS)
