"""What the blend sees of a row: its dry mix, its water and its age."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from betonflow.mix.roles import AGGREGATES, BINDERS
from betonflow.models.law.formula import Amounts

# The roles above the line, those below it (none for a plain sum), and whether to take the log.
_RATIOS = (
    (BINDERS, (), False),
    (("cement",), BINDERS, True),
    (("slag",), BINDERS, False),
    (("fly_ash",), BINDERS, False),
    (("silica_fume",), BINDERS, False),
    (("other_binder",), BINDERS, False),
    (("superplasticizer",), BINDERS, False),
    (AGGREGATES, BINDERS, False),
    (("fine_aggregate",), AGGREGATES, False),
)
# Added to both sides of a ratio, as a share of their means, so that zero cement stays finite.
_PADDING = 0.05
# A source that no test is from; and the tests of a table that names none.
NEW_SOURCE, NO_SOURCE = -1, -2
_AXES = ("age", "water", "water_binder_ratio")


@dataclass(frozen=True)
class MixFeatures:
    """The inputs at `columns`, then one ratio for each column of `above` and `below`.

    An input whose `bend` is positive becomes asinh(x / bend): a logarithm that is defined at zero.
    `above` and `below` add up the ingredients on each side of a ratio's line, and the pads are
    added to the sums. A plain sum has only its pad, 1, below the line.
    """

    columns: np.ndarray
    bend: np.ndarray
    above: np.ndarray
    below: np.ndarray
    pad_above: np.ndarray
    pad_below: np.ndarray
    logged: np.ndarray

    @classmethod
    def learn(cls, X: np.ndarray, roles: Sequence[str | None], categorical: Sequence[int]) -> Self:
        """Choose the inputs that vary, but for age and water, and the ratios of the roles."""
        varies, amounts = np.ptp(X, axis=0) > 0, np.maximum(X, 0).mean(axis=0)
        sides: list[tuple[np.ndarray, np.ndarray, bool]] = []
        for top, bottom, log in _RATIOS:
            up, down = ((amounts > 0) & [r in side for r in roles] for side in (top, bottom))
            complete = up.any() and (down.any() or not bottom)
            if complete and (up | down).sum() > 1 and varies[up | down].any():
                sides.append((up, down, log))
        columns = np.flatnonzero(varies & [role not in _AXES for role in roles])
        if len(columns) == 0:
            # One empty sum gives every row the same mix.
            sides.append((np.zeros(len(roles), bool), np.zeros(len(roles), bool), False))
        above, below = (
            np.array([side[k] for side in sides], float).reshape(-1, len(roles)).T for k in (0, 1)
        )
        logged = np.array([side[2] for side in sides], bool)
        plain = {*categorical, *(j for j, role in enumerate(roles) if role)}
        return cls(
            columns,
            np.array([0.0 if j in plain else _bend(X[:, j]) for j in columns]),
            above,
            below,
            np.where(logged, _PADDING * amounts @ above, 0),
            np.where(below.any(axis=0), _PADDING * amounts @ below, 1),
            logged,
        )

    def transform(self, X: np.ndarray) -> np.ndarray:
        above, below = (np.tile(pad, (len(X), 1)) for pad in (self.pad_above, self.pad_below))
        # A matrix product rounds differently from batch to batch, which could flip a tree's split.
        for j in np.flatnonzero((self.above + self.below).any(axis=1)):
            amount = np.maximum(X[:, [j]], 0)
            above += amount * self.above[j]
            below += amount * self.below[j]
        ratios = above / below
        ratios[:, self.logged] = np.log(ratios[:, self.logged])
        inputs, bent = X[:, self.columns], self.bend > 0
        inputs[:, bent] = np.arcsinh(inputs[:, bent] / self.bend[bent])
        return np.column_stack([inputs, ratios])


class Points(NamedTuple):
    """Rows as the blend sees them. `sources` has a number for each, or `NEW_SOURCE`.

    `binders` are the amounts by role, `ratio` is log(water/binder), and `days` the age. `water`
    and `age` are positions on the two axes. Only `ratio` and `water` change with a row's water.
    """

    mixes: np.ndarray
    binders: np.ndarray
    ratio: np.ndarray
    days: np.ndarray
    water: np.ndarray
    age: np.ndarray
    sources: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Points":
        return Points(*(part[which] for part in self))


@dataclass(frozen=True)
class Features:
    """`lean` gives the log(water/binder) that is usual for a mix, from 1 and its log binder."""

    amounts: Amounts
    mix: MixFeatures
    lean: np.ndarray
    youngest: float
    offset: float

    @classmethod
    def learn(cls, X: np.ndarray, amounts: Amounts, categorical: Sequence[int]) -> Self:
        filled = amounts.fill(X)
        binders, ratio, days = amounts.read(filled)
        ages, lean = np.unique(days), np.zeros(2)
        if "water" in amounts.roles and np.ptp(ratio) and np.ptp(binders.sum(axis=1)):
            lean = np.polyfit(np.log(binders.sum(axis=1)), ratio, 1)[::-1]
        offset = ages[0] if ages[0] > 0 else ages[1] / 2 if len(ages) > 1 else 1
        mix = MixFeatures.learn(filled, amounts.roles, categorical)
        return cls(amounts, mix, lean, float(ages[0]), float(offset))

    def transform(self, X: np.ndarray, sources: np.ndarray | None = None) -> Points:
        filled = self.amounts.fill(X)
        binders, ratio, days = self.amounts.read(filled)
        water = ratio - self.usual_ratio(binders)
        sources = np.full(len(X), NEW_SOURCE) if sources is None else sources
        mixes = self.mix.transform(filled)
        return Points(mixes, binders, ratio, days, water, self.position(days), sources)

    def usual_ratio(self, binders: np.ndarray) -> np.ndarray:
        return self.lean[0] + self.lean[1] * np.log(binders.sum(axis=1))

    def position(self, days: np.ndarray) -> np.ndarray:
        """Log age, 0 at the youngest tested."""
        return np.log1p(np.maximum((days - self.youngest) / self.offset, -0.99))

    def days(self, position: np.ndarray) -> np.ndarray:
        return self.youngest + self.offset * np.expm1(position)


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and the position of each row among them."""
    # Comparing a row as one string of bytes is several times quicker than `axis=0`.
    keys = np.ascontiguousarray(values).view(f"V{values.itemsize * values.shape[1]}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return values[first], inverse


def _bend(values: np.ndarray) -> float:
    """The least value of a positive input that is more symmetric as a logarithm; otherwise 0."""
    if values.min() <= 0 or values.max() < 3 * values.min():
        return 0.0
    plain, logged = (
        abs(np.mean(((v - v.mean()) / v.std()) ** 3)) for v in (values, np.log(values))
    )
    return float(values.min()) if logged < plain else 0.0
