"""Tables of the tuned ensembles: the bond paper's Tables 2 to 4, REC curves and CPU times."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from betonflow.analyses.verdicts import is_papers_data, select_rows
from betonflow.config.published import Published
from betonflow.evaluation.metrics import RELATIVE, rec_auc, rec_curve, scores
from betonflow.reports.notes import merge_notes, table_with_notes
from betonflow.training.records import Fit, TuningRun

SCORES = ["r2", "rmse", "mae", "wi", "rsr"]
PARTS = ["train", "cv", "test"]


def _errors(rows: pd.DataFrame) -> np.ndarray:
    return (rows["predicted"] - rows["measured"]).to_numpy()


def _max_tolerance(fit: Fit) -> float:
    """Return the tolerance at which every REC curve ends: the target's SD over all rows."""
    return float(fit.predictions.drop_duplicates("id")["measured"].std())


def _scores(fit: Fit, rows: pd.DataFrame) -> dict[str, Any]:
    measured, predicted = rows[["measured", "predicted"]].to_numpy().T
    return (
        scores(measured, predicted, SCORES)
        | {"rec_auc": rec_auc(measured, predicted, _max_tolerance(fit))}
        | scores(measured, predicted, RELATIVE)
    )


def part_scores(fits: Sequence[Fit]) -> pd.DataFrame:
    """Return each model's scores on the training rows, in cross-validation and on the test rows."""
    return table_with_notes(
        [
            {"model": fit.model, "part": part, **_scores(fit, fit.part(part))}
            | {"note": merge_notes(fit.notes)}
            for fit in fits
            for part in PARTS
        ]
    )


def fold_scores(fits: Sequence[Fit]) -> pd.DataFrame:
    """Return each model's scores on each cross-validation fold of the training rows."""
    return pd.DataFrame(
        {"model": fit.model, "fold": fold, **_scores(fit, rows)}
        for fit in fits
        for fold, rows in fit.part("cv").groupby("fold")
    )


def rec_curves(fits: Sequence[Fit]) -> pd.DataFrame:
    """Return the share of rows whose absolute error is within each tolerance."""
    tolerances = np.linspace(0, _max_tolerance(fits[0]), 201)
    return pd.concat(
        pd.DataFrame(
            {"model": fit.model, "part": part, "tolerance": tolerances}
            | {"share": rec_curve(_errors(fit.part(part)), tolerances)}
        )
        for fit in fits
        for part in ("train", "test")
    )


def hyperparameters(runs: Sequence[TuningRun]) -> pd.DataFrame:
    """Return the range that each search explored and the value it chose, by hyperparameter."""
    return pd.DataFrame(
        {"model": run.tuner, "parameter": name, "low": low, "high": high, "step": step}
        | {"value": run.tuning.parameters[name]}
        for run in runs
        for name, (low, high, step) in run.tuning.ranges.items()
    )


def cost(fits: Sequence[Fit], runs: Sequence[TuningRun]) -> pd.DataFrame:
    """Return each model's CPU seconds, for its search and final fit, beside its test scores."""
    searches = {run.tuner: run for run in runs}
    records = []
    for fit in fits:
        run = searches.get(fit.model)
        test = fit.part("test")
        records.append(
            {"model": fit.model, "seconds": fit.seconds + (run.seconds if run else 0)}
            | {"evaluations": run.tuning.evaluations if run else 0}
            | {"fits": run.tuning.fits if run else 0}
            | scores(test["measured"], test["predicted"])
        )
    return pd.DataFrame(records)


def earlier_studies(
    paper: Published, hybrids: pd.DataFrame, data_match: pd.DataFrame, model: str
) -> pd.DataFrame:
    """Return Table 4 of the bond paper, with our result for its model as the last row."""
    ours = select_rows(hybrids, {"model": model, "part": "test"}).iloc[0]
    same_data = is_papers_data(data_match)
    record = {"study": "This run", "method": model, "r2": ours["r2"], "rmse": ours["rmse"]}
    record["note"] = (
        "Our own test rows." if same_data else "Not comparable: the data are not the paper's."
    )
    return pd.DataFrame([*map(dict, paper.earlier_studies), record])
