"""Findings about the tuned tree ensembles."""

from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, label, number, percent, series

_LEARNERS = ("extra_trees", "catboost")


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
    for learner in _LEARNERS:
        tuned = rmse[[f"{learner}_go", f"{learner}_ng"]]
        beaten = int((tuned < rmse[learner]).sum())
        outcome = ["Neither search improves", "One search improves", "Both searches improve"][
            beaten
        ]
        sentences.append(
            f"{label(learner)} scores {results.amount(rmse[learner])} untuned, "
            f"{number(tuned.iloc[0])} after GO and {number(tuned.iloc[1])} after NG. "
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


def against_random(results: Results) -> list[str]:
    sentences = []
    for model, lines in results.read("searches").groupby("model", sort=False):
        if lines["random_cv_rmse"].isna().any():
            sentences.append(f"{label(model)} made more distinct fits than the random search did.")
        elif not model.endswith("_random"):
            own, control = lines["cv_rmse"].mean(), lines["random_cv_rmse"].mean()
            way = "lower than" if own < control else "higher than"
            gap = (
                "about the same as"
                if abs(own - control) <= 0.005 * control
                else f"{percent(abs(own / control - 1))} {way}"
            )
            sentences.append(
                f"{label(model)} reaches a 3-fold RMSE of {results.amount(own)} in "
                f"{round(lines['fits'].mean()):,} distinct fits: {gap} random search with as many."
            )
    return sentences


def cost(results: Results) -> str:
    lines = results.read("cost").sort_values("seconds")
    fast, slow = lines.iloc[0], lines.iloc[-1]
    return (
        f"{label(fast['model'])} is the cheapest, at {number(fast['seconds'], 2)} s, and "
        f"{label(slow['model'])} the dearest, at {number(slow['seconds'], 2)} s."
    )
