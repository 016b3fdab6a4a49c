"""Grasshopper optimisation (GO) as in the bond-strength paper, section 3.3.3."""

import numpy as np

from betonflow.tuning.search import Bounds, Objective, Result, Search

# The paper prints these two the other way round, which would make every force repulsive.
ATTRACTION, LENGTH = 0.5, 1.5
C_MAX, C_MIN = 1.0, 1e-5


def grasshopper(
    objective: Objective,
    bounds: Bounds,
    *,
    population: int = 20,
    iterations: int = 100,
    seed: int | None = None,
) -> Result:
    """Minimise in population × iterations evaluations; the random start is the first iteration."""
    search = Search(objective, bounds)
    positions = search.initial_population(np.random.default_rng(seed), population, minimum=2)
    target, best = positions[0], np.inf
    for iteration in range(1, iterations + 1):
        if iteration > 1:
            c = C_MAX - iteration * (C_MAX - C_MIN) / iterations
            positions = search.clip(next_positions(positions, target, c, search.width))
        values = search.evaluate(positions)
        if values.min() < best:
            target, best = positions[values.argmin()], values.min()
        search.end_iteration()
    return search.result()


def social_force(distance: np.ndarray) -> np.ndarray:
    """Return s(r) = f·exp(−r/l) − exp(−r) (Eq. 2), where f is `ATTRACTION` and l is `LENGTH`."""
    return ATTRACTION * np.exp(-distance / LENGTH) - np.exp(-distance)


def next_positions(
    positions: np.ndarray, target: np.ndarray, c: float, width: np.ndarray
) -> np.ndarray:
    """Move the whole swarm by Eq. 6. `target` is the best position so far.

    Distances are measured as fractions of each parameter's range, `width`.
    """
    towards = (positions[None, :] - positions[:, None]) / np.where(width > 0, width, 1)
    distance = np.linalg.norm(towards, axis=2, keepdims=True)
    direction = towards / np.where(distance > 0, distance, 1)
    social = (social_force(2 + distance % 2) * direction).sum(axis=1)
    return c * (c * width / 2 * social) + target
