"""Files that repeat a fact must agree with its source."""

import ast
import doctest
import json
import re
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from samples import ROOT

from betonflow.reference import reference

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("[bcdr]*/**/README.md")]


def test_the_conda_environment_has_the_same_requirements():
    environment = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())
    *conda, pip = environment["dependencies"]
    names = {
        re.sub("-(base|core)>", ">", name).replace("ruamel.", "ruamel-")
        for name in conda + pip["pip"]
    }
    python = next(name for name in names if name.startswith("python>"))
    assert environment["channels"] == ["conda-forge"]
    assert python.startswith(f"python{PROJECT['requires-python']}")
    wanted = {line for line in PROJECT["dependencies"] if not re.search("^snakemake|;", line)}
    assert names - {python, "pip"} == wanted


def test_the_lock_satisfies_the_requirements():
    lock = re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "envs/requirements.txt").read_text(), re.M)
    extras = PROJECT["optional-dependencies"]
    for wanted in map(Requirement, PROJECT["dependencies"] + extras["dev"] + extras["slurm"]):
        versions = [version for name, version in lock if name == wanted.name]
        applies = any if wanted.marker else all
        assert versions and applies(version in wanted.specifier for version in versions), wanted


def test_the_citation_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == PROJECT["version"]


def test_the_page_of_keys_is_up_to_date():
    assert (ROOT / "config/README.md").read_text() == reference() + "\n"


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_notebooks_are_stored_without_outputs():
    notebooks = [json.loads(path.read_text()) for path in ROOT.glob("notebooks/*.ipynb")]
    assert notebooks
    assert not any(cell.get("outputs") for notebook in notebooks for cell in notebook["cells"])


def test_every_docstring_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    with_examples = [path for path in ROOT.glob("src/**/*.py") if b">>>" in path.read_bytes()]
    assert len(with_examples) >= 2
    for path in with_examples:
        module = import_module(".".join(path.relative_to(ROOT / "src").with_suffix("").parts))
        failed, attempted = doctest.testmod(module)
        assert attempted and not failed, path


def test_every_dependency_is_imported():
    imported = set()
    for path in ROOT.glob("src/**/*.py"):
        imported |= set(re.findall(r"^ *(?:from|import) (\w+)", path.read_text("utf-8"), re.M))
    providers = packages_distributions()
    used = {canonicalize_name(name) for module in imported for name in providers.get(module, ())}
    assert {Requirement(line).name for line in PROJECT["dependencies"]} - used == {"snakemake"}


def test_every_package_says_what_it_does_and_where_to_start():
    for path in ROOT.glob("src/betonflow/**/__init__.py"):
        modules = [module.name for module in path.parent.glob("[a-z]*.py")]
        docstring = ast.get_docstring(ast.parse(path.read_bytes()))
        assert not modules or any(name in docstring for name in modules), path


def test_the_files_that_the_guide_for_contributors_names_exist():
    named = re.findall(
        r"`([\w/]+/\w+\.(?:py|smk|ipynb))`", (ROOT / "docs/contributing.md").read_text()
    )
    assert len(named) > 20
    for name in (name for name in named if "NAME" not in name):
        assert (ROOT / name).exists() or (ROOT / "src/betonflow" / name).exists(), name
