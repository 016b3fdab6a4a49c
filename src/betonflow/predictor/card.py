"""The model card: a saved model's origin, its columns and its validated error."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from betonflow.config.settings import Settings
from betonflow.config.study import Labelling, Legend
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.models.hierarchy.model import Hierarchy
from betonflow.reading.dates import date_in_words
from betonflow.reading.text import counted, listed, quoted, text_of

Protocol = Annotated[str, Field(pattern=f"^({'|'.join(PROTOCOL_NAMES)})$")]

# Warn if an adapted model's RMSE on the user's tests exceeds the validated RMSE by this factor.
_SUSPECT_RMSE_FACTOR = 4


class Accuracy(Settings):
    """The validated scores of `Assessment`, with None for any that could not be measured."""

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
    batch_protocol: Protocol | None = None
    batch_rmse: float | None = None
    batch_coverage: float | None = None
    batch_width: float | None = None


class Adaptation(Settings):
    """Describes the laboratory's own tests that a model was adapted to.

    `before` is the RMSE on those tests before adapting. `after` is the leave-one-mix-out RMSE after
    adapting, or None if there are too few mixes. `same_plant` says that the tests are
    further ones of the plant that the model was trained on.
    """

    files: tuple[str, ...]
    tests: int
    mixes: int
    before: float
    after: float | None
    same_plant: bool = False
    trained_mix_names: tuple[tuple[str, ...], ...] = ()


class Card(Legend, Labelling):
    """Describes a saved model, and words the statements that commands show about it."""

    name: str
    """The model's key in the catalogue of models, such as "blend"."""
    label: str
    betonflow: str
    """The version of betonflow that saved the model."""
    rows: int
    mixes: int
    accuracy: Accuracy
    source_names: tuple[tuple[str, ...], ...] = ()
    """The names of each source, which a case can give in the column `source`."""
    mix_names: tuple[tuple[str, ...], ...] = ()
    """The codes of each known mix, which a case can give in the column `group`."""
    as_of: str | None = None
    """The day of the latest result, if predictions are for production at that time."""
    directions: dict[Literal["age", "water"], Literal[-1, 0, 1]] = {}
    """Along each input, predictions never fall (1), never rise (-1), or are unconstrained (0)."""
    adaptation: Adaptation | None = None

    @property
    def age_position(self) -> int | None:
        return self.roles.index("age") if self.age else None

    @property
    def trained_mix_names(self) -> tuple[tuple[str, ...], ...]:
        """`mix_names` as they were before adapting, which may have numbered the mixes anew."""
        return self.adaptation.trained_mix_names if self.adaptation else self.mix_names

    @property
    def only_known_mixes(self) -> bool:
        """Whether it was validated on the batches of its own mixes alone."""
        return self.accuracy.protocol == self.accuracy.batch_protocol

    @property
    def origin(self) -> str:
        """A sentence on what the model was fitted on and adapted to."""
        rows = counted(self.rows, "synthetic row" if self.synthetic else "test")
        text = f"{text_of(self.label)}, fitted on {rows} of {counted(self.mixes, 'mix')}"
        if adapted := self.adaptation:
            tests, mixes = counted(adapted.tests, "test"), counted(adapted.mixes, "mix")
            text += f", and adapted to {tests} of {mixes}"
            if adapted.files:
                text += f" from {listed([quoted(name) for name in adapted.files])}"
        return f"{text}." + (f" It forecasts production as of {self.as_of}." if self.as_of else "")

    @property
    def guarantees(self) -> str:
        return guarantee_statement(self.directions)

    @property
    def summary(self) -> str:
        return f"{text_of(self.target.name_with_unit)}: {self.origin}"

    @property
    def introduction(self) -> list[str]:
        """The lines that a command prints first."""
        return [SYNTHETIC, self.summary] if self.synthetic else [self.summary]

    @property
    def places(self) -> int:
        """The number of decimals to show: enough for two significant digits of the RMSE."""
        return int(-np.floor(np.log10(np.clip(self.accuracy.rmse, 1e-8, 10)))) + 1

    def amount(self, value: float) -> str:
        """Format a value of the target, with its unit."""
        return with_unit(f"{value:z.{self.places}f}", self.target.unit)

    @property
    def error_statement(self) -> str:
        """Sentences on the validated error or, after adapting, the error on the user's tests."""
        score, unit = self.accuracy, self.target.unit
        fit = "" if score.r2 is None else f", R² {score.r2:.2f}"
        rmse, mae = (with_unit(f"{e:.{self.places + 1}f}", unit) for e in (score.rmse, score.mae))
        text = (
            f"Validated error on {_protocol_phrase(score.protocol)}: RMSE {rmse}, MAE {mae}{fit}."
        )
        if score.named_age is not None:
            named = with_unit(f"{score.named_rmse:.{self.places + 1}f}", unit)
            text += f" At {score.named_age:g} days, RMSE {named}."
        if score.batch_rmse is not None and not self.only_known_mixes:
            batch = with_unit(f"{score.batch_rmse:.{self.places + 1}f}", unit)
            text += f" On the next batch of a known mix, RMSE {batch}."
        if (adapted := self.adaptation) and not adapted.same_plant:
            before, after = (
                with_unit(f"{e or 0:.{self.places + 1}f}", unit)
                for e in (adapted.before, adapted.after)
            )
            if adapted.after is None:
                return (
                    f"Its RMSE on those tests was {before}. It takes three mixes to measure it now."
                )
            text = (
                f"Its RMSE on one of those mixes, left out, is {after}; before adapting, {before}."
            )
            if adapted.after > _SUSPECT_RMSE_FACTOR * score.rmse:
                text += (
                    f" That is far above the validated {rmse}: check the tests before you use it."
                )
        return text

    @property
    def interval_statement(self) -> str:
        """Sentences on which cases the intervals are valid for, and their measured coverage."""
        score = self.accuracy
        name = f"The {100 * score.level:g}% intervals"
        if self.adaptation and not self.adaptation.same_plant:
            return f"{name} are for the materials of those tests."
        if self.only_known_mixes:
            held = (
                ""
                if score.coverage is None
                else f", and held {score.coverage:.0%} of held-out values"
            )
            return (
                f"{name} are for the next batch of one of its mixes{held}. It says nothing about "
                "other mixes."
            )
        text = f"{name} are for {_protocol_phrase(score.interval_protocol)}"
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
        if score.batch_coverage is not None:
            text += (
                " The next batch of a known mix gets a narrower one, which held "
                f"{score.batch_coverage:.0%}."
            )
        return text


def production_date(model: Hierarchy | None) -> str | None:
    """Return `Card.as_of` for a blend."""
    return date_in_words(model.today) if model and model.levels and model.today else None


def guarantee_statement(directions: Mapping[Any, int]) -> str:
    """Return sentences on whether predictions are monotonic in age and in water."""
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


def _protocol_phrase(protocol: str) -> str:
    return PROTOCOL_NAMES[protocol].lower()
