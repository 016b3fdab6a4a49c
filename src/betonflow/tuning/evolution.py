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
    rng, search = np.random.default_rng(seed), Search(objective, bounds)
    positions = search.initial_population(rng, population, least=4)
    values = search.evaluate(positions)
    for _ in range(iterations):
        trials = search.clip(crossover(positions, mutate(positions, rng), rng))
        trial_values = search.evaluate(trials)
        better = trial_values < values
        positions[better], values[better] = trials[better], trial_values[better]
        search.end_iteration()
    return search.result()


def mutate(positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Eq. 9: v = θ₁ + F(θ₂ − θ₃), from three other individuals, with F ~ U(0.5, 1) for each."""
    size = len(positions)
    first, second, third = np.argsort(rng.random((size, size)) + np.eye(size))[:, :3].T
    scale = rng.uniform(0.5, 1, (size, 1))
    return positions[first] + scale * (positions[second] - positions[third])


def crossover(positions: np.ndarray, donors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Eq. 10, with CR ~ U(0, 1) for each individual and one coordinate always the donor's."""
    size, dimensions = positions.shape
    from_donor = rng.random((size, dimensions)) <= rng.random((size, 1))
    from_donor[np.arange(size), rng.integers(dimensions, size=size)] = True
    return np.where(from_donor, donors, positions)
