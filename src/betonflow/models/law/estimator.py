"""Fitting the strength law, with priors that keep a small or narrow table sensible."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from betonflow.data.folds import sample_rows
from betonflow.mix.roles import BINDERS
from betonflow.models.base import Regressor
from betonflow.models.law.formula import Amounts, Law
from betonflow.models.rounding import round_to_step

# Prior means and SDs of a, b, s, s′, g and m; then of log k and of h for slag, fly ash, silica fume
# and other binders.
_MEANS = np.array([0, 1.3, 0.25, 0, 0, 0.2, *np.log([0.8, 0.4, 2, 0.6]), 0.1, 0.15, 0, 0.05])
_SDS = np.array([10, 0.5, 0.15, 0.1, 0.1, 0.15, *[0.7] * 4, *[0.15] * 4])
# A source's own level is taken to scatter as much as a mix does about it.
_SOURCE_VARIANCE = 1.0
_MOST_ROWS = 5000


class Weighting:
    """Errors as least squares should see them: a mix's rows count as one, and each source has a
    level of its own."""

    def __init__(self, groups: np.ndarray, sources: np.ndarray | None) -> None:
        mix = np.unique(groups, return_inverse=True)[1]
        self.mixes, self._weights = int(mix.max()) + 1, 1 / np.bincount(mix)[mix]
        self._source = np.unique(mix if sources is None else sources, return_inverse=True)[1]
        sizes = np.bincount(self._source, self._weights)
        # Taking this share of its mean from a source's errors is generalised least squares.
        self._shares = (1 - (1 + _SOURCE_VARIANCE * sizes) ** -0.5) / sizes * (sources is not None)

    def __call__(self, errors: np.ndarray) -> np.ndarray:
        levels = self._shares * np.bincount(self._source, errors * self._weights)
        return (errors - levels[self._source]) * self._weights**0.5


def fit_law(
    quantities: Sequence[np.ndarray], y: np.ndarray, groups: np.ndarray, sources: np.ndarray | None
) -> Law:
    """Least squares on √y. `quantities` are as `Amounts.read` gives them."""
    rows = sample_rows(len(y), _MOST_ROWS, 0)
    binders, ratio, days = (part[rows] for part in quantities)
    level, roots = np.log(y.mean() or 1), np.sqrt(y[rows] / (y.mean() or 1))
    weighted = Weighting(groups[rows], None if sources is None else sources[rows])

    def law(p: np.ndarray, level: float = 0) -> Law:
        a, b, s, s_wet, g, m = map(float, p[:6])
        return Law(a + level, b, s, s_wet, g, m, np.exp(p[6:10]), p[10:])

    def errors(p: np.ndarray) -> np.ndarray:
        return weighted(np.exp(law(p).log_strength(binders, ratio, days) / 2) - roots)

    p, scatter = _MEANS, 0.05
    for _ in range(2):
        found = least_squares(
            lambda p, sd: np.append(errors(p) / sd, (p - _MEANS) / _SDS),
            p,
            bounds=(_MEANS - 10 * _SDS, _MEANS + 10 * _SDS),
            args=(scatter,),
            ftol=1e-4,
            jac="3-point",
        )
        p = np.clip(round_to_step(found.x), _MEANS - 10 * _SDS, _MEANS + 10 * _SDS)
        scatter = max(0.01, float(np.sqrt(np.sum(errors(p) ** 2) / weighted.mixes)))
    return law(p, float(level))


class AbramsRegressor(Regressor):
    """The strength law alone. `roles` are as the blend's, and `age_unit` is in days.

    `best_params_` has the exponent of water/binder, and each binder's efficiency factor.
    """

    def __init__(self, roles: Sequence[str | None] = (), age_unit: float = 1.0) -> None:
        self.roles = roles
        self.age_unit = age_unit

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: np.ndarray | None = None,
        sources: np.ndarray | None = None,
    ) -> Self:
        X, y = self._training_data(X, y)
        self.amounts_ = Amounts.learn(X, self.roles, (), self.age_unit)
        quantities = self.amounts_.read(self.amounts_.fill(X))
        groups = np.arange(len(y)) if groups is None else groups
        self.law_ = law = fit_law(quantities, np.maximum(y, 0), groups, sources)
        present = quantities[0].sum(axis=0) * ("cement" in self.roles)
        self.best_params_ = {"exponent": law.b} | {
            role: [float(law.k[j]), float(law.h[j])]
            for j, role in enumerate(BINDERS[1:])
            if present[j + 1]
        }
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return np.exp(self.law_.log_strength(*self.amounts_.read(self.amounts_.fill(X))))
