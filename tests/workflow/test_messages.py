import os
import resource
import sys
from functools import partial

import pexpect
import pytest
from projects import Project

DAILY_LIMIT = ("--max-jobs-per-timespan", "6000/1d")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("water", "wasser", ["lab.csv", "water"]),
        ("540.0", "a lot", ["lab.csv", "row 2", "cement", "a lot"]),
        (None, None, ["lab.csv", "no such file"]),
    ],
)
def test_faulty_data_stops_the_run_with_its_cause_on_the_terminal(tmp_path, old, new, words):
    project, file = Project.on_concrete(tmp_path), tmp_path / "lab.csv"
    if old:
        file.write_text(file.read_text().replace(old, new, 1))
    else:
        file.unlink()
    output = project.run(succeeds=False)
    assert all(word in output for word in words)
    assert "Traceback" not in output
    assert not project.results.exists()


def test_asking_for_the_bond_study_says_what_to_put_where(tmp_path):
    output = Project(tmp_path).run("uhpc_bond", "--", "-n", succeeds=False)
    assert "data/uhpc_bond/uhpc_bond.csv" in output and "template.csv" in output
    assert "Traceback" not in output


def test_a_folder_that_is_no_project_is_refused(tmp_path):
    assert "is not a project folder" in Project(tmp_path).run(succeeds=False)
    assert list(tmp_path.iterdir()) == []


def test_snakemakes_own_options_are_understood(tmp_path):
    settings = ["studies=[lab]", "presets={tiny: {seeds: [7]}}"]
    output = Project.on_concrete(tmp_path).run("seeds", "--", "-np", "--config", *settings)
    assert "holdout-0.9-7" in output


def test_a_misspelt_target_gets_a_suggestion(tmp_path):
    output = Project.on_concrete(tmp_path).run("tables/ablatoin.csv", succeeds=False)
    assert "Did you mean tables/ablation.csv?" in output


def test_a_table_that_the_study_cannot_have_is_refused_before_any_job(tmp_path):
    project = Project.on_concrete(tmp_path)
    assert "has no tables/data_match.csv" in project.run("tables/data_match.csv", succeeds=False)
    assert not project.results.exists()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise ValueError('a planted ' + 'fault')", "ValueError: a planted fault"),
        ("import os; os._exit(9)", "ended early, with exit status 9"),
    ],
)
def test_a_failed_job_shows_its_cause_and_leaves_no_output(tmp_path, fault, cause):
    project = Project.on_concrete(tmp_path / "project")
    project.use_a_copy_of_the_code(tmp_path / "code")
    with (tmp_path / "code/src/betonflow/analyses/data/tables.py").open("a") as file:
        file.write(f"\ndef statistics(data: Dataset, units: list):\n    {fault}\n")
    assert project.run("tables/dataset.csv", succeeds=False).count(cause) == 1
    assert not list(project.results.glob("tables/*"))


@pytest.mark.parametrize("room", [0, 3000], ids=["none", "runs out"])
def test_a_disk_without_room_gets_its_cause_and_no_traceback(tmp_path, room):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    project = Project.on_concrete(tmp_path)
    project.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    with project.start("tables/dataset.csv", preexec_fn=limit) as run:
        output = run.communicate()[0]
    assert run.returncode and "File too large" in output
    assert "Traceback" not in output and len(output.splitlines()) <= (15 if room else 1)


def test_a_terminal_gets_a_bar_with_the_stage(tmp_path):
    command = [sys.executable, "-m", "betonflow", "run", "results/lab/tiny/tables/seeds.csv"]
    screen = pexpect.spawn(
        command[0],
        command[1:],
        cwd=Project.on_concrete(tmp_path).folder,
        timeout=300,
        env=os.environ | {"TERM": "xterm"},
        encoding="utf-8",
    )
    shown = screen.read()
    assert "Tuning and fitting" in shown and "━" in shown
    assert "wildcards" not in shown and "jobs are done" not in shown


def test_an_output_that_cannot_be_replaced_ends_the_run_at_once_and_is_named(tmp_path):
    """As when Excel holds the file open. Snakemake then skips its hooks, and leaves timers."""
    project = Project.on_concrete(tmp_path / "project")
    (held := project.results / "tables/dataset.csv").parent.mkdir(parents=True)
    held.write_text("old")
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "def refuse(event, arguments):\n"
        "    if event == 'os.remove' and str(arguments[0]).endswith('tables/dataset.csv'):\n"
        "        raise PermissionError(13, 'Permission denied', str(arguments[0]))\n"
        "sys.addaudithook(refuse)\n"
    )
    project.environment["PYTHONPATH"] = str(tmp_path)
    # With a day's rate limit, a run that waited for the timers would never end.
    output = project.run("tables/dataset.csv", "--", "--force", *DAILY_LIMIT, succeeds=False)
    assert "Permission denied" in output and "tables/dataset.csv" in output
    assert "Traceback" not in output


def test_a_run_without_hooks_and_without_a_writable_home_ends_well(tmp_path):
    project = Project.on_concrete(tmp_path / "project")
    (tmp_path / "file").touch()
    project.environment |= {"HOME": str(tmp_path / "file/home"), "XDG_CACHE_HOME": ""}
    project.run("data/clean.csv", "--", "--no-hooks", *DAILY_LIMIT)
    assert (project.results / "data/clean.csv").exists()


def test_a_folder_with_braces_is_locked_like_any_other(tmp_path):
    project = Project.on_concrete(tmp_path / "Prüfung {2024} [A]")
    (locks := project.folder / ".snakemake/locks").mkdir(parents=True)
    (locks / "0.output.lock").write_text("results/lab/tiny/data/clean.csv\n")
    assert "The folder is locked" in project.run("data/clean.csv", succeeds=False)
