"""Showing progress while a command reads a large file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

_LARGE_BYTES = 2_000_000


@contextmanager
def show_steps(file: Path) -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the current step, or that does nothing if `file` is small.

    On a terminal the step is shown beside a spinner. Otherwise each step is printed as a line.
    """
    if not (file.is_file() and file.stat().st_size > _LARGE_BYTES):
        yield lambda step: None
    elif sys.stderr.isatty():
        with Console(stderr=True).status("") as status:
            yield lambda step: status.update(Text(step))
    else:
        yield lambda step: print(step, file=sys.stderr, flush=True)
