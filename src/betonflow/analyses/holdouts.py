"""Tables of fits on random train/test splits, such as the compressive-strength paper's."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from betonflow.evaluation.metrics import RELATIVE, scores
from betonflow.reports.notes import merge_notes, table_with_notes
from betonflow.training.records import Fit, TuningRun

SCORES = ["r2", "rmse", "mae", "rpd"]


def _fit_keys(fit: Fit) -> dict[str, Any]:
    return {"model": fit.model, "train_fraction": fit.split.train_fraction, "seed": fit.split.seed}


def holdout_scores(fits: Sequence[Fit], columns: list[str]) -> pd.DataFrame:
    """Return the test scores of each fit.

    `columns` come before the scores, and may be any of model, train_fraction, seed and train_r2.
    """
    records = []
    for fit in fits:
        train, test = fit.part("train"), fit.part("test")
        available = _fit_keys(fit) | {
            "train_r2": scores(train["measured"], train["predicted"])["r2"]
        }
        records.append(
            {column: available[column] for column in columns}
            | scores(test["measured"], test["predicted"], [*SCORES, *RELATIVE])
            | {"note": merge_notes(fit.notes)}
        )
    return table_with_notes(records)


def predictions(fits: Sequence[Fit], parts: list[str]) -> pd.DataFrame:
    """Return the fits' predictions for the given `parts`, such as "train" and "test"."""
    columns = ["model", "train_fraction", "seed", "part", "row", "measured", "predicted"]
    return pd.concat(
        fit.part(part).assign(**_fit_keys(fit))[columns] for fit in fits for part in parts
    )


def convergence(runs: Sequence[TuningRun]) -> pd.DataFrame:
    """Return each search's best score so far, as a step function of the evaluations made."""
    return pd.concat(
        pd.DataFrame(run.tuning.curve, columns=["evaluations", "fits", "best"]).assign(
            model=run.tuner, seed=run.split.model_seed, interpolated=run.tuning.interpolated
        )
        for run in runs
    )
