"""One job, inside its own process: load the inputs, call the function, write the outputs."""

import faulthandler
import io
import os
import sys
import time
import traceback
from pathlib import Path
from pkgutil import resolve_name
from typing import get_type_hints

import pandas as pd
import psutil
from pydantic import TypeAdapter

from betonflow.config.figures import FigureStyle
from betonflow.errors import UserError, error_message
from betonflow.files import write_text
from betonflow.jobs.inputs import load_input
from betonflow.jobs.job import Job
from betonflow.jobs.outputs import write_output


def execute(job: Job) -> str | None:
    """Run the job with all that it prints going to its log. Return the cause if it fails."""
    try:
        _send_output_to(Path(job.log))
        wall_start, cpu_start = time.perf_counter(), _cpu_seconds()
        _call(job)
        _report_usage(job, time.perf_counter() - wall_start, _cpu_seconds() - cpu_start)
    except (UserError, OSError) as error:
        traceback.print_exc()
        return error_message(error)
    except (Exception, SystemExit):
        traceback.print_exc()
        return traceback.format_exc()
    return None


def _call(job: Job) -> None:
    function = resolve_name(job.function)
    annotations = get_type_hints(function)
    arguments = {
        name: load_input(files, annotations.get(name, pd.DataFrame))
        for name, files in job.inputs.items()
    }
    for name, value in job.settings.items():
        arguments[name] = TypeAdapter(annotations[name]).validate_python(value)

    if job.figure_style is not None:
        from betonflow.plots.style import save_figure, styled

        with styled(style := FigureStyle(**job.figure_style)):
            figure = function(**arguments)
            save_figure(figure, job.outputs, synthetic=job.synthetic, titles=style.titles)
    elif isinstance(job.outputs, dict):
        result = function(**arguments)
        for name, files in job.outputs.items():
            write_output(getattr(result, name), files, synthetic=job.synthetic)
    else:
        write_output(function(**arguments), job.outputs, synthetic=job.synthetic)


def _send_output_to(log: Path) -> None:
    """Redirect the file descriptors, which compiled libraries and notebook kernels use too."""
    with log.open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    # A crash inside a compiled library then leaves Python's stack in the log.
    faulthandler.enable(2)


def _report_usage(job: Job, seconds: float, cpu_seconds: float) -> None:
    megabytes = _peak_megabytes()
    print(f"Took {seconds:.2f} s, with {cpu_seconds:.2f} s of CPU time and {megabytes:.0f} MB.")
    if job.benchmark:
        line = f"{seconds:.2f}\t{megabytes:.0f}\t{cpu_seconds:.2f}"
        write_text(f"s\tmax_rss\tcpu_time\n{line}\n", job.benchmark)


def _cpu_seconds() -> float:
    """Return the CPU time of this process and of its finished children, such as a kernel."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _peak_megabytes() -> float:
    """Return the peak memory of this process or, if that is more, of a child such as a kernel."""
    if psutil.WINDOWS:
        return psutil.Process().memory_info().peak_wset / 2**20
    from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage

    peak = max(getrusage(who).ru_maxrss for who in (RUSAGE_SELF, RUSAGE_CHILDREN))
    return peak / (2**20 if psutil.MACOS else 2**10)
