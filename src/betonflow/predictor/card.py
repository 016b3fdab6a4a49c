"""What a saved model says of itself: its origin, its columns and its validated error."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from betonflow.config.settings import Settings
from betonflow.config.study import Legend
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.reading.text import counted, listed, quoted, text_of

Protocol = Annotated[str, Field(pattern=f"^({'|'.join(PROTOCOL_NAMES)})$")]

# Times the validated error.
_UNFIT = 4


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
    known_coverage: float | None = None
    known_width: float | None = None


class Adaptation(Settings):
    """A laboratory's own tests. The RMSEs are on those, `after` with each mix left out in turn."""

    files: tuple[str, ...]
    tests: int
    mixes: int
    before: float
    after: float | None


class Card(Legend):
    name: str
    """The model's name in the table of models."""
    label: str
    betonflow: str
    """The version that saved it."""
    rows: int
    mixes: int
    accuracy: Accuracy
    source: str | None = None
    """The header under which a case can name one of `source_names`."""
    source_names: tuple[tuple[str, ...], ...] = ()
    directions: dict[Literal["age", "water"], Literal[-1, 0, 1]] = {}
    """Along which inputs predictions never fall (1) or never rise (-1)."""
    adaptation: Adaptation | None = None

    @property
    def origin(self) -> str:
        rows = counted(self.rows, "synthetic row" if self.synthetic else "test")
        text = f"{text_of(self.label)}, fitted on {rows} of {counted(self.mixes, 'mix')}"
        if own := self.adaptation:
            text += f", and adapted to {counted(own.tests, 'test')} of {counted(own.mixes, 'mix')}"
            text += f" from {listed([quoted(name) for name in own.files])}" * bool(own.files)
        return f"{text}."

    @property
    def guarantees(self) -> str:
        return guarantee_statement(self.directions)

    @property
    def summary(self) -> str:
        return f"{text_of(self.target.name_with_unit)}: {self.origin}"

    @property
    def introduction(self) -> list[str]:
        """What a command says first."""
        return [SYNTHETIC] * self.synthetic + [self.summary]

    @property
    def places(self) -> int:
        """The decimals worth showing in a prediction: those of its error's first two digits."""
        return int(-np.floor(np.log10(np.clip(self.accuracy.rmse, 1e-8, 10)))) + 1

    def amount(self, value: float) -> str:
        return with_unit(f"{value:z.{self.places}f}", self.target.unit)

    @property
    def error_statement(self) -> str:
        score, unit = self.accuracy, self.target.unit
        fit = "" if score.r2 is None else f", R² {score.r2:.2f}"
        rmse, mae = (with_unit(f"{e:.{self.places + 1}f}", unit) for e in (score.rmse, score.mae))
        text = f"Validated error on {_spoken(score.protocol)}: RMSE {rmse}, MAE {mae}{fit}."
        if score.named_age is not None:
            named = with_unit(f"{score.named_rmse:.{self.places + 1}f}", unit)
            text += f" At {score.named_age:g} days, RMSE {named}."
        if own := self.adaptation:
            before, after = (
                with_unit(f"{e or 0:.{self.places + 1}f}", unit) for e in (own.before, own.after)
            )
            if own.after is None:
                return (
                    f"Its RMSE on those tests was {before}. It takes three mixes to measure it now."
                )
            text = (
                f"Its RMSE on one of those mixes, left out, is {after}; before adapting, {before}."
            )
            if own.after > _UNFIT * score.rmse:
                text += (
                    f" That is far above the validated {rmse}: check the tests before you use it."
                )
        return text

    @property
    def interval_statement(self) -> str:
        score = self.accuracy
        name = f"The {100 * score.level:g}% intervals"
        if self.adaptation:
            return f"{name} are for the materials of those tests."
        text = f"{name} are for {_spoken(score.interval_protocol)}"
        if score.coverage is None:
            text += "; how often they hold was not measured."
        else:
            text += f", and held {score.coverage:.0%} of held-out values."
        if score.interval_protocol != score.protocol:
            text += (
                " There were too few sources to calibrate on, so they may be too narrow for "
                "another laboratory."
            )
        elif score.protocol != "new_sources":
            text += " They are for these materials only; with others the error can be far larger."
        if self.source:
            text += f" A case with a known {quoted(self.source)} gets that source's narrower one."
        return text


def guarantee_statement(directions: Mapping[Any, int]) -> str:
    sentences = []
    for name, expected in (("age", 1), ("water", -1)):
        if (direction := directions.get(name)) is None:
            continue
        verb = "rises" if direction < 0 else "falls"
        sentence = (
            f"No prediction {verb} with {name}"
            if direction
            else f"Nothing is guaranteed along {name}"
        )
        sentences.append(sentence + (", going by the tests." if direction != expected else "."))
    return " ".join(sentences)


SYNTHETIC = "This model was fitted on synthetic data: it says nothing about real materials."


def with_unit(number: str, unit: str) -> str:
    return f"{number} {text_of(unit)}".rstrip()


def _spoken(protocol: str) -> str:
    return PROTOCOL_NAMES[protocol].lower()
