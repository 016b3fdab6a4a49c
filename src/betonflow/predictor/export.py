"""A fitted estimator as a saved model."""

from dataclasses import fields
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.evaluation.applicability import Domain
from betonflow.evaluation.validation import Assessment
from betonflow.files import StrPath
from betonflow.models.blend import BlendRegressor
from betonflow.models.catalog import MODELS
from betonflow.models.de_lssvm import DELSSVMRegressor
from betonflow.models.encoding import Encoding
from betonflow.models.fusion import ResidualFusionRegressor
from betonflow.models.lssvm import LSSVMRegressor
from betonflow.models.on_codes import TreesOnCodes
from betonflow.predictor.card import Accuracy, Card
from betonflow.predictor.model import SavedModel
from betonflow.predictor.trees import Forest, Fusion, Imputed
from betonflow.study import Legend

BACKGROUND_ROWS = 50


def export_model(
    path: StrPath,
    *,
    name: str,
    estimator: Any,
    data: Dataset,
    legend: Legend,
    assessment: Assessment,
) -> None:
    """Save `estimator`, which was fitted on all of `data`."""
    card = Card(
        **dict(legend) | {"synthetic": legend.synthetic or data.schema.synthetic},
        name=name,
        label=MODELS[name].label,
        betonflow=version("betonflow"),
        rows=len(data),
        mixes=len(np.unique(data.groups)),
        accuracy=_accuracy(assessment),
    )
    background = _typical_first(data.X[sample_rows(len(data), BACKGROUND_ROWS, 0)], data)
    SavedModel(
        card,
        _plain(estimator),
        assessment.calibration,
        Domain.learn(data),
        background,
        estimator.predict(background),
    ).save(path)


def _plain(fitted: Any) -> Any:
    """The same function, made of the parts that a file can hold."""
    match fitted:
        case BlendRegressor():
            return fitted.model_
        case LSSVMRegressor():
            return fitted.machine_
        case DELSSVMRegressor():
            return _plain(fitted.lssvm_)
        case ResidualFusionRegressor():
            learners = tuple(map(_plain, fitted.learners_))
            return Fusion(_plain(fitted.base_), fitted.imputer_, learners, _plain(fitted.combiner_))
        case TreesOnCodes():
            return Imputed(fitted.imputer_, _plain(fitted.ensemble_))
        case RandomForestRegressor() | ExtraTreesRegressor():
            return Forest.gather(fitted.estimators_, divisor=len(fitted.estimators_))
        case GradientBoostingRegressor():
            trees, start = list(fitted.estimators_.ravel()), fitted.init_.constant_.item()
            return Forest.gather(trees, weight=fitted.learning_rate, start=start)
    return fitted


def _accuracy(assessment: Assessment) -> Accuracy:
    scores = {field.name: getattr(assessment, field.name) for field in fields(assessment)}
    level = scores.pop("calibration").level
    known = {k: v if isinstance(v, str) or np.isfinite(v) else None for k, v in scores.items()}
    return Accuracy.model_validate(known | {"level": level})


def _typical_first(rows: np.ndarray, data: Dataset) -> np.ndarray:
    """Put first, of the rows with the fewest blanks, the one nearest to the medians."""
    encoding = Encoding.learn(data.X, data.schema.categorical)
    gaps = encoding.transform(rows) - encoding.transform(encoding.imputer.fill[None])
    return rows[np.lexsort([np.abs(gaps).sum(axis=1), np.isnan(rows).sum(axis=1)])]
