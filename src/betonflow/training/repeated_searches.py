"""Repeating the bond paper's searches with many seeds, on the same folds and cached scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.splits import Split
from betonflow.models.catalog import MODELS, TUNERS
from betonflow.models.spec import ModelSpec, import_path
from betonflow.models.trees.search import StagedObjective
from betonflow.training.fitting import fit_and_predict
from betonflow.training.records import Fit, TuningRun
from betonflow.tuning.record import Tuning


def _objective(
    train: Dataset, split: Split, spec: ModelSpec, grid: Sequence[pd.DataFrame] = ()
) -> StagedObjective:
    learner, max_rows = spec.options["learner"], spec.options["max_rows"]
    scores = pd.concat(grid) if grid else None
    return StagedObjective.from_dataset(
        train, split.inner_groups(train), split.model_seed, learner, max_rows, scores
    )


def score_grid(
    data: Dataset, folds: pd.DataFrame, split: Split, spec: ModelSpec, part: tuple[int, int]
) -> pd.DataFrame:
    """Score one share of a tree ensemble's whole grid. `part` is (its index, number of shares)."""
    train, _ = split.train_test(data, folds["fold"])
    return _objective(train, split, spec).score_grid_part(*part)


class RepeatedSearches(NamedTuple):
    """The convergence of each search, and the test predictions of the model that it chose."""

    searches: pd.DataFrame
    chosen: pd.DataFrame


def repeat_searches_with_seeds(
    data: Dataset,
    folds: pd.DataFrame,
    grid: Sequence[pd.DataFrame],
    runs: Sequence[TuningRun],
    fits: Sequence[Fit],
    spec: ModelSpec,
    seeds: int,
) -> RepeatedSearches:
    """Repeat each search in `runs` with consecutive seeds, and test the model that it chooses.

    `runs` and `fits` are the existing results for the first seed. A seed changes only the
    optimiser's random draws, not the folds or the trees.
    """
    split = runs[0].split
    budget = spec.options["population"], spec.options["iterations"]
    train, test = split.train_test(data, folds["fold"])
    objective = _objective(train, split, spec, grid)
    curves, chosen = [], []
    # Searches often choose the same parameters, and each choice is fitted only once.
    fit_by_parameters = {
        str(run.tuning.parameters): fit for run, fit in zip(runs, fits, strict=True)
    }
    for seed in range(split.model_seed, split.model_seed + seeds):
        tunings: dict[str | None, Tuning] = {}
        for run in runs:
            name, tuner, tuning = run.tuner, TUNERS[run.tuner], run.tuning
            if seed > split.model_seed:
                matched = tunings[tuner.matches].fits if tuner.matches else 0
                tuning = objective.search(tuner.options["search"], seed, *budget, matched)
            tunings[name] = tuning
            key = str(tuning.parameters)
            if key not in fit_by_parameters:
                model = ModelSpec(name, import_path(MODELS[name].build), {})
                fit_by_parameters[key] = fit_and_predict(
                    model, split, train, test, replace(run, tuning=tuning)
                )[0]
            curve = pd.DataFrame(tuning.curve, columns=["evaluations", "fits", "best"])
            curves.append(curve.assign(model=name, seed=seed, seconds=tuning.seconds))
            rows = fit_by_parameters[key].part("test")[["row", "id", "measured", "predicted"]]
            chosen.append(rows.assign(model=name, seed=seed))
    optimum = objective.optimum if grid else float("nan")
    return RepeatedSearches(pd.concat(curves).assign(optimum=optimum), pd.concat(chosen))
