import shutil
from dataclasses import replace

import pytest
import yaml
from samples import ROOT, plan

from betonflow.config.study import Target
from betonflow.errors import UserError
from betonflow.models.catalog import MODELS
from betonflow.pipeline.plan import Plan
from betonflow.project.folder import Project


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "config" / "studies").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write_study(folder, **changes):
    content = yaml.safe_load((ROOT / "config/studies/concrete.yaml").read_bytes()) | changes
    (folder / "config/studies/mine.yaml").write_text(yaml.safe_dump(content))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"intervall": 0.9}, "unknown key `intervall` .did you mean `interval`"),
        ({"train_fraction": 90}, "key `train_fraction`"),
        ({"inputs": [{"column": "a", "role": "glue"}]}, "key `inputs.0.role`"),
        ({"explain": ["catbost"]}, "key `explain`: 'catbost'"),
        ({"save": ["mlp"]}, "key `save`: 'mlp'"),
        ({"format": 4}, "newer betonflow"),
        ({"group": "Cement"}, "two uses"),
    ],
)
def test_a_faulty_study_names_its_file_and_key(folder, changes, message):
    write_study(folder, **changes)
    with pytest.raises(UserError, match=f"mine.yaml: .*{message}"):
        Project.open(folder).study("mine")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("presets: {quick: {fold: 3}}", "unknown key `presets.quick.fold`"),
        ("presets: {quick: {validation_models: [x]}}", "key `presets.quick.validation_models`"),
        ("preset: fast", "'fast' is not one of quick, standard, thorough"),
        ("preset: quick\npreset: standard", "given twice"),
    ],
)
def test_a_faulty_configuration_names_its_file_and_key(folder, text, message):
    (folder / "config/config.yaml").write_text(text)
    with pytest.raises(UserError, match=f"config.yaml.*{message}"):
        Project.open(folder)


def test_settings_are_layered_key_by_key(folder):
    (folder / "config/config.yaml").write_text("presets: {quick: {folds: 4}}\npreset: thorough")
    config = Project.open(folder, {"preset": "quick"}).config
    assert config.preset == "quick"
    assert (config.presets["quick"].folds, config.presets["quick"].seeds) == (4, (99, 2025))


def test_a_users_study_never_falls_back_on_bundled_data(folder):
    write_study(folder)
    with pytest.raises(UserError, match=r"concrete\.csv: there is no such file"):
        Plan.make(Project.open(folder), "mine", "quick")


def test_a_level_that_the_mixes_cannot_support_is_refused_before_any_job(folder):
    shutil.copytree(ROOT / "data", folder / "data")
    write_study(folder, interval=0.999)
    with pytest.raises(UserError, match=r"mine.yaml: A 99.9% interval needs at least 999.* 315"):
        Plan.make(Project.open(folder), "mine", "quick")


def test_the_bond_study_joins_the_default_run_once_its_file_is_there(folder):
    file = folder / "data/uhpc_bond/uhpc_bond.csv"
    if (ROOT / file.relative_to(folder)).exists():
        pytest.skip("this checkout has the bond data")
    assert Project.open(folder).selected() == ["concrete"]
    assert Project.open(folder, {"studies": "uhpc_bond"}).selected() == ["uhpc_bond"]
    file.parent.mkdir(parents=True)
    file.touch()
    assert Project.open(folder).selected() == ["concrete", "uhpc_bond"]


@pytest.mark.parametrize(("sources", "splits"), [(4, 4), (13, 15), (30, 5)])
def test_folds_of_few_sources_are_repeated(sources, splits):
    folds = plan({"new_sources": sources}).folds()
    assert len(set(folds)) == splits


def test_two_folds_of_three_sources_become_three():
    assert plan({"new_sources": 3}, folds=2).fold_count("new_sources") == 3


def test_memory_and_time_follow_the_size_of_the_data():
    small = plan()
    large = replace(small, data=replace(small.data, rows=100_000))
    assert large.memory() > 2 * small.memory()
    assert large.minutes(5) > 10 * small.minutes(5)


def test_the_thorough_preset_validates_every_model(folder):
    project = Project.open(folder)
    assert set(project.preset("thorough").validation_models) == set(MODELS)


@pytest.mark.parametrize(
    ("header", "designed"), [("Compressive strength", True), ("x (psi)", True), ("Slump", False)]
)
def test_mixes_are_designed_for_a_strength_with_or_without_its_unit(header, designed):
    whole = plan()
    study = whole.study.model_copy(update={"target": Target(column=header)})
    assert replace(whole, study=study).designable == designed
