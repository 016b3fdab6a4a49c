"""A sign of life from a command that reads a large file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

_LARGE_BYTES = 2_000_000


@contextmanager
def working(file: Path) -> Iterator[Callable[[str], None]]:
    """Yields a function that shows the current step: by a spinner, or a line without a terminal."""
    if not (file.is_file() and file.stat().st_size > _LARGE_BYTES):
        yield lambda step: None
    elif sys.stderr.isatty():
        with Console(stderr=True).status("") as status:
            yield lambda step: status.update(Text(step))
    else:
        yield lambda step: print(step, file=sys.stderr, flush=True)
