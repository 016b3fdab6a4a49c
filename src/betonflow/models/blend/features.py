"""The blend's features: each row is split into its dry mix, its water and its age."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from betonflow.mix.roles import AGGREGATES, BINDERS
from betonflow.models.law.formula import Amounts

# Each derived feature: the roles in its numerator, those in its denominator (none for a plain sum),
# and whether to take the logarithm.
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
# Added to each denominator, and to the numerator of a log ratio, as a share of its mean. This keeps
# the feature finite for a mix without cement.
_PADDING = 0.05
# Special source numbers: a source that is not among the training rows, and the source of training
# rows in a table that does not distinguish sources.
NEW_SOURCE, NO_SOURCE = -1, -2
_AXIS_ROLES = ("age", "water", "water_binder_ratio")


@dataclass(frozen=True)
class MixFeatures:
    """Computes the features of the dry mix: the inputs at `columns`, followed by ratios.

    An input with a positive `bend` is skewed, and becomes asinh(x / bend), which is like a
    logarithm but defined at zero.

    `above` and `below` are 0/1 matrices of shape (inputs, ratios) that select the inputs to sum in
    each numerator and denominator. `pad_above` and `pad_below` are added to those sums; a plain
    total has a denominator of 1. `logged` marks the ratios whose logarithm is taken.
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
        """Select the inputs that vary, except age and water, and the ratios that the roles give."""
        varies = np.ptp(X, axis=0) > 0
        amounts = np.maximum(X, 0).mean(axis=0)
        ratios: list[tuple[np.ndarray, np.ndarray, bool]] = []
        for numerator_roles, denominator_roles, log in _RATIOS:
            numerator = (amounts > 0) & [role in numerator_roles for role in roles]
            denominator = (amounts > 0) & [role in denominator_roles for role in roles]
            complete = numerator.any() and (denominator.any() or not denominator_roles)
            if (
                complete
                and (numerator | denominator).sum() > 1
                and varies[numerator | denominator].any()
            ):
                ratios.append((numerator, denominator, log))
        columns = np.flatnonzero(varies & [role not in _AXIS_ROLES for role in roles])
        if len(columns) == 0:
            # No input describes the mix. An empty sum provides one constant feature.
            ratios.append((np.zeros(len(roles), bool), np.zeros(len(roles), bool), False))
        above, below = (
            np.array([ratio[k] for ratio in ratios], float).reshape(-1, len(roles)).T
            for k in (0, 1)
        )
        logged = np.array([ratio[2] for ratio in ratios], bool)
        untransformed = {*categorical, *(j for j, role in enumerate(roles) if role)}
        return cls(
            columns,
            np.array([0.0 if j in untransformed else _asinh_scale(X[:, j]) for j in columns]),
            above,
            below,
            np.where(logged, _PADDING * amounts @ above, 0),
            np.where(below.any(axis=0), _PADDING * amounts @ below, 1),
            logged,
        )

    def transform(self, X: np.ndarray) -> np.ndarray:
        above, below = (np.tile(pad, (len(X), 1)) for pad in (self.pad_above, self.pad_below))
        # Sum column by column. The rounding of a matrix product depends on the other rows in `X`,
        # which could move a row across a tree's split.
        for j in np.flatnonzero((self.above + self.below).any(axis=1)):
            amount = np.maximum(X[:, [j]], 0)
            above += amount * self.above[j]
            below += amount * self.below[j]
        ratios = above / below
        ratios[:, self.logged] = np.log(ratios[:, self.logged])
        inputs = X[:, self.columns]
        skewed = self.bend > 0
        inputs[:, skewed] = np.arcsinh(inputs[:, skewed] / self.bend[skewed])
        return np.column_stack([inputs, ratios])


class Points(NamedTuple):
    """The blend's features for a set of rows.

    Attributes
    ----------
    mixes : the features of the dry mix, which do not depend on water or age.
    binders : the amount of each binder, with a column per role.
    ratio : log(water/binder).
    days : the age in days.
    water : the position on the water axis: `ratio` minus the usual value for that much binder.
    age : the position on the age axis; see `Features.position`.
    sources : the number of each row's source, or `NEW_SOURCE` or `NO_SOURCE`.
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
    """Converts raw inputs to `Points`.

    `lean` holds the intercept and slope of the regression of log(water/binder) on log(binder) in
    the training rows. `youngest` and `offset`, both in days, define the age axis.
    """

    amounts: Amounts
    mix: MixFeatures
    lean: np.ndarray
    youngest: float
    offset: float

    @classmethod
    def learn(cls, X: np.ndarray, amounts: Amounts, categorical: Sequence[int]) -> Self:
        filled = amounts.fill(X)
        binders, ratio, days = amounts.read(filled)
        lean = np.zeros(2)
        if "water" in amounts.roles and np.ptp(ratio) and np.ptp(binders.sum(axis=1)):
            lean = np.polyfit(np.log(binders.sum(axis=1)), ratio, 1)[::-1]
        ages = np.unique(days)
        if ages[0] > 0:
            offset = ages[0]
        elif len(ages) > 1:
            offset = ages[1] / 2
        else:
            offset = 1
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
        """Return the log(water/binder) that is typical of training mixes with this much binder."""
        return self.lean[0] + self.lean[1] * np.log(binders.sum(axis=1))

    def position(self, days: np.ndarray) -> np.ndarray:
        """Convert days to a position on the age axis: log age, with 0 at the youngest tested."""
        return np.log1p(np.maximum((days - self.youngest) / self.offset, -0.99))

    def days(self, position: np.ndarray) -> np.ndarray:
        """Convert a position on the age axis back to days."""
        return self.youngest + self.offset * np.expm1(position)


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows, and the index of each original row among them."""
    # Comparing a row as one string of bytes is several times quicker than `axis=0`.
    keys = np.ascontiguousarray(values).view(f"V{values.itemsize * values.shape[1]}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return values[first], inverse


def _asinh_scale(values: np.ndarray) -> float:
    """Return the scale for an input's asinh transform, or 0 to leave the input as it is.

    An input is transformed if it is positive, spans at least a factor of 3, and is less skewed as a
    logarithm. The scale is then its minimum.
    """
    if values.min() <= 0 or values.max() < 3 * values.min():
        return 0.0
    skewness, log_skewness = (
        abs(np.mean(((v - v.mean()) / v.std()) ** 3)) for v in (values, np.log(values))
    )
    return float(values.min()) if log_skewness < skewness else 0.0
