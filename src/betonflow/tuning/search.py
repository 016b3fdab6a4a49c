"""Search spaces, and the bookkeeping that all optimisers share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

Objective = Callable[[np.ndarray], float]
Bounds = Sequence[Sequence[float]]


class Range(NamedTuple):
    """One parameter's bounds. With a `step` it takes only low, low + step…; 1 makes integers."""

    low: float
    high: float
    step: float = 0


@dataclass(frozen=True)
class Result:
    """The best point `x`, its value `fun`, and the best value after each iteration (`history`).

    `points` and `values` list every evaluation that the optimiser asked for, in order.
    """

    x: np.ndarray
    fun: float
    history: np.ndarray
    points: np.ndarray
    values: np.ndarray

    @property
    def evaluations(self) -> int:
        return len(self.values)


class Search:
    """Evaluates positions at their nearest allowed values, each configuration only once.

    An objective that has a method `many` is given them all together, a row for each.
    """

    def __init__(self, objective: Objective, bounds: Bounds) -> None:
        self.low, self.high, self.step = np.array([Range(*item) for item in bounds], float).T
        self.width = self.high - self.low
        if not np.all(np.isfinite(self.width) & (self.width >= 0) & (self.step >= 0)):
            raise ValueError("Each bound must be (low, high[, step]), finite, with low <= high.")
        self._stepped = self.step > 0
        self._stride = np.where(self._stepped, self.step, 1)
        self.last_step = np.floor(self.width / self._stride + 1e-9)
        self._many = getattr(objective, "many", partial(map, objective))
        self._known: dict[tuple[float, ...], float] = {}
        self._asked: list[tuple[float, ...]] = []
        self._history: list[float] = []
        self._best = np.inf

    def initial_population(
        self, rng: np.random.Generator, population: int, least: int
    ) -> np.ndarray:
        if population < least:
            raise ValueError(f"This optimiser needs a population of at least {least}.")
        return self.low + rng.random((population, len(self.low))) * self.width

    def clip(self, positions: np.ndarray) -> np.ndarray:
        return np.clip(positions, self.low, self.high)

    def evaluate(self, positions: np.ndarray) -> np.ndarray:
        steps = np.minimum(np.rint((positions - self.low) / self._stride), self.last_step)
        # Rounding makes 0.1 + 7 × 0.01 the 0.17 that a reader expects.
        snapped = self.clip(np.round(self.low + steps * self.step, 12))
        points = list(map(tuple, np.where(self._stepped, snapped, positions).tolist()))
        new = [point for point in dict.fromkeys(points) if point not in self._known]
        for point, value in zip(new, self._many(np.array(new)) if new else (), strict=True):
            self._known[point] = np.inf if math.isnan(value) else float(value)
            self._best = min(self._best, self._known[point])
        self._asked += points
        return np.array([self._known[point] for point in points])

    def end_iteration(self) -> None:
        self._history.append(self._best)

    def result(self) -> Result:
        points = np.array(self._asked)
        values = np.array([self._known[point] for point in self._asked])
        return Result(points[values.argmin()], self._best, np.array(self._history), points, values)
