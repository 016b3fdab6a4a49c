"""Tables of the ablation: paired differences, and the differential evolution's runs."""

from collections.abc import Sequence

import pandas as pd

from betonflow.evaluation.comparison import holm, paired_difference
from betonflow.models.lssvm.fitness import FOLDS, REPEATS
from betonflow.reports.notes import merge_notes, table_with_notes
from betonflow.training.records import TuningRun


def seed_pairs(by_seed: pd.DataFrame, train_fraction: float) -> pd.DataFrame:
    """Return the paired difference in test RMSE, over seeds, for every pair of models.

    Each difference is a model's RMSE minus that of a model listed before it.
    """
    rmse = by_seed.pivot(index="seed", columns="model", values="rmse")
    models = by_seed["model"].unique()
    table = pd.DataFrame(
        {"model": model, "other": other}
        | paired_difference(rmse[model], rmse[other], train_fraction)
        for position, model in enumerate(models)
        for other in models[:position]
    )
    return table.assign(p_holm=holm(table["p"].to_numpy()))


def evolution_settings(run: TuningRun) -> pd.DataFrame:
    """Return the settings that the differential evolution ran with (the paper's Table 2)."""

    tuning = run.tuning
    gamma, sigma2 = (f"{low:g} to {high:g}, in log₂" for low, high, _ in tuning.ranges.values())
    records = [
        ("DE", "Population size", tuning.population),
        ("DE", "Generations", tuning.iterations),
        ("DE", "Strategy", "DE/rand/1/bin"),
        ("DE", "Scaling factor F", "U(0.5, 1) per individual"),
        ("DE", "Crossover rate CR", "U(0, 1) per individual"),
        ("DE", "Range of γ", gamma),
        ("DE", "Range of σ²", sigma2),
        ("Fitness", "Cross-validation repeats", REPEATS),
        ("Fitness", "Folds per repeat", FOLDS),
        ("Fitness", "Metric", "Mean RMSE"),
        ("Fitness", "Training rows used", tuning.rows),
        ("Fitness", "Values", "interpolated, winner checked" if tuning.interpolated else "exact"),
    ]
    return pd.DataFrame(records, columns=["component", "parameter", "value"])


def evolution_results(runs: Sequence[TuningRun]) -> pd.DataFrame:
    """Return the γ and σ² that each seed's search chose, with its score and its cost."""
    return table_with_notes(
        [
            {"seed": run.split.seed, **run.tuning.parameters, "cv_rmse": run.tuning.score}
            | {"fitness": "fast" if run.tuning.interpolated else "exact"}
            | {"evaluations": run.tuning.evaluations, "fits": run.tuning.fits}
            | {"note": merge_notes(run.tuning.notes)}
            for run in runs
        ]
    )
