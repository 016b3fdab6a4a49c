"""What the benchmarks share: the data, a stopwatch, and a line about the machine."""

import argparse
import os
import platform
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from betonflow.data.dataset import Dataset
from betonflow.data.ingest import ingest
from betonflow.data.splits import Split
from betonflow.models.catalog import MODELS
from betonflow.pipeline.plan import Plan
from betonflow.project.folder import Project
from betonflow.training.fitting import fit_and_predict, run_tuner
from betonflow.training.records import Fit

T = TypeVar("T")


def open_study(folder: Path = Path(), name: str = "concrete") -> tuple[Plan, Dataset]:
    """A study at the standard preset, and its rows."""
    plan = Plan.make(Project.open(folder), name, "standard")
    assert plan.file
    return plan, ingest(plan.study, plan.file)[0]


def fit(plan: Plan, data: Dataset, model: str, split: Split) -> tuple[Fit, Any]:
    """As the workflow's jobs do it."""
    train, test = split.train_test(data, split.assign_rows(data, plan.folds_in(split)))
    tuner = MODELS[model].tuner
    run = run_tuner(plan.tuner_spec(tuner, split), split, train) if tuner else None
    recipe = plan.model_spec(model)
    return fit_and_predict(
        recipe,
        split,
        train,
        test,
        run,
        cross_validate=model == "blend",
        history=data if split.kind == "later_batches" else None,
    )


def study_options(description: str | None, seeds: list[int]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("-d", "--directory", type=Path, default=Path())
    parser.add_argument("--study", default="concrete")
    parser.add_argument("--seeds", type=int, nargs="+", default=seeds)
    return parser


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the CPU seconds that it took."""
    start = time.process_time()
    return work(), time.process_time() - start


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"
