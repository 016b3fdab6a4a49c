"""The records that fitting and tuning jobs save."""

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
    """The predictions and settings of one model, fitted on one split.

    `predictions` has the columns row, part, fold, measured, predicted and id. A model that
    estimates its own uncertainty adds spread, its uncalibrated SD. For later batches, the blend
    adds updated and updated_spread, which are also given the batch's earlier results.

    The part is "test", "train" or "cv". Rows of "cv" are out-of-fold predictions of the training
    rows, and `fold` is the inner fold that held each out (0 if the estimator made its own folds).
    `seconds` is the CPU time of the final fit alone.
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
        metadata = {**vars(self), "split": asdict(self.split)}
        del metadata["predictions"]
        write_json(metadata, Path(path).with_suffix(".json"))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        metadata = read_json(Path(path).with_suffix(".json"))
        return cls(
            **{**metadata, "split": Split(**metadata["split"])}, predictions=read_table(path)
        )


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
