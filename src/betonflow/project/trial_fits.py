"""Trying a study's user-defined models before any job starts, so that a fault is reported once."""

import re
import warnings
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from betonflow.config.own_models import Formula, OwnModel
from betonflow.config.study import Study
from betonflow.data.column_predictions import read_column_predictions
from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.errors import UserError
from betonflow.models.encoding import Imputer
from betonflow.reading.headers import matches
from betonflow.reading.text import rows_named, text_of

_TRIED_ROWS = 200


def try_own_models(study: Study, data: Dataset, file: Path) -> None:
    """Raise `UserError` if one of the study's own models or formulas does not work on `data`."""
    for name in study.own:
        try:
            if name in study.models:
                some = data.take(sample_rows(len(data), _TRIED_ROWS, 0))
                _try_model_apart(study.models[name], some)
            else:
                _try_formula(study.formulas[name], study, data, file)
        except UserError as error:
            key = f"{'models' if name in study.models else 'formulas'}.{name}"
            sentence = re.sub(r"(?<![.?])$", ".", str(error))
            raise UserError(f"Study key `{key}`: {sentence}") from None


def _try_model_apart(own: OwnModel, data: Dataset) -> None:
    """Try the model in a process of its own, since another library may crash it or make it exit."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            pool.submit(_try_model, own, data).result()
        except BrokenProcessPool:
            raise UserError("it crashed Python when it was imported or fitted") from None
        except SystemExit as stop:
            raise UserError(f"it calls sys.exit({stop.code!r})") from None


def _try_model(own: OwnModel, data: Dataset) -> None:
    """Fit the model with all searched parameters at their lower limits, then at their upper."""
    from betonflow.models.own.estimator import (
        check_parameters,
        configured_regressor,
        parameters_at,
        regressor_class,
    )

    check_parameters(regressor_class(own.estimator), [*own.parameters, *own.search])
    for end in (0, 1) if own.search else (0,):
        tuned = parameters_at(own.search, [limits[end] for limits in own.search.values()])
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stdout(None):
                configured_regressor(data.schema, 0, own.estimator, own.parameters, **tuned).fit(
                    data.X, data.y
                )
        # Another library may raise anything.
        except Exception as error:
            hint = ""
            if tuned and "int" in str(error):
                hint = " For whole numbers, search [low, high, 1]"
            raise UserError(f"it cannot be fitted: {text_of(error)[:300]}{hint}") from None


def _try_formula(formula: Formula, study: Study, data: Dataset, file: Path) -> None:
    """Check that a formula, or a column of predictions, has a value for every test."""
    from betonflow.models.own.formula import evaluate

    if formula.column:
        if matches(study.target, [formula.column]):
            raise UserError("its `column` is the target itself")
        read_column_predictions(file, data, study, formula.column)
        return
    X = Imputer.learn(data.X, data.schema.categorical).transform(data.X)
    values = evaluate(formula.expression or "", data.schema.inputs, X, formula.fit)
    if (undefined := ~np.isfinite(values)).any():
        raise UserError(
            f"it has no value in {rows_named(data.rows[undefined])}, as after dividing by 0"
        )
