"""Findings about accuracy on what a model never saw."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from betonflow.evaluation.applicability import FAR_QUANTILE
from betonflow.evaluation.held_out import strictest
from betonflow.models.catalog import model_info, validated_models
from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import amount, label, labels, number, on, percent, series


def headline_protocol(results: Results) -> str:
    return strictest(list(results.folds))


def protocols(results: Results) -> list[str]:
    sentences = []
    for protocol, lines in results.read("validation").groupby("protocol", sort=False):
        best, worst = lines.loc[lines["rmse"].idxmin()], lines.loc[lines["rmse"].idxmax()]
        text = (
            f"{on(protocol).capitalize()}, RMSE is {results.amount(best['rmse'])} for "
            f"{label(best['model'])}"
        )
        rest = f" and up to {results.amount(worst['rmse'])} for {label(worst['model'])}"
        sentences.append(text + rest * (len(lines) > 1) + ".")
    return sentences


def optimism(results: Results) -> str:
    """The model that a random split flatters most."""
    strict = headline_protocol(results)
    rmse = results.read("validation").pivot(index="model", columns="protocol", values="rmse")
    model = (rmse[strict] / rmse["random_rows"]).idxmax()
    lenient, honest = rmse.loc[model, ["random_rows", strict]]
    if honest < 1.1 * lenient:
        return ""
    return (
        f"Random splits flatter. The RMSE of {label(model)} is {results.amount(lenient)} on random "
        f"rows but {results.amount(honest)} {on(strict)}."
    )


def standing(results: Results, model: str) -> str:
    """Which models this one is surely better or worse than, under the strictest protocol."""
    strict = headline_protocol(results)
    pairs = results.read("validation_pairs", protocol=strict, model=model)
    phrases = {
        "better": "is more accurate than",
        "inconclusive": "cannot be told apart from",
        "worse": "is less accurate than",
    }
    clauses = [
        f"{phrase} {labels(others)}."
        for verdict, phrase in phrases.items()
        if len(others := pairs[pairs["verdict"] == verdict]["other"])
    ]
    if not clauses:
        return ""
    unsure = pairs[(pairs["verdict"] != "inconclusive") & (pairs["p_holm"] >= 0.05)]["other"]
    doubt = (
        f" Allowing for the number of pairs, the difference from {labels(unsure)} may be chance."
        if len(unsure)
        else ""
    )
    return f"{on(strict).capitalize()}, {label(model)} {' It '.join(clauses)}{doubt}"


def intervals(line: Mapping[str, Any], unit: str) -> str:
    """`line` is a model's in the headline table, or the accuracy on its card."""
    name, where = f"Its {100 * line['level']:g}% intervals", on(line["interval_protocol"])
    if pd.isna(line["coverage"]):
        return (
            f"{name} are calibrated {where}; there are too few to measure their coverage as well."
        )
    text = (
        f"{name} held {percent(line['coverage'])} of the measurements {where}, and are "
        f"{amount(line['width'], unit)} wide on average."
    )
    if pd.notna(line.get("known_coverage")) and line["interval_protocol"] == "new_sources":
        text += (
            f" For a new mix from a known source they held {percent(line['known_coverage'])}, and "
            f"are {amount(line['known_width'], unit)} wide."
        )
    return text


def thirds(results: Results, model: str) -> str:
    protocol = results.line("headline", model=model)["interval_protocol"]
    lines = results.read("coverage", model=model, protocol=protocol).dropna(subset="coverage")
    if len(lines) < 3:
        return ""
    return (
        f"From the lowest third of the predictions to the highest, they cover "
        f"{series(map(percent, lines['coverage']))}, with widths of "
        f"{series(map(number, lines['width']))} {results.study.target.unit}"
    ).strip() + "."


def flag_rule() -> str:
    return (
        "A case is flagged when an input is outside its tested range or has a level that was never "
        f"tested, or when it is farther from every tested mix than {percent(FAR_QUANTILE)} of "
        "those are from their own nearest neighbour."
    )


def flags(results: Results, model: str) -> str:
    strict = headline_protocol(results)
    lines = results.read("applicability", model=model, protocol=strict).dropna(subset="rmse")
    flagged, plain = lines[lines["flag"] != "not flagged"], lines[lines["flag"] == "not flagged"]
    if len(flagged) == 0 or len(plain) == 0:
        return (
            f"{on(strict).capitalize()}, {'every' if len(flagged) else 'no'} row would have had a "
            "warning."
        )
    share = flagged["share"].sum()
    rmse = ((flagged["rmse"] ** 2 * flagged["share"]).sum() / share) ** 0.5
    return (
        f"{on(strict).capitalize()}, {percent(share)} of rows would have had a warning that they "
        f"are outside the tested data. The RMSE of {label(model)} is {results.amount(rmse)} for "
        f"those and {results.amount(plain['rmse'].iloc[0])} for the rest."
    )


def implausible(results: Results, models: Sequence[str] = ()) -> list[str]:
    """Of these models, or of all."""
    lines, sentences = results.read("plausibility"), []
    full, half = (results.amount(lines["threshold"].iloc[0] / k) for k in (1, 2))
    lines = lines[lines["model"].isin(models)] if models else lines
    faults = {
        "share_losing_strength": f"losing over {full} as they age",
        "share_gaining_with_water": f"gaining over {half} as water is added",
        "share_losing_with_cement": f"losing over {half} with 15% more cement",
    }
    for column, fault in faults.items():
        pairs = zip(lines["model"], lines[column], strict=True)
        if shares := [
            f"{percent(k)} of mixes for {label(model)}" for model, k in pairs if k >= 0.01
        ]:
            sentences.append(f"Some mixes are predicted as {fault}: {series(shares)}.")
    if results.study.target.strength and len(negative := lines[lines["min_prediction"] < 0]):
        sentences.append(
            f"Negative strengths are predicted by {labels(negative['model'])}, down to "
            f"{results.amount(negative['min_prediction'].min())}."
        )
    return sentences


def plausible(results: Results) -> str:
    lines = results.read("plausibility")
    lines = lines[(lines["mixes"] > 0) | (not results.study.age)]
    sound = lines[(lines["share_losing_strength"].fillna(0) == 0) & (lines["min_prediction"] >= 0)]
    if len(sound) == 0 or not results.study.target.strength:
        return ""
    limit = results.amount(lines["threshold"].iloc[0])
    ageing = f" and no mix that loses over {limit} with age" * bool(results.study.age)
    return f"No negative strength{ageing}: {labels(sound['model'])}."


def updating(results: Results) -> list[str]:
    others = {"Straight line": "a straight line", "Rescaled": "rescaling by the mean ratio"}
    sentences = []
    for given, lines in results.read("updating").groupby("given", sort=False):
        rmse = dict(zip(lines["method"], map(results.amount, lines["rmse"]), strict=True))
        beside = "".join(
            f"; {name} gives {rmse[key]}" for key, name in others.items() if key in rmse
        )
        sentences.append(
            f"{given}. The RMSE goes from {rmse['Mix alone']} to {rmse['Updated']}{beside}."
        )
    return sentences


def methods(results: Results) -> str:
    budget, study = results.preset.validation_swarm, results.study
    names = validated_models(study, results.preset) if results.has("validation") else study.save
    models = [model_info(name) for name in names]
    schemes = series(
        f"{folds} folds{f' drawn {repeats} times' * (repeats > 1)} {on(protocol)}"
        for protocol, (folds, repeats) in results.folds.items()
    )
    swarms = (
        f" GO and NG have {budget.population} agents for "
        f"{counted(budget.iterations, 'iteration')} there."
    ) * any(model.search for model in models)
    return (
        f"Every model is cross-validated on the same folds: {schemes}. Scores pool the held-out "
        "predictions. Scaling, imputing, tuning and interval calibration use only each fold's "
        f"training rows, with inner folds grouped like the outer ones.{swarms} Intervals are "
        "conformal, with a sample size that counts groups, not rows. Their width follows the "
        "prediction and, for Blend, its own uncertainty. A saved model is refitted on all rows and "
        "calibrated on its held-out errors."
    ) + "".join(f" {model.caveat}" for model in models if model.caveat)
