"""The posterior of the blend's Gaussian process.

The covariance is a sum of terms. Each term is a product of three Matérn correlations: between dry
mixes, between waters and between log ages. Because the product is separable, one distance per pair
of mixes is enough to predict a whole grid of water and age.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from betonflow.data.folds import sample_groups
from betonflow.models.blend.features import NO_SOURCE, Points, distinct_rows
from betonflow.models.encoding import Encoding
from betonflow.models.kernel import squared_distances

# The index of the term that acts as a random effect of each dry mix.
MIX_EFFECT_TERM = 2
_BLOCK_ROWS = 256


def matern(squares: np.ndarray, smooth: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the Matérn correlation, and −2/3 times its derivative with respect to `squares`.

    `squares` are squared distances in length scales. The order is 5/2 if `smooth`, or else 3/2.
    """
    # Beyond r = 50 the correlation is negligible, and subnormal floats slow the factorisation.
    r = np.sqrt(np.minimum((5 if smooth else 3) * squares, 2500))
    decay = np.exp(-r)
    matern_32 = (1 + r) * decay
    if smooth:
        return matern_32 + r * r / 3 * decay, 5 / 9 * matern_32
    return matern_32, decay


@dataclass(frozen=True)
class Term:
    """One term of the covariance, with its length scales and variance.

    `lengths` has a length scale for each encoded column of the dry mix. A `local` term correlates
    only rows from the same source. `smooth` selects Matérn 5/2 instead of 3/2.
    """

    lengths: np.ndarray
    water_length: float
    age_length: float
    variance: float
    local: bool
    smooth: bool = False

    def water_correlation(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return matern(((a[:, None] - b) / self.water_length) ** 2, self.smooth)[0]

    def age_covariance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Return the correlation between the log ages `a` and `b`, times the term's variance."""
        gaps = a[..., :, None] - b[..., None, :]
        return self.variance * matern((gaps / self.age_length) ** 2, self.smooth)[0]


class Sites(NamedTuple):
    """Rows as inputs of the Gaussian process, with repeated values stored once.

    `mixes` (encoded), `water` and `sources` have an entry for each distinct combination of the
    three, and `ages` holds the distinct log ages. `mix_of_row` and `age_of_row` index into them.
    """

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
        encoded = encoding.transform(mixes[:, :-2])
        ages, age_of_row = np.unique(points.age, return_inverse=True)
        return cls(encoded, mixes[:, -2], mixes[:, -1].astype(int), mix_of_row, ages, age_of_row)

    def joined(self, other: "Sites") -> "Sites":
        """Return these rows followed by those of `other`, without merging repeats between them."""
        shifted = other._replace(
            mix_of_row=other.mix_of_row + len(self.mixes),
            age_of_row=other.age_of_row + len(self.ages),
        )
        return Sites(*map(np.concatenate, zip(self, shifted, strict=True)))


@dataclass(frozen=True)
class Process:
    """A Gaussian process, conditioned on the training rows `tests`.

    The posterior mean is the sum over the terms of the covariance with the tests times that term's
    row of `weights`. `noise` is the noise SD of a single test. It is None in a model from a file of
    format 1, which can give the mean but no variance.

    `errors` has a row for each of the last tests, as `error_covariance` describes. Any tests before
    those only shape the prior mean, and do not reduce the variance.
    """

    encoding: Encoding
    terms: tuple[Term, ...]
    noise: float | None
    tests: Sites
    weights: np.ndarray
    errors: np.ndarray

    @property
    def observed(self) -> Sites:
        """The tests that have `errors`."""
        first = len(self.tests.mix_of_row) - len(self.errors)
        return self.tests._replace(
            mix_of_row=self.tests.mix_of_row[first:], age_of_row=self.tests.age_of_row[first:]
        )

    def covariance(self, a: Sites, b: Sites, terms: Sequence[Term] | None = None) -> np.ndarray:
        """Return the prior covariance between `a` and `b`, without noise, from `terms` or all."""
        total = np.zeros((len(a.mix_of_row), len(b.mix_of_row)))
        for term in self.terms if terms is None else terms:
            if _term_applies(term, a, b):
                mixes = _mix_correlation(term, a, b) * term.water_correlation(a.water, b.water)
                ages = term.age_covariance(a.ages, b.ages)
                part = expand_to_rows(mixes, a.mix_of_row, b.mix_of_row)
                part *= expand_to_rows(ages, a.age_of_row, b.age_of_row)
                total += part
        return total

    @cached_property
    def inverse_cholesky(self) -> np.ndarray:
        """L⁻¹, where L Lᵀ is the covariance of the tests, including the noise."""
        sites = self.observed
        K = self.covariance(sites, sites) + error_covariance(sites, self.errors)
        return _lower_inverse(np.linalg.cholesky(K))

    def whitened_cross_covariance(self, sites: Sites) -> np.ndarray:
        """Return V = K(sites, tests) L⁻ᵀ. The posterior covariance is the prior minus V Vᵀ."""
        return self._whitened(self.covariance(sites, self.observed))

    def _whitened(self, cross: np.ndarray) -> np.ndarray:
        W = self.inverse_cholesky
        # W is lower triangular, so multiplying in blocks skips its upper half.
        ends = range(_BLOCK_ROWS, len(W) + _BLOCK_ROWS, _BLOCK_ROWS)
        blocks = [cross[:, :end] @ W[end - _BLOCK_ROWS : end, :end].T for end in ends]
        return np.hstack(blocks or [cross])

    def covariance_across_ages(
        self, points: Points, ages: np.ndarray, knots: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return posterior covariances between ages of the same case, without the noise.

        `ages` has a row of log ages for each of `points`. The first result is the covariance among
        those, shape (cases, ages, ages). The second is that between the log ages `knots` and all
        but the last of those, shape (cases, knots, ages − 1).
        """
        cases, observed = Sites.of(points, self.encoding), self.observed
        tested_ages, at = observed.ages[observed.age_of_row], np.unique(ages)
        age_of_case = np.searchsorted(at, ages)
        cross = np.zeros((*ages.shape, len(tested_ages)))
        correlations = {}
        for k, term in enumerate(self.terms):
            if _term_applies(term, cases, observed):
                mixes = _mix_correlation(term, cases, observed)
                mixes *= term.water_correlation(cases.water, observed.water)
                correlations[k] = expand_to_rows(mixes, cases.mix_of_row, observed.mix_of_row)
                by_age = term.age_covariance(at, observed.ages)[:, observed.age_of_row]
                cross += correlations[k][:, None] * by_age[age_of_case]
        V = self._whitened(cross.reshape(-1, len(tested_ages))).reshape(cross.shape)
        among = sum(term.age_covariance(ages, ages) for term in self.terms) - V @ V.mT
        to_knots = np.sum([term.age_covariance(knots, ages[:, :-1]) for term in self.terms], axis=0)
        for e in range(ages.shape[1] - 1):
            solved = V[:, e] @ self.inverse_cholesky
            for k, mixes in correlations.items():
                to_knots[..., e] -= (mixes * solved) @ self.terms[k].age_covariance(
                    tested_ages, knots
                )
        return among, to_knots

    def posterior_covariance(self, points: Points) -> np.ndarray:
        """Return the joint posterior covariance of all these rows, without the noise."""
        sites = Sites.of(points, self.encoding)
        V = self.whitened_cross_covariance(sites)
        return self.covariance(sites, sites) - V @ V.T

    def solve(self, residuals: np.ndarray) -> np.ndarray:
        """Return K⁻¹ times `residuals`, where K is the tests' covariance, including the noise."""
        return self.inverse_cholesky.T @ (self.inverse_cholesky @ residuals)

    def with_tests(self, points: Points, residuals: np.ndarray, errors: np.ndarray) -> Self:
        """Condition on further tests, whose `residuals` are from the current posterior mean.

        The Cholesky factor is extended by a block update, instead of being computed again.
        """
        sites = Sites.of(points, self.encoding)
        V = self.whitened_cross_covariance(sites)
        W = self.inverse_cholesky
        schur = self.covariance(sites, sites) - V @ V.T + error_covariance(sites, errors)
        corner = _lower_inverse(np.linalg.cholesky(schur))
        new_rows = np.hstack([-corner @ V @ W, corner])
        weights = np.pad(self.weights, ((0, 0), (0, len(V))))
        weights[:, -new_rows.shape[1] :] += (corner @ residuals) @ new_rows
        errors = np.vstack([self.errors, errors])
        updated = replace(self, tests=self.tests.joined(sites), weights=weights, errors=errors)
        vars(updated)["inverse_cholesky"] = np.block([[W, np.zeros(V.T.shape)], [new_rows]])
        return updated

    def thinned(self, most: int) -> Self:
        """Return a process with the same mean, whose variance only about `most` tests reduce.

        Those are a seeded sample of whole mixes. The variance can only be larger for it.
        """
        if len(self.errors) <= most:
            return self
        tests, first = self.tests, len(self.tests.mix_of_row) - len(self.errors)
        kept = np.zeros(len(tests.mix_of_row), bool)
        if most:
            kept[first + sample_groups(len(self.errors), tests.mix_of_row[first:], most, 0)] = True
        order = np.argsort(kept, kind="stable")
        tests = tests._replace(
            mix_of_row=tests.mix_of_row[order], age_of_row=tests.age_of_row[order]
        )
        return replace(
            self, tests=tests, weights=self.weights[:, order], errors=self.errors[kept[first:]]
        )

    def as_prior(self) -> Self:
        """Return a process with the same mean, and with the prior's covariance."""
        return replace(self, errors=np.empty((0, 2)))

    def __getstate__(self) -> dict[str, Any]:
        """Leave the cached factor out of a pickle, since it is large and quick to recompute."""
        return {name: value for name, value in vars(self).items() if name != "inverse_cholesky"}

    def changed(self, **parts: Any) -> Self:
        """Return a copy with some fields replaced, which keeps the cached Cholesky factor.

        The factor is not updated, so it still describes the original covariance of the tests.
        """
        changed = replace(self, **parts)
        vars(changed)["inverse_cholesky"] = self.inverse_cholesky
        return changed


class ProcessSurfaces:
    """Predicts the posterior mean at every pair of a water knot and an age knot.

    The water and age factors of each term are the same for every new mix, so they are multiplied by
    the weights in advance.
    """

    def __init__(self, process: Process, water: np.ndarray, age: np.ndarray) -> None:
        tests = process.tests
        self._process = process
        self._tables = []
        self._shape = len(water), len(age)
        for term, weights in zip(process.terms, process.weights, strict=True):
            by_age = np.zeros((len(tests.mixes), len(age)))
            at_ages = term.age_covariance(tests.ages, age)
            np.add.at(by_age, tests.mix_of_row, weights[:, None] * at_ages[tests.age_of_row])
            table = term.water_correlation(water, tests.water)[:, None] * by_age.T
            self._tables.append(table.reshape(-1, len(tests.mixes)))

    def __call__(self, encoded: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """Return the means for the `encoded` dry mixes, shape (water knots, age knots, mixes)."""
        tests = self._process.tests
        total = np.zeros((len(self._tables[0]), len(encoded)))
        cases = tests._replace(mixes=encoded, sources=sources)
        for term, table in zip(self._process.terms, self._tables, strict=True):
            if _term_applies(term, tests, cases):
                total += table @ _mix_correlation(term, tests, cases)
        return total.reshape(*self._shape, len(encoded))


def error_covariance(sites: Sites, errors: np.ndarray) -> np.ndarray:
    """Return the covariance of the tests' errors, from two SDs for each test.

    The first is of an error of its own. The second is of one that it shares with its mix's other
    tests, because they come from the same batches.
    """
    own, shared = errors.T
    same_mix = sites.mix_of_row[:, None] == sites.mix_of_row
    return np.diag(own**2) + same_mix * np.outer(shared, shared)


def _term_applies(term: Term, a: Sites, b: Sites) -> bool:
    """Return False if the term is local and `a` and `b` have no source in common."""
    return not term.local or bool(np.isin(a.sources[a.sources != NO_SOURCE], b.sources).any())


def _mix_correlation(term: Term, a: Sites, b: Sites) -> np.ndarray:
    correlation = matern(
        squared_distances(a.mixes / term.lengths, b.mixes / term.lengths), term.smooth
    )[0]
    if term.local:
        correlation *= (a.sources[:, None] == b.sources) & (b.sources != NO_SOURCE)
    return correlation


def expand_to_rows(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    """Return `matrix[np.ix_(rows, columns)]`, to expand from distinct values to all rows."""
    # In its default mode, `take` would write to a temporary buffer and copy that to `out`.
    return matrix.take(columns, axis=1).take(rows, axis=0, out=out, mode="clip")


def _lower_inverse(L: np.ndarray) -> np.ndarray:
    """Invert a lower triangular matrix by recursive halving.

    NumPy has no triangular inverse, and importing SciPy would take longer than this does.
    """
    if (half := len(L) // 2) < 64:
        return np.tril(np.linalg.inv(L))
    top, bottom = _lower_inverse(L[:half, :half]), _lower_inverse(L[half:, half:])
    corner = -bottom @ (L[half:, :half] @ top)
    return np.block([[top, np.zeros(corner.T.shape)], [corner, bottom]])
