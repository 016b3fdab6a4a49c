"""The package, installed outside the checkout, from a wheel and from a git URL."""

import io
import os
import subprocess
import sys
import venv

import pandas as pd
import pytest
from samples import ROOT

pytestmark = pytest.mark.slow


def call(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def install(folder, requirement):
    """Into a new environment, with only the libraries that the package declares."""
    venv.create(folder / "env", with_pip=True)
    python = folder / "env/bin/python"
    locked = ["--constraint", ROOT / "envs/requirements.txt"]
    call(python, "-m", "pip", "install", *locked, requirement, folder=folder)
    packages = next((folder / "env").glob("lib/python*/site-packages"))
    where = call(python, "-c", "from betonflow.bundle import BUNDLE; print(BUNDLE)", folder=folder)
    assert where.strip() == str(packages / "betonflow/bundle")
    return folder / "env/bin/betonflow"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_from_a_spreadsheet_to_a_prediction(tmp_path, origin):
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, folder=tmp_path)
    source = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    betonflow, folder = install(tmp_path, source), tmp_path / "my work"
    folder.mkdir()
    rows = pd.read_csv(ROOT / "data/concrete/concrete.csv")[::6]
    rows.to_excel(folder / "lab results.xlsx", index=False)

    def run(*arguments):
        return call(betonflow, *arguments, folder=folder)

    run(
        "init",
        "a study",
        "--data",
        "lab results.xlsx",
        "--target",
        rows.columns[-1],
        "--name",
        "lab",
    )
    assert "cement" in run("check", "-d", "a study")
    report = run("run", "-d", "a study", "--preset", "quick").splitlines()[-1]
    assert (folder / report.removeprefix("Report: ")).stat().st_size > 10_000
    printed = run("predict", "a study/results/lab/quick/models/blend.zip", "lab results.xlsx")
    predicted = pd.read_csv(io.StringIO(printed))
    assert predicted["prediction"].corr(predicted[rows.columns[-1]]) > 0.95

    run("run", "-d", "demo", "results/concrete/quick/tables/seeds.csv")
    assert pd.read_csv(folder / "demo/results/concrete/quick/tables/seeds.csv")["r2"].min() > 0.8
