"""The record of what was changed while a study's file was read and cleaned."""

from dataclasses import asdict, dataclass
from typing import Self

from betonflow.files import StrPath, read_json, write_json


@dataclass(frozen=True)
class IngestRecord:
    """Records how a data file was read.

    `file` is the name that the study gives it. `notes` has a sentence for each change.
    """

    file: str
    sha256: str
    rows_read: int
    rows_without_target: int
    notes: tuple[str, ...]

    def save(self, path: StrPath) -> None:
        write_json(asdict(self), path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(**read_json(path))
