"""What was done to a file on its way to the clean table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Account:
    """`file` is as the study names it. `notes` has a sentence for each thing changed."""

    file: str
    sha256: str
    rows_read: int
    rows_without_target: int
    notes: tuple[str, ...]
