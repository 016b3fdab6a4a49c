"""However a run is scheduled or interrupted, it ends with the same tables."""

import os
import shlex
import shutil
import signal
import subprocess

import pytest
from projects import Project, assert_same_tables
from slurm_node import PROGRAMS, slurm_node, wait_until

pytestmark = pytest.mark.slow

SMALL = {"analyses": ["seeds"], "save": ["catboost_ng"]}


def small(folder):
    return Project.on_concrete(folder, SMALL, seeds=[1, 2, 3])


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    project = small(tmp_path_factory.mktemp("reference"))
    project.run("tables")
    return project


def test_one_core_and_two_give_the_same_tables(tmp_path):
    one, two = (Project.on_concrete(tmp_path / name, {"explain": ["blend"]}) for name in "ab")
    one.run("tables", "--", "--cores", "1")
    two.run("tables", "--", "--cores", "2")
    assert_same_tables(one, two)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_an_interrupted_run_keeps_its_fits_and_finishes(tmp_path, reference, stop):
    project = small(tmp_path / "my project")
    with project.start(
        "tables", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        wait_until(lambda: len(list(project.results.glob("benchmarks/fit_*/*/*/*"))) >= 4, 600)
        os.killpg(run.pid, stop)
        run.communicate()
    assert run.returncode != 0
    assert not (project.results / "tables.xlsx").exists()
    kept = {
        path: path.stat().st_mtime_ns for path in project.results.glob("fits/*/*/*.tuning.json")
    }
    earliest = sorted(kept, key=kept.get)[:3]
    if stop == signal.SIGKILL:
        advice = project.run("tables", succeeds=False).rpartition("run: ")[2]
        project.run(*shlex.split(advice)[4:])
    project.run("tables")
    assert len(earliest) == 3
    assert all(path.stat().st_mtime_ns == kept[path] for path in earliest)
    assert_same_tables(project, reference)


@pytest.mark.skipif(not all(map(shutil.which, PROGRAMS)), reason="needs Slurm and munge")
def test_slurm_gives_the_same_tables_as_a_local_run(tmp_path, reference):
    project = small(tmp_path / "cluster")
    with slurm_node() as project.environment:
        project.run(
            *("--", "--profile", "slurm", "--retries", "0", "--slurm-status-command", "squeue"),
            *(
                "--slurm-init-seconds-before-status-checks",
                "2",
                "--seconds-between-status-checks",
                "2",
            ),
        )
        listing = ["squeue", "--noheader", "--states=all", "--format=%T"]
        states = subprocess.check_output(listing, env=os.environ | project.environment, text=True)
    assert set(states.split()) == {"COMPLETED"}
    submitted = list(project.results.glob("benchmarks/**/*.tsv"))
    figures = list(project.results.glob("figures/*.png"))
    assert len(states.split()) < len(submitted) + len(figures), "short jobs were not grouped"
    assert (project.results / "reports/index.html").exists()
    assert_same_tables(project, reference)
