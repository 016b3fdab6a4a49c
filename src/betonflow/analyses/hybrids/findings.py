"""Findings about the tuned tree ensembles."""

import pandas as pd

from betonflow.models.catalog import LEARNERS, tuned
from betonflow.models.trees.search import FOLDS
from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, label, number, percent, series


def best(results: Results) -> str:
    test = results.read("hybrids", part="test")
    line = test.loc[test["rmse"].idxmin()]
    train = results.line("hybrids", part="train", model=line["model"])
    return (
        f"On this one split, {label(line['model'])} has the lowest test RMSE: "
        f"{results.amount(line['rmse'])} (R² {fixed(line['r2'], 3)}), against "
        f"{results.amount(train['rmse'])} on its training rows."
    )


def tuning_gain(results: Results) -> list[str]:
    rmse = results.read("hybrids", part="test").set_index("model")["rmse"]
    sentences = []
    for learner in LEARNERS:
        found = rmse[[tuned(learner, "go"), tuned(learner, "ng")]]
        beaten = int((found < rmse[learner]).sum())
        outcome = ["Neither search improves", "One search improves", "Both searches improve"][
            beaten
        ]
        sentences.append(
            f"{label(learner)} scores {results.amount(rmse[learner])} untuned, "
            f"{number(found.iloc[0])} after GO and {number(found.iloc[1])} after NG. "
            f"{outcome} on the library's defaults."
        )
    return sentences


def at_limits(results: Results) -> str:
    lines = results.read("hyperparameters")
    edge = lines[lines["value"] == lines["high"]]["parameter"].unique()
    if len(edge) == 0:
        return ""
    return (
        f"At least one search ended at the top of its range for {series(edge)}, so the paper's "
        "ranges may hold the models back."
    )


def rec(results: Results) -> str:
    test = results.read("hybrids", part="test")
    line = test.loc[test["rec_auc"].idxmax()]
    return (
        f"On the test rows the area runs from {fixed(test['rec_auc'].min(), 3)} to "
        f"{fixed(line['rec_auc'], 3)}, which {label(line['model'])} reaches."
    )


def searches(results: Results) -> list[str]:
    sentences = []
    for _, line in results.read("search_summary").iterrows():
        reached = (
            (
                f" ends {fixed(100 * line['gap'], 1)}% above the true optimum, which it finds with "
                f"{percent(line['share_optimal'])} of the seeds, and"
            )
            if pd.notna(line["gap"])
            else ""
        )
        sentences.append(
            f"In {round(line['fits']):,} fits, {label(line['model'])}{reached} chooses a model "
            f"with a test RMSE of {results.amount(line['rmse'])}."
        )
    return sentences


def cost(results: Results) -> str:
    lines = results.read("cost").sort_values("seconds")
    fast, slow = lines.iloc[0], lines.iloc[-1]
    return (
        f"{label(fast['model'])} is the cheapest, at {number(fast['seconds'], 2)} s, and "
        f"{label(slow['model'])} the dearest, at {number(slow['seconds'], 2)} s."
    )


BOND_PAPER = (
    "Explainable Ensemble Machine Learning Models for Bond Strength Prediction at "
    "Ultra-High-Performance-to-Normal-Strength-Concrete Interfaces"
)


def methods(results: Results) -> str:
    budget = results.preset.swarm
    return (
        f"The method is that of “{BOND_PAPER}”. {percent(results.study.hybrid_train_fraction)} of "
        "the rows are for training. Grasshopper (GO) and northern goshawk (NG) optimisers, with "
        f"{budget.population} agents for {counted(budget.iterations, 'iteration')}, minimise the "
        f"RMSE of {FOLDS} folds of those rows; the chosen model is refitted and scored once on the "
        "test rows. Random search, which the paper lacks, is given as many distinct fits as NG "
        "made. Untuned models have their library's defaults. Categories enter as codes. WI is "
        "Willmott's index of agreement, and RSR is the RMSE over the SD of the measurements."
    )
