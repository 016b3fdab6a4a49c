"""The papers' numbers beside ours, and their claims tested on paired errors."""

from typing import Any

import pandas as pd

from betonflow.analyses.papers.verdicts import COLUMNS, compare, is_papers_data
from betonflow.config.published import Published
from betonflow.evaluation.comparison import paired_difference
from betonflow.models.catalog import LEARNERS, tuned


def comparison(
    paper: Published,
    data_match: pd.DataFrame,
    claims: pd.DataFrame,
    departure: str = "",
    **tables: pd.DataFrame,
) -> pd.DataFrame:
    """The data's statistics, then the results that `tables` hold, then the papers' claims.

    `departure` says how the run's protocol is not the paper's; its results are then not judged.
    """
    blocks = [block for block in paper.results if block.table in tables]
    lines = [line for block in blocks for line in compare(block, tables)]
    results = pd.DataFrame(lines, columns=COLUMNS)
    if reason := (departure if is_papers_data(data_match) else "The data are not the paper's."):
        results = results.assign(
            verdict="not tested", note=(f"{reason} " + results["note"]).str.strip()
        )
    tested = claims.assign(
        quantity="Claim: " + claims["claim"].astype(str),
        reproduced=claims["difference"],
        note="Difference in RMSE; " + claims["evidence"].astype(str) + ".",
    )
    return pd.concat([data_match, results, tested.reindex(columns=COLUMNS)])


# (claim, the model said to be better, the other)
_ON_SEEDS = [
    ("Residual fusion beats the LSSVM", "fusion", "de_lssvm"),
    ("Two residual learners beat three", "fusion", "lssvm_three_learners"),
]
_ON_SEARCHES = [
    (f"NG beats {rival} for {label}", tuned(learner, "ng"), tuned(learner, search))
    for learner, label in LEARNERS.items()
    for rival, search in (("GO", "go"), ("random search", "random"))
]
_ON_FOLDS = [
    *_ON_SEEDS,
    ("NG, on the validation's budget, beats untuned CatBoost", "catboost_ng", "catboost"),
]
_VERDICTS = {"better": "holds", "worse": "fails"}
_COLUMNS = ["claim", "evidence", "difference", "spread", "low", "high", "verdict"]


def claims(
    by_seed: pd.DataFrame | None = None,
    searches: pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """A difference is the claimed winner's RMSE minus the other's. Absent evidence is skipped."""
    lines: list[dict[str, Any]] = []
    for table, tested, varied in (
        (by_seed, _ON_SEEDS, "split"),
        (searches, _ON_SEARCHES, "search"),
    ):
        if table is not None:
            rmse = table.pivot(index="seed", columns="model", values="rmse")
            evidence = f"test rows, {len(rmse)} {varied} seed{'s' * (len(rmse) > 1)}"
            lines += [
                {"claim": claim, "evidence": evidence} | paired_difference(rmse[model], rmse[other])
                for claim, model, other in tested
            ]
    if pairs is not None:
        for claim, model, other in _ON_FOLDS:
            found = pairs[(pairs["model"] == model) & (pairs["other"] == other)]
            lines += [
                {"claim": claim, "evidence": line["protocol"], **line}
                for line in found.to_dict("records")
            ]
    table = pd.DataFrame(lines, columns=_COLUMNS)
    return table.assign(verdict=table["verdict"].replace(_VERDICTS))
