import shutil

import numpy as np
import projects
import pytest
import yaml
from lab_table import lab_table, noise

from betonflow.app.check import check_project
from betonflow.errors import UserError
from betonflow.project.create import init_project
from betonflow.project.folder import Project
from betonflow.project.originals import sync_originals

T = lab_table()
TWO = T.assign(**{"Slump (mm)": (T.Water * noise(24, 0.2).repeat(3)).round()})


def inputs(folder):
    project = Project.open(folder)
    return {n: [i.column for i in project.study(n).inputs] for n in project.config.studies}


def test_a_project_has_its_study_and_the_data_unchanged(init, tmp_path):
    study, dataset, _ = init(T.rename(columns={"Strength": "f'c: 1 {x} (MPa)"}), "F'C: 1 {x}")
    folder = tmp_path / "my project"
    files = {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}
    assert files - {"config/config.yaml", "data/originals.json"} == {
        "config/studies/lab_tests.yaml",
        "data/Lab tests.csv",
    }
    assert (folder / study.data.file).read_bytes() == (tmp_path / "Lab tests.csv").read_bytes()
    assert (study.target.label, study.target.unit) == ("f'c: 1 {x}", "MPa")
    assert dataset.schema.roles == ("cement", "slag", "water", "coarse_aggregate", None, "age")
    np.testing.assert_array_equal(dataset.groups, np.arange(len(T)) // 3)


def test_a_failure_leaves_nothing_behind(init, tmp_path, monkeypatch):
    with pytest.raises(UserError, match="mixes"):
        init(T.head(24))

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(OSError, match="No space left"):
        init(T)
    assert not (tmp_path / "my project").exists()


@pytest.mark.parametrize(("keep", "kept"), [((), []), (["Slump"], ["Slump (mm)"])])
def test_no_target_is_an_input_of_another_unless_kept(tmp_path, keep, kept):
    TWO.to_csv(tmp_path / "lab.csv", index=False)
    init_project(tmp_path / "p", tmp_path / "lab.csv", ["Strength", "Slump"], keep=keep)
    mix = list(T)[:5]
    assert inputs(tmp_path / "p") == {"lab_strength": [*mix, "Age", *kept], "lab_slump": mix}


@pytest.mark.parametrize("written", ["studies: [lab_tests]", "studies:\n  - lab_tests"])
def test_a_study_is_added_and_nothing_is_overwritten(init, tmp_path, written):
    init(TWO)
    config = tmp_path / "my project/config/config.yaml"
    config.write_text(f"# Mine\n{written}\n# Kept\npreset: quick\n")
    assert "is an input of the study lab_tests" in init(TWO, "Slump")[2]
    assert config.read_text().count("#") == 2
    assert yaml.safe_load(config.read_text()) == {
        "studies": ["lab_tests", "lab_tests_slump"],
        "preset": "quick",
    }
    for options in ({}, {"name": "lab_tests"}):
        with pytest.raises(UserError, match="never overwrites"):
            init(TWO, **options)
    T.head(60).to_csv(other := tmp_path / "my project" / "Lab tests.csv", index=False)
    assert init(other)[0].data.file == "data/Lab tests_2.csv"
    assert len((tmp_path / "my project/data/Lab tests.csv").read_text().splitlines()) == len(T) + 1


class TestOriginals:
    @pytest.fixture(autouse=True)
    def project(self, init, tmp_path):
        init(T)
        self.folder, self.original = tmp_path / "my project", tmp_path / "Lab tests.csv"
        self.copy = self.folder / "data/Lab tests.csv"
        self.first = self.copy.read_bytes()

    def test_an_edit_is_taken_and_the_earlier_copy_kept(self):
        assert list(sync_originals(self.folder)) == []
        T.head(60).to_csv(self.original, index=False)
        said = "\n".join(check_project(self.folder))
        (kept,) = (self.folder / "data/earlier").iterdir()
        assert "60 used of 60" in said and kept.name in said and kept.read_bytes() == self.first
        assert list(sync_originals(self.folder)) == []

    def test_an_edit_of_the_copy_stands_until_both_have_changed(self):
        T.head(60).to_csv(self.copy, index=False)
        assert "60 used of 60" in "".join(check_project(self.folder))
        T.head(66).to_csv(self.original, index=False)
        with pytest.raises(UserError, match="Both"):
            list(sync_originals(self.folder))
        assert len(self.copy.read_text().splitlines()) == 61
        self.copy.unlink()
        assert "66 used of 66" in "".join(check_project(self.folder))

    def test_a_file_that_cannot_be_read_never_replaces_the_copy(self):
        self.original.write_text("Invoice,Amount\n1,20\n")
        with pytest.raises(UserError, match="cannot read it"):
            list(check_project(self.folder))
        assert self.copy.read_bytes() == self.first

    def test_a_dry_run_changes_nothing(self):
        T.head(60).to_csv(self.original, index=False)
        assert "has changed" in projects.Project(self.folder).run("--", "-n")
        assert self.copy.read_bytes() == self.first

    def test_without_the_original_the_copy_serves(self):
        self.original.unlink()
        assert "72 used of 72" in "".join(check_project(self.folder))


def test_a_project_can_add_words(init, tmp_path):
    (config := tmp_path / "my project/config").mkdir(parents=True)
    (config / "vocabulary.yaml").write_text("cement: [sementi]\nwater: [vesi]\n")
    _, dataset, _ = init(T.rename(columns={"Cement": "Sementi", "Water": "Vesi"}))
    assert dataset.schema.roles[:3] == ("cement", "slag", "water")
    (config / "vocabulary.yaml").write_text("sement: [cement]\n")
    with pytest.raises(UserError, match="The meanings are: cement"):
        init(T, name="other")
