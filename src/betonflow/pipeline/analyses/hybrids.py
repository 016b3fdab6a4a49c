"""The analysis of the bond paper."""

from collections.abc import Iterator
from dataclasses import replace

from betonflow.models.catalog import HYBRIDS, TUNERS
from betonflow.pipeline.plan import Plan, fits, runs
from betonflow.pipeline.products import Needs, Product, figure, table, values

TUNED = [name for name in HYBRIDS if name in TUNERS]


def hybrids(plan: Plan) -> Iterator[Product]:
    share = round(100 * plan.study.hybrid_train_fraction)
    fitted, searched = fits(HYBRIDS, [plan.hybrid]), runs(TUNED, [plan.hybrid])
    yield table(
        "hyperparameters",
        "The ranges searched by the grasshopper (GO), goshawk (NG) and random searches, "
        "and the values chosen.",
        "tables.hybrids:hyperparameters",
        {"runs": searched},
    )
    yield table(
        "hybrids",
        f"Scores on a random {share}/{100 - share} split. The 5-fold scores pool five folds of the "
        "training rows, on which the settings were also chosen.",
        "tables.hybrids:part_scores",
        {"fits": fitted},
    )
    caption = "Scores on each of the five folds of the training rows."
    yield table("hybrid_folds", caption, "tables.hybrids:fold_scores", {"fits": fitted})
    yield values(
        "hybrid_predictions",
        "tables.holdouts:predictions",
        {"fits": fitted},
        parts=["train", "test"],
    )
    for part, rows in (("train", "training"), ("test", "test")):
        yield figure(
            f"hybrids_{part}",
            f"Predicted against measured on the {rows} rows, "
            "with the 1:1 line, the fitted line and ±20%.",
            "predictions:against_measured",
            {"predictions": "values/hybrid_predictions.csv", "scores": "tables/hybrids.csv"},
            part=part,
        )
    yield values("rec", "tables.hybrids:rec_curves", {"fits": fitted})
    yield figure(
        "rec",
        "Regression error characteristic (REC) curves. The area under each (AUC) is taken up to "
        "one standard deviation of the target, where the axis ends.",
        "hybrids:rec",
        {"curves": "values/rec.csv", "scores": "tables/hybrids.csv"},
    )
    yield table(
        "cost",
        "CPU time of each search, from an empty cache, and its final fit, beside the test scores. "
        "One fit covers three folds and every tree count.",
        "tables.hybrids:cost",
        {"fits": fitted, "runs": searched},
    )
    caption = "Measured CPU time against accuracy on the test rows."
    yield figure("cost", caption, "hybrids:cost", {"table": "tables/cost.csv"})
    repeats = [replace(plan.hybrid, index=index) for index in range(plan.preset.optimiser_seeds)]
    repeated: Needs = {"runs": runs(TUNED, repeats)}
    yield table(
        "searches",
        "Each search's best 3-fold RMSE, what random search had reached after as many distinct "
        "fits, and the test RMSE of the model chosen. GO and NG try many tree counts on one fit; "
        "random search tries about one.",
        "tables.hybrids:searches",
        {"fits": fits(TUNED, repeats), **repeated},
        controls={name: f"{name.rpartition('_')[0]}_random" for name in TUNED},
    )
    yield values("search_convergence", "tables.holdouts:convergence", repeated)
    yield figure(
        "search_convergence",
        "The best 3-fold RMSE so far, against evaluations asked for and distinct fits made.",
        "searches:swarms",
        {"curves": "values/search_convergence.csv"},
    )
    if plan.paper and plan.paper.earlier_studies:
        yield table(
            "earlier_studies",
            "Earlier results on the paper's data, each on its own test rows, and this run's.",
            "tables.published:earlier_studies",
            {"hybrids": "tables/hybrids.csv", "data_match": "tables/data_match.csv"},
            paper=plan.paper.model_dump(mode="json"),
            model="catboost_ng",
        )
