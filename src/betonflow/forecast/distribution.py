"""A distribution for each case. Intervals and chances are questions put to it."""

from dataclasses import dataclass

import numpy as np

# The log-odds at which a distribution's shape is tabulated, from its middle upwards.
LOG_ODDS = np.linspace(0, 14, 141)
CHANCES = 1 / (1 + np.exp(-LOG_ODDS))


@dataclass(frozen=True)
class Forecast:
    """A test's `power`th root is symmetric about that of `predicted`.

    With each of `CHANCES`, it is less than that entry of `shape`, times `scale`, above it.
    """

    predicted: np.ndarray
    scale: np.ndarray
    power: int
    strength: bool
    shape: np.ndarray

    def quantile(self, chance: float) -> np.ndarray:
        """The value that a test falls below with this chance. A strength's is never negative."""
        root = self.predicted ** (1 / self.power) + standard_score(self.shape, chance) * self.scale
        return (np.maximum(root, 0) if self.strength else root) ** self.power

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def chance_below(self, value: float | np.ndarray) -> np.ndarray:
        limit = np.maximum(value, 0) if self.strength else value
        gap = limit ** (1 / self.power) - self.predicted ** (1 / self.power)
        log_odds = np.interp(np.abs(gap) / np.maximum(self.scale, 1e-12), self.shape, LOG_ODDS)
        chance = 1 / (1 + np.exp(-np.sign(gap) * log_odds))
        return chance * (limit > 0) if self.strength else chance


def standard_score(shape: np.ndarray, chance: float) -> float:
    log_odds = np.log(chance / (1 - chance))
    return float(np.sign(log_odds) * np.interp(abs(log_odds), LOG_ODDS, shape))
