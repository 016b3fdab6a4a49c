"""A user's own project, with its jobs in a conda environment."""

import shutil
import subprocess

import pytest
from projects import Project

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")]


def test_a_project_runs_under_conda_and_follows_that_environments_versions(tmp_path):
    project = Project.on_concrete(tmp_path / "my project", {"analyses": []})
    targets, conda = ("reports/data.html", "models/blend.zip"), tmp_path / "environments"
    options = ("--", "--sdm", "conda", "--conda-prefix", str(conda))
    project.run(*targets, *options)

    (python,) = conda.glob("*/bin/python")
    version = subprocess.check_output([python, "--version"], text=True).strip()
    assert version in (project.results / "reports/data.html").read_text()
    assert "Nothing to be done" in project.run(*targets, *options, "-n")

    (record, *_) = conda.glob("*/lib/python3.*/site-packages/catboost-*-info/METADATA")
    text = record.read_text()
    # The file is a hard link into conda's cache of packages, which must stay as it is.
    record.unlink()
    record.write_text(text.replace("\nVersion: ", "\nVersion: 9", 1))
    pending = project.run(*targets, *options, "-n")
    assert "models/blend.zip" in pending and "rule tabulate_dataset" not in pending
