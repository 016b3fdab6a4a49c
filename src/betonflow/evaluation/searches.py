"""The bond paper's searches with many seeds, on one set of folds and fits."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.splits import Split
from betonflow.evaluation.fits import Fit, TunerRun
from betonflow.evaluation.training import fit_model
from betonflow.models.catalog import MODELS, TUNERS
from betonflow.models.recipe import Recipe
from betonflow.models.trees.search import SharedFits
from betonflow.tuning.record import Tuning


def _shared(
    train: Dataset, split: Split, recipe: Recipe, grid: Sequence[pd.DataFrame] = ()
) -> SharedFits:
    learner, most = recipe.options["learner"], recipe.options["max_rows"]
    known = pd.concat(grid) if grid else None
    return SharedFits.on(train, split.inner_groups(train), split.model_seed, learner, most, known)


def score_grid(
    data: Dataset, folds: pd.DataFrame, split: Split, recipe: Recipe, part: tuple[int, int]
) -> pd.DataFrame:
    return _shared(split.divide(data, folds["fold"])[0], split, recipe).scored(*part)


def search_again(
    data: Dataset,
    folds: pd.DataFrame,
    grid: Sequence[pd.DataFrame],
    runs: Sequence[TunerRun],
    fits: Sequence[Fit],
    recipe: Recipe,
    seeds: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`runs` and `fits` are the first seed's. A seed changes the search, and nothing else.

    Returns each search's progress, and the test rows as its choice predicts them.
    """
    split, budget = runs[0].split, (recipe.options["population"], recipe.options["iterations"])
    train, test = split.divide(data, folds["fold"])
    shared, curves, chosen = _shared(train, split, recipe, grid), [], []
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
                model = Recipe(name, MODELS[name].build, {})
                tested[key] = fit_model(model, split, train, test, replace(run, tuning=tuning))[0]
            curve = pd.DataFrame(tuning.curve, columns=["evaluations", "fits", "best"])
            curves.append(curve.assign(model=name, seed=seed, seconds=tuning.seconds))
            rows = tested[key].part("test")[["row", "id", "measured", "predicted"]]
            chosen.append(rows.assign(model=name, seed=seed))
    return pd.concat(curves).assign(optimum=shared.optimum if grid else float("nan")), pd.concat(
        chosen
    )
