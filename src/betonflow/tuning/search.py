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
    """The bounds of one parameter, which is continuous if `step` is 0.

    Otherwise it takes only the values low, low + step, low + 2·step, and so on up to `high`.
    """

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
    """Evaluates the objective for an optimiser, caches its values and records the history.

    If the objective has a method `many`, that is called once with all new points, one per row.
    """

    def __init__(self, objective: Objective, bounds: Bounds) -> None:
        self.low, self.high, self.step = np.array([Range(*item) for item in bounds], float).T
        self.width = self.high - self.low
        if not np.all(np.isfinite(self.width) & (self.width >= 0) & (self.step >= 0)):
            raise ValueError("Each bound must be (low, high[, step]), finite, with low <= high.")
        self._stepped = self.step > 0
        self._stride = np.where(self._stepped, self.step, 1)
        self.last_step = np.floor(self.width / self._stride + 1e-9)
        self._evaluate_many = getattr(objective, "many", partial(map, objective))
        self._cache: dict[tuple[float, ...], float] = {}
        self._requested: list[tuple[float, ...]] = []
        self._history: list[float] = []
        self._best = np.inf

    def initial_population(
        self, rng: np.random.Generator, population: int, minimum: int
    ) -> np.ndarray:
        """Draw positions uniformly within the bounds. The optimiser needs at least `minimum`."""
        if population < minimum:
            raise ValueError(f"This optimiser needs a population of at least {minimum}.")
        return self.low + rng.random((population, len(self.low))) * self.width

    def clip(self, positions: np.ndarray) -> np.ndarray:
        return np.clip(positions, self.low, self.high)

    def evaluate(self, positions: np.ndarray) -> np.ndarray:
        """Return the objective at the allowed point nearest to each position. NaN counts as ∞."""
        steps = np.minimum(np.rint((positions - self.low) / self._stride), self.last_step)
        # Round away floating-point error, so that a value such as 0.17 is reported as exactly that.
        snapped = self.clip(np.round(self.low + steps * self.step, 12))
        points = list(map(tuple, np.where(self._stepped, snapped, positions).tolist()))
        new = [point for point in dict.fromkeys(points) if point not in self._cache]
        if new:
            for point, value in zip(new, self._evaluate_many(np.array(new)), strict=True):
                self._cache[point] = np.inf if math.isnan(value) else float(value)
                self._best = min(self._best, self._cache[point])
        self._requested += points
        return np.array([self._cache[point] for point in points])

    def end_iteration(self) -> None:
        self._history.append(self._best)

    def result(self) -> Result:
        points = np.array(self._requested)
        values = np.array([self._cache[point] for point in self._requested])
        return Result(points[values.argmin()], self._best, np.array(self._history), points, values)
