"""Training a saved blend in one process, without the workflow's outer folds."""

from dataclasses import replace

import numpy as np

from betonflow.config.study import Labelling, Legend
from betonflow.data.dataset import Dataset
from betonflow.data.folds import INNER_FOLDS
from betonflow.data.splits import Split, protocols
from betonflow.evaluation.held_out import assess, batch_protocols
from betonflow.forecast.calibration import check_level
from betonflow.models import builders
from betonflow.models.spec import ModelSpec, import_path
from betonflow.predictor.export import saved_model
from betonflow.predictor.model import SavedModel
from betonflow.training.fitting import fit_and_predict
from betonflow.training.records import Fit


def train_blend(
    data: Dataset,
    legend: Legend,
    labelling: Labelling,
    *,
    level: float = 0.9,
    effort: str = "full",
    seed: int = 2025,
) -> SavedModel:
    """Fit the blend on all rows, and validate it as cheaply as is honest.

    The blend's own inner folds already hold out mixes or sources, so their predictions give the
    error and the intervals. Those folds have half the effort, so the error is a little cautious.
    Later batches are validated exactly as the workflow does it.
    """
    spec, nothing = _spec(effort), data.take(np.empty(0, int))
    *others, strictest = protocols(data)
    check_level(level, len(np.unique(data.groups if strictest.startswith("new") else data.rows)))
    whole, estimator = fit_and_predict(spec, Split("all", seed), data, nothing, cross_validate=True)
    fits = [] if strictest == "later_batches" else _as_folds(whole, data, strictest)
    of_batches = [name for name in protocols(data) if name in batch_protocols(data)][-1:]
    for protocol in {*of_batches, *(name for name in others if name == "new_groups")} - {
        fit.split.kind for fit in fits
    }:
        if protocol == "later_batches":
            fits += _later_batches(data, seed)
        else:
            inner = fit_and_predict(
                spec, Split(protocol, seed), data, nothing, cross_validate=True
            )[0]
            fits += _as_folds(inner, data, protocol)
    return saved_model(
        "blend", estimator, data, legend, assess(data, fits, level, legend.named_age), labelling
    )


def _spec(effort: str) -> ModelSpec:
    return ModelSpec("blend", import_path(builders.blend), {"effort": effort})


def _as_folds(fit: Fit, data: Dataset, protocol: str) -> list[Fit]:
    """Present out-of-fold predictions as folds, each with the others to calibrate its intervals."""
    rows, split = fit.part("cv"), Split(protocol, fit.split.seed)
    fold_of = split.assign_rows(data, INNER_FOLDS)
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
