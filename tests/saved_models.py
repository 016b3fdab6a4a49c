"""Small saved models of synthetic data, for the tests of the file, the command and the window."""

from functools import cache

import numpy as np

from betonflow.config.study import Legend
from betonflow.data.dataset import Dataset, Schema
from betonflow.evaluation.held_out import Assessment
from betonflow.evaluation.metrics import scores
from betonflow.forecast.calibration import Calibration
from betonflow.models.base import fit_in_groups
from betonflow.models.catalog import MODELS
from betonflow.predictor.export import saved_model

LEGEND = Legend(
    title="Synthetic mixes",
    synthetic=True,
    target={"column": "strength", "label": "Strength", "unit": "MPa"},
    inputs=[
        {"column": "cement", "label": "Cement", "unit": "kg/m³", "role": "cement"},
        {"column": "water", "label": "Water", "unit": "kg/m³", "role": "water"},
        {"column": "slump", "label": "Slump", "unit": "mm"},
        {"column": "curing", "label": "Curing", "levels": {1: "air", 2: "steam", 5: "oven"}},
        {"column": "age", "label": "Age", "unit": "days", "role": "age"},
    ],
)
CASE = {"cement": 350, "water": 180.5, "slump": 100, "curing": "steam", "age": 28}


def synthetic_data(mixes=30, seed=0):
    """Water follows cement, some slumps and curings are blank, and nothing was cured in an oven."""
    rng = np.random.default_rng(seed)
    cement = np.linspace(200, 500, mixes).round(1)
    water = (110 + cement / 5 + rng.uniform(-5, 5, mixes)).round(1)
    recipes = np.column_stack(
        [cement, water, rng.uniform(50, 150, mixes).round(), rng.integers(1, 3, mixes)]
    )
    X = np.column_stack([recipes.repeat(3, axis=0), np.tile([3, 28, 90], mixes)])
    y = 6 * X[:, 0] / X[:, 1] * np.log1p(X[:, 4]) + 5 * X[:, 3] + rng.normal(0, 1, len(X))
    X[6:9, 2] = X[12:15, 3] = np.nan
    columns, roles = zip(*((item.column, item.role) for item in LEGEND.inputs), strict=True)
    schema = Schema(columns, "strength", roles, categorical=(3,))
    return Dataset(schema, X, y, np.arange(len(y)) + 2, np.arange(mixes).repeat(3))


def fit(name, data):
    model = MODELS[name]
    options = dict(model.options)
    if name == "blend":
        options["effort"] = "quick"
    elif model.tuner == "de_lssvm":
        options |= {"gamma": 100.0, "sigma2": 8.0}
    elif model.tuner or name == "catboost":
        options["n_estimators"] = 20
    estimator = model.build(data.schema, 0, **options)
    return fit_in_groups(estimator, data.X, data.y, data.groups)


@cache
def fitted(name):
    return fit(name, synthetic_data())


def assessment(data, **changes):
    """Of an LSSVM on every other mix: the tests need a calibration, not each model's own."""
    train, test = (data.take(data.groups % 2 == side) for side in (0, 1))
    predicted = fit("de_lssvm", train).predict(test.X)
    calibration = Calibration.learn(
        test.y, predicted, test.groups, 0.9, strength=data.schema.strength
    )
    found = scores(test.y, predicted)
    values = {key: found[key] for key in ("r2", "rmse", "mae")}
    values |= {"protocol": "new_groups", "interval_protocol": "new_groups"}
    values |= {"coverage": np.nan, "width": np.nan, "calibration": calibration}
    return Assessment(**values | changes)


def save(path, name="de_lssvm", *, estimator=None, data=None, legend=LEGEND, **changes):
    if estimator is None:
        estimator = fitted(name) if data is None else fit(name, data)
    data = synthetic_data() if data is None else data
    judged = assessment(data, **changes)
    saved_model(name, estimator, data, legend, judged).save(path)
    return path
