"""The four analyses of the compressive-strength paper."""

from collections.abc import Iterator
from dataclasses import replace

from betonflow.models.catalog import ABLATION, COMPARISON, MODELS
from betonflow.pipeline.plan import Plan, fits, runs, stored
from betonflow.pipeline.products import Product, figure, table, values

SCORES = "tables.holdouts:holdout_scores"
PREDICTIONS = "tables.holdouts:predictions"


def _on(plan: Plan) -> str:
    share = round(100 * plan.study.train_fraction)
    return f"a random {share}/{100 - share} split"


def split_sweep(plan: Plan) -> Iterator[Product]:
    splits = [replace(plan.main, train_fraction=share) for share in plan.preset.train_fractions]
    swept = fits(["fusion"], splits)
    caption = f"Residual fusion's test scores by training share, at seed {plan.study.seed}."
    yield table(
        "split_sweep", caption, SCORES, {"fits": swept}, columns=["train_fraction", "train_r2"]
    )
    yield figure("split_sweep", caption, "scores:sweep", {"table": "tables/split_sweep.csv"})


def ablation(plan: Plan) -> Iterator[Product]:
    caption = f"Ablation: test scores on {_on(plan)} with seed {plan.study.seed}."
    yield table(
        "ablation", caption, SCORES, {"fits": fits(ABLATION, [plan.main])}, columns=["model"]
    )
    yield figure("ablation", caption, "scores:by_model", {"table": "tables/ablation.csv"})
    fusion = fits(["fusion"], [plan.main])
    yield values("fusion_predictions", PREDICTIONS, {"fits": fusion}, parts=["test"])
    yield figure(
        "fusion_test",
        f"Residual fusion on the test rows of {_on(plan)}: measurements, predictions and errors.",
        "predictions:by_specimen",
        {"predictions": "values/fusion_predictions.csv"},
    )
    yield table(
        "ablation_seeds",
        "The five variants at every seed.",
        SCORES,
        {"fits": fits(ABLATION, plan.seeded)},
        columns=["model", "seed", "train_r2"],
    )
    yield table(
        "ablation_pairs",
        "Test RMSE of one variant minus another's, seed by seed: the mean and its 95% interval. "
        "The splits share rows, so the interval speaks of this table, not of new data.",
        "tables.holdouts:seed_pairs",
        {"by_seed": "tables/ablation_seeds.csv"},
    )
    yield figure(
        "ablation_seeds",
        "Test RMSE of the five variants. A line joins the results of one seed.",
        "scores:paired_by_seed",
        {"table": "tables/ablation_seeds.csv"},
    )
    yield table(
        "de_settings",
        "Settings of the differential evolution (DE) and its fitness.",
        "tables.holdouts:evolution_settings",
        {"run": stored("de_lssvm", plan.main, "tuning.json")},
    )
    searches = runs(["de_lssvm"], plan.seeded)
    yield table(
        "de_tuning",
        "What the DE chose at each seed. Very different γ and σ² can have nearly the same fitness.",
        "tables.holdouts:evolution_results",
        {"runs": searches},
    )
    yield values("de_convergence", "tables.holdouts:convergence", {"runs": searches})
    yield figure(
        "de_convergence",
        "Convergence of the DE at each seed. The figure says whether the values are exact.",
        "searches:evolution",
        {"curves": "values/de_convergence.csv"},
    )


def seeds(plan: Plan) -> Iterator[Product]:
    caption = f"Residual fusion's test scores on {_on(plan)}, by seed."
    yield table("seeds", caption, SCORES, {"fits": fits(["fusion"], plan.seeded)}, columns=["seed"])
    yield table(
        "seeds_summary",
        "Mean and standard deviation of those scores over the seeds.",
        "tables.holdouts:seeds_summary",
        {"seeds": "tables/seeds.csv"},
    )
    yield figure("seeds", caption, "scores:by_seed", {"table": "tables/seeds.csv"})


def baselines(plan: Plan) -> Iterator[Product]:
    compared = fits(COMPARISON, [plan.main])
    caption = f"The baselines and the fusion: test scores on {_on(plan)}."
    yield table("baselines", caption, SCORES, {"fits": compared}, columns=["model"])
    yield figure("baselines", caption, "scores:by_model", {"table": "tables/baselines.csv"})
    yield table(
        "baseline_settings",
        "The settings that five folds of the training rows chose, for standardised data.",
        "tables.holdouts:chosen_settings",
        {"fits": fits([name for name in COMPARISON if not MODELS[name].tuner], [plan.main])},
    )
    yield values("baseline_predictions", PREDICTIONS, {"fits": compared}, parts=["test"])
    yield figure(
        "baseline_predictions",
        "Predicted against measured on the test rows, with the 1:1 line, the fitted line and ±20%.",
        "predictions:against_measured",
        {"predictions": "values/baseline_predictions.csv", "scores": "tables/baselines.csv"},
        part="test",
    )
    yield table(
        "baseline_seeds",
        "The baselines and the fusion at every seed.",
        SCORES,
        {"fits": fits(COMPARISON, plan.seeded)},
        default=False,
        columns=["model", "seed"],
    )
