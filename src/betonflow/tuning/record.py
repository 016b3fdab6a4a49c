"""What a tuning job hands on."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Tuning:
    """The chosen `parameters` and their cross-validated RMSE, `score`, on `rows` training rows.

    `curve` has (evaluations asked for, distinct fits made, best score so far); its last entry is
    the whole search. One fit covers all of the search's folds. `ranges` has (low, high, step).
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
