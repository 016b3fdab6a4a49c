"""Differential evolution as in the compressive-strength paper, section 2.3."""

import numpy as np

from betonflow.tuning.search import Bounds, Objective, Result, Search


def differential_evolution(
    objective: Objective,
    bounds: Bounds,
    *,
    population: int = 40,
    iterations: int = 300,
    seed: int | None = None,
) -> Result:
    """Minimise by DE/rand/1/bin, in population × (iterations + 1) evaluations."""
    rng = np.random.default_rng(seed)
    search = Search(objective, bounds)
    positions = search.initial_population(rng, population, minimum=4)
    values = search.evaluate(positions)
    for _ in range(iterations):
        trials = search.clip(crossover(positions, mutate(positions, rng), rng))
        trial_values = search.evaluate(trials)
        better = trial_values < values
        positions[better], values[better] = trials[better], trial_values[better]
        search.end_iteration()
    return search.result()


def mutate(positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the donor vectors v = θ₁ + F(θ₂ − θ₃) of Eq. 9.

    For each individual, θ₁, θ₂ and θ₃ are three distinct others, and F is drawn from U(0.5, 1).
    """
    size = len(positions)
    # Adding the identity matrix sorts each individual last in its own row.
    first, second, third = np.argsort(rng.random((size, size)) + np.eye(size))[:, :3].T
    scale = rng.uniform(0.5, 1, (size, 1))
    return positions[first] + scale * (positions[second] - positions[third])


def crossover(positions: np.ndarray, donors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the trial vectors of Eq. 10, by binomial crossover.

    Each individual draws its crossover rate from U(0, 1), and takes at least one coordinate from
    its donor.
    """
    size, dimensions = positions.shape
    from_donor = rng.random((size, dimensions)) <= rng.random((size, 1))
    from_donor[np.arange(size), rng.integers(dimensions, size=size)] = True
    return np.where(from_donor, donors, positions)
