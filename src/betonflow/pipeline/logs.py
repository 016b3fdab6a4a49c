"""A job's log: what it printed, what it cost, and why it failed."""

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name

from betonflow.errors import UserError


@contextmanager
def logged(log: str, *code: str) -> Iterator[None]:
    """Import `code`, then run the block with its output in `log` and a failure on the terminal."""
    terminal = sys.stderr
    with (
        Path(log).open("w", encoding="utf-8") as file,
        redirect_stdout(file),
        redirect_stderr(file),
    ):
        try:
            _import(code)
            start = _cpu_seconds()
            yield
            gc.freeze()
            print(f"CPU seconds: {start:.2f} to start, {_cpu_seconds() - start:.2f} to work")
        except Exception as error:
            cause = f"Error: {error}" if isinstance(error, UserError) else traceback.format_exc()
            print(cause)
            print(cause, file=terminal)
            sys.exit(1)


def _import(code: tuple[str, ...]) -> None:
    """Looking for garbage among modules, now and at exit, would be a third of a short job."""
    gc.disable()
    for name in code:
        resolve_name(name)
    gc.freeze()
    gc.enable()


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
