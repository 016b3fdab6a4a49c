"""Tables 2 to 6 of the compressive-strength paper."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from betonflow.evaluation.metrics import RELATIVE, scores
from betonflow.reports.notes import note, table_with_notes
from betonflow.training.records import Fit, TuningRun

SCORES = ["r2", "rmse", "mae", "rpd"]


def _identity(fit: Fit) -> dict[str, Any]:
    return {"model": fit.model, "train_fraction": fit.split.train_fraction, "seed": fit.split.seed}


def holdout_scores(fits: Sequence[Fit], columns: list[str]) -> pd.DataFrame:
    """Test scores, one line per fit, after `columns`: any of a fit's identity, and train_r2."""
    lines = []
    for fit in fits:
        train, test = fit.part("train"), fit.part("test")
        known = _identity(fit) | {"train_r2": scores(train["measured"], train["predicted"])["r2"]}
        lines.append(
            {column: known[column] for column in columns}
            | scores(test["measured"], test["predicted"], [*SCORES, *RELATIVE])
            | {"note": note(fit.notes)}
        )
    return table_with_notes(lines)


def predictions(fits: Sequence[Fit], parts: list[str]) -> pd.DataFrame:
    columns = ["model", "train_fraction", "seed", "part", "row", "measured", "predicted"]
    return pd.concat(
        fit.part(part).assign(**_identity(fit))[columns] for fit in fits for part in parts
    )


def convergence(runs: Sequence[TuningRun]) -> pd.DataFrame:
    """The best score so far, which holds from each line's evaluation until the next line's."""
    return pd.concat(
        pd.DataFrame(run.tuning.curve, columns=["evaluations", "fits", "best"]).assign(
            model=run.tuner, seed=run.split.model_seed, interpolated=run.tuning.interpolated
        )
        for run in runs
    )
