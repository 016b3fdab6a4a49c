"""The blend's Gaussian process, conditioned on its tests.

The covariance is a sum of terms, each a product of Matérn correlations between dry mixes,
between waters and between log ages. Since these separate, one distance per pair of mixes serves a
whole surface over water and age.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from betonflow.models.blend.features import NO_SOURCE, Points, distinct_rows
from betonflow.models.encoding import Encoding
from betonflow.models.kernel import squared_distances

# The position, among the terms, of one dry mix's own offset.
OWN_OFFSET = 2
_BAND = 256


def matern(squares: np.ndarray, smooth: bool) -> tuple[np.ndarray, np.ndarray]:
    """The Matérn 3/2 or, if `smooth`, 5/2 correlation; and its slope in `squares`, times −2/3."""
    # Smaller correlations change nothing, and subnormal ones slow the factorisation.
    r = np.sqrt(np.minimum((5 if smooth else 3) * squares, 2500))
    decay = np.exp(-r)
    rough = (1 + r) * decay
    return (rough + r * r / 3 * decay, 5 / 9 * rough) if smooth else (rough, decay)


@dataclass(frozen=True)
class Term:
    """`lengths` has one for each encoded column. A `local` term holds only within a source."""

    lengths: np.ndarray
    water_length: float
    age_length: float
    variance: float
    local: bool
    smooth: bool = False

    def by_water(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return matern(((a[:, None] - b) / self.water_length) ** 2, self.smooth)[0]

    def by_age(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """With the variance."""
        gaps = a[..., :, None] - b[..., None, :]
        return self.variance * matern((gaps / self.age_length) ** 2, self.smooth)[0]


class Sites(NamedTuple):
    """Rows, with each distinct mix and log age stored once. `mixes` are encoded."""

    mixes: np.ndarray
    water: np.ndarray
    sources: np.ndarray
    mix_of_row: np.ndarray
    ages: np.ndarray
    age_of_row: np.ndarray

    @classmethod
    def of(cls, points: Points, encoding: Encoding) -> "Sites":
        rows = np.column_stack([points.mixes, points.water, points.sources])
        mixes, mix_of_row = distinct_rows(rows)
        encoded, ages = (
            encoding.transform(mixes[:, :-2]),
            np.unique(points.age, return_inverse=True),
        )
        return cls(encoded, mixes[:, -2], mixes[:, -1].astype(int), mix_of_row, *ages)

    def joined(self, other: "Sites") -> "Sites":
        shifted = other._replace(
            mix_of_row=other.mix_of_row + len(self.mixes),
            age_of_row=other.age_of_row + len(self.ages),
        )
        return Sites(*map(np.concatenate, zip(self, shifted, strict=True)))


@dataclass(frozen=True)
class Process:
    """The mean is each term's covariance with the `tests`, times that term's row of `weights`.

    `noise` is the tests' SD. Without it, only the mean is known.
    """

    encoding: Encoding
    terms: tuple[Term, ...]
    noise: float | None
    tests: Sites
    weights: np.ndarray

    def covariance(self, a: Sites, b: Sites, terms: Sequence[Term] | None = None) -> np.ndarray:
        """Before any test."""
        total = np.zeros((len(a.mix_of_row), len(b.mix_of_row)))
        for term in self.terms if terms is None else terms:
            if _reaches(term, a, b):
                mixes = _between(term, a, b) * term.by_water(a.water, b.water)
                ages = term.by_age(a.ages, b.ages)
                part = by_row(mixes, a.mix_of_row, b.mix_of_row)
                part *= by_row(ages, a.age_of_row, b.age_of_row)
                total += part
        return total

    @cached_property
    def whitener(self) -> np.ndarray:
        """The inverse of the Cholesky factor of the tests' covariance."""
        assert self.noise is not None
        K = self.covariance(self.tests, self.tests)
        K[np.diag_indices_from(K)] += self.noise**2
        return _lower_inverse(np.linalg.cholesky(K))

    def explained(self, sites: Sites) -> np.ndarray:
        """V, such that the tests take V Vᵀ from the covariance of these rows."""
        cross, W = self.covariance(sites, self.tests), self.whitener
        # Half of the factor is zero.
        ends = range(_BAND, len(W) + _BAND, _BAND)
        return np.hstack([cross[:, :end] @ W[end - _BAND : end, :end].T for end in ends])

    def across_ages(self, points: Points, ages: int) -> np.ndarray:
        """The posterior covariance, shape (cases, ages, ages), of cases with a row for each."""
        V = self.explained(Sites.of(points, self.encoding)).reshape(-1, ages, len(self.whitener))
        at = points.age.reshape(-1, ages)
        prior = sum(term.by_age(at, at) for term in self.terms)
        return prior - V @ V.transpose(0, 2, 1)

    def jointly(self, points: Points) -> np.ndarray:
        """The posterior covariance of all these rows, without the noise."""
        V = self.explained(sites := Sites.of(points, self.encoding))
        return self.covariance(sites, sites) - V @ V.T

    def solve(self, residuals: np.ndarray) -> np.ndarray:
        return self.whitener.T @ (self.whitener @ residuals)

    def with_tests(self, points: Points, residuals: np.ndarray) -> Self:
        """Conditioned on further tests, which lie `residuals` above the present mean."""
        assert self.noise is not None
        V, W = self.explained(sites := Sites.of(points, self.encoding)), self.whitener
        rest = self.covariance(sites, sites) - V @ V.T + self.noise**2 * np.eye(len(V))
        own = _lower_inverse(np.linalg.cholesky(rest))
        rows = np.hstack([-own @ V @ W, own])
        weights = np.pad(self.weights, ((0, 0), (0, len(V)))) + (own @ residuals) @ rows
        wider = replace(self, tests=self.tests.joined(sites), weights=weights)
        vars(wider)["whitener"] = np.block([[W, np.zeros(V.T.shape)], [rows]])
        return wider

    def __getstate__(self) -> dict[str, Any]:
        """The factor is large, and soon made again."""
        return {name: value for name, value in vars(self).items() if name != "whitener"}

    def changed(self, **parts: Any) -> Self:
        """With other weights or terms, but the same covariance among the tests."""
        changed = replace(self, **parts)
        vars(changed)["whitener"] = self.whitener
        return changed


class ProcessSurfaces:
    """The process's mean at every knot of water and age."""

    def __init__(self, process: Process, water: np.ndarray, age: np.ndarray) -> None:
        self._process, tests, self._tables = process, process.tests, []
        self._shape = len(water), len(age)
        for term, weights in zip(process.terms, process.weights, strict=True):
            by_age = np.zeros((len(tests.mixes), len(age)))
            at_ages = term.by_age(tests.ages, age)
            np.add.at(by_age, tests.mix_of_row, weights[:, None] * at_ages[tests.age_of_row])
            table = term.by_water(water, tests.water)[:, None] * by_age.T
            self._tables.append(table.reshape(-1, len(tests.mixes)))

    def __call__(self, encoded: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """Shape (water knots, age knots, mixes)."""
        tests, total = self._process.tests, np.zeros((len(self._tables[0]), len(encoded)))
        cases = tests._replace(mixes=encoded, sources=sources)
        for term, table in zip(self._process.terms, self._tables, strict=True):
            if _reaches(term, tests, cases):
                total += table @ _between(term, tests, cases)
        return total.reshape(*self._shape, len(encoded))


def _reaches(term: Term, a: Sites, b: Sites) -> bool:
    return not term.local or bool(np.isin(a.sources[a.sources != NO_SOURCE], b.sources).any())


def _between(term: Term, a: Sites, b: Sites) -> np.ndarray:
    correlation = matern(
        squared_distances(a.mixes / term.lengths, b.mixes / term.lengths), term.smooth
    )[0]
    if term.local:
        correlation *= (a.sources[:, None] == b.sources) & (b.sources != NO_SOURCE)
    return correlation


def by_row(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    # The default mode would copy through a buffer of its own.
    return matrix.take(columns, axis=1).take(rows, axis=0, out=out, mode="clip")


def _lower_inverse(L: np.ndarray) -> np.ndarray:
    """By halves. NumPy has no triangular inverse, and SciPy takes longer to load than this."""
    if (half := len(L) // 2) < 64:
        return np.tril(np.linalg.inv(L))
    top, bottom = _lower_inverse(L[:half, :half]), _lower_inverse(L[half:, half:])
    corner = -bottom @ (L[half:, :half] @ top)
    return np.block([[top, np.zeros(corner.T.shape)], [corner, bottom]])
