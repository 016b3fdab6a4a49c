"""What a saved model says of itself: its origin, its columns and its validated error."""

import json
import zipfile
from typing import Annotated

import numpy as np
from pydantic import Field

from betonflow.config.settings import Settings
from betonflow.config.study import Legend
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.files import StrPath
from betonflow.predictor.archive import MANIFEST
from betonflow.reading.text import counted, text_of

Protocol = Annotated[str, Field(pattern=f"^({'|'.join(PROTOCOL_NAMES)})$")]


class Accuracy(Settings):
    """As `Assessment`, with None for what could not be measured."""

    protocol: Protocol
    r2: float | None
    rmse: float = Field(ge=0)
    mae: float = Field(ge=0)
    interval_protocol: Protocol
    level: float = Field(gt=0, lt=1)
    coverage: float | None
    width: float | None
    named_age: float | None = None
    named_rmse: float | None = None


class Card(Legend):
    name: str
    """The model's name in the table of models."""
    label: str
    betonflow: str
    """The version that saved it."""
    rows: int
    mixes: int
    accuracy: Accuracy

    @property
    def origin(self) -> str:
        rows = counted(self.rows, "synthetic row" if self.synthetic else "test")
        return f"{text_of(self.label)}, fitted on {rows} of {counted(self.mixes, 'mix')}."

    @property
    def summary(self) -> str:
        return f"{text_of(self.target.name_with_unit)}: {self.origin}"

    @property
    def places(self) -> int:
        """The decimals worth showing in a prediction: those of its error's first two digits."""
        return int(-np.floor(np.log10(np.clip(self.accuracy.rmse, 1e-8, 10)))) + 1

    @property
    def error_statement(self) -> str:
        score, unit = self.accuracy, self.target.unit
        fit = "" if score.r2 is None else f", R² {score.r2:.2f}"
        rmse, mae = (with_unit(f"{e:.{self.places + 1}f}", unit) for e in (score.rmse, score.mae))
        text = f"Validated error on {_spoken(score.protocol)}: RMSE {rmse}, MAE {mae}{fit}."
        if score.named_age is not None:
            named = with_unit(f"{score.named_rmse:.{self.places + 1}f}", unit)
            text += f" At {score.named_age:g} days, RMSE {named}."
        return text

    @property
    def interval_statement(self) -> str:
        score = self.accuracy
        text = f"The {100 * score.level:g}% intervals are for {_spoken(score.interval_protocol)}"
        if score.coverage is None:
            text += "; how often they hold was not measured."
        else:
            text += f", and held {score.coverage:.0%} of held-out values."
        if score.interval_protocol != score.protocol:
            text += (
                " There were too few sources to calibrate on, so they may be too narrow for "
                "another laboratory."
            )
        return text


SYNTHETIC = "This model was fitted on synthetic data: it says nothing about real materials."


def with_unit(number: str, unit: str) -> str:
    return f"{number} {text_of(unit)}".rstrip()


def _spoken(protocol: str) -> str:
    return PROTOCOL_NAMES[protocol].lower()


def read_card(path: StrPath) -> Card:
    """Of a file that a run has just saved, without loading the model."""
    return Card(**json.loads(zipfile.Path(path, MANIFEST).read_bytes())["card"])
