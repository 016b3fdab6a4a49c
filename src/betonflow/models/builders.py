"""The functions that the catalogue names: each builds one kind of model, or runs one search.

A builder takes the data's schema, a seed and the model's settings, and returns an unfitted
estimator. A tuner takes the training rows, their groups and a seed, and returns a `Tuning`.

Every function imports its model inside its body, for two reasons. The workflow can read the
catalogue without loading scikit-learn or CatBoost. And a job's fingerprint covers only the
function that the job calls, so that editing one model does not refit the others.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from betonflow.data.dataset import Dataset, Schema
from betonflow.tuning.record import Tuning


def lssvm(schema: Schema, seed: int, gamma: float, sigma2: float) -> Any:
    from betonflow.models.lssvm.estimator import LSSVMRegressor

    return LSSVMRegressor(gamma, sigma2, categorical=schema.categorical, random_state=seed)


def fusion(schema: Schema, seed: int, learners: Sequence[str], gamma: float, sigma2: float) -> Any:
    from betonflow.models.lssvm.estimator import LSSVMRegressor
    from betonflow.models.lssvm.fusion import ResidualFusionRegressor

    base = LSSVMRegressor(gamma, sigma2, categorical=schema.categorical, random_state=seed)
    return ResidualFusionRegressor(
        base, learners=tuple(learners), categorical=schema.categorical, random_state=seed
    )


def baseline(schema: Schema, seed: int, kind: str, max_tuning_rows: int) -> Any:
    from betonflow.models.baselines import BaselineRegressor

    return BaselineRegressor(
        kind, max_tuning_rows=max_tuning_rows, categorical=schema.categorical, random_state=seed
    )


def extra_trees(schema: Schema, seed: int, **parameters: float) -> Any:
    from betonflow.models.trees.estimator import TreeEnsembleRegressor
    from betonflow.models.trees.extra_trees import ensemble

    return TreeEnsembleRegressor(ensemble(seed, **parameters), categorical=schema.categorical)


def catboost(schema: Schema, seed: int, **parameters: float) -> Any:
    from betonflow.models.trees.catboost import ensemble
    from betonflow.models.trees.estimator import TreeEnsembleRegressor

    return TreeEnsembleRegressor(ensemble(seed, **parameters), categorical=schema.categorical)


def abrams(schema: Schema, seed: int) -> Any:
    from betonflow.models.law.estimator import AbramsRegressor

    return AbramsRegressor(schema.roles, schema.age_unit)


def blend(schema: Schema, seed: int, effort: str) -> Any:
    from betonflow.models.hierarchy.estimator import BlendRegressor

    return BlendRegressor(
        schema.roles,
        schema.categorical,
        schema.strength,
        effort,
        seed,
        schema.age_unit,
        schema.measured,
    )


def own_model(
    schema: Schema, seed: int, /, estimator: str, fixed: Mapping[str, Any], **tuned: float
) -> Any:
    from betonflow.models.own.estimator import configured_regressor

    return configured_regressor(schema, seed, estimator, fixed, **tuned)


def own_formula(
    schema: Schema, seed: int, expression: str | None, starts: Mapping[str, float]
) -> Any:
    """Build a formula. With no expression, it returns its only input, a column of predictions."""
    from betonflow.models.own.formula import FormulaRegressor

    expression = expression or f"{{{schema.inputs[0]}}}"
    return FormulaRegressor(expression, schema.inputs, starts, schema.categorical)


def tune_lssvm(train: Dataset, groups: np.ndarray | None, seed: int, **settings: Any) -> Tuning:
    from betonflow.models.lssvm.search import evolve

    return evolve(train.X, train.y, groups, seed, categorical=train.schema.categorical, **settings)


def tune_trees(train: Dataset, groups: np.ndarray | None, seed: int, **settings: Any) -> Tuning:
    from betonflow.models.trees.search import tune

    return tune(train, groups, seed, **settings)


def tune_own_model(train: Dataset, groups: np.ndarray | None, seed: int, **settings: Any) -> Tuning:
    from betonflow.models.own.estimator import tune

    return tune(train, groups, seed, **settings)


def extra_trees_learner() -> Any:
    """Return the search space of Extra Trees, for `tune_trees`."""
    from betonflow.models.trees.extra_trees import LEARNER

    return LEARNER


def catboost_learner() -> Any:
    """Return the search space of CatBoost, for `tune_trees`."""
    from betonflow.models.trees.catboost import LEARNER

    return LEARNER
