"""Every feature through each interface, on synthetic tables, each beside a baseline.

    xvfb-run python benchmarks/features.py 100x5.csv 1000x20.xlsx 100000x20.csv

A size is rows by inputs. Commands are timed in CPU seconds on one thread, and reading the file with
pandas counts Python's start too. Without a display the window is left out. Linux and macOS only.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from usage import measure

HERE = Path(__file__).parent
SIZES = [
    "100x5.csv",
    "1000x20.csv",
    "10000x20.csv",
    "10000x20.xlsx",
    "100000x20.csv",
    "1000x200.csv",
]
TARGET, READ, ONE = "strength (MPa)", "pandas reads the file", "predict one"


def report(name: str, seconds: float, baseline: str, base: float, megabytes: float = 0) -> None:
    memory = f"{megabytes:5.0f} MB" if megabytes else ""
    print(f"{name:<28}{seconds:8.2f} s {memory:>8} {seconds / base:7.2f} × {baseline}", flush=True)


def time_size(size: str, folder: Path, *, whole: bool, python: bool) -> None:
    shape, suffix = size.split(".")
    rows, inputs = shape.split("x")
    tests, new, own, one = (folder / f"{name}.{suffix}" for name in ("lab", "new", "own", "one"))
    for seed, (file, count) in enumerate(((tests, rows), (new, rows), (own, "32"), (one, "4"))):
        measure(HERE / "tables.py", file, count, inputs, str(seed))
    reader = "read_excel" if suffix == "xlsx" else "read_csv"
    bases = {READ: measure("-c", f"import pandas; pandas.{reader}({str(tests)!r})").cpu_seconds}
    project, page = folder / "project", folder / "page.html"
    model, out = (
        project / "results/lab/quick/models/blend.zip",
        ("--force", "-o", folder / f"out.{suffix}"),
    )
    run = ("run", "-d", project, "--preset", "quick")
    commands: dict[str, tuple[str, tuple[str | Path, ...]]] = {
        "init": (READ, ("init", project, "--data", tests, "--target", TARGET)),
        "check": (READ, ("check", "-d", project)),
        "run models": (READ, (*run, "models")),
        **({"run, the rest of quick": (READ, run)} if whole else {}),
        ONE: (READ, ("predict", model, one)),
        "predict": (READ, ("predict", model, new, *out)),
        "predict --specified": (
            READ,
            ("predict", model, new, "--level=0.8", "--specified=30", *out),
        ),
        "predict --early": (READ, ("predict", model, new, f"--early=7={TARGET}", *out)),
        "predict --reach": (READ, ("predict", model, new, "--reach=20", *out)),
        "score": (READ, ("score", model, new)),
        "adapt, 32 tests": (ONE, ("adapt", model, own, "-o", folder / "own.zip")),
        "design": (ONE, ("design", model, "--strength=30")),
        "design --front": (ONE, ("design", model, "--front")),
        "design --trials": (ONE, ("design", model, "--strength=30", "--trials=5")),
        "calculator": (ONE, ("calculator", model, "-o", page)),
    }
    for name, (baseline, arguments) in commands.items():
        cost = measure("-m", "betonflow", *arguments, quiet=True)
        bases[name] = cost.cpu_seconds
        report(name, cost.cpu_seconds, baseline, bases[baseline], cost.megabytes)
    if python and suffix == "csv":
        timed = subprocess.check_output(
            [sys.executable, HERE / "in_process.py", model, new, page], text=True
        )
        for name, seconds, baseline, base in (line.split("\t") for line in timed.splitlines()):
            report(name, float(seconds), baseline, float(base) or bases[baseline])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--whole", action="store_true", help="also run all of the preset quick")
    parser.add_argument("--commands", action="store_true", help="time only the commands")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the projects")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    for size in options.sizes:
        print(f"\nSynthetic, {size}")
        with TemporaryDirectory() as scratch:
            (folder := (options.keep or Path(scratch)) / size).mkdir(parents=True)
            time_size(size, folder, whole=options.whole, python=not options.commands)
