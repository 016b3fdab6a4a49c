"""Estimating a register's effects, and reducing it to a mean for each mix and age.

    result = cell + slopes × covariates + level(date) + mix level(date) + batch + test

All terms are on the link scale. A cell is one mix at one age. The terms are estimated in turn until
they agree (backfitting), and a result that is far from the rest gets little weight. Every step is
linear in the tests.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.data.register import USUAL_TESTING_DAYS, Register
from betonflow.models.hierarchy.known_mixes import Columns, KnownMixes
from betonflow.models.hierarchy.level import Level, Series
from betonflow.models.hierarchy.link import Link
from betonflow.models.hierarchy.scatter import Scatter
from betonflow.models.hierarchy.variance_components import (
    Residuals,
    estimate_scatter,
    specimen_variance,
)
from betonflow.models.rounding import round_to_step

_ROUNDS = 6
# A residual beyond this many SDs loses weight.
OUTLIER_SDS = 3.0
# An age within this share of a commoner one, such as 29 days, is counted with it. The Eurocode's
# curve for ordinary cement, s = 0.25, then corrects a strength for the difference.
_SAME_AGE, _HARDENING = 0.15, 0.25
# The usual exponent of water/binder in Abrams's law, and its prior SD within one mix.
_WATER_SLOPE, _WATER_SLOPE_SD = -1.2, 0.5
# The prior SD of the effect of one SD of a fresh property, in SDs of a test.
_MEASURED_SLOPE_SD = 0.3
_FEWEST_DAYS = 5
# One mix alone changes its level about once in this many days, as with a new admixture or recipe.
_DAYS_PER_JUMP_OF_MIX = 3000


class Cells(NamedTuple):
    """The mean of each mix at each age, at the current level.

    `errors` has the two SDs of `error_covariance`, on the link scale.
    """

    X: np.ndarray
    y: np.ndarray
    errors: np.ndarray
    mixes: np.ndarray
    sources: np.ndarray

    def take(self, which: np.ndarray) -> "Cells":
        return Cells(*(part[which] for part in self))


@dataclass(frozen=True)
class Effects:
    """The fitted mixed model. `levels` has one for each source that has dates, by its number.

    For each test, `weights` is 1 unless it is an outlier. `held_out` is the prediction with the
    test left out of its cell's mean, and has the SD `held_out_sd` on the link scale. The levels and
    the slopes still include the test, so it is slightly optimistic. Both are NaN for a cell's only
    test.
    """

    mixes: KnownMixes
    levels: dict[int, Level]
    scatter: Scatter
    cells: Cells
    cell_of_test: np.ndarray
    weights: np.ndarray
    held_out: np.ndarray
    held_out_sd: np.ndarray


def fit_mixed_model(
    X: np.ndarray, y: np.ndarray, sources: np.ndarray, register: Register, columns: Columns
) -> Effects:
    """Fit the model. The register's mixes must be numbered from 0, without a gap."""
    link, mixes = Link(columns.strength), KnownMixes.learn(X, sources, register, columns)
    typical = float(np.median(y[y > 0])) if link.is_log and y.any() else 0.0
    days, ages, correction = _pooled_ages(X, columns)
    z = link.residuals(y, typical) - correction
    pairs, cell = np.unique(np.column_stack([register.mixes, ages]), axis=0, return_inverse=True)
    batch = np.unique(register.batches, return_inverse=True)[1]
    sizes, covariates = np.bincount(cell)[cell], mixes.covariates(X, register.mixes)
    # A cell's mean absorbs part of each of its residuals, and all of it if it has only one.
    freedom = 1 - 1 / sizes
    counts = np.isfinite(register.specimens).sum(axis=1).clip(1)
    specimen = specimen_variance(link, y, register.specimens)

    level, explained, slopes = np.zeros(len(y)), np.zeros(len(y)), mixes.slopes
    means, levels = pd.Series(z).groupby(cell).median().to_numpy(), dict[int, Level]()
    plant_level, mix_level, mix_variance = np.zeros((3, len(y)))
    for turn in range(_ROUNDS):
        residuals = (z - means[cell] - explained - level) / np.sqrt(np.where(sizes > 1, freedom, 1))
        informative = Residuals(np.where(sizes > 1, residuals, np.nan), batch, ages, counts)
        scatter, own = estimate_scatter(informative, days, specimen, link)
        sd = np.sqrt(scatter.batch**2 + own)
        weights = outlier_weights(residuals / sd)
        slopes = _slopes(
            covariates, z - level, cell, weights / sd**2 / np.bincount(batch)[batch], sd, link
        )
        explained = covariates @ slopes
        means = _mean_by(cell, z - explained - level, weights / sd**2)
        # Clipping, unlike the weights, lets the level follow a jump of any size in a few rounds.
        clipped = np.clip(z - means[cell] - explained - level, -OUTLIER_SDS * sd, OUTLIER_SDS * sd)
        follow = partial(
            _levels, register, sizes > 1, own / np.where(sizes > 1, freedom, 1), scatter
        )
        previous = plant_level
        levels, plant_level = follow(sources, plant_level + clipped, jump_sd=link.jump_sd(sd))
        # The plant's level has the first rounds to itself, so that it takes what all mixes share.
        if turn >= _ROUNDS // 3:
            # These are the residuals from the plant's new level. `Level` has its values relative to
            # the latest day, so its offset is subtracted too.
            rest = mix_level + clipped - (plant_level - previous) - _offsets(levels, sources)
            found, mix_level = follow(
                register.mixes,
                rest,
                jump_sd=link.jump_sd(sd),
                drift=0,
                days_per_jump=_DAYS_PER_JUMP_OF_MIX,
            )
            for mix, own_level in found.items():
                mix_variance[register.mixes == mix] = own_level.variances[-1]
        level = plant_level + mix_level
        means = _mean_by(cell, z - explained - level, weights / sd**2)

    count = np.bincount(cell, weights).clip(1e-3)
    # After a jump, a mix's current level rests on its later batches alone.
    shared = np.maximum(scatter.batch**2 / count, _mean_by(cell, mix_variance, weights))
    errors = np.sqrt(np.column_stack([_mean_by(cell, own, weights) / count, shared]))
    cell_mixes = pairs[:, 0].astype(int)
    recipes = mixes.recipes[cell_mixes]
    recipes[:, [role == "age" for role in columns.roles]] = (
        days[pairs[:, [1]].astype(int)] / columns.age_unit
    )
    # Rounding keeps the last digits of these sums, which depend on the rows' order, from the trees.
    scale = float(np.median(sd))
    values = link.shifted(typical, round_to_step(means, scale))
    cells = Cells(
        recipes, values, round_to_step(errors, scale / 64), cell_mixes, mixes.sources[cell_mixes]
    )
    with np.errstate(all="ignore"):
        others = count[cell] - weights
        left_out = (
            (z - means[cell] - explained - level)
            * count[cell]
            / np.where(others > 0.5, others, np.nan)
        )
        held_out = link.shifted(typical, z + correction - left_out)
        held_out_sd = np.where(np.isnan(held_out), np.nan, sd * np.sqrt(1 + 1 / others))
    return Effects(
        replace(mixes, slopes=slopes), levels, scatter, cells, cell, weights, held_out, held_out_sd
    )


def _levels(
    register: Register,
    is_informative: np.ndarray,
    variances: np.ndarray,
    scatter: Scatter,
    groups: np.ndarray,
    residuals: np.ndarray,
    **prior: float,
) -> tuple[dict[int, Level], np.ndarray]:
    """Estimate a level in time for each of `groups`, and return it for each test too.

    `prior` are the further arguments of `Level.estimate`.
    """
    levels, of_tests = {}, np.zeros(len(groups))
    is_dated = np.isfinite(register.dates)
    for group, rows in pd.Series(groups).groupby(groups).indices.items():
        used = rows[is_dated[rows] & is_informative[rows]]
        if len(np.unique(register.dates[used])) >= _FEWEST_DAYS:
            series = batch_series(register.take(used), residuals[used], variances[used], scatter)
            levels[group] = Level.estimate(series, **prior)
            values = levels[group].at(register.dates[rows])[0]
            # An undated batch is taken to be at the mean level.
            of_tests[rows] = np.where(is_dated[rows], values, values[is_dated[rows]].mean())
    return levels, of_tests


def _offsets(levels: dict[int, Level], groups: np.ndarray) -> np.ndarray:
    return pd.Series(groups).map({k: own.offset for k, own in levels.items()}).fillna(0).to_numpy()


def batch_series(
    register: Register, residuals: np.ndarray, variances: np.ndarray, scatter: Scatter
) -> Series:
    """Average dated tests by batch and then by day. `variances` are those of their own errors."""
    _, first, batch = np.unique(register.batches, return_index=True, return_inverse=True)
    of_batch = scatter.batch**2 + 1 / np.bincount(batch, 1 / variances)
    return Series.of(register.dates[first], _mean_by(batch, residuals, 1 / variances), 1 / of_batch)


def outlier_weights(scores: np.ndarray) -> np.ndarray:
    """Return 1 for standard scores up to `OUTLIER_SDS`, and less beyond: 1/64 at twice that."""
    return np.maximum(np.abs(scores) / OUTLIER_SDS, 1) ** -6.0


def _mean_by(labels: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.bincount(labels, weights * values) / np.bincount(labels, weights)


def _pooled_ages(X: np.ndarray, columns: Columns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the usual ages in days, each test's index in them, and its correction for age."""
    own = np.full(len(X), USUAL_TESTING_DAYS)
    if "age" in columns.roles:
        ages = pd.Series(X[:, list(columns.roles).index("age")] * columns.age_unit)
        own = ages.fillna(ages.quantile(interpolation="lower")).to_numpy()
    values, value_of_test, counts = np.unique(own, return_inverse=True, return_counts=True)
    pooled = np.full(len(values), np.nan)
    for k in np.argsort(-counts, kind="stable"):
        if np.isnan(pooled[k]):
            pooled[np.isnan(pooled) & (np.abs(values - values[k]) <= _SAME_AGE * values[k])] = (
                values[k]
            )
    days, age_of_test = np.unique(pooled[value_of_test], return_inverse=True)
    lags = [np.sqrt(USUAL_TESTING_DAYS / each.clip(1e-6)) for each in (days[age_of_test], own)]
    return days, age_of_test, columns.strength * _HARDENING * (lags[0] - lags[1])


def _slopes(
    covariates: np.ndarray,
    z: np.ndarray,
    cell: np.ndarray,
    precisions: np.ndarray,
    sd: np.ndarray,
    link: Link,
) -> np.ndarray:
    """Return the posterior mean of the slopes, from the differences within each cell."""
    both = np.column_stack([covariates, z])
    centred = (
        both - np.column_stack([_mean_by(cell, column, precisions) for column in both.T])[cell]
    )
    design, values = centred[:, :-1], centred[:, -1]
    prior, prior_sd = (
        np.zeros(design.shape[1]),
        np.full(design.shape[1], _MEASURED_SLOPE_SD * np.median(sd)),
    )
    prior[0], prior_sd[0] = (
        (_WATER_SLOPE, _WATER_SLOPE_SD) if link.is_log else (0, 10 * np.median(sd))
    )
    information = design.T @ (precisions[:, None] * design) + np.diag(prior_sd**-2)
    return prior + np.linalg.solve(information, design.T @ (precisions * (values - design @ prior)))
