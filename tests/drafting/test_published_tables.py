"""Other people's tables, where they are at hand."""

import os
from pathlib import Path

import pytest

from betonflow.config.study import Layout

PUBLISHED = Path(os.environ.get("PUBLISHED_TABLES", ""))


def columns(study):
    return [item.column for item in study.inputs]


@pytest.mark.skipif(Path() == PUBLISHED, reason="PUBLISHED_TABLES names no folder")
class TestPublishedTables:
    def test_uci(self, init):
        path = PUBLISHED / "uci-concrete/Concrete_Data.xls"
        _, dataset, _ = init(path, "Concrete compressive strength")
        assert len(set(dataset.schema.roles) - {None}) == 8
        assert dataset.groups.max() + 1 == 315

    def test_boxcrete(self, init):
        study, dataset, _ = init(PUBLISHED / "boxcrete/boxcrete_data.csv", "Strength (Mean)")
        assert not [c for c in columns(study) if c.startswith(("Strength", "w/b", "Binder"))]
        assert (study.age.column, study.group, study.target.unit) == ("Time", "Mix Name", "psi")
        assert len(dataset) == 709 and study.join_equal

    def test_upv(self, init):
        study, _, _ = init(PUBLISHED / "upv-strength/UPV Data.csv", "fc_cyl")
        assert {"fc_core", "fc_ref", "Notes", "Specimen ID"} <= set(study.left_out)
        assert study.source == "Literature" and study.variable("Vp").measured

    @pytest.mark.parametrize(("sheet", "sources"), [("FRP_UHPC_Pullout", 13), ("FRP_SWSSC", 15)])
    def test_bond(self, init, sheet, sources):
        path = PUBLISHED / "rebar-uhpc-bond/Final_Subgroups_Bond_Database.xlsx"
        study, dataset, _ = init(path, "Bond strength (MPa)", layout=Layout(sheet=sheet))
        assert study.source == "Reference" and dataset.sources.max() + 1 == sources
        assert "Concrete compressive strength (MPa)" in columns(study)

    def test_a_column_for_each_age_and_shape(self, init):
        study, dataset, _ = init(PUBLISHED / "literature-mixes/ds6.csv", "fc_cube_28d_mpa")
        assert list(study.target.ages.values()) == [1, 3, 7, 14, 21, 28, 56, 90, 180]
        assert dataset.schema.roles.count("water") == 1 and dataset.y.max() < 100
        assert not [header for header in columns(study) if header.startswith(("fc_", "year"))]

    def test_initials(self, init):
        path = PUBLISHED / "printed-fibre/data.xlsx"
        study, _, _ = init(path, "CS (MPa)", layout=Layout(sheet="3DP-FRC CS"))
        roles = [study.variable(f"{name} (kg/m3)").role for name in ("S", "FA", "W")]
        assert roles == ["fine_aggregate", "fly_ash", "water"]
