"""Synthetic plants. Their true law is of Bolomey's form, with a maturity curve: not ours."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import norm

from betonflow.config.study import Labelling, Legend
from betonflow.data.dataset import Dataset, Schema
from betonflow.data.splits import Split
from betonflow.evaluation.held_out import Assessment, inner_calibration
from betonflow.evaluation.metrics import scores
from betonflow.models.catalog import MODELS
from betonflow.models.spec import ModelSpec, import_path
from betonflow.predictor.export import saved_model
from betonflow.training.fitting import fit_and_predict

DENSITIES = {"cement": 3150, "slag": 2900, "fly_ash": 2300, "water": 1000}
DENSITIES |= {"superplasticizer": 1100, "coarse_aggregate": 2650, "fine_aggregate": 2650}
CO2 = np.array([0.762, 0.085, 0.029, 0, 3.2, 0.004, 0.003])
COLUMNS = [*DENSITIES, "age"]
LEGEND = Legend(
    title="A synthetic plant",
    synthetic=True,
    target={"column": "strength", "unit": "MPa"},
    inputs=[{"column": r, "role": r, "unit": "days" if r == "age" else "kg/m³"} for r in COLUMNS],
)


@dataclass(frozen=True)
class Plant:
    """A batch's strength scatters by the share `batch` at every age, and a test's by `specimen`."""

    seed: int = 0
    level: float = 1.0
    batch: float = 0.05
    specimen: float = 0.03

    def recipes(self, count, rng):
        binder, slag, ash, water, sand = rng.uniform(
            [250, -0.3, -0.2, 150, 0.38], [520, 0.55, 0.3, 205, 0.48], (count, 5)
        ).T
        slag, ash = binder * np.maximum(slag, 0), binder * np.clip(ash, 0, 0.7 - slag)
        paste = np.column_stack([binder - slag - ash, slag, ash, water, (210 - water) / 8])
        stone = 2650 * (0.98 - paste @ [1 / d for d in list(DENSITIES.values())[:5]])
        return np.column_stack([paste, stone * (1 - sand), stone * sand]).round(1)

    def true(self, X):
        size, k_slag, k_ash = np.random.default_rng(self.seed).uniform([21, 0.6, 0.2], [29, 1, 0.5])
        cement, slag, ash, water, _, coarse, fine, age = np.asarray(X, float).T
        added = (slag + ash) / (cement + slag + ash)
        binder = cement + (k_slag * slag + k_ash * ash) * (1 - 0.6 * added**2)
        half = 3 + 8 * added
        packing = 1 - 15 * (fine / (coarse + fine) - 0.42) ** 2
        ripe = age / (half + age) * (half + 28) / 28
        return self.level * size * (binder / water - 0.45) * ripe * packing

    def chance_below(self, X, value):
        return norm.cdf(np.log(value / self.true(X)) / np.hypot(self.batch, self.specimen))

    def cast(self, recipes, rng, ages=(7, 28)):
        """A row for each test."""
        X = np.column_stack([recipes.repeat(len(ages), axis=0), np.tile(ages, len(recipes))])
        batches = rng.lognormal(0, self.batch, len(recipes)).repeat(len(ages))
        y = self.true(X) * batches * rng.lognormal(0, self.specimen, len(X))
        return pd.DataFrame(X, columns=COLUMNS).assign(strength=y.round(2))

    def tests(self, mixes, ages=(7, 28), seed=0):
        rng = np.random.default_rng([self.seed, seed])
        return self.cast(self.recipes(mixes, rng), rng, ages)


def model_of(tests, legend=LEGEND, effort="quick", sources=None):
    """A saved blend, calibrated on its inner folds. `sources` are numbers from 0."""
    X, y = (
        tests[[item.column for item in legend.inputs]].to_numpy(float),
        tests["strength"].to_numpy(),
    )
    names = () if sources is None else tuple([f"Lab {k}"] for k in np.unique(sources))
    levelled = tuple(j for j, item in enumerate(legend.inputs) if item.levels)
    schema = Schema(
        tuple(tests)[:-1], "strength", tuple(legend.roles), levelled, source_names=names
    )
    schema = replace(schema, strength=legend.target.strength)
    mixes = np.unique(np.nan_to_num(X[:, schema.mix]), axis=0, return_inverse=True)[1]
    data = Dataset(schema, X, y, np.arange(len(y)) + 2, mixes, sources)
    protocol = "new_groups" if mixes.max() >= 10 else "random_rows"
    if protocol == "random_rows":
        data = Dataset(schema, X, y, data.rows, data.rows)
    spec = ModelSpec("blend", import_path(MODELS["blend"].build), {"effort": effort})
    split = Split("new_groups", 0)
    fit, blend = fit_and_predict(spec, split, data, data.take(np.arange(1)), cross_validate=True)
    found = scores(y, blend.oof_prediction_) | {"coverage": np.nan, "width": np.nan}
    found |= {"calibration": inner_calibration(data, fit, 0.9), "interval_protocol": protocol}
    return saved_model(
        "blend", blend, data, legend, Assessment(protocol, **found), Labelling(source="lab")
    )


@cache
def plant_model():
    return model_of(Plant().tests(80, ages=(3, 7, 28, 90)))
