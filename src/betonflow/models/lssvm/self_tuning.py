"""The LSSVM that tunes itself by differential evolution."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from betonflow.models.base import RandomState, Regressor, as_seed
from betonflow.models.lssvm.estimator import LSSVMRegressor
from betonflow.models.lssvm.search import evolve


class DELSSVMRegressor(Regressor):
    """An LSSVM whose γ and σ² minimise the RMSE of 3 × 5 folds of the training rows.

    Section 2.3 of the compressive-strength paper.

    Parameters
    ----------
    population, iterations : the number of individuals and of generations.
    fitness : "exact" computes the RMSE of every candidate. "fast" searches an interpolant of it,
        and falls back to "exact" if the relative error at the best point is over 1e-3.
    max_tuning_rows : the search uses at most this many rows, sampled as whole groups.
    categorical : positions of the columns that hold category codes.
    random_state : seeds the folds and the evolution.

    Attributes
    ----------
    gamma_, sigma2_ : the chosen values.
    tuning_ : the search's `Tuning`, with its score and convergence.
    lssvm_ : the `LSSVMRegressor` fitted on all rows.
    """

    def __init__(
        self,
        *,
        population: int = 40,
        iterations: int = 300,
        fitness: str = "fast",
        max_tuning_rows: int = 2000,
        categorical: Sequence[int] = (),
        random_state: RandomState = None,
    ) -> None:
        self.population = population
        self.iterations = iterations
        self.fitness = fitness
        self.max_tuning_rows = max_tuning_rows
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune and fit. Rows that share a label in `groups` are kept in the same fold."""
        X, y = self._training_data(X, y)
        seed = as_seed(self.random_state)
        self.tuning_ = evolve(
            X,
            y,
            None if groups is None else np.asarray(groups),
            seed,
            categorical=self.categorical,
            population=self.population,
            iterations=self.iterations,
            fitness=self.fitness,
            max_rows=self.max_tuning_rows,
        )
        self.gamma_ = self.tuning_.parameters["gamma"]
        self.sigma2_ = self.tuning_.parameters["sigma2"]
        self.lssvm_ = LSSVMRegressor(
            self.gamma_, self.sigma2_, categorical=self.categorical, random_state=seed
        ).fit(X, y)
        self.notes_ = self.tuning_.notes + self.lssvm_.notes_
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.lssvm_.predict(X)
