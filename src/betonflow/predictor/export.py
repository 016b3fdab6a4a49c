"""A fitted estimator as a saved model."""

from collections.abc import Sequence
from dataclasses import fields
from importlib.metadata import version
from typing import Any

import numpy as np

from betonflow.config.study import Legend
from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.evaluation.applicability import Domain
from betonflow.evaluation.fits import Fit
from betonflow.evaluation.held_out import Assessment, assess
from betonflow.models.catalog import MODELS
from betonflow.models.encoding import Encoding
from betonflow.predictor.card import Accuracy, Card
from betonflow.predictor.model import SavedModel

BACKGROUND_ROWS = 50


def validated_model(
    data: Dataset, estimator: Any, fits: Sequence[Fit], legend: Legend, level: float
) -> SavedModel:
    """`fits` are the model's validation folds."""
    return saved_model(
        fits[0].model, estimator, data, legend, assess(data, fits, level, legend.named_age)
    )


def saved_model(
    name: str, estimator: Any, data: Dataset, legend: Legend, assessment: Assessment
) -> SavedModel:
    """`estimator` was fitted on all of `data`."""
    from betonflow.predictor.estimators import portable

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
    return SavedModel(
        card,
        portable(estimator),
        assessment.calibration,
        Domain.learn(data),
        background,
        estimator.predict(background),
    )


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
