"""Processes that each run one job after another, so that libraries are imported once a core.

Importing scikit-learn takes longer than most jobs do. A worker reads jobs as lines of JSON, and
answers each with the cause of its failure, if any. It ends when its input does.
"""

import atexit
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

# One thread each, so that no result depends on the machine. Compiling shap's loops never pays.
_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMBA_DISABLE_JIT": "1",
}
_idle: defaultdict[str, SimpleQueue[subprocess.Popen[bytes]]] = defaultdict(SimpleQueue)


def run_in_worker(job: dict[str, Any], conda_env: str | None = None) -> str:
    """Run a `Job`, given as its fields. Returns the cause of its failure, or nothing."""
    places = os.pathsep.join([f"{conda_env}/bin", f"{conda_env}"])
    python = (conda_env and shutil.which("python", path=places)) or sys.executable
    try:
        worker = _idle[python].get_nowait()
    except Empty:
        worker = subprocess.Popen(
            # -P keeps a user's own "random.py" in the project folder from being imported.
            [python, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
        )
        atexit.register(worker.communicate)
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError):
        worker.stdin.write(f"{json.dumps(job)}\n".encode())
        worker.stdin.flush()
    if not (answer := worker.stdout.readline()):
        return f"Its process was stopped (status {worker.wait()}). Is there enough memory?"
    _idle[python].put(worker)
    return json.loads(answer)


def _serve() -> None:
    # What a compiled library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    from betonflow.jobs.job import Job

    for line in sys.stdin.buffer:
        print(json.dumps(Job(**json.loads(line)).run()), file=answers)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
