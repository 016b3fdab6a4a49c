"""What differs on Windows, as far as another system can stand in for it."""

import re
import runpy
import subprocess
import sys
from base64 import urlsafe_b64encode
from pathlib import PureWindowsPath

import nbformat
import pandas as pd
import pytest
from samples import ROOT

from betonflow import paths
from betonflow.pipeline.rule_helpers import _filled
from betonflow.project.create import init_project
from betonflow.reports import render


def test_rules_are_given_posix_paths():
    file = PureWindowsPath(r"C:\My lab\data\tests.xlsx")
    assert _filled({"file": [file]}, {}) == {"file": ["C:/My lab/data/tests.xlsx"]}


def test_a_notebook_runs_without_private_sockets(tmp_path, monkeypatch):
    monkeypatch.setattr(render, "PRIVATE_SOCKETS", False)
    notebook = nbformat.read(ROOT / "notebooks/data.ipynb", 4)
    source = "import ipykernel; ipykernel.get_connection_info(unpack=True)['transport']"
    notebook.cells[1:] = [nbformat.v4.new_code_cell(source)]
    done = render._execute(notebook, tmp_path / "data.json")
    assert done.cells[-1].outputs[0].data["text/plain"] == "'tcp'"


def test_run_uses_the_scripts_folder_and_waits_for_the_command(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        script = runpy.run_path(str(ROOT / "run"))["main"].__globals__
    assert script["PROGRAMS"].name == "Scripts"
    monkeypatch.setitem(script, "install", lambda: None)
    monkeypatch.setattr(script["signal"], "signal", lambda *_: None)
    monkeypatch.setattr(script["os"], "environ", {})
    monkeypatch.setattr(sys, "argv", ["run", sys.executable, "-c", "exit(7)"])
    with pytest.raises(SystemExit, match="7"):
        script["main"]()


def test_text_files_are_never_opened_in_the_systems_code_page():
    calls = r"\.(?:read_text\(\)|write_text\((?!.*encoding).*\)$|open\((?:\"[rwa]\")?\))"
    for path in [ROOT / "run", *ROOT.glob("src/**/*.py")]:
        assert re.findall(calls, path.read_text("utf-8"), re.M) == [], path


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a clone")
def test_git_for_windows_keeps_line_endings():
    command = ["git", "-c", "core.autocrlf=true", "cat-file", "--filters"]
    for name in ("run", ".ci/run", "data/concrete/concrete.csv"):
        assert b"\r" not in subprocess.check_output([*command, f":{name}"], cwd=ROOT)


def test_the_names_that_init_makes_leave_room_for_an_ordinary_folder(tmp_path):
    rows = pd.read_csv(ROOT / "data/concrete/concrete.csv")[::10]
    targets = ["Compressive strength of the cubes at the time of testing", "Another long " * 5]
    rows[targets[0]], rows[targets[1]] = rows.pop("compressive_strength"), rows["cement"] ** 0.3
    rows.to_csv(file := tmp_path / f"{'results of the laboratory ' * 4}.csv", index=False)
    init_project(tmp_path / "project", file, targets)
    studies = [path.stem for path in tmp_path.glob("project/config/studies/*.yaml")]
    folder = r"C:\Users\firstname.lastname\OneDrive - University\Documents\Concrete\my-project"
    assert len(studies) == 2
    for study in studies:
        longest = paths.tuning("extra_trees_random", "new_sources-2025/10")
        record = urlsafe_b64encode(longest.format(study=study, preset="thorough").encode())
        assert len(rf"{folder}\.snakemake\incomplete\{record.decode()}") < 260
