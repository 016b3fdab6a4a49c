"""The bond paper's searches for the settings of a tree ensemble."""

import time
from dataclasses import replace
from pkgutil import resolve_name
from typing import Self

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import fold_pairs, sample_groups
from betonflow.models.encoding import Imputer
from betonflow.models.trees.learner import TREE_COUNTS, Learner
from betonflow.tuning.goshawk import northern_goshawk
from betonflow.tuning.grasshoppers import grasshopper
from betonflow.tuning.random_search import random_search
from betonflow.tuning.record import Tuning, progress, sampling_notes

FOLDS = 3


Shape = tuple[float, ...]


class StagedObjective:
    """The mean RMSE of 3-fold cross-validation, as a function of an ensemble's parameters.

    One fit of 100 trees scores every smaller number of trees too, so each shape (the parameters
    other than `n_estimators`) is fitted only once per fold. `fitted` caches an array for each:
    entry 0 is the CPU seconds that the fits took, and entry k is the RMSE with k trees.
    """

    def __init__(
        self, learner: Learner, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None, seed: int
    ) -> None:
        self.learner = learner
        self.rows = len(y)
        self._seed = seed
        pairs = fold_pairs(len(y), groups, FOLDS, seed)
        self.folds = [((X[train], y[train]), (X[held], y[held])) for train, held in pairs]
        self._scorers = [learner.scorer(*fold) for fold in self.folds]
        self.fitted: dict[Shape, np.ndarray] = {}

    @classmethod
    def from_dataset(
        cls,
        train: Dataset,
        groups: np.ndarray | None,
        seed: int,
        learner: str,
        max_rows: int,
        grid: pd.DataFrame | None = None,
    ) -> Self:
        """Build the objective on at most `max_rows` rows of `train`, sampled as whole groups.

        `learner` is the import path of a function that returns the `Learner`. `grid` fills the
        cache with the results of `score_grid_part`, which must come from the same rows.
        """
        used = sample_groups(len(train), groups, max_rows, seed)
        X = Imputer.learn(train.X, train.schema.categorical).transform(train.X[used])
        used_groups = None if groups is None else groups[used]
        objective = cls(resolve_name(learner)(), X, train.y[used], used_groups, seed)
        if grid is not None:
            shapes = objective.learner.shapes()
            rows = grid.loc[:, "seconds" : str(TREE_COUNTS.high)].to_numpy()
            objective.fitted = {shapes[k]: row for k, row in zip(grid["shape"], rows, strict=True)}
        return objective

    def __call__(self, point: np.ndarray) -> float:
        return float(self._scores_of(tuple(point[:-1]))[round(point[-1])])

    def score_grid_part(self, part: int, parts: int) -> pd.DataFrame:
        """Score one of `parts` equal shares of all shapes, so that jobs can divide the grid."""
        shapes = dict(list(enumerate(self.learner.shapes()))[part::parts])
        columns = ["seconds", *map(str, range(1, round(TREE_COUNTS.high) + 1))]
        table = pd.DataFrame(list(map(self._scores_of, shapes.values())), list(shapes), columns)
        return table.reset_index(names="shape")

    @property
    def optimum(self) -> float:
        """The lowest score in the whole space, or NaN until every shape has been scored."""
        if len(self.fitted) < len(self.learner.shapes()):
            return np.nan
        return min(float(row[round(TREE_COUNTS.low) :].min()) for row in self.fitted.values())

    def search(self, method: str, seed: int, population: int, iterations: int, fits: int) -> Tuning:
        """Minimise by the grasshopper ("go") or goshawk ("ng") optimiser, or by "random" search.

        The optimisers use `population` and `iterations`. Random search stops when it has requested
        `fits` distinct shapes.
        """
        requested: set[Shape] = set()

        def objective(point: np.ndarray) -> float:
            requested.add(tuple(point[:-1]))
            return self(point)

        bounds = list(self.learner.space.values())
        swarm = {"go": grasshopper, "ng": northern_goshawk}.get(method)
        if swarm:
            result = swarm(
                objective, bounds, population=population, iterations=iterations, seed=seed
            )
        else:
            result = random_search(
                objective, bounds, until=lambda: len(requested) >= fits, seed=seed
            )
        return Tuning(
            parameters=self.learner.parameters(result.x),
            score=result.fun,
            rows=self.rows,
            ranges=dict(self.learner.space),
            curve=progress(result, result.points[:, :-1]),
            population=population if swarm else None,
            iterations=iterations if swarm else None,
            seconds=float(sum(self.fitted[shape][0] for shape in requested)),
        )

    def _scores_of(self, shape: Shape) -> np.ndarray:
        if shape not in self.fitted:
            start = time.process_time()
            parameters = self.learner.parameters(np.array([*shape, TREE_COUNTS.high]))
            errors = [score(self._seed, **parameters) for score in self._scorers]
            self.fitted[shape] = np.append(time.process_time() - start, np.mean(errors, axis=0))
        return self.fitted[shape]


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
    grid: pd.DataFrame | None = None,
) -> Tuning:
    """Run one search on the training rows. See `StagedObjective` for the arguments."""
    objective = StagedObjective.from_dataset(train, groups, seed, learner, max_rows, grid)
    tuning = objective.search(search, seed, population, iterations, fits)
    return replace(tuning, notes=sampling_notes(objective.rows, len(train)))
