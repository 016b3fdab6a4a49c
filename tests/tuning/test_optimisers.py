from math import exp

import numpy as np
import pytest
from scipy.optimize import rosen

from betonflow.tuning import Range, differential_evolution, grasshopper, northern_goshawk
from betonflow.tuning.random_search import random_search

for_each_optimiser = pytest.mark.parametrize(
    "search", [differential_evolution, grasshopper, northern_goshawk]
)


def sphere(x):
    return np.sum((x - 30) ** 2)


@for_each_optimiser
def test_reaches_the_minimum_of_a_shifted_sphere(search):
    box = [(-100, 100)] * 3
    results = [search(sphere, box, population=20, iterations=100, seed=seed) for seed in range(5)]
    assert np.median([result.fun for result in results]) < 1e-4
    for result in results:
        assert result.fun == sphere(result.x) == result.history[-1]
        assert len(result.history) == 100
        assert (np.diff(result.history) <= 0).all()


@pytest.mark.parametrize(
    ("search", "count"),
    [(grasshopper, 2000), (northern_goshawk, 4020), (differential_evolution, 2020)],
)
def test_asks_for_the_published_number_of_evaluations(search, count):
    assert search(sphere, [(0, 1)], population=20, iterations=100, seed=0).evaluations == count


@for_each_optimiser
def test_stays_in_bounds_when_the_minimum_is_outside(search):
    result = search(sphere, [(40, 50), (-5, 5)], population=8, iterations=40, seed=1)
    assert (result.points >= [40, -5]).all() and (result.points <= [50, 5]).all()
    assert result.x == pytest.approx([40, 5], abs=0.5)


@for_each_optimiser
def test_the_same_seed_gives_the_same_search(search):
    a, b, c = (search(rosen, [(-2, 2)] * 2, population=5, iterations=4, seed=s) for s in (1, 1, 2))
    assert np.array_equal(a.points, b.points)
    assert not np.array_equal(a.points, c.points)


@for_each_optimiser
def test_each_stepped_configuration_is_evaluated_only_once(search):
    seen = []

    def objective(x):
        seen.append(tuple(x))
        return (x[0] - 0.17) ** 2 + abs(x[1] - 3)

    result = search(
        objective, [Range(0.1, 1, 0.01), (1, 10, 1)], population=10, iterations=50, seed=0
    )
    assert len(seen) == len(set(seen)) < result.evaluations
    assert set(seen) <= {(rate / 100, depth) for rate in range(10, 101) for depth in range(1, 11)}
    assert tuple(result.x) == min(set(seen), key=objective)


def test_evolution_follows_a_curved_valley():
    result = differential_evolution(rosen, [(-2, 2)] * 2, seed=0)
    assert result.x == pytest.approx([1, 1], abs=1e-6)


def test_one_grasshopper_iteration_by_hand():
    result = grasshopper(lambda x: abs(x[0] - 3), [(0, 10)], population=2, iterations=4, seed=0)
    a, b = result.points[:2, 0]
    target = min(a, b, key=lambda x: abs(x - 3))
    c = 1 - 2 * (1 - 1e-5) / 4
    r = 2 + abs(a - b) / 10
    pull = c * c * 10 / 2 * (0.5 * exp(-r / 1.5) - exp(-r)) * np.sign(b - a)
    assert result.points[2:4, 0] == pytest.approx([target + pull, target - pull], abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_one_goshawk_iteration_by_hand(seed):
    def f(x):
        return abs(x - 3)

    rng, asked = np.random.default_rng(seed), []
    x = list(10 * rng.random(2))
    for i in (0, 1):
        rng.integers(1, 2)
        prey, intensity, (r1, r2) = x[1 - i], rng.integers(1, 3), rng.random(2)
        step = r1 * (prey - intensity * x[i]) if f(prey) < f(x[i]) else r1 * (x[i] - prey)
        asked.append(min(max(x[i] + step, 0), 10))
        x[i] = min(x[i], asked[-1], key=f)
        asked.append(min(x[i] + 0.02 * (1 - 1 / 4) * (2 * r2 - 1) * x[i], 10))
        x[i] = min(x[i], asked[-1], key=f)
    result = northern_goshawk(lambda p: f(p[0]), [(0, 10)], population=2, iterations=4, seed=seed)
    assert result.points[2:6, 0] == pytest.approx(asked, abs=1e-12)


def test_random_search_draws_the_ends_of_a_range_as_often_as_the_middle():
    draws = iter(range(2999, -1, -1))
    result = random_search(sum, [(1, 3, 1)], until=lambda: next(draws) == 0, seed=0)
    assert np.bincount(result.points[:, 0].astype(int))[1:] == pytest.approx([1000] * 3, abs=90)
