"""What is asked of a mix, and how far any amounts are from meeting it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from betonflow.design.ingredients import Ingredients
from betonflow.design.limits import Inequality, Limit
from betonflow.forecast.distribution import Forecast
from betonflow.mix.roles import AGGREGATES
from betonflow.predictor.model import SavedModel

# The chance of a test below the required strength, unless the user gives another.
RISK = 0.05
# Every mix is designed to the tested mixes' median volume. Rounding may leave it this far off.
YIELD_TOLERANCE = 0.002
YIELD = "the tested mixes' yield"


class Requirement(NamedTuple):
    """Another model's result must lie from `low` to `high`, each missed with the chance `risk`.

    Its inputs are ours at `columns` or, where that is −1, those of `others`.
    """

    model: SavedModel
    low: float
    high: float
    risk: float
    columns: np.ndarray
    others: np.ndarray

    def cases(self, X: np.ndarray) -> np.ndarray:
        return np.where(self.columns < 0, self.others, X[:, self.columns])

    def span(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the values that a result falls below, and above, with the chance `risk`."""
        return self.model.forecast(self.cases(X)).interval(1 - 2 * self.risk)

    def miss(self, X: np.ndarray) -> np.ndarray:
        lower, upper = self.span(X)
        gap = np.maximum(self.low - lower, 0) + np.maximum(upper - self.high, 0)
        return 0.1 * gap / (self.model.card.accuracy.rmse or 1)


@dataclass(frozen=True)
class Problem:
    """`strengths` are by age, youngest first; the age is NaN for a model that has none.

    `others` is a row with the inputs that are not ingredients, and `tested` has the amounts of the
    tested mixes that a design may be made from.
    """

    model: SavedModel
    ingredients: Ingredients
    others: np.ndarray
    tested: np.ndarray
    strengths: Mapping[float, float]
    risk: float
    objective: str
    limits: Sequence[Limit]
    requirements: Sequence[Requirement]

    @property
    def required(self) -> np.ndarray:
        return np.array(list(self.strengths.values()))

    @cached_property
    def spread(self) -> np.ndarray:
        """Of each amount among the tested mixes, but so that a trace of one counts for little."""
        return np.maximum(self.tested.std(axis=0), 0.05 * self.tested.mean(axis=0) + 1e-6)

    @cached_property
    def volume(self) -> float:
        """The one yield of all the mixes, without air."""
        return float(np.median(self.tested @ self.ingredients.volumes))

    @cached_property
    def inequalities(self) -> list[Inequality]:
        """Those of the user's limits, and then those of the yield."""
        volumes = self.ingredients.volumes
        of_yield = [
            Inequality(YIELD, 1000 * side * volumes, 1000 * (side * self.volume + YIELD_TOLERANCE))
            for side in (1, -1)
        ]
        return [*(own for limit in self.limits for own in limit.inequalities()), *of_yield]

    @cached_property
    def steps(self) -> np.ndarray:
        """What a plant can batch: 5 of aggregate, 0.1 of an admixture, and 1 of anything else."""
        most = self.tested.max(axis=0)
        stone = (self.ingredients.among(AGGREGATES) > 0) & (np.ptp(self.tested, axis=0) > 20)
        return np.select([stone, most < 4, most < 60], [5, 0.01, 0.1], 1)

    @cached_property
    def _range(self) -> tuple[np.ndarray, np.ndarray]:
        return self.tested.min(axis=0), self.tested.max(axis=0)

    def batchable(self, amounts: np.ndarray) -> np.ndarray:
        """Round the amounts, and make up the yield with aggregate, within the tested ranges."""
        (low, high), volumes = self._range, self.ingredients.volumes
        amounts = np.clip(np.round(amounts / self.steps) * self.steps, low, high)
        left = self.ingredients.among(AGGREGATES) * (high > low)
        # Each aggregate takes its share of what is lacking. The widest range comes last, so that it
        # can make up for the rounding of the others.
        for k in (k for k in np.argsort(high - low) if left[k]):
            share = (amounts[..., k] + 1e-9) / (amounts @ (left * volumes) + 1e-9 * volumes[k])
            filled = amounts[..., k] + share * (self.volume - amounts @ volumes)
            amounts[..., k] = np.clip(
                np.round(filled / self.steps[k]) * self.steps[k], low[k], high[k]
            )
            left[k] = 0
        return amounts.round(2)

    def excess(self, amounts: np.ndarray) -> np.ndarray:
        """By how much each of `inequalities` is broken; a column for each."""
        weights, bounds = zip(*(own[1:] for own in self.inequalities), strict=True)
        excess = amounts @ np.transpose(weights) - bounds
        return np.where(excess > 1e-9, excess, 0)

    def faults(self, amounts: np.ndarray) -> np.ndarray:
        """All of that together, and more for a trace of something, which nobody would batch."""
        traces = np.maximum(np.minimum(amounts, self._least - amounts), 0) / self._least
        return self.excess(amounts).sum(axis=-1) + traces.sum(axis=-1)

    @cached_property
    def _least(self) -> np.ndarray:
        tested = np.where(self.tested > 0, self.tested, np.inf).min(axis=0) - self.steps
        return np.maximum(np.minimum(tested, 0.05 * self.tested.max(axis=0)), 1e-9)

    def distinctions(self, amounts: np.ndarray) -> np.ndarray:
        """Points between which a distance tells how two mixes differ. Aggregate counts least."""
        return amounts / self.spread / (1 + 3 * self.ingredients.among(AGGREGATES))

    def cases(self, amounts: np.ndarray, age: float) -> np.ndarray:
        X = self.ingredients.cases(amounts, self.others)
        X[:, [role == "age" for role in self.model.card.roles]] = age
        return X

    def forecast(self, amounts: np.ndarray, age: float) -> tuple[Forecast, np.ndarray]:
        return self.model.forecast_selected(self.cases(amounts, age))

    def assured(self, amounts: np.ndarray) -> np.ndarray:
        """The strength that a test misses with the stated risk; a column for each age."""
        return np.column_stack(
            [self.forecast(amounts, age)[0].quantile(self.risk) for age in self.strengths]
        )

    def misses(self, amounts: np.ndarray) -> np.ndarray:
        """A column for being far from every tested mix, and one for each requirement."""
        X, domain = self.cases(amounts, max(self.strengths)), self.model.domain
        # Where every mix was cast in pairs the reach is tiny, and would leave nothing to design.
        far = np.maximum(domain.nearest(X)[0] - max(domain.reach, 0.5), 0)
        return np.column_stack([far, *(other.miss(X) for other in self.requirements)])
