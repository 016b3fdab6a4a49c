"""Tune and fit one model on one split. Nothing is learned from the split's test rows."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import INNER_FOLDS, fold_pairs
from betonflow.data.splits import PROTOCOLS, Split
from betonflow.errors import UserError
from betonflow.files import mark_synthetic
from betonflow.models.spec import ModelSpec
from betonflow.reading.text import rows_named
from betonflow.training.records import Fit, TuningRun
from betonflow.training.response_curves import response_curves


def run_tuner(
    spec: ModelSpec, split: Split, train: Dataset, matched: TuningRun | None = None, **more: Any
) -> TuningRun:
    """Run the search that `spec` describes on the training rows, and time it.

    A random-search control is allowed as many distinct fits as the `matched` search made.
    """
    search = resolve_name(spec.function)
    options = spec.options | ({"fits": matched.tuning.fits} if matched else {})
    start = time.process_time()
    tuning = search(train, split.inner_groups(train), split.model_seed, **options, **more)
    return TuningRun(spec.name, split, tuning, tuning.seconds or time.process_time() - start)


def fit_and_predict(
    spec: ModelSpec,
    split: Split,
    train: Dataset,
    test: Dataset,
    run: TuningRun | None = None,
    *,
    cross_validate: bool = False,
    history: Dataset | None = None,
) -> tuple[Fit, Any]:
    """Fit a model with the parameters from `run`, and return its `Fit` and the estimator.

    The `Fit` has predictions for the test rows and, unless the split is a validation fold, for the
    training rows. `cross_validate` adds out-of-fold predictions of the training rows, as part "cv".
    For later batches, `history` has all the tests. A model that tracks the plant's level is given
    each result from the day after it became known.
    """
    from betonflow.models.base import fit_in_groups

    build = resolve_name(spec.function)
    groups = split.inner_groups(train)
    tuned, notes = (run.tuning.parameters, run.tuning.notes) if run else ({}, [])

    def fit_on_rows(rows: np.ndarray | slice) -> Any:
        model = build(train.schema, split.model_seed, **spec.options, **tuned)
        labels = None if groups is None else groups[rows]
        sources = None if train.sources is None else train.sources[rows]
        register = train.register and train.register.take(rows)
        return fit_in_groups(model, train.X[rows], train.y[rows], labels, sources, register)

    start = time.process_time()
    estimator = fit_on_rows(slice(None))
    seconds = time.process_time() - start
    parts = []
    if history and getattr(estimator, "hierarchy_", None) and estimator.hierarchy_.levels:
        parts.append(_prediction_table("test", test, **_rolling(estimator, history, test)))
    elif len(test):
        parts.append(_prediction_table("test", test, **_predictions(estimator, test)))
    if split.kind not in PROTOCOLS:
        parts.append(_prediction_table("train", train, **_predictions(estimator, train)))
    if cross_validate and hasattr(estimator, "oof_prediction_"):
        inner = _prediction_table(
            "cv", train, estimator.oof_prediction_, spread=estimator.oof_spread_
        )
        parts.append(inner.dropna(subset="predicted") if train.register else inner)
    elif cross_validate:
        pairs = fold_pairs(len(train), groups, INNER_FOLDS, split.model_seed)
        for fold, (kept, held) in enumerate(pairs):
            parts.append(
                _prediction_table(
                    "cv", train.take(held), fit_on_rows(kept).predict(train.X[held]), fold
                )
            )
    settings = getattr(estimator, "best_params_", tuned)
    notes = [*notes, *getattr(estimator, "notes_", [])]
    predictions = mark_synthetic(pd.concat(parts), synthetic=train.schema.synthetic)
    if (undefined := ~np.isfinite(predictions["predicted"])).any():
        where = rows_named(np.unique(predictions["row"][undefined]))
        raise UserError(f"The model {spec.name} predicts no finite number for {where}.")
    return Fit(spec.name, split, predictions, seconds, settings, notes), estimator


def _predictions(estimator: Any, data: Dataset) -> dict[str, Any]:
    if hasattr(estimator, "forecast"):
        predicted, spread = estimator.forecast(data.X, data.sources, data.labels)
        return {"predicted": predicted, "spread": spread}
    return {"predicted": estimator.predict(data.X)}


def _rolling(blend: Any, history: Dataset, test: Dataset) -> dict[str, Any]:
    from betonflow.models.hierarchy.rolling import rolling_forecasts

    register, wanted = history.labels, np.isin(history.ids, test.ids)
    assert register is not None
    labels = blend.labels(len(history), history.sources, register)
    found, updated = rolling_forecasts(
        blend.hierarchy_, history.X, history.y, labels, register, history.testing_dates, wanted
    )
    columns = {"predicted": found.predicted, "spread": found.spread}
    return columns | {"updated": updated.predicted, "updated_spread": updated.spread}


def _prediction_table(
    name: str, data: Dataset, predicted: np.ndarray, fold: int = 0, **more: np.ndarray
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "row": data.rows,
            "part": name,
            "fold": fold,
            "measured": data.y,
            "predicted": predicted,
            "id": data.ids,
            **more,
        }
    )


def tune_on_split(
    data: Dataset,
    folds: pd.DataFrame,
    split: Split,
    spec: ModelSpec,
    matched: TuningRun | None = None,
    grid: Sequence[pd.DataFrame] = (),
) -> TuningRun:
    """Tune on the split's training rows. `grid` holds any scores from `score_grid`."""
    scored = {"grid": pd.concat(grid)} if grid else {}
    return run_tuner(spec, split, split.train_test(data, folds["fold"])[0], matched, **scored)


class FitOutputs(NamedTuple):
    """The outputs of a fitting job. Only a validation fold has response `curves`."""

    fit: Fit
    estimator: Any
    curves: pd.DataFrame | None


def fit_on_split(
    data: Dataset,
    folds: pd.DataFrame,
    split: Split,
    spec: ModelSpec,
    cross_validate: bool,
    tuning: TuningRun | None = None,
    given: pd.DataFrame | None = None,
) -> FitOutputs:
    """Fit on the split's training rows, and predict its test rows.

    `given` is for a model whose predictions the user supplied: that column becomes the only input.
    """
    if given is not None:
        data = replace(
            data,
            schema=replace(
                data.schema, inputs=("given",), roles=(None,), categorical=(), measured=()
            ),
            X=given[["given"]].to_numpy(float),
        )
    train, test = split.train_test(data, folds["fold"])
    fit, estimator = fit_and_predict(
        spec,
        split,
        train,
        test,
        tuning,
        cross_validate=cross_validate,
        history=data if split.kind == "later_batches" else None,
    )
    if split.kind not in PROTOCOLS:
        return FitOutputs(fit, estimator, None)
    curves = response_curves(partial(_predictions, estimator), data, test, split.seed)
    return FitOutputs(fit, estimator, curves)
