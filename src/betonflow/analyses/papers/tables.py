"""The papers' numbers beside ours, and their claims tested on paired errors."""

import pandas as pd

from betonflow.analyses.hybrids.searches import RIVALS
from betonflow.analyses.verdicts import COLUMNS, compare, is_papers_data, select
from betonflow.config.published import Published
from betonflow.models.catalog import LEARNERS, tuned
from betonflow.reading.text import counted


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
    for search, rival in RIVALS.items()
]
_PARTS = {"search": "the search's own score", "test": "the test rows"}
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
    """From three tables of pairs. A difference is the claimed winner's RMSE minus the other's."""
    evidence = (
        (by_seed, _ON_SEEDS, lambda line: f"the test rows, {counted(line['seeds'], 'split seed')}"),
        (
            searches,
            _ON_SEARCHES,
            lambda line: f"{_PARTS[line['part']]}, {counted(line['seeds'], 'search seed')}",
        ),
        (pairs, _ON_FOLDS, lambda line: line["protocol"]),
    )
    lines = [
        {"claim": claim, "evidence": words(line), **line}
        for table, tested, words in evidence
        if table is not None
        for claim, model, other in tested
        for line in select(table, {"model": model, "other": other}).to_dict("records")
    ]
    table = pd.DataFrame(lines, columns=_COLUMNS)
    return table.assign(verdict=table["verdict"].replace(_VERDICTS))
