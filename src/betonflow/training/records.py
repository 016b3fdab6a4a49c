"""A fit: one model learned on one split, and its predictions."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from betonflow.data.splits import Split
from betonflow.files import StrPath, read_json, read_table, write_json, write_table
from betonflow.tuning.record import Tuning


class FittedEstimator(Protocol):
    """Any fitted regressor. A job unpickles an input that has this annotation."""

    def predict(self, X: np.ndarray) -> np.ndarray: ...

    def __getattr__(self, name: str) -> Any: ...


@dataclass(frozen=True)
class Fit:
    """`predictions` has the columns row, part, fold, measured, predicted and id, and for a
    model that gives one, its uncalibrated spread.

    A part is "test", "train", or "cv": a training row predicted from the other folds of the
    training rows, of which `fold` names its own. `seconds` is the CPU time of the one final fit.
    """

    model: str
    split: Split
    predictions: pd.DataFrame
    seconds: float
    settings: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def part(self, name: str) -> pd.DataFrame:
        return self.predictions[self.predictions["part"] == name]

    def save(self, path: StrPath) -> None:
        """Write the predictions to `path`, and the rest to a JSON file beside it."""
        write_table(self.predictions, path)
        about = {**vars(self), "split": asdict(self.split)}
        del about["predictions"]
        write_json(about, Path(path).with_suffix(".json"))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        about = read_json(Path(path).with_suffix(".json"))
        return cls(**{**about, "split": Split(**about["split"])}, predictions=read_table(path))


@dataclass(frozen=True)
class TuningRun:
    """One tuner's run on one split, and the CPU time that it took."""

    tuner: str
    split: Split
    tuning: Tuning
    seconds: float

    def save(self, path: StrPath) -> None:
        write_json(asdict(self), path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        stored = read_json(path)
        split, tuning = Split(**stored["split"]), Tuning(**stored["tuning"])
        return cls(stored["tuner"], split, tuning, stored["seconds"])
