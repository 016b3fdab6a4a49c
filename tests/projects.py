"""Throwaway projects, run through the real command line."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import yaml
from samples import ROOT, SMALL_BUDGETS

from betonflow.files import read_table

TINY = SMALL_BUDGETS | {
    "train_fractions": [0.9],
    "seeds": [2025],
    "folds": 2,
    "repeats_when_few": 1,
    "validation_models": ["linear"],
    "shap": {"rows": 4, "background": 4},
    "shap_blend": {"rows": 4, "background": 4},
}


@dataclass
class Project:
    folder: Path
    environment: dict = field(default_factory=dict)
    python: str | Path = sys.executable

    @classmethod
    def make(cls, folder, study, **preset):
        """A project with one study, "lab", and one preset, "tiny"."""
        (folder / "config" / "studies").mkdir(parents=True)
        config = {"studies": ["lab"], "preset": "tiny", "presets": {"tiny": TINY | preset}}
        (folder / "config/config.yaml").write_text(yaml.safe_dump(config))
        (folder / "config/studies/lab.yaml").write_text(yaml.safe_dump(study))
        return cls(folder)

    @classmethod
    def on_concrete(cls, folder, keys=None, **preset):
        """Every fifth row of the bundled table."""
        study = yaml.safe_load((ROOT / "config/studies/concrete.yaml").read_bytes())
        study |= {"data": {"file": "lab.csv"}, "published": None} | (keys or {})
        project = cls.make(folder, study, **preset)
        pd.read_csv(ROOT / "data/concrete/concrete.csv")[::5].to_csv(
            folder / "lab.csv", index=False
        )
        return project

    def use_a_copy_of_the_code(self, code):
        for part in ("src", "workflow", "notebooks", "config", "profiles", "envs"):
            shutil.copytree(ROOT / part, code / part)
        self.environment["PYTHONPATH"] = str(code / "src")

    def use_the_environment_as(self, folder):
        folder.symlink_to(sys.prefix)
        self.python = folder / Path(sys.executable).relative_to(sys.prefix)

    @property
    def results(self):
        return self.folder / "results/lab/tiny"

    def start(self, *arguments, **options):
        """Arguments with a slash and a suffix, before any "--", are files of the results."""
        targets = arguments[: arguments.index("--")] if "--" in arguments else arguments
        named = [f"results/lab/tiny/{t}" if re.fullmatch(r"\w+/.+\.\w+", t) else t for t in targets]
        command = [self.python, "-m", "betonflow", "run", "-d", self.folder, *named]
        return subprocess.Popen(
            [*command, *arguments[len(targets) :]],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | self.environment,
            start_new_session=True,
            **options,
        )

    def run(self, *arguments, succeeds=True):
        with self.start(*arguments) as process:
            try:
                output = process.communicate(timeout=1800)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, 9)
                raise
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    def pending(self, *targets):
        """The results that a run would now make."""
        lines = re.findall(r"^ +output: (.*)$", self.run(*targets, "--", "-n"), re.MULTILINE)
        return {
            path.removeprefix("results/lab/tiny/") for line in lines for path in line.split(", ")
        }

    def tables(self):
        paths = sorted(self.results.glob("tables/*.csv"))
        return {p.stem: read_table(p).drop(columns="seconds", errors="ignore") for p in paths}


def assert_same_tables(first, second, within=1e-9):
    ours, theirs = first.tables(), second.tables()
    assert ours and ours.keys() == theirs.keys()
    for name, table in ours.items():
        pd.testing.assert_frame_equal(table, theirs[name], rtol=0, atol=within, obj=name)
