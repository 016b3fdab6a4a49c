"""Rounding that makes a fit come out the same on every processor.

Processors add up the terms of a matrix product in different orders, so their results differ in
about the thirteenth digit. That is harmless until the number steers a choice: a tree then takes
another split, or an optimiser another path, and the difference grows to the second digit. So every
value that comes from linear algebra is rounded before it steers anything, to a step that is far
coarser than that noise and far finer than anything that was measured.
"""

import numpy as np

# For values of the order of 1, such as standardised residuals and logarithms of parameters.
STEP = 2.0**-12


def round_to_step(values: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """Round to multiples of `STEP` times `scale`, which is the values' typical size."""
    step = STEP * 2.0 ** np.floor(np.log2(scale))
    return np.round(values / step) * step
