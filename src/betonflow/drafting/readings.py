"""What a column is used as, and the evidence for that."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Literal

from betonflow.drafting.columns import Column
from betonflow.mix.roles import Role


class Use(StrEnum):
    TARGET = "target"
    INPUT = "input"
    SOURCE = "source"
    MIX = "mix"
    BATCH = "batch"
    DATE = "date"
    CLASS = "class"
    LEFT_OUT = "left out"


# The key of a study that names each kind of label.
LABEL_KEYS = {
    Use.MIX: "group",
    Use.SOURCE: "source",
    Use.BATCH: "batch",
    Use.DATE: "date",
    Use.CLASS: "strength_class",
}


class Basis(Enum):
    """What a piece of evidence rests on. A column's place in the table counts among its values."""

    HEADER = auto()
    VALUES = auto()
    USER = auto()


class Topic(StrEnum):
    """The question that is asked about a reading that is not sure."""

    INGREDIENT = auto()
    AGE = auto()
    SAME_TEST = auto()
    KNOWN_BEFORE = auto()
    LABEL = auto()
    CODES = auto()


@dataclass(frozen=True)
class Evidence:
    basis: Basis
    text: str


def header_says(text: str, if_so: object = True) -> tuple[Evidence, ...]:
    return (Evidence(Basis.HEADER, text),) if if_so else ()


def values_show(text: str, if_so: object = True) -> tuple[Evidence, ...]:
    return (Evidence(Basis.VALUES, text),) if if_so else ()


def user_says(text: str = "as asked") -> tuple[Evidence, ...]:
    return (Evidence(Basis.USER, text),)


@dataclass(frozen=True)
class Reading:
    """One column's use. The other fields are those of an input in the study file.

    `topic` is what to ask if the reading is not sure. It is None where a mistake could do no harm,
    as in leaving out a column that is constant.
    """

    use: Use
    evidence: tuple[Evidence, ...] = ()
    topic: Topic | None = None
    role: Role | None = None
    unit: str = ""
    measured: bool = False
    is_category: bool = False
    blank: Literal["zero", "impute"] | None = None

    @property
    def is_by_user(self) -> bool:
        return any(evidence.basis is Basis.USER for evidence in self.evidence)

    @property
    def is_sure(self) -> bool:
        """Whether the user said so, or else the header and the values agree."""
        bases = {evidence.basis for evidence in self.evidence}
        return self.is_by_user or {Basis.HEADER, Basis.VALUES} <= bases

    @property
    def is_open(self) -> bool:
        return self.topic is not None and not self.is_sure

    @property
    def reason(self) -> str:
        return "; ".join(evidence.text for evidence in self.evidence)


def column_used_as(use: Use, readings: Mapping[Column, Reading]) -> Column | None:
    return next((column for column, reading in readings.items() if reading.use is use), None)
