"""Conditioning the blend on a register's means, or on the tests of a new laboratory."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.data.register import USUAL_TESTING_DAYS, Register
from betonflow.errors import UserError
from betonflow.models.blend.features import Points
from betonflow.models.blend.fitted import Blend
from betonflow.models.blend.posterior import Sites, Term, error_covariance
from betonflow.models.hierarchy.known_mixes import Columns
from betonflow.models.hierarchy.mixed_model import (
    OUTLIER_SDS,
    Cells,
    Effects,
    fit_mixed_model,
    outlier_weights,
)
from betonflow.models.hierarchy.model import Hierarchy

# For a blend that was trained without sources, the two terms of a new one: their length scales in
# the mix, water and age, and their SD. They are a laboratory's level, and its response to the mix.
_SOURCE_TERMS = ((100.0, 50.0, 50.0, 0.5), (1.0, 1.0, 4.0, 0.3))
# Candidate multipliers of those variances, and their prior probabilities. The smallest allows for
# tests that come from the training laboratory.
_SHARES, _SHARE_CHANCES = np.array([0.003, 0.1, 1]), np.array([0.05, 0.1, 0.85])
_MOST_COMPARED, MOST_CELLS = 200, 2500
_CORRECTIONS = 3


class Updated(NamedTuple):
    """A model that has been given further tests.

    For each test, `weights` is 1 unless it is an outlier, and `without_mix` is the prediction from
    the tests of the other mixes. `effects` are those of a register.
    """

    model: Hierarchy
    weights: np.ndarray
    without_mix: np.ndarray
    effects: Effects | None


def for_plant(blend: Blend, effects: Effects, today: float | None) -> Hierarchy:
    """Condition a blend on a register's means, in place of the tests that it has.

    The trees and the law count a mean of 200 batches no more than one of two. This step gives each
    its due weight, so that a mix which was cast often is predicted at its own mean.
    """
    cells = effects.cells.take(
        np.sort(np.argsort(effects.cells.errors[:, 1], kind="stable")[:MOST_CELLS])
    )
    prior = blend.changed(process=blend.process.as_prior())
    errors = blend.target.errors(cells.errors, cells.y)
    return hierarchy_of(_conditioned(prior, cells, errors, _CORRECTIONS), effects, today)


def follows_cells(model: Hierarchy, cells: Cells) -> bool:
    """Return whether the model predicts each mean that is well known, to within its error."""
    gaps = model.link.residuals(cells.y, model.blend.predict(cells.X, cells.sources))
    errors = np.linalg.norm(cells.errors, axis=1)
    return bool((np.abs(gaps) <= 2 * errors + 0.1 * model.scatter.batch).all())


def hierarchy_of(blend: Blend, effects: Effects, today: float | None) -> Hierarchy:
    sources = tuple(map(int, effects.levels))
    model = Hierarchy(
        blend, effects.scatter, effects.mixes, tuple(effects.levels.values()), sources, today
    )
    return model.with_blend(blend)


def latest_result(X: np.ndarray, register: Register, columns: Columns) -> float | None:
    """Return the day of the latest test, or None without dates."""
    days = USUAL_TESTING_DAYS
    if "age" in columns.roles:
        days = np.nan_to_num(X[:, list(columns.roles).index("age")]) * columns.age_unit
    known = register.dates + days
    return float(np.floor(np.nanmax(known))) if np.isfinite(known).any() else None


def for_laboratory(
    model: Hierarchy,
    X: np.ndarray,
    y: np.ndarray,
    register: Register,
    columns: Columns,
    source: int,
    unit: float = 1.0,
) -> Updated:
    """Condition a model on the tests of a source that it has not seen.

    `unit` is the true SD for a spread of 1. A laboratory that casts its mixes repeatedly gets its
    own scatter, known mixes and level, unless the blend itself needs what is measured on each test.
    """
    sources, effects = np.full(len(y), source), None
    if register.repeats_mixes and not columns.measured:
        effects = fit_mixed_model(X, y, sources, register, columns)
        cells, cell_of_test = effects.cells, effects.cell_of_test
    else:
        cells, cell_of_test = _single_tests(model, X, y, sources, register), np.arange(len(y))
    if len(cells.y) > MOST_CELLS:
        raise UserError(
            f"That makes {len(y):,} tests, and `adapt` takes {MOST_CELLS:,} unless they repeat a "
            "few mixes. With so many, train a study of your own: see `betonflow init`."
        )
    # With so many tests of its own, a laboratory learns little more about its variance from
    # others'.
    process = model.blend.process.thinned(MOST_CELLS - len(cells.y))
    model = replace(model, blend=model.blend.changed(process=process))
    errors = model.blend.target.errors(cells.errors, cells.y)
    # The size of the source's effects is judged from an even sample of the cells.
    sample = np.lexsort([cells.y, cells.mixes])[:: -(-len(cells.y) // _MOST_COMPARED)]
    own = errors[:, 0]
    # An outlier found in the first round must not pass for a large effect of the source.
    for _ in range(2):
        discounted = np.column_stack([own, errors[:, 1]])
        prior = with_source_terms(model.blend, cells.take(sample), discounted[sample], unit)
        points, residuals = prior.residuals(cells.X, cells.y, cells.sources)
        K = prior.process.posterior_covariance(points)
        K += error_covariance(Sites.of(points, prior.process.encoding), errors)
        inverse, extra = _discount_outliers(np.linalg.inv(K), residuals / unit)
        own = np.sqrt(errors[:, 0] ** 2 + extra)
        if not extra.any():
            break
    weights = (errors**2).sum(axis=1) / (own**2 + errors[:, 1] ** 2)
    blend = _conditioned(
        prior, cells, np.column_stack([own, errors[:, 1]]), _CORRECTIONS * bool(effects)
    )
    without_mix = _without_own_mix(prior, points, cells, inverse, residuals)[cell_of_test]
    if effects is None:
        return Updated(model.with_blend(blend), weights, without_mix, None)
    updated = hierarchy_of(blend, effects, latest_result(X, register, columns))
    return Updated(updated, effects.weights * weights[cell_of_test], without_mix, effects)


def _single_tests(
    model: Hierarchy, X: np.ndarray, y: np.ndarray, sources: np.ndarray, register: Register
) -> Cells:
    """Make each test a cell. The tests of a mix share the effects of the batches that it has."""
    batches = pd.Series(register.batches).groupby(register.mixes).transform("nunique").to_numpy()
    days, slope = (
        model.blend.features.transform(X).days,
        model.link.root_slope(y.clip(model.blend.target.floor**2) if model.link.is_log else y),
    )
    errors = [model.scatter.of_test(days, slope), model.scatter.batch / np.sqrt(batches)]
    return Cells(X, y, np.column_stack(errors), register.mixes, sources)


def with_source_terms(blend: Blend, cells: Cells, errors: np.ndarray, unit: float) -> Blend:
    """Give a blend the terms for a source, if it has none, of the size that these cells suggest."""
    process = blend.process
    if any(term.local for term in process.terms):
        return blend
    ones = np.full(len(process.encoding.origin), (process.encoding.origin.max() + 1) ** 0.5)
    terms = [Term(k * ones, water, age, sd**2, True) for k, water, age, sd in _SOURCE_TERMS]
    points, residuals = blend.residuals(cells.X, cells.y, cells.sources)
    sites = Sites.of(points, process.encoding)
    usual = process.posterior_covariance(points) + error_covariance(sites, errors)
    other, evidence = process.covariance(sites, sites, terms), np.log(_SHARE_CHANCES)
    for k, share in enumerate(_SHARES):
        K = unit**2 * (usual + share * other)
        evidence[k] -= (residuals @ np.linalg.solve(K, residuals) + np.linalg.slogdet(K)[1]) / 2
    share = np.average(_SHARES, weights=np.exp(evidence - evidence.max()))
    terms = [replace(term, variance=float(share * term.variance)) for term in terms]
    weights = np.pad(process.weights, ((0, len(terms)), (0, 0)))
    return blend.changed(process=process.changed(terms=(*process.terms, *terms), weights=weights))


def _conditioned(prior: Blend, cells: Cells, errors: np.ndarray, corrections: int) -> Blend:
    """Condition the process on the cells.

    Interpolation and isotonic regression shift the prediction away from the process's mean. Each of
    the `corrections` adds that shift to the residuals, and conditions again.
    """
    points, residuals = prior.residuals(cells.X, cells.y, cells.sources)
    process = prior.process.with_tests(points, residuals, errors)
    # What exact conditioning leaves of each residual is its error covariance times its weight.
    left = (
        error_covariance(Sites.of(points, process.encoding), errors)
        @ process.weights[0, -len(residuals) :]
    )
    for _ in range(corrections):
        residuals = (
            residuals
            + prior.changed(process=process).residuals(cells.X, cells.y, cells.sources)[1]
            - left
        )
        process = prior.process.with_tests(points, residuals, errors)
    return prior.changed(process=process)


def _discount_outliers(inverse: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add variance to each result that the others do not explain, the worst first.

    `inverse` is that of the residuals' covariance. Returns the new one, and the added variances.
    """
    extra = np.zeros(len(residuals))
    for _ in range(1 + len(residuals) // 4):
        precisions = np.diag(inverse)
        scores = np.where(extra > 0, 0, inverse @ residuals / np.sqrt(precisions))
        if abs(scores[worst := np.abs(scores).argmax()]) <= OUTLIER_SDS:
            break
        extra[worst] = (1 / outlier_weights(scores[worst]) - 1) / precisions[worst]
        column = inverse[:, worst]
        inverse = inverse - np.outer(column, column) / (1 / extra[worst] + precisions[worst])
    return inverse, extra


def _without_own_mix(
    prior: Blend, points: Points, cells: Cells, inverse: np.ndarray, residuals: np.ndarray
) -> np.ndarray:
    """Predict each cell from those of the other mixes, by the formula for leaving out a block."""
    shifts, solved = residuals.copy(), inverse @ residuals
    for rows in (cells.mixes == mix for mix in np.unique(cells.mixes)):
        shifts[rows] -= np.linalg.solve(inverse[rows][:, rows], solved[rows])
    power = prior.target.power
    roots = prior.predict(cells.X, cells.sources) ** (
        1 / power
    ) + shifts * prior.target.scale * prior.extrapolation(points)
    return (np.maximum(roots, 0) if power == 2 else roots) ** power
