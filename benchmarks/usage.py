"""The time and memory of a command. It imports little, since a child's peak starts at ours."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    """Of a command and all that it started. `megabytes` is the peak of the largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(*arguments: str | Path, quiet: bool = False) -> Cost:
    """Run Python with these arguments. Its output goes to stderr, or nowhere."""
    start, output = time.perf_counter(), subprocess.DEVNULL if quiet else sys.stderr
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=output, stderr=output) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    unit = 1 if sys.platform == "darwin" else 1024
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss * unit / 1e6)
