"""Jobs start from a clean state, report their own usage, and fail with their real cause."""

import multiprocessing
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pytest

from betonflow.jobs import server
from betonflow.jobs.environment import Environment
from betonflow.jobs.fingerprint import fingerprint
from betonflow.jobs.job import Job, JobError
from betonflow.jobs.runner import JobRunner

FUNCTIONS = """
    import ctypes, os, signal, sys, time, warnings
    from pathlib import Path
    import numpy as np

    def state():
        return repr((np.geterr(), warnings.filters, os.getcwd(), os.environ.get("LEFT")))

    def litter():
        np.seterr(all="raise")
        warnings.simplefilter("error")
        os.environ["LEFT"] = "behind"
        os.chdir("/")
        return str(np.ones(60_000_000).sum())

    def meet(here: str, other: str):
        Path(here).touch()
        while not Path(other).exists():
            time.sleep(0.01)
        return here

    def greek():
        print(chr(0x3B3))
        return ""

    def leave():
        sys.exit("bad licence")

    def killed():
        os.kill(os.getpid(), signal.SIGKILL)

    def crash():
        ctypes.string_at(0)
"""


@pytest.fixture
def job(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text(textwrap.dedent(FUNCTIONS))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)

    def make(function, name="job", **settings):
        output, log, benchmark = (str(tmp_path / f"{name}.{end}") for end in ("txt", "log", "tsv"))
        return Job(f"planted:{function}", {}, settings, [output], log, benchmark)

    return make


def test_a_job_leaves_nothing_to_the_next(job, tmp_path):
    runner = JobRunner(preload=True)
    for function, name in (("state", "before"), ("litter", "litter"), ("state", "after")):
        runner.run(job(function, name), Environment())
    assert (tmp_path / "after.txt").read_text() == (tmp_path / "before.txt").read_text()
    large, after = (pd.read_table(tmp_path / f"{name}.tsv") for name in ("litter", "after"))
    assert large["max_rss"][0] - after["max_rss"][0] == pytest.approx(458, abs=30)


def test_each_failure_has_its_own_cause(job, tmp_path):
    runner = JobRunner(preload=False)
    causes = {"leave": "SystemExit: bad licence", "killed": "memory ran out", "crash": "SIGSEGV"}
    for function, cause in causes.items():
        with pytest.raises(JobError, match=cause) as failure:
            runner.run(job(function), Environment())
        assert ("memory" in str(failure.value)) == (function == "killed")
    assert "in crash" in (tmp_path / "job.log").read_text()


def test_a_server_that_died_while_idle_is_replaced(job, tmp_path):
    runner, before = JobRunner(preload=False), psutil.Process().children(recursive=True)
    runner.run(job("state"), Environment())
    started = set(psutil.Process().children(recursive=True)) - set(before)
    assert started
    for process in started:
        process.kill()
    psutil.wait_procs(started, timeout=1)
    runner.run(job("state", "next"), Environment())
    assert (tmp_path / "next.txt").exists()


def test_jobs_run_side_by_side(job, tmp_path):
    runner, first, second = JobRunner(preload=False), str(tmp_path / "a"), str(tmp_path / "b")
    jobs = job("meet", "a", here=first, other=second), job("meet", "b", here=second, other=first)
    with ThreadPoolExecutor() as pool:
        list(pool.map(runner.run, jobs, [Environment()] * 2, timeout=120))
    assert (tmp_path / "b.txt").read_text() == second


def test_a_job_runs_in_a_spawned_process_as_on_windows(job, tmp_path):
    assert server.run_in_new_process(multiprocessing.get_context("spawn"), job("state")) is None
    assert (tmp_path / "job.txt").exists()


def test_a_job_runs_with_a_long_temporary_folder_and_logs_any_letter(job, tmp_path, monkeypatch):
    (folder := tmp_path / ("scratch" * 15)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    JobRunner(preload=False).run(job("greek"), Environment())
    assert (tmp_path / "job.log").read_text("utf-8").startswith("γ")


def test_a_missing_conda_environment_is_an_error(job, tmp_path):
    with pytest.raises(JobError, match=r"conda environment .*gone is missing"):
        JobRunner(preload=False).run(job("state"), Environment(tmp_path / "gone"))


def test_a_fingerprint_has_the_versions_of_the_conda_environment(tmp_path):
    def with_numpy(name, version):
        record = tmp_path / name / f"lib/python3.12/site-packages/numpy-{version}.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: numpy\nVersion: {version}\n")
        return fingerprint("betonflow.tuning.goshawk", environment=Environment(tmp_path / name))

    assert with_numpy("a", "2.0") == with_numpy("b", "2.0") != with_numpy("c", "2.1")
