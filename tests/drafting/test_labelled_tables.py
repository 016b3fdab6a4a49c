"""Other people's tables with a label for each column, where they are at hand.

LABELLED_TABLES names a folder with a YAML file beside each table, which has the keys `file`,
`target`, `options` and `columns`. The last gives the uses that are right for each column, such as
"cement", "input|out" or "any". These tables are not ours to ship.
"""

import os
import re
import unicodedata
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from betonflow.app.cli import app
from betonflow.config.study import load_study
from betonflow.errors import UserError

LABELS = sorted(Path(folder).rglob("*.yaml")) if (folder := os.getenv("LABELLED_TABLES")) else []
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not LABELS, reason="needs LABELLED_TABLES")]


def key(header):
    """The labels number a repeated header as pandas does: 'FA.1' for our 'FA [2]'."""
    text = re.sub(r" \[(\d)\]$", lambda m: f".{int(m[1]) - 1}".removesuffix(".0"), str(header))
    return "".join(unicodedata.normalize("NFKC", text).split())


def wrong_columns(study, labels):
    uses = {key(item.column): item.role or "input" for item in study.inputs}
    uses[key(study.source)] = "source"
    wrong = set()
    for header, allowed in labels.items():
        # A header may have gained a band above it, or a unit below.
        wider = [name for name in uses if key(header) in name and name not in map(key, labels)]
        name = key(header) if key(header) in uses or len(key(header)) < 2 or not wider else wider[0]
        choices = allowed.replace("result", "out").replace("other_ingredient", "input").split("|")
        use = uses.get(name, "out").replace("other_ingredient", "input")
        if allowed not in ("target", "any") and use not in choices:
            wrong.add(name)
    return wrong


def test_most_tables_are_right_and_hardly_any_is_wrong_without_a_question(tmp_path):
    right, silent, questions = [], [], 0
    for file in LABELS:
        label, project = yaml.safe_load(file.read_text("utf-8")), tmp_path / file.stem
        command = ["init", project, "--data", file.parent / label["file"], "--name", "s"]
        command += ["--target", label["target"], *label["options"]]
        if error := CliRunner().invoke(app, list(map(str, command))).exception:
            assert isinstance(error, UserError), (file, error)
            continue
        study = load_study(project / "config/studies/s.yaml")
        wrong, questions = (
            wrong_columns(study, label["columns"]),
            questions + len(study.unconfirmed),
        )
        asked = [key(column) for entry in study.unconfirmed for column in entry.columns]
        right += [file.stem] * (not wrong)
        silent += [file.stem] * any(all(name not in other for other in asked) for name in wrong)
    assert len(right) >= 0.6 * len(LABELS)
    assert len(silent) <= 0.06 * len(LABELS), silent
    assert questions <= 3 * len(LABELS)
