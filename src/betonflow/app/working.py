"""Showing progress while a command reads a large file."""

import sys
from collections.abc import Callable
from pathlib import Path

_LARGE_BYTES = 2_000_000


def step_printer(file: Path) -> Callable[[str], None]:
    """Return a function that prints each step, or that does nothing if `file` is small."""
    if file.is_file() and file.stat().st_size > _LARGE_BYTES:
        return lambda step: print(step, file=sys.stderr, flush=True)
    return lambda step: None
