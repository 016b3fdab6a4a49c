"""Building a saved model from a fitted estimator and its validation results."""

from collections.abc import Sequence
from dataclasses import fields, replace
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.study import Labelling, Legend
from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_groups, sample_rows
from betonflow.evaluation.applicability import ApplicabilityDomain
from betonflow.evaluation.held_out import Assessment, assess
from betonflow.models.blend.features import NO_SOURCE
from betonflow.models.catalog import model_info
from betonflow.models.encoding import Encoding
from betonflow.models.hierarchy.known_mixes import Columns, KnownMixes
from betonflow.models.hierarchy.model import Hierarchy
from betonflow.models.law.formula import REFERENCE_DAYS
from betonflow.predictor.card import Accuracy, Card, production_date
from betonflow.predictor.kept_tests import KeptTests, digests_of
from betonflow.predictor.model import SavedModel
from betonflow.predictor.refusals import MixLimits
from betonflow.reading.text import key_of
from betonflow.training.records import Fit, FittedEstimator

BACKGROUND_ROWS, KEPT_TESTS = 50, 5000


def validated_model(
    data: Dataset,
    estimator: FittedEstimator,
    fits: Sequence[Fit],
    legend: Legend,
    level: float,
    labelling: Labelling,
) -> SavedModel:
    """Build a saved model whose error and intervals come from the validation folds in `fits`."""
    assessment = assess(data, fits, level, legend.named_age)
    return saved_model(fits[0].model, estimator, data, legend, assessment, labelling)


def saved_model(
    name: str,
    estimator: Any,
    data: Dataset,
    legend: Legend,
    assessment: Assessment,
    labelling: Labelling | None = None,
) -> SavedModel:
    """Build a saved model from an `estimator` that was fitted on all of `data`."""
    from betonflow.predictor.estimators import portable

    predictor = portable(estimator)
    blend = predictor if isinstance(predictor, Hierarchy) else None
    by_source = blend is not None and data.sources is not None
    labelling = labelling or Labelling()
    tests, recipes, mix_names = _tests_and_mixes(estimator if blend else None, data)
    card = Card(
        **dict(legend) | {"synthetic": legend.synthetic or data.schema.synthetic},
        name=name,
        label=model_info(name).label,
        betonflow=version("betonflow"),
        rows=len(data),
        mixes=len(np.unique(data.groups)),
        accuracy=_accuracy(assessment),
        **dict(labelling) | {"source": labelling.source if by_source else None},
        mix_names=mix_names,
        as_of=production_date(blend),
        source_names=data.schema.source_names if by_source else (),
        directions=blend.blend.directions if blend else {},
    )
    age = legend.named_age or REFERENCE_DAYS / data.schema.age_unit
    background = _typical_first(data.X[sample_rows(len(data), BACKGROUND_ROWS, 0)], data, age)
    # A plant's model needs all its tests to be brought up to date. Any other only shows them.
    kept = sample_groups(len(data), data.groups, len(data) if data.register else KEPT_TESTS, 0)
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
        batch_calibration=assessment.batch_calibration,
        early_calibration=assessment.early_calibration,
        recipes=recipes,
    )


def _tests_and_mixes(
    blend: Any, data: Dataset
) -> tuple[KeptTests, KnownMixes | None, tuple[list[str], ...]]:
    """Return the tests, the known mixes of a model that is no `blend`, and the mixes' codes."""
    schema, register = data.schema, data.register
    if register is None:
        return KeptTests.of(data.X, data.y, mixes=-1 - data.groups), None, ()
    labels = blend.mixes_ if blend else np.unique(data.groups)
    register = replace(register, mixes=pd.Index(labels).get_indexer(data.groups))
    has_sources = blend and data.sources is not None
    sources = (
        blend.source_numbers(data.sources, len(data))
        if has_sources
        else np.full(len(data), NO_SOURCE)
    )
    names = (
        digests_of(map(key_of, schema.batch_names))[register.batches]
        if schema.batch_names
        else None
    )
    tests = KeptTests.of(
        data.X,
        data.y,
        **vars(register),
        sources=sources,
        batch_names=names,
        weights=blend and blend.test_weights_,
    )
    recipes = None if blend else KnownMixes.learn(data.X, sources, register, Columns.of(schema))
    return tests, recipes, tuple(schema.mix_names[k] if schema.mix_names else [] for k in labels)


def _accuracy(assessment: Assessment) -> Accuracy:
    """Convert an assessment to the card's scores, with None in place of NaN."""
    scores = {field.name: getattr(assessment, field.name) for field in fields(assessment)}
    level = scores.pop("calibration").level
    del scores["known_calibration"], scores["batch_calibration"], scores["early_calibration"]
    known = {k: None if pd.isna(v) else v for k, v in scores.items()}
    return Accuracy.model_validate(known | {"level": level})


def _typical_first(rows: np.ndarray, data: Dataset, age: float) -> np.ndarray:
    """Sort `rows` so that the first is the most typical test.

    Rows at `age` come first, then those with fewer blanks, then those nearer to the medians.
    """
    encoding = Encoding.learn(data.X, data.schema.categorical)
    gaps = encoding.transform(rows) - encoding.transform(encoding.imputer.fill[None])
    other_age = (rows[:, [role == "age" for role in data.schema.roles]] != age).any(axis=1)
    return rows[np.lexsort([np.abs(gaps).sum(axis=1), np.isnan(rows).sum(axis=1), other_age])]
