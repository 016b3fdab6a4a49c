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

    `columns[j]` is the strength model's column for this model's input j. Where it is −1, the value
    comes from `fixed_inputs`.
    """

    model: SavedModel
    low: float
    high: float
    risk: float
    columns: np.ndarray
    fixed_inputs: np.ndarray

    def cases(self, X: np.ndarray) -> np.ndarray:
        return np.where(self.columns < 0, self.fixed_inputs, X[:, self.columns])

    def span(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the values that a result falls below, and above, with the chance `risk`."""
        return self.model.forecast(self.cases(X)).interval(1 - 2 * self.risk)

    def penalty(self, X: np.ndarray) -> np.ndarray:
        """Return how far the interval lies outside the range, at 0.1 for each RMSE."""
        lower, upper = self.span(X)
        gap = np.maximum(self.low - lower, 0) + np.maximum(upper - self.high, 0)
        return 0.1 * gap / (self.model.card.accuracy.rmse or 1)


@dataclass(frozen=True)
class Problem:
    """`strengths` are by age, youngest first; the age is NaN for a model that has none.

    `fixed_inputs` is a row with the inputs that are not ingredients, and `tested` has the amounts
    of the tested mixes that a design may be made from.
    """

    model: SavedModel
    ingredients: Ingredients
    fixed_inputs: np.ndarray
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
        """The SD of each amount among the tested mixes, but at least 5% of its mean."""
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
        """The rounding step of each amount.

        It is 0.01 for an amount that never reaches 4, and 0.1 for one that never reaches 60. For
        aggregate it is 5, and for anything else 1. A limit with `=` may make it finer.
        """
        most = self.tested.max(axis=0)
        stone = (self.ingredients.among(AGGREGATES) > 0) & (np.ptp(self.tested, axis=0) > 20)
        steps = np.select([stone, most < 4, most < 60], [5, 0.01, 0.1], 1)
        for limit in self.limits:
            if limit.sign == "=" and limit.denominator is None:
                places = len(f"{limit.value:g}".partition(".")[2])
                steps = np.where(limit.numerator > 0, np.minimum(steps, 0.1**places), steps)
        return steps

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

    def violation(self, amounts: np.ndarray) -> np.ndarray:
        """Return the total excess, plus a penalty for each dose that is too small to batch."""
        traces = (
            np.maximum(np.minimum(amounts, self._smallest_dose - amounts), 0) / self._smallest_dose
        )
        return self.excess(amounts).sum(axis=-1) + traces.sum(axis=-1)

    @cached_property
    def _smallest_dose(self) -> np.ndarray:
        tested = np.where(self.tested > 0, self.tested, np.inf).min(axis=0) - self.steps
        return np.maximum(np.minimum(tested, 0.05 * self.tested.max(axis=0)), 1e-9)

    def scaled(self, amounts: np.ndarray) -> np.ndarray:
        """Scale amounts so that distance measures how mixes differ. Aggregates count a quarter."""
        return amounts / self.spread / (1 + 3 * self.ingredients.among(AGGREGATES))

    def cases(self, amounts: np.ndarray, age: float) -> np.ndarray:
        X = self.ingredients.cases(amounts, self.fixed_inputs)
        X[:, [role == "age" for role in self.model.card.roles]] = age
        return X

    def forecast(self, amounts: np.ndarray, age: float) -> tuple[Forecast, np.ndarray]:
        return self.model.forecast_selected(self.cases(amounts, age))

    def characteristic(self, amounts: np.ndarray) -> np.ndarray:
        """Return the `risk` quantile of a test's strength, with a column for each age."""
        return np.column_stack(
            [self.forecast(amounts, age)[0].quantile(self.risk) for age in self.strengths]
        )

    def penalties(self, amounts: np.ndarray) -> np.ndarray:
        """Return penalties that are 0 when met.

        The first column is for the distance from the tested mixes, and each other for a
        requirement.
        """
        X, domain = self.cases(amounts, max(self.strengths)), self.model.domain
        # Near-duplicate mixes make the domain's reach tiny, so it is given a floor.
        far = np.maximum(domain.nearest(X)[0] - max(domain.reach, 0.5), 0)
        return np.column_stack([far, *(other.penalty(X) for other in self.requirements)])
