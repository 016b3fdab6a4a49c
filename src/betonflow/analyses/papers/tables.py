"""Tables that compare the papers' numbers with ours and test the papers' claims."""

import pandas as pd

from betonflow.analyses.hybrids.searches import RIVALS
from betonflow.analyses.verdicts import COLUMNS, compare, is_papers_data, select_rows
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
    """Return the verdicts on the paper's data statistics, its results and its claims, in order.

    Only results that have a counterpart in `tables` are listed. They are marked "not tested" if the
    data are not the paper's, or if `departure` describes how the run departs from its protocol.
    """
    blocks = [block for block in paper.results if block.table in tables]
    records = [record for block in blocks for record in compare(block, tables)]
    results = pd.DataFrame(records, columns=COLUMNS)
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
_SEED_CLAIMS = [
    ("Residual fusion beats the LSSVM", "fusion", "de_lssvm"),
    ("Two residual learners beat three", "fusion", "lssvm_three_learners"),
]
_SEARCH_CLAIMS = [
    (f"NG beats {rival} for {label}", tuned(learner, "ng"), tuned(learner, search))
    for learner, label in LEARNERS.items()
    for search, rival in RIVALS.items()
]
_PART_NAMES = {"search": "the search's own score", "test": "the test rows"}
_VALIDATION_CLAIMS = [
    *_SEED_CLAIMS,
    ("NG, on the validation's budget, beats untuned CatBoost", "catboost_ng", "catboost"),
]
_VERDICTS = {"better": "holds", "worse": "fails"}
_COLUMNS = ["claim", "evidence", "difference", "spread", "low", "high", "verdict"]


def claims(
    by_seed: pd.DataFrame | None = None,
    searches: pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return a verdict on each claim from each available table of paired differences.

    `by_seed` comes from the ablation, `searches` from the repeated searches, and `pairs` from the
    validation. A difference is the claimed winner's RMSE minus the other model's.
    """
    # Each entry is a table, the claims that it tests, and a function that describes its evidence.
    evidence = (
        (
            by_seed,
            _SEED_CLAIMS,
            lambda row: f"the test rows, {counted(row['seeds'], 'split seed')}",
        ),
        (
            searches,
            _SEARCH_CLAIMS,
            lambda row: f"{_PART_NAMES[row['part']]}, {counted(row['seeds'], 'search seed')}",
        ),
        (pairs, _VALIDATION_CLAIMS, lambda row: row["protocol"]),
    )
    records = []
    for table, tested_claims, describe in evidence:
        if table is None:
            continue
        for claim, model, other in tested_claims:
            for row in select_rows(table, {"model": model, "other": other}).to_dict("records"):
                records.append({"claim": claim, "evidence": describe(row), **row})
    table = pd.DataFrame(records, columns=_COLUMNS)
    return table.assign(verdict=table["verdict"].replace(_VERDICTS))
