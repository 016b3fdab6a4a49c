"""What differs on Windows, as far as another system can stand in for it."""

import re
import runpy
import subprocess
import sys
from pathlib import PureWindowsPath

import nbformat
import pytest
from samples import ROOT

from betonflow.pipeline.wiring import _filled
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
