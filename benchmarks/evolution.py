"""One DE tuning on 927 rows, against the literal method and the DE on exact values."""

import numpy as np
from bench import machine, open_study, timed
from threadpoolctl import threadpool_limits

from betonflow.models.encoding import Encoding
from betonflow.models.kernel import rbf, squared_distances
from betonflow.models.lssvm.estimator import solve_exact
from betonflow.models.lssvm.fitness import draw_folds
from betonflow.models.lssvm.search import BOUNDS, evolve

SAMPLE = 40


def refitted(Z: np.ndarray, y: np.ndarray, folds: list[np.ndarray], theta: np.ndarray) -> float:
    """The fitness by 15 refits, each with our own fastest solver."""
    gamma, sigma2 = 2**theta
    errors = []
    for held in folds:
        kept = np.setdiff1d(np.arange(len(y)), held)
        alpha, bias = solve_exact(Z[kept], y[kept], gamma, sigma2)
        predicted = rbf(squared_distances(Z[held], Z[kept]), sigma2) @ alpha + bias
        errors.append(np.sqrt(np.mean((predicted - y[held]) ** 2)))
    return float(np.mean(errors))


def main() -> None:
    plan, data = open_study()
    train, seed = (
        plan.main_holdout.train_test(data, plan.main_holdout.assign_rows(data))[0],
        plan.study.seed,
    )
    Z, folds = Encoding.learn(train.X).transform(train.X), draw_folds(len(train), None, seed)
    low, high, _ = np.transpose(BOUNDS)
    candidates = np.random.default_rng(0).uniform(low, high, (SAMPLE, 2))

    fast, fast_seconds = timed(lambda: evolve(train.X, train.y, None, seed))
    _, sampled = timed(lambda: [refitted(Z, train.y, folds, theta) for theta in candidates])
    exact, exact_seconds = timed(lambda: evolve(train.X, train.y, None, seed, fitness="exact"))
    literal = sampled / SAMPLE * fast.evaluations

    print(f"{machine()}; {len(train)} rows, one thread")
    print(f"literal  {literal:7.1f} s  ({SAMPLE} candidates timed, scaled to {fast.evaluations:,})")
    print(f"exact    {exact_seconds:7.1f} s  fitness {exact.score:.7f}, {exact.fits} inverses")
    print(f"fast     {fast_seconds:7.1f} s  fitness {fast.score:.7f}, {fast.fits} inverses")
    print(
        f"speed-up {literal / fast_seconds:.0f}×; relative gap "
        f"{abs(fast.score / exact.score - 1):.1e}"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
