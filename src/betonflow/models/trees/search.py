"""The bond paper's searches for the settings of a tree ensemble."""

from pkgutil import resolve_name

import numpy as np

from betonflow.data.dataset import Dataset
from betonflow.data.folds import fold_pairs, sample_groups
from betonflow.models.encoding import Imputer
from betonflow.models.trees.learner import TREE_COUNTS, Learner
from betonflow.tuning.goshawk import northern_goshawk
from betonflow.tuning.grasshoppers import grasshopper
from betonflow.tuning.random_search import random_search
from betonflow.tuning.record import Tuning, sampling_notes
from betonflow.tuning.search import Result

FOLDS = 3


class SharedFits:
    """The mean RMSE over three folds, where one fit of 100 trees scores every tree count."""

    def __init__(
        self, learner: Learner, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None, seed: int
    ) -> None:
        self._learner, self._seed = learner, seed
        pairs = fold_pairs(len(y), groups, FOLDS, seed)
        self.folds = [((X[train], y[train]), (X[held], y[held])) for train, held in pairs]
        self.fitted: dict[tuple[float, ...], np.ndarray] = {}

    def __call__(self, point: np.ndarray) -> float:
        shape = tuple(point[:-1])
        if shape not in self.fitted:
            parameters = self._learner.parameters(np.array([*shape, TREE_COUNTS.high]))
            errors = [self._learner.staged_errors(*f, self._seed, **parameters) for f in self.folds]
            self.fitted[shape] = np.mean(errors, axis=0)
        return float(self.fitted[shape][round(point[-1]) - 1])


def tune(
    train: Dataset,
    groups: np.ndarray | None,
    seed: int,
    *,
    learner: str,
    search: str,
    population: int,
    iterations: int,
    max_rows: int,
    fits: int = 1,
) -> Tuning:
    """Search by "go" or "ng", or by "random" draws until `fits` distinct fits have been made."""
    model: Learner = resolve_name(learner)
    used = sample_groups(len(train), groups, max_rows, seed)
    X = Imputer.learn(train.X, train.schema.categorical).transform(train.X[used])
    objective = SharedFits(model, X, train.y[used], None if groups is None else groups[used], seed)
    bounds = list(model.space.values())
    swarm = {"go": grasshopper, "ng": northern_goshawk}.get(search)
    if swarm:
        result = swarm(objective, bounds, population=population, iterations=iterations, seed=seed)
    else:
        result = random_search(
            objective, bounds, until=lambda: len(objective.fitted) >= fits, seed=seed
        )
    return Tuning(
        parameters=model.parameters(result.x),
        score=result.fun,
        rows=len(used),
        ranges=dict(model.space),
        curve=_curve(result),
        population=population if swarm else None,
        iterations=iterations if swarm else None,
        notes=sampling_notes(len(used), len(train)),
    )


def _curve(result: Result) -> list[tuple[int, int, float]]:
    """The search's progress at each improvement, and at its end."""
    _, first_asked = np.unique(result.points[:, :-1], axis=0, return_index=True)
    fits = np.bincount(first_asked, minlength=result.evaluations).cumsum()
    best = np.minimum.accumulate(result.values)
    steps = np.union1d(np.flatnonzero(np.diff(best, prepend=np.inf)), [len(best) - 1])
    return [(int(step) + 1, int(fits[step]), float(best[step])) for step in steps]
