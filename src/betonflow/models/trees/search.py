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
    """The mean RMSE over three folds, where one fit of 100 trees scores every tree count.

    `fitted` has, for each shape, the seconds that its fits took and then those scores.
    """

    def __init__(
        self, learner: Learner, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None, seed: int
    ) -> None:
        self.learner, self._seed, self.rows = learner, seed, len(y)
        pairs = fold_pairs(len(y), groups, FOLDS, seed)
        self.folds = [((X[train], y[train]), (X[held], y[held])) for train, held in pairs]
        self.fitted: dict[Shape, np.ndarray] = {}

    @classmethod
    def on(
        cls,
        train: Dataset,
        groups: np.ndarray | None,
        seed: int,
        learner: str,
        max_rows: int,
        grid: pd.DataFrame | None = None,
    ) -> Self:
        """`grid` has what `scored` gave for the same rows."""
        used = sample_groups(len(train), groups, max_rows, seed)
        X = Imputer.learn(train.X, train.schema.categorical).transform(train.X[used])
        shared = cls(
            resolve_name(learner)(),
            X,
            train.y[used],
            None if groups is None else groups[used],
            seed,
        )
        if grid is not None:
            shapes = shared.learner.shapes()
            rows = grid.loc[:, "seconds" : str(TREE_COUNTS.high)].to_numpy()
            shared.fitted = {shapes[k]: row for k, row in zip(grid["shape"], rows, strict=True)}
        return shared

    def __call__(self, point: np.ndarray) -> float:
        return float(self._fit(tuple(point[:-1]))[round(point[-1])])

    def scored(self, part: int, parts: int) -> pd.DataFrame:
        """One of `parts` equal shares of the whole grid."""
        shapes = dict(list(enumerate(self.learner.shapes()))[part::parts])
        columns = ["seconds", *map(str, range(1, round(TREE_COUNTS.high) + 1))]
        table = pd.DataFrame(list(map(self._fit, shapes.values())), list(shapes), columns)
        return table.reset_index(names="shape")

    @property
    def optimum(self) -> float:
        """The least score of all, once the whole grid is known."""
        if len(self.fitted) < len(self.learner.shapes()):
            return np.nan
        return min(float(row[round(TREE_COUNTS.low) :].min()) for row in self.fitted.values())

    def search(self, how: str, seed: int, population: int, iterations: int, fits: int) -> Tuning:
        """By "go" or "ng", or by "random" draws until `fits` distinct fits have been asked for."""
        asked: set[Shape] = set()

        def objective(point: np.ndarray) -> float:
            asked.add(tuple(point[:-1]))
            return self(point)

        bounds, swarm = (
            list(self.learner.space.values()),
            {"go": grasshopper, "ng": northern_goshawk}.get(how),
        )
        if swarm:
            result = swarm(
                objective, bounds, population=population, iterations=iterations, seed=seed
            )
        else:
            result = random_search(objective, bounds, until=lambda: len(asked) >= fits, seed=seed)
        return Tuning(
            parameters=self.learner.parameters(result.x),
            score=result.fun,
            rows=self.rows,
            ranges=dict(self.learner.space),
            curve=progress(result, result.points[:, :-1]),
            population=population if swarm else None,
            iterations=iterations if swarm else None,
            seconds=float(sum(self.fitted[shape][0] for shape in asked)),
        )

    def _fit(self, shape: Shape) -> np.ndarray:
        if shape not in self.fitted:
            start, parameters = (
                time.process_time(),
                self.learner.parameters(np.array([*shape, TREE_COUNTS.high])),
            )
            errors = [self.learner.staged_errors(*f, self._seed, **parameters) for f in self.folds]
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
    shared = StagedObjective.on(train, groups, seed, learner, max_rows, grid)
    tuning = shared.search(search, seed, population, iterations, fits)
    return replace(tuning, notes=sampling_notes(shared.rows, len(train)))
