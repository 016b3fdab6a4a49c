"""A full NG tuning with shared fits, against one literal 3-fold fit per evaluation."""

import argparse
from functools import partial
from types import ModuleType

import numpy as np
from bench import machine, open_study, timed
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from betonflow.data.folds import sample_rows
from betonflow.evaluation.metrics import rmse
from betonflow.models.trees import catboost, extra_trees
from betonflow.models.trees.search import StagedObjective
from betonflow.tuning import northern_goshawk


def compare(module: ModuleType, sample: int) -> None:
    plan, data = open_study()
    train, seed = (
        plan.hybrid_holdout.train_test(data, plan.hybrid_holdout.assign_rows(data))[0],
        plan.study.seed,
    )
    shared = StagedObjective(module.LEARNER, train.X, train.y, None, seed)

    def literal(point: np.ndarray) -> float:
        model = module.ensemble(seed, **module.LEARNER.parameters(point))
        return float(
            np.mean([rmse(y, clone(model).fit(*rows).predict(X)) for rows, (X, y) in shared.folds])
        )

    bounds = list(module.LEARNER.space.values())
    result, seconds = timed(lambda: northern_goshawk(shared, bounds, seed=seed))
    # A deep fit costs twenty times a shallow one, so each depth is sampled and scaled by itself.
    depths, scaled, gaps = result.points[:, 1], 0.0, []
    for depth in np.unique(depths):
        alike = np.flatnonzero(depths == depth)
        for position in (asked := alike[sample_rows(len(alike), sample, 0)]):
            value, taken = timed(partial(literal, result.points[position]))
            scaled += taken * len(alike) / len(asked)
            gaps.append(abs(value - result.values[position]))
    print(
        f"{module.__name__.rpartition('.')[2]}: shared {seconds:.0f} s ({len(shared.fitted)} "
        f"fits); literal {scaled:.0f} s ({len(gaps)} of {result.evaluations:,} evaluations "
        f"timed); speed-up {scaled / seconds:.1f}×\n  winner {result.x.tolist()}: "
        f"{result.fun:.7f} shared, {literal(result.x):.7f} literal; largest gap in the sample "
        f"{max(gaps):.1e}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=20, help="evaluations per depth; 4020 is all")
    print(f"{machine()}; one thread")
    with threadpool_limits(1):
        for learner in (extra_trees, catboost):
            compare(learner, parser.parse_args().sample)
