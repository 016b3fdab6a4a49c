"""The server that starts a new process for each job: `python -m betonflow.jobs.server`.

It reads one request on each line of its input, `{"id": ..., "job": ...}`, and answers with
`{"id": ..., "error": ...}` when that job ends. Jobs run side by side. When its input ends, it stops
any that are still running.

Jobs are forked from the standard library's fork server, which never runs one itself, so that no
job can leave anything behind for the next. Windows has no fork, and starts a new Python each time.
"""

import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from betonflow.jobs.job import Job

# The fork server listens on a socket in the temporary folder, and such paths must be short.
_LONGEST_TEMP_PATH = 60


def serve(*, preload: bool) -> None:
    # Nothing that a library prints must be taken for an answer.
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    # On Windows, a new Python hangs if it inherits an input that another process is reading.
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform != "win32" and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_TEMP_PATH:
        tempfile.tempdir = "/tmp"
    answering = threading.Lock()

    context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    if preload and sys.platform != "win32":
        context.set_forkserver_preload(["betonflow.jobs.preload"])

    def handle(request: dict[str, Any]) -> None:
        error = run_in_new_process(context, Job(**request["job"]))
        with answering, suppress(BrokenPipeError):
            print(json.dumps({"id": request["id"], "error": error}), file=answers, flush=True)

    with suppress(KeyboardInterrupt):
        for line in requests:
            threading.Thread(target=handle, args=[json.loads(line)], daemon=True).start()
    for process in multiprocessing.active_children():
        process.terminate()


def run_in_new_process(context: Any, job: Job) -> str | None:
    """Return the cause of the job's failure, or None if it succeeded."""
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_job_main, args=(job, sender))
    with receiver:
        try:
            with sender:
                process.start()
        except (OSError, EOFError) as error:
            return f"The job's process could not be started: {error}"
        try:
            return receiver.recv()
        except EOFError:
            process.join()
            return f"{_cause_of_exit(process.exitcode)} Its log is {job.log}."
        finally:
            process.join()


def _job_main(job: Job, sender: Connection) -> None:
    from betonflow.jobs.execution import execute

    sender.send(execute(job))


def _cause_of_exit(status: int) -> str:
    """Explain why a process ended without an answer. A negative status is a signal's number."""
    if status >= 0:
        return f"The job's process ended early, with exit status {status}."
    name = signal.Signals(-status).name
    if name == "SIGKILL":
        return "The job's process was killed (SIGKILL), which usually means that memory ran out."
    return f"The job's process was stopped by the signal {name}."


if __name__ == "__main__":
    serve(preload="--preload" in sys.argv)
