"""Building a saved model from a fitted estimator and its validation results."""

from collections.abc import Sequence
from dataclasses import fields
from importlib.metadata import version
from typing import Any

import numpy as np

from betonflow.config.study import Legend
from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_groups, sample_rows
from betonflow.evaluation.applicability import ApplicabilityDomain
from betonflow.evaluation.held_out import Assessment, assess
from betonflow.models.blend.fitted import Blend
from betonflow.models.catalog import model_info
from betonflow.models.encoding import Encoding
from betonflow.models.law.formula import REFERENCE_DAYS
from betonflow.predictor.card import Accuracy, Card
from betonflow.predictor.measured import KeptTests
from betonflow.predictor.model import SavedModel
from betonflow.predictor.refusals import MixLimits
from betonflow.training.records import Fit, FittedEstimator

BACKGROUND_ROWS, KEPT_TESTS = 50, 5000


def validated_model(
    data: Dataset,
    estimator: FittedEstimator,
    fits: Sequence[Fit],
    legend: Legend,
    level: float,
    source: str | None,
) -> SavedModel:
    """Build a saved model whose error and intervals come from the validation folds in `fits`."""
    assessment = assess(data, fits, level, legend.named_age)
    return saved_model(fits[0].model, estimator, data, legend, assessment, source)


def saved_model(
    name: str,
    estimator: Any,
    data: Dataset,
    legend: Legend,
    assessment: Assessment,
    source: str | None = None,
) -> SavedModel:
    """Build a saved model from an `estimator` that was fitted on all of `data`."""
    from betonflow.predictor.estimators import portable

    predictor = portable(estimator)
    blend = predictor if isinstance(predictor, Blend) else None
    by_source = blend is not None and data.sources is not None
    card = Card(
        **dict(legend) | {"synthetic": legend.synthetic or data.schema.synthetic},
        name=name,
        label=model_info(name).label,
        betonflow=version("betonflow"),
        rows=len(data),
        mixes=len(np.unique(data.groups)),
        accuracy=_accuracy(assessment),
        source=source if by_source else None,
        source_names=data.schema.source_names if by_source else (),
        directions=blend.directions if blend else {},
    )
    age = legend.named_age or REFERENCE_DAYS / data.schema.age_unit
    background = _typical_first(data.X[sample_rows(len(data), BACKGROUND_ROWS, 0)], data, age)
    tests = KeptTests(data.X, data.y)
    kept = sample_groups(len(data), data.groups, KEPT_TESTS, 0)
    return SavedModel(
        card,
        predictor,
        assessment.calibration,
        ApplicabilityDomain.learn(data),
        background,
        estimator.predict(background),
        assessment.known_calibration,
        MixLimits.learn(data.X, legend.inputs),
        tests.digests(),
        tests.take(kept) if blend else None,
    )


def _accuracy(assessment: Assessment) -> Accuracy:
    """Convert an assessment to the card's scores, with None in place of NaN."""
    scores = {field.name: getattr(assessment, field.name) for field in fields(assessment)}
    level = scores.pop("calibration").level
    del scores["known_calibration"]
    known = {k: v if isinstance(v, str) or np.isfinite(v) else None for k, v in scores.items()}
    return Accuracy.model_validate(known | {"level": level})


def _typical_first(rows: np.ndarray, data: Dataset, age: float) -> np.ndarray:
    """Sort `rows` so that the first is the most typical test.

    Rows at `age` come first, then those with fewer blanks, then those nearer to the medians.
    """
    encoding = Encoding.learn(data.X, data.schema.categorical)
    gaps = encoding.transform(rows) - encoding.transform(encoding.imputer.fill[None])
    other_age = (rows[:, [role == "age" for role in data.schema.roles]] != age).any(axis=1)
    return rows[np.lexsort([np.abs(gaps).sum(axis=1), np.isnan(rows).sum(axis=1), other_age])]
