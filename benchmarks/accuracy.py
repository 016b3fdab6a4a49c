"""The blend against other models: pooled 5-fold RMSE averaged over fold seeds, and coverage."""

import argparse
from pathlib import Path

import pandas as pd
from bench import open_study
from threadpoolctl import threadpool_limits

from betonflow.analyses.validation.tables import coverage_by_third
from betonflow.data.dataset import Dataset
from betonflow.data.splits import Split
from betonflow.evaluation.fits import Fit
from betonflow.evaluation.held_out import held_out, interval_scores
from betonflow.evaluation.metrics import scores
from betonflow.evaluation.training import fit_model, tune_model
from betonflow.models.catalog import MODELS
from betonflow.pipeline.plan import Plan


def fit(plan: Plan, data: Dataset, model: str, split: Split) -> Fit:
    """As the workflow's jobs do it."""
    train, test = split.divide(data, split.draw(data, plan.fold_count(split.kind)))
    tuner = MODELS[model].tuner
    run = tune_model(plan.tuner_recipe(tuner, split), split, train) if tuner else None
    recipe = plan.model_recipe(model)
    return fit_model(recipe, split, train, test, run, cross_validate=model == "blend")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-d", "--directory", type=Path, default=Path())
    parser.add_argument("--study", default="concrete")
    parser.add_argument("--seeds", type=int, nargs="+", default=[2025, 2026, 2027])
    parser.add_argument("--against", nargs="+", default=["catboost", "fusion"])
    parser.add_argument("--protocols", nargs="+", default=["random_rows", "new_groups"])
    options = parser.parse_args()
    plan, data = open_study(options.directory, options.study)
    for protocol in options.protocols:
        folds = range(plan.fold_count(protocol))
        splits = [Split(protocol, seed, index=fold) for seed in options.seeds for fold in folds]
        fits = [fit(plan, data, m, split) for m in ("blend", *options.against) for split in splits]
        rows = held_out(data, fits, plan.study.interval)
        rmse = pd.Series(
            {
                key: scores(part["measured"], part["predicted"])["rmse"]
                for key, part in rows.groupby(["model", "seed"])
            }
        ).unstack()
        rmse["mean"] = rmse.mean(axis=1)
        rmse["blend / this"] = rmse["mean"]["blend"] / rmse["mean"]
        blend = rows[rows["model"] == "blend"]
        print(f"\n{protocol}: RMSE by fold seed\n{rmse.round(4).to_string()}")
        print("blend: coverage {coverage:.3f}, width {width:.2f}".format(**interval_scores(blend)))
        print(coverage_by_third(blend)[["third", "coverage", "width"]].round(3), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
