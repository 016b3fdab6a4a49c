"""The rule files, as Snakemake reads them, against what describes them."""

import json
import re

import pytest
from projects import Project
from samples import ROOT

from betonflow.analyses.data.flow_chart import ARROWS, STEPS

RULE_FILES = {path.stem: path.read_text("utf-8") for path in ROOT.glob("workflow/rules/*.smk")}


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    """Between the rules that the two bundled studies with data use."""
    project = Project(tmp_path_factory.mktemp("rules"))
    printed = project.run("concrete", "uhpc_bond_synthetic", "--", "--d3dag")
    dag = json.loads(printed[printed.index("{") : printed.rindex("}") + 1])
    rules = {node["id"]: node["value"]["rule"] for node in dag["nodes"]}
    return {(rules[link["u"]], rules[link["v"]]) for link in dag["edges"]}


@pytest.mark.xdist_group("rules")
def test_the_flow_chart_has_every_rule_and_only_true_arrows(edges):
    home = {
        rule: name
        for name, text in RULE_FILES.items()
        for rule in re.findall(r"^use rule \w+ as (\w+)", text, re.M)
    }
    step_of = {name: key for key, step in STEPS.items() for name in step.rules.split()}
    assert set(step_of) <= {*home, *home.values()}
    between = {
        tuple(step_of.get(rule) or step_of[home[rule]] for rule in edge)
        for edge in edges
        if edge[1] in home
    }
    assert {step for edge in between for step in edge} == set(STEPS)
    assert set(ARROWS) <= between
    assert all(STEPS[first].place[0] <= STEPS[second].place[0] for first, second in between)


def test_the_docs_list_every_table_and_figure_and_no_other():
    declared = re.findall(r'analysis\.(table|figure)\(\s*"(.+?)"', "".join(RULE_FILES.values()))
    suffixes = {"table": "csv", "figure": "png"}
    paths = {f"{kind}s/{name.format(model='MODEL')}.{suffixes[kind]}" for kind, name in declared}
    listed = re.findall(r"`((?:tables|figures)/\w+\.\w+)`", (ROOT / "docs/outputs.md").read_text())
    assert set(listed) == paths


def test_an_analysis_has_one_name_for_its_rules_package_and_notebook():
    analyses = [name for name, text in RULE_FILES.items() if f'Analysis("{name}")' in text]
    assert set(analyses) == {p.parent.name for p in ROOT.glob("src/*/analyses/*/__init__.py")}
    assert all((ROOT / f"notebooks/{name}.ipynb").exists() for name in analyses)
