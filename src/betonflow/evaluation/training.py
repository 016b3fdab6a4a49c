"""Tune and fit one model on one split. Nothing is learned from the split's test rows."""

import time
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import fold_pairs
from betonflow.data.splits import PROTOCOLS, Split
from betonflow.evaluation.fits import Fit, TunerRun
from betonflow.models.recipe import Recipe

INNER_FOLDS = 5


def tune_model(
    recipe: Recipe, split: Split, train: Dataset, matched: TunerRun | None = None
) -> TunerRun:
    """A control is given as many distinct fits as the `matched` search made."""
    search = resolve_name(recipe.function)
    options = recipe.options | ({"fits": matched.tuning.fits} if matched else {})
    start = time.process_time()
    tuning = search(train, split.inner_groups(train), split.model_seed, **options)
    return TunerRun(recipe.name, split, tuning, time.process_time() - start)


def fit_model(
    recipe: Recipe,
    split: Split,
    train: Dataset,
    test: Dataset,
    run: TunerRun | None = None,
    *,
    cross_validate: bool = False,
) -> tuple[Fit, Any]:
    """The fit's record and its estimator. `cross_validate` adds the part "cv"."""
    from betonflow.models.base import fit_in_groups

    build, groups = resolve_name(recipe.function), split.inner_groups(train)
    tuned, notes = (run.tuning.parameters, run.tuning.notes) if run else ({}, [])

    def fitted(rows: np.ndarray | slice) -> Any:
        model = build(train.schema, split.model_seed, **recipe.options, **tuned)
        labels = None if groups is None else groups[rows]
        return fit_in_groups(model, train.X[rows], train.y[rows], labels)

    start = time.process_time()
    estimator = fitted(slice(None))
    seconds = time.process_time() - start
    parts = [_part("test", test, estimator.predict(test.X))] if len(test) else []
    if split.kind not in PROTOCOLS:
        parts.append(_part("train", train, estimator.predict(train.X)))
    if cross_validate and hasattr(estimator, "oof_prediction_"):
        parts.append(_part("cv", train, estimator.oof_prediction_))
    elif cross_validate:
        pairs = fold_pairs(len(train), groups, INNER_FOLDS, split.model_seed)
        for fold, (kept, held) in enumerate(pairs):
            parts.append(_part("cv", train.take(held), fitted(kept).predict(train.X[held]), fold))
    settings = getattr(estimator, "best_params_", tuned)
    notes = [*notes, *getattr(estimator, "notes_", [])]
    return Fit(recipe.name, split, pd.concat(parts), seconds, settings, notes), estimator


def _part(name: str, data: Dataset, predicted: np.ndarray, fold: int = 0) -> pd.DataFrame:
    return pd.DataFrame(
        {"row": data.rows, "part": name, "fold": fold, "measured": data.y, "predicted": predicted}
    )
