"""Tuning the LSSVM's γ and σ² by differential evolution, without importing scikit-learn."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from betonflow.data.folds import sample_groups
from betonflow.models.encoding import Encoding
from betonflow.models.lssvm.fitness import Fitness, draw_folds
from betonflow.tuning.evolution import differential_evolution
from betonflow.tuning.interpolant import minimise_interpolated
from betonflow.tuning.record import Tuning, sampling_notes
from betonflow.tuning.search import Range

LIMITS = {"gamma": (0.01, 500.0), "sigma2": (0.001, 100.0)}
# The search is in log₂, in steps of about 1e-4. Candidates on the same step share one evaluation,
# so a converged population costs nothing more.
BOUNDS = [Range(a, b, (b - a) / 2**17) for a, b in np.log2(list(LIMITS.values())).tolist()]
# The largest relative error of the interpolated fitness that is accepted at the best point.
INTERPOLATION_TOLERANCE = 1e-3


def evolve(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
    *,
    categorical: Sequence[int] = (),
    population: int = 40,
    iterations: int = 300,
    fitness: str = "fast",
    max_rows: int = 2000,
) -> Tuning:
    """Find the γ and σ² with the lowest cross-validated RMSE.

    With `fitness="fast"`, the search runs on an interpolant of the RMSE. If that proves inaccurate
    at the best point, the search is repeated on exact values.
    """
    if fitness not in ("fast", "exact"):
        raise ValueError(f"fitness must be 'fast' or 'exact', not {fitness!r}.")
    used = sample_groups(len(y), groups, max_rows, seed)
    Z = Encoding.learn(X, categorical).transform(X[used])
    folds = draw_folds(len(used), None if groups is None else groups[used], seed)
    exact = Fitness(Z, y[used], folds)
    search = partial(
        differential_evolution,
        bounds=BOUNDS,
        population=population,
        iterations=iterations,
        seed=seed,
    )
    notes = sampling_notes(len(used), len(y))
    interpolated = fitness == "fast"
    if interpolated:
        result = minimise_interpolated(exact, BOUNDS, search)
        score = exact(result.x)
        if abs(result.fun - score) > INTERPOLATION_TOLERANCE * score:
            interpolated = False
            notes.append("The fast fitness was off, so the search was repeated on exact values.")
    if not interpolated:
        result = search(exact)
        score = result.fun
    # The initial population is generation 1, so the history starts at generation 2.
    generations = enumerate(result.history.tolist(), 2)
    return Tuning(
        parameters=dict(zip(LIMITS, (2.0**result.x).tolist(), strict=True)),
        score=score,
        rows=len(used),
        ranges={name: (low, high, 0) for name, (low, high) in LIMITS.items()},
        curve=[(population * count, exact.calls, best) for count, best in generations],
        population=population,
        iterations=iterations,
        interpolated=interpolated,
        notes=notes,
    )
