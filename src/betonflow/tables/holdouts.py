"""Tables 2 to 6 of the compressive-strength paper."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from betonflow.evaluation.comparison import mean_interval, verdict
from betonflow.evaluation.fits import Fit, TunerRun
from betonflow.evaluation.metrics import scores
from betonflow.tables.notes import note, noted

METRICS = ["r2", "rmse", "mae", "rpd"]


def _identity(fit: Fit) -> dict[str, Any]:
    return {"model": fit.model, "train_fraction": fit.split.train_fraction, "seed": fit.split.seed}


def holdout_scores(fits: Sequence[Fit], columns: list[str]) -> pd.DataFrame:
    """Test scores, one line per fit, after `columns`: any of a fit's identity, and train_r2."""
    lines = []
    for fit in fits:
        train, test = fit.part("train"), fit.part("test")
        known = _identity(fit) | {"train_r2": scores(train["measured"], train["predicted"])["r2"]}
        lines.append(
            {column: known[column] for column in columns}
            | scores(test["measured"], test["predicted"], METRICS)
            | {"note": note(fit.notes)}
        )
    return noted(lines)


def predictions(fits: Sequence[Fit], parts: list[str]) -> pd.DataFrame:
    columns = ["model", "train_fraction", "seed", "part", "row", "measured", "predicted"]
    return pd.concat(
        fit.part(part).assign(**_identity(fit))[columns] for fit in fits for part in parts
    )


def seeds_summary(seeds: pd.DataFrame) -> pd.DataFrame:
    summary = seeds[METRICS].agg(["mean", "std"]).rename(index={"std": "sd"})
    return summary.reset_index(names="statistic")


def paired_difference(first: pd.Series, second: pd.Series) -> dict[str, Any]:
    """How two models' errors differ over the seeds that index them both."""
    differences = (first - second).to_numpy()
    low, high = mean_interval(differences)
    return {
        "difference": differences.mean(),
        "spread": (first - second).std(),
        "low": low,
        "high": high,
        "wins": int((differences < 0).sum()),
        "seeds": len(differences),
        "verdict": verdict(low, high),
    }


def seed_pairs(by_seed: pd.DataFrame) -> pd.DataFrame:
    """Each model's test RMSE minus that of each model listed before it, seed by seed."""
    rmse = by_seed.pivot(index="seed", columns="model", values="rmse")
    models = by_seed["model"].unique()
    return pd.DataFrame(
        {"model": model, "other": other} | paired_difference(rmse[model], rmse[other])
        for position, model in enumerate(models)
        for other in models[:position]
    )


def chosen_settings(fits: Sequence[Fit]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": fit.model, "parameter": name, "value": value}
        for fit in fits
        for name, value in fit.settings.items()
    )


def evolution_settings(run: TunerRun) -> pd.DataFrame:
    """Table 2, as it was run."""
    from betonflow.models.lssvm_fitness import FOLDS, REPEATS

    tuning = run.tuning
    gamma, sigma2 = (f"{low:g} to {high:g}, in log₂" for low, high, _ in tuning.ranges.values())
    lines = [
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
    return pd.DataFrame(lines, columns=["component", "parameter", "value"])


def evolution_results(runs: Sequence[TunerRun]) -> pd.DataFrame:
    return noted(
        [
            {"seed": run.split.seed, **run.tuning.parameters, "cv_rmse": run.tuning.score}
            | {"fitness": "fast" if run.tuning.interpolated else "exact"}
            | {"evaluations": run.tuning.evaluations, "fits": run.tuning.fits}
            | {"note": note(run.tuning.notes)}
            for run in runs
        ]
    )


def convergence(runs: Sequence[TunerRun]) -> pd.DataFrame:
    """The best score so far, which holds from each line's evaluation until the next line's."""
    return pd.concat(
        pd.DataFrame(run.tuning.curve, columns=["evaluations", "fits", "best"]).assign(
            model=run.tuner, seed=run.split.model_seed, interpolated=run.tuning.interpolated
        )
        for run in runs
    )
