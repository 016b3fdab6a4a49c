"""Northern goshawk optimisation (NG) as in the bond-strength paper, section 3.3.4."""

import numpy as np

from betonflow.tuning.search import Bounds, Objective, Result, Search


def northern_goshawk(
    objective: Objective,
    bounds: Bounds,
    *,
    population: int = 20,
    iterations: int = 100,
    seed: int | None = None,
) -> Result:
    """Minimise in population × (2 × iterations + 1) evaluations."""
    rng = np.random.default_rng(seed)
    search = Search(objective, bounds)
    positions = search.initial_population(rng, population, minimum=2)
    values = search.evaluate(positions)
    dimensions = positions.shape[1]

    def keep_if_better(agent: int, candidate: np.ndarray) -> None:
        candidate = search.clip(candidate)
        value = search.evaluate(candidate[None])[0]
        if value < values[agent]:
            positions[agent], values[agent] = candidate, value

    for iteration in range(1, iterations + 1):
        for agent, position in enumerate(positions):
            prey = (agent + rng.integers(1, population)) % population
            fitter = values[prey] < values[agent]
            intensity = int(rng.integers(1, 3))
            r = rng.random((2, dimensions))
            keep_if_better(agent, attack_prey(position, positions[prey], fitter, intensity, r[0]))
            keep_if_better(agent, chase(positions[agent], iteration / iterations, r[1]))
        search.end_iteration()
    return search.result()


def attack_prey(
    x: np.ndarray, prey: np.ndarray, prey_is_fitter: bool, intensity: int, r: np.ndarray
) -> np.ndarray:
    """Move towards the prey if it is fitter, and away from it otherwise (Eq. 9)."""
    return x + r * (prey - intensity * x if prey_is_fitter else x - prey)


def chase(x: np.ndarray, progress: float, r: np.ndarray) -> np.ndarray:
    """Take a local step of relative size at most R = 0.02(1 − t/T) (Eq. 10). `progress` is t/T."""
    return x + 0.02 * (1 - progress) * (2 * r - 1) * x
