"""One job: load a rule's inputs, call its function, and write what that returns."""

import gc
import os
import pickle
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import pandas as pd
import psutil
from pydantic import TypeAdapter

from betonflow.config.figures import FigureStyle
from betonflow.errors import UserError, plain_cause
from betonflow.files import atomic, read_table, write_table, write_text

Files = str | list[str]


@dataclass(frozen=True)
class Job:
    """`code` names the function first, and then whatever else it is known to load.

    The function's annotations say what its inputs and settings are read as. It returns one value
    for each entry of `outputs`, and any more are dropped.
    A second entry of `logs` is for the job's time and memory.
    """

    code: list[str]
    fingerprint: str
    settings: dict[str, Any]
    synthetic: bool
    inputs: dict[str, Files]
    outputs: list[Files]
    logs: list[str]

    def run(self) -> str:
        """The cause of its failure, or nothing. What it prints goes to its log."""
        try:
            with _logged(Path(self.logs[0])):
                self._run_timed()
        except (UserError, OSError) as error:
            return plain_cause(error)
        except Exception:
            return traceback.format_exc()
        return ""

    def _run_timed(self) -> None:
        began, cpu_before = time.perf_counter(), time.process_time()
        function = _imported(self.code)
        cpu_ready = time.process_time()
        self._make(function)
        work = time.process_time() - cpu_ready
        print(f"CPU seconds: {cpu_ready - cpu_before:.2f} to start, {work:.2f} to work")
        for benchmark in self.logs[1:]:
            seconds = time.perf_counter() - began
            line = f"{seconds:.2f}\t{_peak_megabytes():.0f}\t{work:.2f}"
            write_text(f"s\tmax_rss\tcpu_time\n{line}\n", benchmark)

    def _make(self, function: Callable[..., Any]) -> None:
        hints = get_type_hints(function)
        arguments = {
            name: _read(files, hints.get(name, pd.DataFrame)) for name, files in self.inputs.items()
        }
        for name, value in self.settings.items():
            arguments[name] = TypeAdapter((hints | {"style": FigureStyle})[name]).validate_python(
                value
            )
        if Path(_first(self.outputs[0])).suffix == ".png":
            from betonflow.plots.style import save_figure, styled

            with styled(style := arguments.pop("style")):
                figure = function(**arguments)
                save_figure(figure, self.outputs[0], synthetic=self.synthetic, titles=style.titles)
            return
        made = function(**arguments)
        for value, files in zip(made if self.outputs[1:] else [made], self.outputs, strict=False):
            _write(value, Path(_first(files)), self.synthetic)


@contextmanager
def _logged(path: Path) -> Iterator[None]:
    """Also takes in what compiled libraries and a notebook's kernel print."""
    terminal = os.dup(2)
    with path.open("w", encoding="utf-8") as log, redirect_stdout(log), redirect_stderr(log):
        os.dup2(log.fileno(), 2)
        try:
            yield
        except Exception:
            traceback.print_exc()
            raise
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)


def _imported(code: list[str]) -> Callable[..., Any]:
    """Looking for garbage among modules would be a third of a short job."""
    gc.collect()
    gc.disable()
    function, *_ = map(resolve_name, code)
    gc.freeze()
    gc.enable()
    return function


def _first(files: Files) -> str:
    """The other files of a data set or a fit are found beside its first."""
    return files if isinstance(files, str) else files[0]


def _read(files: Files, kind: Any) -> Any:
    if get_origin(kind) is UnionType:
        return _read(files, get_args(kind)[0]) if files else None
    if kind == Sequence[Path]:
        return list(map(Path, files))
    if get_origin(kind) is Sequence:
        own = [file for file in files if Path(file).suffix == Path(files[0]).suffix]
        return [_read(file, *get_args(kind)) for file in own]
    path = Path(_first(files))
    if path.suffix == ".pickle":
        return pickle.loads(path.read_bytes())
    return path if kind is Path else read_table(path) if kind is pd.DataFrame else kind.load(path)


def _write(value: Any, path: Path, synthetic: bool) -> None:
    # Pickles serve this run's own jobs. A saved model is never one.
    value = pickle.dumps(value, pickle.HIGHEST_PROTOCOL) if path.suffix == ".pickle" else value
    if isinstance(value, pd.DataFrame):
        write_table(value, path, synthetic=synthetic)
    elif isinstance(value, str | bytes):
        with atomic(path) as scratch:
            scratch.write_bytes(value.encode() if isinstance(value, str) else value)
    else:
        value.save(path)


def _peak_megabytes() -> float:
    """Of this process so far, which may have run other jobs before."""
    if psutil.WINDOWS:
        return psutil.Process().memory_info().peak_wset / 2**20
    from resource import RUSAGE_SELF, getrusage

    return getrusage(RUSAGE_SELF).ru_maxrss / (2**20 if psutil.MACOS else 2**10)
