"""The summary page's sentences, tested on small tables whose conclusion is obvious."""

import numpy as np
import pandas as pd
import pytest
from samples import study

from betonflow import paths
from betonflow.analyses.summary.findings import accuracy, cautions, recommendation, recommended
from betonflow.config.presets import Preset
from betonflow.files import write_table, write_text
from betonflow.reports.results import Manifest, Results

HEADLINE = {"protocol": "new_groups", "interval_protocol": "new_groups", "level": 0.9}
HEADLINE |= {"r2": 0.88, "rmse": 5.6, "mae": 4.0, "coverage": 0.91, "width": 18.0, "data_width": 55}
MIRRORED = {"better": "worse", "worse": "better", "inconclusive": "inconclusive"}


@pytest.fixture
def results(tmp_path):
    def results(save=("blend",), against_blend=None, **line):
        tables = {
            "headline": pd.DataFrame([HEADLINE | line | {"model": model} for model in save]),
            "overview": pd.DataFrame({"sources": [6]}),
        }
        if against_blend:
            pairs = [(m, "blend", d, v) for m, (d, v) in against_blend.items()]
            pairs += [(other, m, -d, MIRRORED[v]) for m, other, d, v in pairs]
            columns = ["model", "other", "difference", "verdict"]
            tables["validation_pairs"] = pd.DataFrame(pairs, columns=columns).assign(
                protocol="new_groups",
                p_holm=[0.5 if p[3] == "inconclusive" else 0.01 for p in pairs],
            )
        for name, table in tables.items():
            write_table(table, tmp_path / f"tables/{name}.csv")
        manifest = Manifest(
            name="index",
            pages={},
            captions=dict.fromkeys(map(paths.table, tables), ""),
            absent=list(
                map(paths.table, ["validation", "validation_pairs", "data_match", "plausibility"])
            ),
            study=study().model_copy(update={"save": save}),
            preset_name="standard",
            preset=Preset(),
            folds={"random_rows": (5, 1), "new_groups": (5, 1)},
            paper=None,
            snakemake_version="9",
        )
        write_text(manifest.model_dump_json(), path := tmp_path / "reports/notebooks/index.json")
        return Results(path)

    return results


def test_the_first_saved_model_stays_unless_another_is_surely_better(results):
    found = results(("blend", "fusion"), {"fusion": (-0.3, "inconclusive"), "linear": (4, "worse")})
    assert recommendation(found) == (
        "Use Blend, saved as models/blend.zip. On new mixes it is surely more accurate than 1 "
        "of the 2 other models tried, and none did surely better."
    )


def test_of_the_surely_better_saved_models_the_best_is_recommended(results):
    pairs = {"fusion": (-0.5, "better"), "catboost_ng": (-1, "better"), "svr": (-2, "better")}
    found = results(("blend", "fusion", "catboost_ng"), pairs)
    assert recommended(found) == "catboost_ng"
    assert recommendation(found).startswith("Use CatBoost (NG), saved as models/catboost_ng.zip.")


def test_a_better_model_that_could_be_saved_is_suggested(results):
    text = recommendation(
        results(against_blend={"svr": (-2, "better"), "catboost": (-1, "better")})
    )
    assert "SVR and CatBoost did better." in text
    assert text.endswith("To save CatBoost too, add catboost to the study's “save” key.")


def test_a_model_that_does_not_beat_the_mean_is_not_recommended(results):
    text = recommendation(results(r2=-0.1))
    assert "do not rely on it on new mixes" in text and "Use" not in text


def test_a_model_whose_intervals_are_as_wide_as_the_data_is_of_no_use(results):
    assert "is of no use on new mixes" in recommendation(results(width=54.0))


def test_the_accuracy_names_what_was_held_out_and_says_if_coverage_was_not_measured():
    assert accuracy("blend", HEADLINE, "MPa") == (
        "On mixes that it never saw, Blend is off by 4 MPa on average (RMSE 5.60 MPa, R² 0.88). "
        "Its 90% intervals held 91% of the measurements on new mixes, and are 18 MPa wide on "
        "average."
    )
    text = accuracy("blend", HEADLINE | {"protocol": "new_sources", "coverage": np.nan}, "")
    assert "papers or laboratories" in text and "too few to measure their coverage" in text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ({}, ["names no source"]),
        ({"coverage": 0.8}, ["names no source", "covered only 80%"]),
        ({"protocol": "new_sources"}, ["6 sources are too few"]),
        ({"protocol": "new_sources", "interval_protocol": "new_sources"}, []),
    ],
)
def test_each_caution_has_its_cause(results, line, words):
    sentences = cautions(results(**line))
    assert all(word in sentence for word, sentence in zip(words, sentences, strict=True))
