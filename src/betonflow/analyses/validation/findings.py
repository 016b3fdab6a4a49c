"""Sentences about the models' accuracy on held-out mixes and sources."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from betonflow.evaluation.applicability import FAR_QUANTILE
from betonflow.evaluation.held_out import strictest
from betonflow.models.catalog import model_info, validated_models
from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import (
    amount,
    join_with_and,
    model_label,
    model_labels,
    number,
    on_protocol,
    percent,
)


def headline_protocol(results: Results) -> str:
    """Return the strictest validation protocol that the study has."""
    return strictest(list(results.folds))


def protocols(results: Results) -> list[str]:
    """Give the lowest and the highest RMSE under each protocol."""
    sentences = []
    for protocol, rows in results.read("validation").groupby("protocol", sort=False):
        best, worst = rows.loc[rows["rmse"].idxmin()], rows.loc[rows["rmse"].idxmax()]
        text = (
            f"{on_protocol(protocol).capitalize()}, RMSE is {results.amount(best['rmse'])} for "
            f"{model_label(best['model'])}"
        )
        if len(rows) > 1:
            text += f" and up to {results.amount(worst['rmse'])} for {model_label(worst['model'])}"
        sentences.append(f"{text}.")
    return sentences


def random_split_optimism(results: Results) -> str:
    """Name the model whose RMSE a random split understates most.

    Return "" if no model's RMSE is at least 10% higher under the strictest protocol.
    """
    strict = headline_protocol(results)
    rmse = results.read("validation").pivot(index="model", columns="protocol", values="rmse")
    model = (rmse[strict] / rmse["random_rows"]).idxmax()
    random_rmse, strict_rmse = rmse.loc[model, ["random_rows", strict]]
    if strict_rmse < 1.1 * random_rmse:
        return ""
    return (
        f"Random splits flatter. The RMSE of {model_label(model)} is {results.amount(random_rmse)} "
        f"on random rows but {results.amount(strict_rmse)} {on_protocol(strict)}."
    )


def comparison_with_others(results: Results, model: str) -> str:
    """Say which models this one beats, ties with and loses to under the strictest protocol."""
    strict = headline_protocol(results)
    pairs = results.read("validation_pairs", protocol=strict, model=model)
    phrases = {
        "better": "is more accurate than",
        "inconclusive": "cannot be told apart from",
        "worse": "is less accurate than",
    }
    clauses = [
        f"{phrase} {model_labels(others)}."
        for verdict, phrase in phrases.items()
        if len(others := pairs[pairs["verdict"] == verdict]["other"])
    ]
    if not clauses:
        return ""
    not_significant = pairs[(pairs["verdict"] != "inconclusive") & (pairs["p_holm"] >= 0.05)][
        "other"
    ]
    caveat = (
        f" Allowing for the number of pairs, the difference from {model_labels(not_significant)} "
        "may be chance."
        if len(not_significant)
        else ""
    )
    return (
        f"{on_protocol(strict).capitalize()}, {model_label(model)} {' It '.join(clauses)}{caveat}"
    )


def intervals(scores: Mapping[str, Any], unit: str) -> str:
    """Describe the coverage and width of a model's prediction intervals.

    `scores` is the model's row of the headline table, or the accuracy stored on its model card.
    """
    name = f"Its {100 * scores['level']:g}% intervals"
    where = on_protocol(scores["interval_protocol"])
    if pd.isna(scores["coverage"]):
        return (
            f"{name} are calibrated {where}; there are too few to measure their coverage as well."
        )
    text = (
        f"{name} held {percent(scores['coverage'])} of the measurements {where}, and are "
        f"{amount(scores['width'], unit)} wide on average."
    )
    if pd.notna(scores.get("known_coverage")) and scores["interval_protocol"] == "new_sources":
        text += (
            f" For a new mix from a known source they held {percent(scores['known_coverage'])}, "
            f"and are {amount(scores['known_width'], unit)} wide."
        )
    if pd.notna(scores.get("batch_coverage")) and scores["batch_protocol"] != scores["protocol"]:
        text += (
            f" For the next batch of a known mix they held {percent(scores['batch_coverage'])}, "
            f"and are {amount(scores['batch_width'], unit)} wide."
        )
    return text


def coverage_by_third(results: Results, model: str) -> str:
    """Give the intervals' coverage and width for low, middle and high predictions."""
    protocol = results.first_row("headline", model=model)["interval_protocol"]
    rows = results.read("coverage", model=model, protocol=protocol).dropna(subset="coverage")
    if len(rows) < 3:
        return ""
    return (
        f"From the lowest third of the predictions to the highest, they cover "
        f"{join_with_and(map(percent, rows['coverage']))}, with widths of "
        f"{join_with_and(map(number, rows['width']))} {results.study.target.unit}"
    ).strip() + "."


def flag_rule() -> str:
    """Say when a case is flagged as being outside the tested data."""
    return (
        "A case is flagged when an input is outside its tested range or has a level that was never "
        f"tested, or when it is farther from every tested mix than {percent(FAR_QUANTILE)} of "
        "those are from their own nearest neighbour."
    )


def flagged_errors(results: Results, model: str) -> str:
    """Compare the RMSE of held-out rows that would have had a warning with that of the rest."""
    strict = headline_protocol(results)
    rows = results.read("applicability", model=model, protocol=strict).dropna(subset="rmse")
    flagged = rows[rows["flag"] != "not flagged"]
    unflagged = rows[rows["flag"] == "not flagged"]
    if len(flagged) == 0 or len(unflagged) == 0:
        return (
            f"{on_protocol(strict).capitalize()}, {'every' if len(flagged) else 'no'} row would "
            "have had a warning."
        )
    share = flagged["share"].sum()
    rmse = ((flagged["rmse"] ** 2 * flagged["share"]).sum() / share) ** 0.5
    return (
        f"{on_protocol(strict).capitalize()}, {percent(share)} of rows would have had a warning "
        f"that they are outside the tested data. The RMSE of {model_label(model)} is "
        f"{results.amount(rmse)} for those and {results.amount(unflagged['rmse'].iloc[0])} for the "
        "rest."
    )


def implausible_predictions(results: Results, models: Sequence[str] = ()) -> list[str]:
    """List the physically implausible behaviour of `models`, which by default are all models."""
    rows = results.read("plausibility")
    sentences = []
    full, half = (results.amount(rows["threshold"].iloc[0] / share) for share in (1, 2))
    rows = rows[rows["model"].isin(models)] if models else rows
    faults = {
        "share_losing_strength": f"losing over {full} as they age",
        "share_gaining_with_water": f"gaining over {half} as water is added",
        "share_losing_with_cement": f"losing over {half} with 15% more cement",
    }
    for column, fault in faults.items():
        pairs = zip(rows["model"], rows[column], strict=True)
        if shares := [
            f"{percent(share)} of mixes for {model_label(model)}"
            for model, share in pairs
            if share >= 0.01
        ]:
            sentences.append(f"Some mixes are predicted as {fault}: {join_with_and(shares)}.")
    if results.study.target.strength and len(negative := rows[rows["min_prediction"] < 0]):
        sentences.append(
            f"Negative strengths are predicted by {model_labels(negative['model'])}, down to "
            f"{results.amount(negative['min_prediction'].min())}."
        )
    return sentences


def plausible_models(results: Results) -> str:
    """Name the models that predict no negative strength and no marked loss with age."""
    rows = results.read("plausibility")
    rows = rows[(rows["mixes"] > 0) | (not results.study.age)]
    sound = rows[(rows["share_losing_strength"].fillna(0) == 0) & (rows["min_prediction"] >= 0)]
    if len(sound) == 0 or not results.study.target.strength:
        return ""
    limit = results.amount(rows["threshold"].iloc[0])
    ageing = f" and no mix that loses over {limit} with age" if results.study.age else ""
    return f"No negative strength{ageing}: {model_labels(sound['model'])}."


def updating(results: Results) -> list[str]:
    """Say how the RMSE changes once the blend is given an early result or a few local mixes."""
    others = {"Straight line": "a straight line", "Rescaled": "rescaling by the mean ratio"}
    sentences = []
    for given, rows in results.read("updating").groupby("given", sort=False):
        rmse = dict(zip(rows["method"], map(results.amount, rows["rmse"]), strict=True))
        alternatives = "".join(
            f"; {name} gives {rmse[key]}" for key, name in others.items() if key in rmse
        )
        sentences.append(
            f"{given}. The RMSE goes from {rmse['Mix alone']} to {rmse['Updated']}{alternatives}."
        )
    return sentences


def methods(results: Results) -> str:
    budget = results.preset.validation_swarm
    study = results.study
    names = (
        validated_models(study, results.preset) if results.has_table("validation") else study.save
    )
    models = [model_info(name) for name in names]
    schemes = []
    for protocol, (folds, repeats) in results.folds.items():
        repeated = f" drawn {repeats} times" if repeats > 1 else ""
        schemes.append(f"{folds} folds{repeated} {on_protocol(protocol)}")
    swarms = ""
    if any(model.search for model in models):
        swarms = (
            f" GO and NG have {budget.population} agents for "
            f"{counted(budget.iterations, 'iteration')} there."
        )
    in_time = (
        "On later batches, each model is trained on the results that were known at the start of a "
        "period. Blend alone then follows the plant's level, from each week's new results. "
    ) * ("later_batches" in results.folds)
    return (
        f"Every model is cross-validated on the same folds: {join_with_and(schemes)}. {in_time}"
        "Scores pool the held-out predictions. "
        "Scaling, imputing, tuning and interval calibration use only each fold's "
        f"training rows, with inner folds grouped like the outer ones.{swarms} Intervals are "
        "conformal, with a sample size that counts groups, not rows. Their width follows the "
        "prediction and, for Blend, its own uncertainty. A saved model is refitted on all rows and "
        "calibrated on its held-out errors."
    ) + "".join(f" {model.caveat}" for model in models if model.caveat)
