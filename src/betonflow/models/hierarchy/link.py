"""The scale on which effects add up: the logarithm of a strength, or any other target as it is."""

from dataclasses import dataclass

import numpy as np

# A strength of zero has no logarithm, so it is raised to this share of the expected one.
LEAST_SHARE = 0.02


@dataclass(frozen=True)
class Link:
    is_log: bool

    def residuals(
        self, values: np.ndarray, expected: np.ndarray | float, floor: float = LEAST_SHARE
    ) -> np.ndarray:
        if not self.is_log:
            return values - expected
        return np.log(np.maximum(values / np.maximum(expected, 1e-300), floor or 1e-300))

    def shifted(self, values: np.ndarray | float, effect: np.ndarray) -> np.ndarray:
        return values * np.exp(effect) if self.is_log else values + effect

    def jump_sd(self, test_sd: float | np.ndarray) -> float:
        """Return the prior SD of a jump in the level: 10% of a strength, or two SDs of a test."""
        return 0.1 if self.is_log else 2 * float(np.median(test_sd))

    def root_slope(self, values: np.ndarray) -> np.ndarray:
        """Return the factor that converts an SD on this scale to one of the blend's root."""
        return np.sqrt(values) / 2 if self.is_log else np.ones_like(values)
