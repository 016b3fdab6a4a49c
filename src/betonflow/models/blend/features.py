"""What the blend sees of a row: its mix, with the ratios that govern strength, and its age."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from betonflow.mix.roles import AGGREGATES, BINDERS
from betonflow.models.encoding import Imputer

MAX_KNOTS = 12

# The roles above the line, those below it (none for a plain sum), and whether to take the log.
_RATIOS = (
    (("water",), BINDERS, True),
    (("water",), ("cement",), True),
    (BINDERS, (), False),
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
        """Choose the inputs that vary, apart from age, and the ratios that the roles allow."""
        varies, amounts = np.ptp(X, axis=0) > 0, np.maximum(X, 0).mean(axis=0)
        sides: dict[bytes, tuple[np.ndarray, np.ndarray, bool]] = {}
        for top, bottom, log in _RATIOS:
            up, down = ((amounts > 0) & [r in side for r in roles] for side in (top, bottom))
            complete = up.any() and (down.any() or not bottom)
            if complete and (up | down).sum() > 1 and varies[up | down].any():
                # Where cement is the only binder, two of the ratios are the same.
                sides.setdefault(up.tobytes() + down.tobytes(), (up, down, log))
        columns = np.flatnonzero(varies & [role != "age" for role in roles])
        if len(columns) == 0:
            # One empty sum gives every row the same mix.
            sides[b""] = (np.zeros(len(roles), bool), np.zeros(len(roles), bool), False)
        above, below = (
            np.array([side[k] for side in sides.values()], float).reshape(-1, len(roles)).T
            for k in (0, 1)
        )
        logged = np.array([side[2] for side in sides.values()], bool)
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


@dataclass(frozen=True)
class AgeAxis:
    """Log age, and the knots on it at which a mix's curve is predicted.

    `counts` is the number of training rows nearest to each knot. Without an age that varies,
    `column` is −1 and there is one knot.
    """

    column: int
    youngest: float
    offset: float
    knots: np.ndarray
    counts: np.ndarray

    @classmethod
    def learn(cls, X: np.ndarray, roles: Sequence[str | None]) -> Self:
        """Put knots at the youngest, the oldest and the most often tested ages."""
        column = list(roles).index("age") if "age" in roles else -1
        if column < 0 or np.ptp(X[:, column]) == 0:
            return cls(-1, 0.0, 1.0, np.zeros(1), np.ones(1))
        ages, counts = np.unique(X[:, column], return_counts=True)
        offset = ages[0] if ages[0] > 0 else (ages[1] - ages[0]) / 2
        positions = np.log1p((ages - ages[0]) / offset)
        chosen = [0, len(ages) - 1]
        # Each next knot is far from the others and well tested, so 90 days makes 91 needless.
        while len(chosen) < min(MAX_KNOTS, len(ages)):
            gaps = np.abs(positions[:, None] - positions[chosen]).min(axis=1)
            chosen.append(int(np.argmax(gaps * np.sqrt(counts))))
        knots = np.unique(positions[chosen])
        nearest = np.abs(positions[:, None] - knots).argmin(axis=1)
        return cls(column, float(ages[0]), float(offset), knots, np.bincount(nearest, counts))

    def position(self, X: np.ndarray) -> np.ndarray:
        """Each row's log age, 0 at the youngest tested age and held within the tested range."""
        if self.column < 0:
            return np.zeros(len(X))
        beyond = np.maximum(X[:, self.column] - self.youngest, 0)
        return np.minimum(np.log1p(beyond / self.offset), self.knots[-1])

    def read(self, curves: np.ndarray, curve_of_row: np.ndarray, at: np.ndarray) -> np.ndarray:
        """Make each curve, given at the knots, non-decreasing, and interpolate it for its rows."""
        if len(self.knots) == 1:
            return curves[curve_of_row, 0]
        rising = isotonic(curves, self.counts)
        left = np.searchsorted(self.knots[1:-1], at, side="right")
        share = (at - self.knots[left]) / np.diff(self.knots)[left]
        low, high = rising[curve_of_row, left], rising[curve_of_row, left + 1]
        return np.minimum(low + share * (high - low), high)


@dataclass(frozen=True)
class Features:
    """Fills blanks, and splits each row into its mix's features and its log age."""

    imputer: Imputer
    mix: MixFeatures
    age: AgeAxis

    @classmethod
    def learn(cls, X: np.ndarray, roles: Sequence[str | None], categorical: Sequence[int]) -> Self:
        imputer = Imputer.learn(X, categorical)
        filled = imputer.transform(X)
        return cls(
            imputer, MixFeatures.learn(filled, roles, categorical), AgeAxis.learn(filled, roles)
        )

    def transform(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        filled = self.imputer.transform(X)
        return self.mix.transform(filled), self.age.position(filled)


def isotonic(curves: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's weighted least-squares non-decreasing fit, for all rows at once.

    The fit at k is the largest, over i ≤ k, of the smallest mean of a stretch from i to j ≥ k.
    """
    fitted = np.full_like(curves, -np.inf)
    for i in range(len(weights)):
        means = np.cumsum(curves[:, i:] * weights[i:], axis=1) / np.cumsum(weights[i:])
        smallest = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
        np.maximum(fitted[:, i:], smallest, out=fitted[:, i:])
    return fitted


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
