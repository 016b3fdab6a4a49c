"""The predictive distribution of each case, with its intervals and probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

# The log-odds at which a distribution's quantiles are tabulated, from its median upwards.
LOG_ODDS = np.linspace(0, 14, 141)
CHANCES = 1 / (1 + np.exp(-LOG_ODDS))


@dataclass(frozen=True)
class Forecast:
    """The `power`th root of a test result is symmetric about that of `predicted`.

    Each row of `shapes` holds standardised quantiles at the probabilities in `CHANCES`. A case has
    the row `shape_of_case`, multiplied by its `scale`.
    """

    predicted: np.ndarray
    scale: np.ndarray
    power: int
    strength: bool
    shapes: np.ndarray
    shape_of_case: np.ndarray

    @classmethod
    def chosen(cls, forecasts: Sequence[Self], which: np.ndarray) -> Self:
        """Take each case from one of several forecasts, which differ only in scale and shape."""
        first, shapes = forecasts[0], np.vstack([each.shapes for each in forecasts])
        scale = np.choose(which, [each.scale for each in forecasts])
        return cls(first.predicted, scale, first.power, first.strength, shapes, which)

    def quantile(self, chance: float) -> np.ndarray:
        """Return the value that a test falls below with this chance; never a negative strength."""
        scores = np.array([standard_score(shape, chance) for shape in self.shapes])
        root = self.predicted ** (1 / self.power) + scores[self.shape_of_case] * self.scale
        return (np.maximum(root, 0) if self.strength else root) ** self.power

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def chance_below(self, value: float | np.ndarray) -> np.ndarray:
        limit = np.maximum(value, 0) if self.strength else value
        gap = limit ** (1 / self.power) - self.predicted ** (1 / self.power)
        scores = np.abs(gap) / np.maximum(self.scale, 1e-12)
        log_odds = np.choose(
            self.shape_of_case, [np.interp(scores, s, LOG_ODDS) for s in self.shapes]
        )
        chance = 1 / (1 + np.exp(-np.sign(gap) * log_odds))
        return chance * (limit > 0) if self.strength else chance


def standard_score(shape: np.ndarray, chance: float) -> float:
    log_odds = np.log(chance / (1 - chance))
    return float(np.sign(log_odds) * np.interp(abs(log_odds), LOG_ODDS, shape))
