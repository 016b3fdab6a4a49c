"""The summary of a search that a tuning job saves."""

from dataclasses import dataclass, field

import numpy as np

from betonflow.tuning.search import Result


@dataclass(frozen=True)
class Tuning:
    """The outcome of a hyperparameter search.

    Attributes
    ----------
    parameters, score : the chosen values, and their cross-validated RMSE.
    rows : the number of training rows that the search used.
    ranges : (low, high, step) for each parameter.
    curve : the convergence, as (evaluations requested, distinct fits made, best score so far).
        The last entry has the totals. The fits to all folds of one candidate count as one fit.
    interpolated : whether the search ran on an interpolant of the score.
    seconds : the total CPU time of the fits, if the search records it.
    """

    parameters: dict[str, float]
    score: float
    rows: int
    ranges: dict[str, tuple[float, float, float]]
    curve: list[tuple[int, int, float]]
    population: int | None = None
    iterations: int | None = None
    interpolated: bool = False
    notes: list[str] = field(default_factory=list)
    seconds: float | None = None

    @property
    def evaluations(self) -> int:
        return self.curve[-1][0]

    @property
    def fits(self) -> int:
        return self.curve[-1][1]


def sampling_notes(used: int, available: int) -> list[str]:
    """Return a note for the report if a search used only some of the training rows."""
    if used == available:
        return []
    return [f"Tuned on a seeded sample of whole groups: {used:,} of {available:,} training rows."]


def progress(result: Result, fit_keys: np.ndarray) -> list[tuple[int, int, float]]:
    """Return the `Tuning.curve` of a search: an entry for each improvement, and one for the end.

    `fit_keys` has a row for each evaluation. Evaluations with equal rows count as one fit.
    """
    _, first_requested = np.unique(fit_keys, axis=0, return_index=True)
    fits = np.bincount(first_requested, minlength=result.evaluations).cumsum()
    best = np.minimum.accumulate(result.values)
    steps = np.union1d(np.flatnonzero(np.diff(best, prepend=np.inf)), [len(best) - 1])
    return [(int(step) + 1, int(fits[step]), float(best[step])) for step in steps]
