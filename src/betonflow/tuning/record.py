"""What a tuning job hands on."""

from dataclasses import dataclass, field

import numpy as np

from betonflow.tuning.search import Result


@dataclass(frozen=True)
class Tuning:
    """The chosen `parameters` and their cross-validated RMSE, `score`, on `rows` training rows.

    `curve` has (evaluations asked for, distinct fits made, best score so far); its last entry is
    the whole search. One fit covers all of the search's folds. `ranges` has (low, high, step).
    `seconds` is the sum of its fits' recorded times, for a search that records them.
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
    if used == available:
        return []
    return [f"Tuned on a seeded sample of whole groups: {used:,} of {available:,} training rows."]


def progress(result: Result, fitted: np.ndarray) -> list[tuple[int, int, float]]:
    """A `Tuning`'s curve. Evaluations whose rows of `fitted` are equal share a fit."""
    _, first_asked = np.unique(fitted, axis=0, return_index=True)
    fits = np.bincount(first_asked, minlength=result.evaluations).cumsum()
    best = np.minimum.accumulate(result.values)
    steps = np.union1d(np.flatnonzero(np.diff(best, prepend=np.inf)), [len(best) - 1])
    return [(int(step) + 1, int(fits[step]), float(best[step])) for step in steps]
