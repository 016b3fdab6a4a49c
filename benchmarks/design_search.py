"""The design's search against one a hundred times as long, and against 4,096 random mixes."""

import argparse
from pathlib import Path

import numpy as np
from bench import timed
from threadpoolctl import threadpool_limits

from betonflow import load_model
from betonflow.design.problem import Problem
from betonflow.design.request import build_problem
from betonflow.design.search import Candidates, Search

RANDOM = 4096


def random_mixes(problem: Problem, count: int, rng: np.random.Generator) -> np.ndarray:
    """Blends of three tested mixes that keep the limits."""
    chosen = problem.tested[rng.integers(len(problem.tested), size=(20 * count, 3))]
    amounts = problem.batchable(np.einsum("nk,nkj->nj", rng.dirichlet([1] * 3, 20 * count), chosen))
    return amounts[~problem.excess(amounts).any(axis=1)][:count]


def best(problem: Problem, effort: float, seed: int) -> float:
    return Search(problem, effort, seed).run(problem.required).objective[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("strengths", type=float, nargs="+")
    parser.add_argument("--longer", type=float, default=100)
    options = parser.parse_args()
    for strength in options.strengths:
        problem = build_problem(load_model(options.model), strength)
        ours, seconds = timed(lambda p=problem: best(p, 1, 0))
        longer = best(problem, options.longer, 1)
        drawn = Candidates.of(problem, random_mixes(problem, RANDOM, np.random.default_rng(0)))
        random = drawn.meeting(problem.required).objective.min(initial=np.inf)
        print(
            f"{strength:g}: {ours:.1f} kg CO₂e in {seconds:.1f} s; {ours / longer:.4f} of the "
            f"longer search's, {ours / random:.3f} of the best random mix's",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
