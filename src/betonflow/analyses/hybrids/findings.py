"""Sentences about the tuned tree ensembles."""

import pandas as pd

from betonflow.models.catalog import LEARNERS, tuned
from betonflow.models.trees.search import FOLDS
from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, join_with_and, model_label, number, percent


def best_model(results: Results) -> str:
    """Name the model with the lowest test RMSE, and give its training RMSE too."""
    test = results.read("hybrids", part="test")
    lowest = test.loc[test["rmse"].idxmin()]
    train = results.first_row("hybrids", part="train", model=lowest["model"])
    return (
        f"On this one split, {model_label(lowest['model'])} has the lowest test RMSE: "
        f"{results.amount(lowest['rmse'])} (R² {fixed(lowest['r2'], 3)}), against "
        f"{results.amount(train['rmse'])} on its training rows."
    )


def tuning_gain(results: Results) -> list[str]:
    """Compare each learner's test RMSE before and after tuning by GO and NG."""
    rmse = results.read("hybrids", part="test").set_index("model")["rmse"]
    sentences = []
    for learner in LEARNERS:
        tuned_rmse = rmse[[tuned(learner, "go"), tuned(learner, "ng")]]
        improved = int((tuned_rmse < rmse[learner]).sum())
        outcomes = ["Neither search improves", "One search improves", "Both searches improve"]
        outcome = outcomes[improved]
        sentences.append(
            f"{model_label(learner)} scores {results.amount(rmse[learner])} untuned, "
            f"{number(tuned_rmse.iloc[0])} after GO and {number(tuned_rmse.iloc[1])} after NG. "
            f"{outcome} on the library's defaults."
        )
    return sentences


def range_limit_warning(results: Results) -> str:
    """Name the hyperparameters for which a search ended at the top of its range, if any."""
    table = results.read("hyperparameters")
    at_top = table[table["value"] == table["high"]]["parameter"].unique()
    if len(at_top) == 0:
        return ""
    return (
        f"At least one search ended at the top of its range for {join_with_and(at_top)}, so the "
        "paper's ranges may hold the models back."
    )


def rec_areas(results: Results) -> str:
    """Give the range of the areas under the test rows' REC curves."""
    test = results.read("hybrids", part="test")
    largest = test.loc[test["rec_auc"].idxmax()]
    return (
        f"On the test rows the area runs from {fixed(test['rec_auc'].min(), 3)} to "
        f"{fixed(largest['rec_auc'], 3)}, which {model_label(largest['model'])} reaches."
    )


def searches(results: Results) -> list[str]:
    """Give each search's number of fits, its gap to the optimum if known, and its test RMSE."""
    sentences = []
    for _, row in results.read("search_summary").iterrows():
        gap_text = ""
        if pd.notna(row["gap"]):
            gap_text = (
                f" ends {fixed(100 * row['gap'], 1)}% above the true optimum, which it finds with "
                f"{percent(row['share_optimal'])} of the seeds, and"
            )
        sentences.append(
            f"In {round(row['fits']):,} fits, {model_label(row['model'])}{gap_text} chooses a "
            f"model with a test RMSE of {results.amount(row['rmse'])}."
        )
    return sentences


def cost(results: Results) -> str:
    """Name the models with the least and the most CPU time."""
    table = results.read("cost").sort_values("seconds")
    fast, slow = table.iloc[0], table.iloc[-1]
    return (
        f"{model_label(fast['model'])} is the cheapest, at {number(fast['seconds'], 2)} s, and "
        f"{model_label(slow['model'])} the dearest, at {number(slow['seconds'], 2)} s."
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
