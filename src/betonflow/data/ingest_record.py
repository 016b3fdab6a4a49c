"""What was done to a file on its way to the clean table."""

from dataclasses import asdict, dataclass
from typing import Self

from betonflow.files import StrPath, read_json, write_json


@dataclass(frozen=True)
class IngestRecord:
    """`file` is as the study names it. `notes` has a sentence for each thing changed."""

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
