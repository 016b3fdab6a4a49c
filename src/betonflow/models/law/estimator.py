"""Fitting the strength law. Priors keep it plausible on a small or narrow table."""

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
_PRIOR_MEANS = np.array([0, 1.3, 0.25, 0, 0, 0.2, *np.log([0.8, 0.4, 2, 0.6]), 0.1, 0.15, 0, 0.05])
_PRIOR_SDS = np.array([10, 0.5, 0.15, 0.1, 0.1, 0.15, *[0.7] * 4, *[0.15] * 4])
# The variance of a source's random effect, as a multiple of the residual variance of a mix.
_SOURCE_VARIANCE = 1.0
_MAX_ROWS = 5000


class ResidualWeighting:
    """Transforms residuals so that least squares allows for repeated mixes and for sources.

    The rows of one mix together have a weight of 1, and each source has a random intercept. `mixes`
    is the number of mixes.
    """

    def __init__(self, groups: np.ndarray, sources: np.ndarray | None) -> None:
        mix = np.unique(groups, return_inverse=True)[1]
        self.mixes = int(mix.max()) + 1
        self._weights = 1 / np.bincount(mix)[mix]
        self._source = np.unique(mix if sources is None else sources, return_inverse=True)[1]
        sizes = np.bincount(self._source, self._weights)
        # Generalised least squares for a random intercept subtracts a fraction of each source's
        # mean residual. Dividing that fraction by the size lets it multiply the sum instead.
        self._shares = (1 - (1 + _SOURCE_VARIANCE * sizes) ** -0.5) / sizes
        if sources is None:
            self._shares[:] = 0

    def __call__(self, residuals: np.ndarray) -> np.ndarray:
        offsets = self._shares * np.bincount(self._source, residuals * self._weights)
        return (residuals - offsets[self._source]) * self._weights**0.5


def fit_law(
    quantities: Sequence[np.ndarray], y: np.ndarray, groups: np.ndarray, sources: np.ndarray | None
) -> Law:
    """Fit the law by least squares on √y, with normal priors on its coefficients.

    `quantities` come from `Amounts.read`, and `groups` labels the mix of each row.
    """
    rows = sample_rows(len(y), _MAX_ROWS, 0)
    binders, ratio, days = (part[rows] for part in quantities)
    mean_strength = y.mean() or 1
    roots = np.sqrt(y[rows] / mean_strength)
    weighted = ResidualWeighting(groups[rows], None if sources is None else sources[rows])

    def law(p: np.ndarray, log_scale: float = 0) -> Law:
        a, b, s, s_wet, g, m = map(float, p[:6])
        return Law(a + log_scale, b, s, s_wet, g, m, np.exp(p[6:10]), p[10:])

    def residuals(p: np.ndarray) -> np.ndarray:
        return weighted(np.exp(law(p).log_strength(binders, ratio, days) / 2) - roots)

    bounds = (_PRIOR_MEANS - 10 * _PRIOR_SDS, _PRIOR_MEANS + 10 * _PRIOR_SDS)
    p = _PRIOR_MEANS
    # The residual SD weighs the data against the priors. The first pass guesses it, and the second
    # uses the estimate from the first.
    residual_sd = 0.05
    for _ in range(2):
        solution = least_squares(
            lambda p, sd: np.append(residuals(p) / sd, (p - _PRIOR_MEANS) / _PRIOR_SDS),
            p,
            bounds=bounds,
            args=(residual_sd,),
            ftol=1e-4,
            jac="3-point",
        )
        p = np.clip(round_to_step(solution.x), *bounds)
        residual_sd = max(0.01, float(np.sqrt(np.sum(residuals(p) ** 2) / weighted.mixes)))
    return law(p, float(np.log(mean_strength)))


class AbramsRegressor(Regressor):
    """The strength law as a model by itself. `roles` and `age_unit` are as in `BlendRegressor`.

    `best_params_` holds the exponent b of water/binder and, for each supplementary binder in the
    data, its efficiency factor k and that factor's age exponent h.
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
        self.best_params_: dict[str, float | list[float]] = {"exponent": law.b}
        if "cement" in self.roles:
            binder_totals = quantities[0].sum(axis=0)
            for j, role in enumerate(BINDERS[1:]):
                if binder_totals[j + 1]:
                    self.best_params_[role] = [float(law.k[j]), float(law.h[j])]
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return np.exp(self.law_.log_strength(*self.amounts_.read(self.amounts_.fill(X))))
