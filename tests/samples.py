"""Small synthetic data sets, and the bundled concrete table."""

from functools import cache
from pathlib import Path

import numpy as np

from betonflow.config.presets import Preset
from betonflow.config.study import load_study
from betonflow.data.dataset import Dataset, Schema
from betonflow.data.ingest import ingest
from betonflow.models.catalog import MODELS, TUNERS
from betonflow.pipeline.plan import Plan
from betonflow.project.data_summary import DataSummary
from betonflow.training.fitting import fit_and_predict, run_tuner

ROOT = Path(__file__).parents[1]

SMALL_BUDGETS = {
    "evolution": {"population": 6, "iterations": 8},
    "swarm": {"population": 4, "iterations": 1},
    "validation_swarm": {"population": 4, "iterations": 1},
    "blend_effort": "quick",
}


def study(name="concrete"):
    return load_study(ROOT / "config" / "studies" / f"{name}.yaml")


@cache
def concrete():
    return ingest(study(), ROOT / study().data.file)[0]


def dataset(X, y, groups=None, sources=None, roles=None, **schema):
    X = np.asarray(X, float)
    names = tuple(f"x{j}" for j in range(X.shape[1]))
    return Dataset(
        Schema(names, "y", roles or (None,) * len(names), **schema),
        X,
        np.asarray(y, float),
        np.arange(len(X)) + 2,
        np.arange(len(X)) if groups is None else np.asarray(groups),
        None if sources is None else np.asarray(sources),
    )


def mixes(count=24, seed=0):
    """Mixes from six sources at three ages, with a category and a few blanks."""
    rng = np.random.default_rng(seed)
    recipes = [
        rng.uniform(250, 500, count),
        rng.uniform(150, 220, count),
        rng.integers(1, 4, count),
    ]
    groups = np.arange(count).repeat(3)
    X = np.column_stack([np.transpose(recipes)[groups], np.tile([3, 28, 90], count)])
    y = 5 * X[:, 0] / X[:, 1] * np.log(X[:, 3]) * rng.lognormal(0, 0.05, len(X))
    X[::17, 2] = np.nan
    return dataset(X, y, groups, groups % 6, ("cement", "water", None, "age"), categorical=(2,))


def plan(units=None, **preset):
    units = units or {"random_rows": 1030, "new_groups": 315}
    return Plan("concrete", "test", study(), Preset(**preset), None, DataSummary(1030, units), None)


def fit(model, split, data, folds=3, **options):
    """Tune and fit as the workflow does, on small budgets."""
    small = plan(**SMALL_BUDGETS)
    train, test = split.train_test(data, split.assign_rows(data, folds))

    def tuned(name):
        matched = TUNERS[name].matches and tuned(TUNERS[name].matches)
        return run_tuner(small.tuner_spec(name, split), split, train, matched)

    run = MODELS[model].tuner and tuned(MODELS[model].tuner)
    return fit_and_predict(small.model_spec(model), split, train, test, run, **options)
