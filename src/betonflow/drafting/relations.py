"""Columns that are sums, ratios or multiples of others, to within the rounding of their cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from betonflow.data.folds import sample_rows
from betonflow.drafting.columns import Column

_SAMPLE = 300
# The search grows with the cube of the columns, so only this many are searched.
_WIDEST = 50
# Real tables have a few rows in which the formula was overtyped.
_SHARE_THAT_FITS = 0.9


@dataclass(frozen=True)
class Relation:
    """`result` = `factor` × (sum of `above`) / (sum of `below`, if there are any)."""

    result: Column
    above: tuple[Column, ...]
    below: tuple[Column, ...] = ()
    factor: float = 1.0

    @property
    def members(self) -> tuple[Column, ...]:
        return tuple(dict.fromkeys((self.result, *self.above, *self.below)))

    @property
    def is_sum(self) -> bool:
        return len(self.above) > 1 and not self.below and self.factor == 1

    @property
    def units_agree(self) -> bool:
        """Whether only like things are added, and a ratio of like things has no unit."""
        sides = [(self.result, *self.above)] if self.is_sum else [self.above, self.below]
        units = [{c.unit.replace("L", "kg") for c in side} - {""} for side in sides]
        alike = bool(self.below) and units[0] == units[1] != set()
        return all(len(side) < 2 for side in units) and not (
            alike and self.result.unit in units[0] - {"%"}
        )

    def __str__(self) -> str:
        plain = abs(self.factor - 1) < 0.01

        def added(parts: tuple[Column, ...]) -> str:
            text = " + ".join(part.name for part in parts)
            return f"({text})" if len(parts) > 1 and (self.below or not plain) else text

        factor = "" if plain else f"{self.factor:.4g} × "
        divisor = f" ÷ {added(self.below)}" if self.below else ""
        return f"{self.result.name} = {factor}{added(self.above)}{divisor}"


class Relations:
    """Searches a sample of the distinct rows of `columns`, which hold numbers."""

    def __init__(self, columns: Sequence[Column], sums: Sequence[Sequence[Column]] = ()) -> None:
        """`sums` are sets of columns that may stand together above the line of a ratio."""
        columns = columns[:_WIDEST]
        rows = np.column_stack([column.values for column in columns])
        rows = np.unique(rows[sample_rows(len(rows), 10 * _SAMPLE, seed=0)], axis=0)
        rows = rows[sample_rows(len(rows), _SAMPLE, seed=0)]
        self._values = dict(zip(columns, rows.T, strict=True))
        self._rounding = {column: _rounding(values) for column, values in self._values.items()}
        self._blanks = {c: np.isnan(v) for c, v in self._values.items() if np.isnan(v).any()}
        self._sums = [tuple(parts) for parts in sums if len(parts) > 1]

    def explain(
        self, result: Column, others: Sequence[Column], top: Column | None = None
    ) -> Relation | None:
        """Return the relation that best gives `result` from some of `others`, or None.

        With `top`, the only ratios that are tried have it above the line.
        """
        if result not in self._values:
            return None
        others = [column for column in others if column is not result and column in self._values]
        fitting = [
            fit
            for candidate in self._candidates(result, others, top)
            if (fit := self._verify(*candidate))
        ]
        fitting = [fit for fit in fitting if fit[1].units_agree]
        return min(fitting, key=lambda fit: fit[0])[1] if fitting else None

    def _candidates(
        self, result: Column, others: list[Column], top: Column | None
    ) -> Iterator[tuple[Column, tuple[Column, ...], tuple[Column, ...]]]:
        z = self._values[result]
        known = ~np.isnan(z)
        if known.sum() < 8 or np.nanmin(z) == np.nanmax(z):
            return
        others = self._mostly_filled(others, known)
        smaller = [c for c in others if (self._values[c] > 1.02 * z).mean() < 0.1]
        if parts := self._addends(z, smaller):
            yield result, parts, ()
        tops = [(c,) for c in others] + [s for s in self._sums if set(s) <= set(others)]
        for above in [(top,)] if top else tops:
            yield result, above, ()
            with np.errstate(all="ignore"):
                divisor = np.where(z > 0, self._total(above) / z, np.nan)
            if below := self._addends(divisor, others):
                yield result, above, below

    def _mostly_filled(self, columns: list[Column], rows: np.ndarray) -> list[Column]:
        return [c for c in columns if c not in self._blanks or self._blanks[c][rows].mean() <= 0.5]

    def _addends(self, total: np.ndarray, columns: list[Column]) -> tuple[Column, ...]:
        """Return the columns that a non-negative fit of `total` gives about equal weights."""
        rows = np.isfinite(total) & (total > 0)
        if rows.sum() < 8 or not (columns := self._mostly_filled(columns, rows)):
            return ()
        matrix = np.array([self._values[c] for c in columns]).T[rows] / total[rows, None]
        matrix[np.isnan(matrix)] = 0
        trusted = np.ones(len(matrix), bool)
        for _ in range(3):
            weights = nnls(matrix[trusted], np.ones(trusted.sum()), maxiter=100 * len(columns))[0]
            misfit = np.abs(matrix @ weights - 1)
            trusted = misfit <= np.quantile(misfit, _SHARE_THAT_FITS)
        if not weights.any():
            return ()
        shares = weights * matrix.mean(axis=0)
        main = int(shares.argmax())
        return tuple(
            column
            for column, weight, share in zip(columns, weights / weights[main], shares, strict=True)
            if 0.6 < weight < 1.4 and (share > 0.01 or column.unit == columns[main].unit)
        )

    def _verify(
        self, result: Column, above: tuple[Column, ...], below: tuple[Column, ...]
    ) -> tuple[tuple[float, int], Relation] | None:
        if above == below:
            return None
        z, top = self._values[result], self._total(above)
        bottom = self._total(below) if below else np.ones(len(z))
        rows = np.isfinite(z + top + bottom) & (bottom > 0)
        # A formula that cannot be checked in a row does not hold there. A target may be blank.
        if rows.mean() < _SHARE_THAT_FITS * np.isfinite(top).mean() or not rows.any():
            return None
        z, top, bottom = z[rows], top[rows], bottom[rows]
        # Zeros agree with any factor, and a handful of distinct rows with almost any formula.
        telling = (z != 0) | (top != 0)
        z, top, bottom = z[telling], top[telling], bottom[telling]
        if (
            len(set(zip(z, top, bottom, strict=True))) < 5
            or not (both := (z > 0) & (top > 0)).any()
        ):
            return None
        factor = float(np.median((z * bottom)[both] / top[both]))
        factor = next((k for k in (1.0, 100.0) if abs(factor / k - 1) < 0.01), factor)
        expected = factor * top / bottom
        slack = self._rounding[result] + 0.005 * np.abs(z)
        slack += factor * sum(self._rounding[c] for c in above) / bottom
        slack += np.abs(expected) * sum(self._rounding[c] for c in below) / bottom
        # Coarse rounding must not excuse a formula that explains little of the column.
        slack = np.minimum(slack, (0.2 if factor in (1, 100) else 0.05) * z.std())
        misfit = np.abs(z - expected)
        if (misfit <= slack).mean() < _SHARE_THAT_FITS:
            return None
        # A column that is nearly constant fits any formula that is, so its other rows must fit too.
        unusual = z != np.median(z)
        if not unusual.any() or (misfit <= slack)[unusual].mean() < 0.5:
            return None
        relation = Relation(result, above, below, factor)
        return (round(float(np.median(misfit) / z.std()), 6), len(relation.members)), relation

    def _total(self, parts: tuple[Column, ...]) -> np.ndarray:
        return np.sum([self._values[part] for part in parts], axis=0)


def power_law(result: Column, columns: Sequence[Column]) -> list[Column]:
    """Return the fewest columns whose powers multiply to `result` almost exactly, or none.

    A load gives a strength in this way, with the specimen's dimensions.
    """
    rows = np.unique(result.values, return_index=True)[1]
    rows = rows[result.values[rows] > 0]
    rows = rows[sample_rows(len(rows), _SAMPLE, seed=0)]
    logs = {c: np.log(c.values[rows]) for c in columns[:_WIDEST] if (c.values > 0).all()}
    z = np.log(result.values[rows])

    def fits(factors: list[Column]) -> bool:
        matrix = np.column_stack([np.ones(len(z)), *(logs[c] for c in factors)])
        misfit = z - matrix @ np.linalg.lstsq(matrix, z, rcond=None)[0]
        return bool(np.quantile(np.abs(misfit), _SHARE_THAT_FITS) < 0.02 * z.std())

    factors = list(logs)
    if len(z) < 2 * len(factors) + 10 or not fits(factors):
        return []
    for column in logs:
        if fits(fewer := [c for c in factors if c is not column]):
            factors = fewer
    return factors


def _rounding(values: np.ndarray) -> float:
    """Return half a unit in the last place that most cells show."""
    values = values[~np.isnan(values) & (values != 0)]
    for places in range(7):
        if (np.abs(values - values.round(places)) < 1e-9).sum() >= 0.5 * len(values):
            return 0.5 * 10.0**-places
    return 0.0
