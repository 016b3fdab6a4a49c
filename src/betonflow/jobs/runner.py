"""Snakemake's end of the job server: send a job, and wait for its outcome."""

import atexit
import json
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict
from itertools import count

from betonflow.jobs.environment import Environment
from betonflow.jobs.job import Job, JobError


class JobRunner:
    """Runs jobs, from any number of threads, on a server that it starts when one is needed.

    With `preload`, the server imports the libraries once for all jobs. That does not pay where a
    runner gets only one job, as on a cluster's node.
    """

    def __init__(self, *, preload: bool) -> None:
        self._preload = preload
        self._lock = threading.Lock()
        self._server: _Server | None = None

    def run(self, job: Job, environment: Environment) -> None:
        """Return when the job has succeeded, or raise `JobError` with the cause of its failure."""
        with self._lock:
            if self._server is None or not self._server.is_running:
                self._server = _Server(environment, preload=self._preload)
            outcome = self._server.submit(job)
        if error := outcome.result():
            raise JobError(error)


class _Server:
    """A running server process, and the jobs that it has not answered yet."""

    def __init__(self, environment: Environment, *, preload: bool) -> None:
        # -P keeps a user's own "random.py" in the project folder from being imported.
        command = [environment.python(), "-P", "-m", "betonflow.jobs.server"]
        self._process = subprocess.Popen(
            [*command, "--preload"] if preload else command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment.variables(),
        )
        self._ids = count()
        self._waiting: dict[int, Future[str | None]] = {}
        threading.Thread(target=self._receive_answers, daemon=True).start()
        atexit.register(self._stop)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def submit(self, job: Job) -> Future[str | None]:
        assert self._process.stdin
        number, outcome = next(self._ids), Future[str | None]()
        self._waiting[number] = outcome
        try:
            self._process.stdin.write(
                json.dumps({"id": number, "job": asdict(job)}).encode() + b"\n"
            )
            self._process.stdin.flush()
        except BrokenPipeError:
            self._fail_waiting_jobs()
        return outcome

    def _receive_answers(self) -> None:
        assert self._process.stdout
        for line in self._process.stdout:
            answer = json.loads(line)
            self._waiting.pop(answer["id"]).set_result(answer["error"])
        self._fail_waiting_jobs()

    def _fail_waiting_jobs(self) -> None:
        cause = f"The job server was stopped, with exit status {self._process.wait()}."
        with suppress(KeyError):
            while True:
                self._waiting.popitem()[1].set_result(cause)

    def _stop(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        self._process.wait()
