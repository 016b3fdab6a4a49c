"""Files that repeat a fact must agree with its source."""

import doctest
import json
import re
import tomllib

import yaml
from betonflow.pipeline.contents import Contents
from packaging.requirements import Requirement
from samples import ROOT

from betonflow.config.project import Project
from betonflow.models import lssvm
from betonflow.pipeline.plan import Plan
from betonflow.reference import reference

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("[bcdr]*/**/README.md")]


def test_the_conda_environment_has_the_same_requirements():
    environment = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())
    *conda, pip = environment["dependencies"]
    names = {re.sub("-(base|core)>", ">", name) for name in conda + pip["pip"]}
    python = next(name for name in names if name.startswith("python>"))
    assert environment["channels"] == ["conda-forge"]
    assert python.startswith(f"python{PROJECT['requires-python']}")
    wanted = {*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["jupyter"]}
    assert names - {python, "pip", "--editable ../.."} == wanted


def test_the_lock_satisfies_the_requirements():
    lock = re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "envs/requirements.txt").read_text(), re.M)
    extras = PROJECT["optional-dependencies"]
    for wanted in map(Requirement, PROJECT["dependencies"] + extras["dev"] + extras["slurm"]):
        versions = [version for name, version in lock if name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), wanted


def test_the_citation_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == PROJECT["version"]


def test_the_page_of_keys_is_up_to_date():
    assert (ROOT / "config/README.md").read_text() == reference() + "\n"


def test_the_docs_list_every_table_and_figure_and_no_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project, paths = Project.open(tmp_path), {"tables/earlier_studies.csv"}
    for study in ("concrete", "uhpc_bond_synthetic"):
        contents = Contents(Plan.make(project, study, "standard"))
        models = "|".join(contents.plan.study.explain)
        paths |= {re.sub(rf"_({models})\.png", "_MODEL.png", path) for path in contents.products}
    listed = re.findall(r"`((?:tables|figures)/\w+\.\w+)`", (ROOT / "docs/outputs.md").read_text())
    assert set(listed) == {path for path in paths if not path.startswith("values/")}


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_notebooks_are_stored_without_outputs():
    notebooks = [json.loads(path.read_text()) for path in ROOT.glob("notebooks/*.ipynb")]
    assert notebooks
    assert not any(cell.get("outputs") for notebook in notebooks for cell in notebook["cells"])


def test_the_docstrings_example_runs():
    failed, attempted = doctest.testmod(lssvm)
    assert attempted and not failed
