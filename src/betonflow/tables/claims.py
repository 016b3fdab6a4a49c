"""The papers' claims, each tested on paired errors."""

from typing import Any

import pandas as pd

from betonflow.tables.holdouts import paired_difference

# (claim, the model said to be better, the other)
_ON_SEEDS = [
    ("Residual fusion beats the LSSVM", "fusion", "de_lssvm"),
    ("Two residual learners beat three", "fusion", "lssvm_three_learners"),
]
_ON_SEARCHES = [
    (f"NG beats {rival} for {learner}", f"{prefix}_ng", f"{prefix}_{suffix}")
    for learner, prefix in (("Extra Trees", "extra_trees"), ("CatBoost", "catboost"))
    for rival, suffix in (("GO", "go"), ("random search", "random"))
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
