"""The bond paper's searches with many seeds, on one set of folds and fits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.splits import Split
from betonflow.models.catalog import MODELS, TUNERS
from betonflow.models.spec import ModelSpec, import_path
from betonflow.models.trees.search import StagedObjective
from betonflow.training.fitting import fit_model
from betonflow.training.records import Fit, TuningRun
from betonflow.tuning.record import Tuning


def _shared(
    train: Dataset, split: Split, spec: ModelSpec, grid: Sequence[pd.DataFrame] = ()
) -> StagedObjective:
    learner, most = spec.options["learner"], spec.options["max_rows"]
    known = pd.concat(grid) if grid else None
    return StagedObjective.on(
        train, split.inner_groups(train), split.model_seed, learner, most, known
    )


def score_grid(
    data: Dataset, folds: pd.DataFrame, split: Split, spec: ModelSpec, part: tuple[int, int]
) -> pd.DataFrame:
    return _shared(split.train_test(data, folds["fold"])[0], split, spec).scored(*part)


class RepeatedSearches(NamedTuple):
    """The progress of each search, and the test rows as predicted by the model that it chose."""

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
    """`runs` and `fits` are the first seed's. A seed changes the search, and nothing else.

    Returns each search's progress, and the test rows as its choice predicts them.
    """
    split, budget = runs[0].split, (spec.options["population"], spec.options["iterations"])
    train, test = split.train_test(data, folds["fold"])
    shared, curves, chosen = _shared(train, split, spec, grid), [], []
    tested = {str(run.tuning.parameters): fit for run, fit in zip(runs, fits, strict=True)}
    for seed in range(split.model_seed, split.model_seed + seeds):
        found: dict[str | None, Tuning] = {}
        for run in runs:
            name, tuner, tuning = run.tuner, TUNERS[run.tuner], run.tuning
            if seed > split.model_seed:
                matched = found[tuner.matches].fits if tuner.matches else 0
                tuning = shared.search(tuner.options["search"], seed, *budget, matched)
            found[name], key = tuning, str(tuning.parameters)
            if key not in tested:
                model = ModelSpec(name, import_path(MODELS[name].build), {})
                tested[key] = fit_model(model, split, train, test, replace(run, tuning=tuning))[0]
            curve = pd.DataFrame(tuning.curve, columns=["evaluations", "fits", "best"])
            curves.append(curve.assign(model=name, seed=seed, seconds=tuning.seconds))
            rows = tested[key].part("test")[["row", "id", "measured", "predicted"]]
            chosen.append(rows.assign(model=name, seed=seed))
    optimum = shared.optimum if grid else float("nan")
    return RepeatedSearches(pd.concat(curves).assign(optimum=optimum), pd.concat(chosen))
