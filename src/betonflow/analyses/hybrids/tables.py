"""Tables 2 and 3 of the bond paper, its REC curves and its run times."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from betonflow.analyses.verdicts import is_papers_data, select
from betonflow.config.published import Published
from betonflow.evaluation.metrics import RELATIVE, rec_auc, rec_curve, scores
from betonflow.reports.notes import note, table_with_notes
from betonflow.training.records import Fit, TuningRun

SCORES = ["r2", "rmse", "mae", "wi", "rsr"]
PARTS = ["train", "cv", "test"]


def _errors(rows: pd.DataFrame) -> np.ndarray:
    return (rows["predicted"] - rows["measured"]).to_numpy()


def _cap(fit: Fit) -> float:
    """The largest tolerance of every REC curve: the target's SD over all rows."""
    return float(fit.predictions.drop_duplicates("id")["measured"].std())


def _scores(fit: Fit, rows: pd.DataFrame) -> dict[str, Any]:
    measured, predicted = rows[["measured", "predicted"]].to_numpy().T
    found = scores(measured, predicted, SCORES)
    return (
        found
        | {"rec_auc": rec_auc(measured, predicted, _cap(fit))}
        | scores(measured, predicted, RELATIVE)
    )


def part_scores(fits: Sequence[Fit]) -> pd.DataFrame:
    return table_with_notes(
        [
            {"model": fit.model, "part": part, **_scores(fit, fit.part(part))}
            | {"note": note(fit.notes)}
            for fit in fits
            for part in PARTS
        ]
    )


def fold_scores(fits: Sequence[Fit]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": fit.model, "fold": fold, **_scores(fit, rows)}
        for fit in fits
        for fold, rows in fit.part("cv").groupby("fold")
    )


def rec_curves(fits: Sequence[Fit]) -> pd.DataFrame:
    tolerances = np.linspace(0, _cap(fits[0]), 201)
    return pd.concat(
        pd.DataFrame(
            {"model": fit.model, "part": part, "tolerance": tolerances}
            | {"share": rec_curve(_errors(fit.part(part)), tolerances)}
        )
        for fit in fits
        for part in ("train", "test")
    )


def hyperparameters(runs: Sequence[TuningRun]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": run.tuner, "parameter": name, "low": low, "high": high, "step": step}
        | {"value": run.tuning.parameters[name]}
        for run in runs
        for name, (low, high, step) in run.tuning.ranges.items()
    )


def cost(fits: Sequence[Fit], runs: Sequence[TuningRun]) -> pd.DataFrame:
    """CPU seconds of the search and the final fit."""
    searches = {run.tuner: run for run in runs}
    lines = []
    for fit in fits:
        run, test = searches.get(fit.model), fit.part("test")
        lines.append(
            {"model": fit.model, "seconds": fit.seconds + (run.seconds if run else 0)}
            | {"evaluations": run.tuning.evaluations if run else 0}
            | {"fits": run.tuning.fits if run else 0}
            | scores(test["measured"], test["predicted"])
        )
    return pd.DataFrame(lines)


def earlier_studies(
    paper: Published, hybrids: pd.DataFrame, data_match: pd.DataFrame, model: str
) -> pd.DataFrame:
    """Table 4 of the bond paper, with our run of its model as the last line."""
    ours = select(hybrids, {"model": model, "part": "test"}).iloc[0]
    same = is_papers_data(data_match)
    line = {"study": "This run", "method": model, "r2": ours["r2"], "rmse": ours["rmse"]}
    line["note"] = "Our own test rows." if same else "Not comparable: the data are not the paper's."
    return pd.DataFrame([*map(dict, paper.earlier_studies), line])
