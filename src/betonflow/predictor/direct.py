"""Training a saved blend in one process, without the workflow's outer folds."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import parallel_config
from threadpoolctl import threadpool_limits

from betonflow.config.study import Labelling, Legend
from betonflow.data.dataset import Dataset
from betonflow.data.folds import INNER_FOLDS
from betonflow.data.splits import Split, protocols
from betonflow.drafting.account import doubts, short_account
from betonflow.drafting.direct import TableSource, draft_table
from betonflow.evaluation.held_out import assess
from betonflow.forecast.calibration import check_level
from betonflow.models import builders
from betonflow.models.spec import ModelSpec, import_path
from betonflow.predictor.export import saved_model
from betonflow.predictor.model import SavedModel
from betonflow.training.fitting import fit_and_predict
from betonflow.training.records import Fit, FittedEstimator


def train(table: TableSource, target: str, **options: Any) -> SavedModel:
    """Train the blend on a table of tests, and return it with its validated error and intervals.

    Parameters
    ----------
    table : a CSV or workbook, or a DataFrame. It is read as `betonflow init` reads it.
    target : the header of the measurement to predict.
    **options : the options of `init`, such as `group="Mix"`, `ignore=["Operator"]` or
        `role={"FA": "fly_ash"}`.

    Returns
    -------
    A model like that of `load_model`. Its `remarks` say which columns were used. Nothing is asked:
    a column whose reading is not certain gives a `UserWarning`.

    Examples
    --------
    >>> import pandas as pd
    >>> tests = pd.read_csv("data/concrete/concrete.csv")
    >>> model = train(tests[:200], "compressive_strength")
    >>> list(model.predict(tests[200:]).columns[-4:])
    ['prediction', 'lower', 'upper', 'warning']
    """
    draft = draft_table(table, target, **options)
    clean = draft.clean()
    for entry in draft.study.unconfirmed:
        warnings.warn(f"Not confirmed: {entry.question}", stacklevel=2)
    model = train_blend(clean.data, draft.study.legend, draft.study.labelling)
    return model.with_remarks([*short_account(draft, clean), *doubts(draft, clean)])


def train_blend(
    data: Dataset,
    legend: Legend,
    labelling: Labelling,
    *,
    level: float = 0.9,
    effort: str = "direct",
    seed: int = 2025,
) -> SavedModel:
    """Fit the blend on all rows, and estimate its error from its inner folds.

    The blend's own inner folds already hold out mixes or sources, so their predictions give the
    error and the intervals. Those folds have half the effort, so the error is a little cautious.
    Later batches are validated as in the workflow.
    """
    # The matrices are too small to gain from threads, but the inner folds can run side by side.
    with threadpool_limits(1), parallel_config("threading", n_jobs=-1):
        estimator, fits = _fit_and_validate(data, level, _spec(effort), seed)
    assessment = assess(data, fits, level, legend.named_age)
    return saved_model("blend", estimator, data, legend, assessment, labelling)


def _fit_and_validate(
    data: Dataset, level: float, spec: ModelSpec, seed: int
) -> tuple[FittedEstimator, list[Fit]]:
    nothing = data.take(np.empty(0, int))
    *others, strictest = protocols(data)
    check_level(level, len(np.unique(data.groups if strictest.startswith("new") else data.rows)))
    whole, estimator = fit_and_predict(spec, Split("all", seed), data, nothing, cross_validate=True)
    fits = [] if strictest == "later_batches" else _as_folds(whole, data, strictest)
    # A known source's interval needs held-out mixes, and the next batch's needs held-out batches.
    further = [name for name in others if name == "new_groups"]
    if "later_batches" in protocols(data):
        fits += _later_batches(data, seed)
    elif data.register and others:
        further.append("random_rows")
    for protocol in further:
        inner, _ = fit_and_predict(spec, Split(protocol, seed), data, nothing, cross_validate=True)
        fits += _as_folds(inner, data, protocol)
    return estimator, fits


def _spec(effort: str) -> ModelSpec:
    return ModelSpec("blend", import_path(builders.blend), {"effort": effort})


def _as_folds(fit: Fit, data: Dataset, protocol: str) -> list[Fit]:
    """Present out-of-fold predictions as folds, each with the others to calibrate its intervals."""
    rows, split = fit.part("cv"), Split(protocol, fit.split.seed)
    fold_of = split.assign_rows(data, INNER_FOLDS)[np.searchsorted(data.ids, rows["id"])]
    return [
        replace(
            fit,
            split=replace(split, index=fold),
            predictions=rows.assign(part=np.where(fold_of == fold, "test", "cv")),
        )
        for fold in np.unique(fold_of).tolist()
    ]


def _later_batches(data: Dataset, seed: int) -> list[Fit]:
    fold_of, fits = Split("later_batches", seed).assign_rows(data, INNER_FOLDS), []
    for fold in range(INNER_FOLDS):
        split = Split("later_batches", seed, index=fold)
        # A known mix is predicted at its own mean, so the effort makes no difference here.
        fits.append(
            fit_and_predict(
                _spec("quick"),
                split,
                *split.train_test(data, fold_of),
                cross_validate=True,
                history=data,
            )[0]
        )
    return fits
