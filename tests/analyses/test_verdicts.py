import numpy as np
import pandas as pd
import pytest
from samples import ROOT, concrete, dataset

from betonflow.analyses.ablation.tables import seed_pairs
from betonflow.analyses.data.tables import data_match, statistics
from betonflow.analyses.papers.tables import claims, comparison
from betonflow.analyses.validation.plausibility import plausibility
from betonflow.analyses.verdicts import judge_difference, judge_sd_ratio, sd_without_outlier
from betonflow.config.published import load_published
from betonflow.data.splits import Split
from betonflow.training.records import Fit

PAPER = load_published(ROOT / "config/published/concrete.yaml")


def match(data):
    return data_match(PAPER, statistics(data, [""] * 9), pd.DataFrame({"rows": [len(data)]}))


@pytest.mark.parametrize(
    ("gap", "spread", "repeats", "verdict"),
    [
        (1.9, 1, 6, "agrees"),
        (3, 1, 6, "inconclusive"),
        (4.1, 1, 6, "differs"),
        (9, 1, 2, "inconclusive"),
        (0, np.nan, 1, "not tested"),
    ],
)
def test_the_verdict_follows_the_gap_in_standard_deviations(gap, spread, repeats, verdict):
    assert judge_difference(gap, spread, repeats) == verdict


def test_the_bundled_table_is_the_papers_once_its_misprint_is_known():
    table = match(concrete()).set_index("quantity")
    assert set(table["verdict"]) == {"agrees"}
    line = table.loc["Table 1: compressive_strength, sd"]
    assert (line["published"], round(line["reproduced"], 2)) == (16.17, 16.71)
    assert "misprint" in line["note"]


@pytest.mark.parametrize(("rows", "verdict"), [(1030, "agrees"), (900, "not tested")])
def test_results_are_judged_only_on_the_papers_data(rows, verdict):
    seeds = pd.DataFrame({"seed": [99, 666, 7], "r2": [0.95, 0.94, 0.93], "rmse": 4.0, "mae": 3.0})
    table = comparison(PAPER, match(concrete().take(np.arange(rows))), claims(), seeds=seeds)
    table = table.set_index("quantity")
    assert table.loc["Table 5: 99, r2", "spread"] == pytest.approx(0.01)
    assert table.loc["Table 5: 99, r2", "verdict"] == verdict
    assert table.loc["Table 5: 8888, r2", "verdict"] == "not tested"


@pytest.mark.parametrize(
    ("three", "seeds", "verdicts"),
    [
        ([3.0, 4.1, 4.9], 3, ["holds", "fails"]),
        ([3.0, 6.0, 6.0], 3, ["holds", "inconclusive"]),
        ([3.0, 4.1, 4.9], 1, ["not tested", "not tested"]),
    ],
)
def test_claims_are_tested_seed_by_seed(three, seeds, verdicts):
    rmse = {"fusion": [4.0, 5.0, 6.0], "de_lssvm": [4.5, 5.6, 6.5], "lssvm_three_learners": three}
    table = pd.DataFrame(rmse).head(seeds).reset_index(names="seed")
    long = table.melt("seed", var_name="model", value_name="rmse").iloc[::-1]
    found = claims(by_seed=seed_pairs(long, 0.9))
    assert found["verdict"].tolist() == verdicts


def test_sds_are_compared_by_their_ratio_and_one_outlying_seed_is_ignored():
    assert [judge_sd_ratio(ours, 0.003, 6) for ours in (0.055, 0.008, 0.004)] == [
        "differs",
        "inconclusive",
        "agrees",
    ]
    usual = [0.95, 0.94, 0.93, 0.96, 0.945]
    assert sd_without_outlier(np.array([*usual, 0.81])) == pytest.approx(np.std(usual, ddof=1))
    assert sd_without_outlier(np.array(usual)) == pytest.approx(np.std(usual, ddof=1))


def test_a_slow_decline_counts_as_losing_strength():
    data = dataset([[1], [2], [3]], [0, 16, 32])
    falls = [[10, 9, 8, 7], [10, 8.5, 12, 13], [-1, 2, 3, 4], [5, 5, 5, 5]]
    curves = pd.DataFrame(
        {"group": np.arange(4).repeat(4), "predicted": np.ravel(falls), "varied": "age"}
    )
    tested = pd.DataFrame({"part": ["test"], "predicted": [3.0]})
    line = plausibility(data, [Fit("tree", Split("new_groups", 0), tested, 0)], [curves]).iloc[0]
    assert line[["threshold", "share_losing_strength", "min_prediction"]].tolist() == [2, 0.25, -1]
