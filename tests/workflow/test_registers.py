"""Whole runs on the registers of a synthetic plant."""

import pytest
from projects import Project
from registers import AMOUNTS, MEAN, Works, draft_of

from betonflow import load_model

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("mixes", "without", "protocols", "said"),
    [
        (12, [], "random_rows later_batches new_groups", "On mixes that it never saw"),
        (12, AMOUNTS, "random_rows later_batches", "On later batches of its own mixes"),
        (5, ["Cast date"], "random_rows", "On other batches of its own mixes"),
    ],
    ids=["twelve mixes", "codes alone", "five mixes and no dates"],
)
def test_a_report_claims_only_what_its_register_can_show(tmp_path, mixes, without, protocols, said):
    table = Works(mixes=mixes).history(200, per_week=7).drop(columns=without)
    study = draft_of(table).study.model_dump(mode="json", exclude_defaults=True, by_alias=True)
    study["data"]["file"] = "synthetic.csv"
    project = Project.make(tmp_path, study | {"format": 3})
    table.to_csv(tmp_path / "synthetic.csv", index=False)
    assert said in project.run("validation", "errors", "reports/index.html", "models")
    tables = project.tables()
    assert tables["validation"]["protocol"].unique().tolist() == protocols.split()
    assert ("plausibility" in tables) == ("learning_curve" in tables) == ("new_groups" in protocols)
    if "later_batches" in protocols:
        project.run("reports/production.html")
        page = (project.results / "reports/production.html").read_text("utf-8")
        assert "No change in the level" in page and "is no certificate" in page
    found = load_model(project.results / "models/blend.zip").predict(table)
    assert 0.8 < table[MEAN].between(found["lower"], found["upper"]).mean() < 0.98
