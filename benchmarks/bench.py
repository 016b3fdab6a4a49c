"""What the benchmarks share: the data, a stopwatch, and a line about the machine."""

import os
import platform
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from betonflow.config.project import Project
from betonflow.data.dataset import Dataset
from betonflow.data.ingest import ingest
from betonflow.pipeline.plan import Plan

T = TypeVar("T")


def open_study(folder: Path = Path(), name: str = "concrete") -> tuple[Plan, Dataset]:
    """A study at the standard preset, and its rows."""
    plan = Plan.make(Project.open(folder), name, "standard")
    assert plan.file
    return plan, ingest(plan.study, plan.file)[0]


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the CPU seconds that it took."""
    start = time.process_time()
    return work(), time.process_time() - start


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"
