from pathlib import Path

import pytest
import yaml

from betonflow.config.study import load_study
from betonflow.data.ingest import ingest
from betonflow.project.create import init_project


@pytest.fixture
def init(tmp_path):
    """Run `init`, then read the project as the workflow does: (study, data set, account)."""

    def init(data, target="Strength", **options):
        if not isinstance(data, Path):
            data.to_csv(data := tmp_path / "Lab tests.csv", index=False)
        folder = tmp_path / "my project"
        account = init_project(folder, data, target, **options)
        *_, name = yaml.safe_load((folder / "config/config.yaml").read_text())["studies"]
        study = load_study(folder / f"config/studies/{name}.yaml")
        return study, ingest(study, folder / study.data.file)[0], " ".join(account.split())

    return init
