"""The time and memory of a command. It imports little, since a child's peak starts at ours."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Cost:
    """Of a command and all that it started. `megabytes` is the peak of the largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(*arguments: str | Path, quiet: bool = False) -> Cost:
    """Run Python with these arguments. Its output goes to stderr, or nowhere. Linux only."""
    # Adopt the processes that outlive their parent, as a fork server does, so that they count.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start, output = time.perf_counter(), subprocess.DEVNULL if quiet else sys.stderr
    command, usages = [sys.executable, *map(str, arguments)], []
    with subprocess.Popen(command, stdout=output, stderr=output) as child:
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    with suppress(ChildProcessError):
        while True:
            usages.append(usage)
            usage = os.wait4(-1, 0)[2]
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Cost(seconds, cpu, max(usage.ru_maxrss for usage in usages) * 1024 / 1e6)
