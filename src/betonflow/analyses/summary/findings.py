"""The sentences of the summary page, in plain words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from betonflow.analyses.validation import findings as validation
from betonflow.models.catalog import model_info
from betonflow.reports.results import Results
from betonflow.reports.wording import amount, fixed, model_label, model_labels, on_protocol, percent

# A model is of no use if its intervals are this wide, relative to the spread of the data.
_USELESS_WIDTH_RATIO = 0.9
_HELD_OUT = {
    "random_rows": "other batches of its own mixes",
    "later_batches": "later batches of its own mixes",
    "new_groups": "mixes that it never saw",
    "new_sources": "papers or laboratories that it never saw",
}


def open_questions(results: Results) -> list[str]:
    """Repeat the questions about the table's columns that the user has not answered."""
    questions = [entry.question for entry in results.study.unconfirmed]
    advice = "Every result here rests on these assumptions. Settle them with “betonflow check”."
    return [*questions, advice] if questions else []


def recommended(results: Results) -> str:
    """Return the first saved model, unless another saved one is significantly more accurate."""
    first, *others = results.study.save
    return next(
        (model for model in _significantly_better(results, first) if model in others), first
    )


def _significant_wins(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs whose first model has a significantly lower RMSE, by Holm's p-value."""
    return pairs[(pairs["difference"] < 0) & (pairs["p_holm"] < 0.05)]


def _significantly_better(results: Results, model: str) -> list[str]:
    """Return the models that are significantly more accurate than `model`, the best first."""
    if not results.has_table("validation_pairs"):
        return []
    protocol = validation.headline_protocol(results)
    pairs = results.read("validation_pairs", protocol=protocol, other=model)
    return _significant_wins(pairs).sort_values("difference")["model"].tolist()


def recommendation(results: Results) -> str:
    """Say which saved model to use, or why not to rely on it, and how it compares with others."""
    model = recommended(results)
    headline = results.first_row("headline", model=model)
    saved = f"models/{model}.zip"
    if headline["r2"] > 0 and headline["width"] >= _USELESS_WIDTH_RATIO * headline["data_width"]:
        text = (
            f"{model_label(model)} is saved as {saved}, but is of no use "
            f"{on_protocol(headline['interval_protocol'])}: there its intervals are "
            f"{results.amount(headline['width'])} wide, and {percent(headline['level'])} of all "
            f"the tests lie within {results.amount(headline['data_width'])}."
        )
        if headline["interval_protocol"] == "new_sources" and model == "blend":
            text += " For another laboratory, adapt it with a few of its own tests first."
    elif headline["r2"] > 0:
        text = f"Use {model_label(model)}, saved as {saved}."
    else:
        text = (
            f"{model_label(model)} is saved as {saved}, but do not rely on it "
            f"{on_protocol(headline['protocol'])}: there it does no better than the mean of the "
            "data."
        )
    if results.has_table("validation_pairs"):
        text += f" {_comparison_with_others(results, model)}"
    savable = [name for name in _significantly_better(results, model) if model_info(name).savable]
    if savable:
        text += (
            f" To save {model_label(savable[0])} too, add {savable[0]} to the study's “save” key."
        )
    return text.strip()


def _comparison_with_others(results: Results, model: str) -> str:
    """Say how many of the other models this one beats significantly, and which beat it."""
    protocol = validation.headline_protocol(results)
    pairs = results.read("validation_pairs", protocol=protocol, model=model)
    if not len(pairs):
        return ""
    better = _significantly_better(results, model)
    rest = f"{model_labels(better)} did better" if better else "none did surely better"
    return (
        f"{on_protocol(protocol).capitalize()} it is surely more accurate than "
        f"{len(_significant_wins(pairs))} of the {len(pairs)} other models tried, and {rest}."
    )


def accuracy(model: str, scores: Mapping[str, Any], unit: str) -> str:
    """Describe a model's held-out error and its prediction intervals.

    `scores` is the model's row of the headline table, or the accuracy stored on its model card.
    """
    r2 = "" if pd.isna(scores["r2"]) else f", R² {fixed(scores['r2'], 2)}"
    at_named_age = ""
    if pd.notna(age := scores.get("named_age")):
        at_named_age = f" At {age:g} days alone, the RMSE is {amount(scores['named_rmse'], unit)}."
    return (
        f"On {_HELD_OUT[scores['protocol']]}, {model_label(model)} is off by "
        f"{amount(scores['mae'], unit)} on average (RMSE "
        f"{amount(scores['rmse'], unit)}{r2}).{at_named_age} " + validation.intervals(scores, unit)
    )


def cautions(results: Results) -> list[str]:
    """List the warnings that apply to the recommended model. Some entries may be empty."""
    model = recommended(results)
    headline = results.first_row("headline", model=model)
    counts = results.first_row("overview")
    sentences = []
    if "new_groups" not in results.folds:
        sentences.append(
            "The table cannot show the error on a new mix, so the model predicts only its own "
            "mixes. The effects of their ingredients are differences between those few mixes."
        )
    elif headline["protocol"] != "new_sources":
        reason = (
            "has too few sources to hold any out" if results.study.source else "names no source"
        )
        sentences.append(
            f"The study {reason}, so the error for another laboratory's materials is unknown, "
            "and may be much larger."
        )
    if headline["interval_protocol"] != headline["protocol"]:
        sentences.append(
            f"{int(counts['sources'])} sources are too few to calibrate on, so the intervals hold "
            "for new mixes from these sources, and may be too narrow for another."
        )
    if pd.notna(headline["coverage"]) and headline["coverage"] < headline["level"] - 0.03:
        sentences.append(
            f"The intervals covered only {percent(headline['coverage'])} of held-out rows."
        )
    if (
        headline["interval_protocol"] == "new_sources"
        and headline["coverage"] > headline["level"] + 0.05
    ):
        sentences.append(
            "The intervals are wider than they need be, which is the price of calibrating on few "
            "sources."
        )
    if results.has_table("validation"):
        sentences.append(validation.flagged_errors(results, model))
    if results.has_table("plausibility"):
        sentences += validation.implausible_predictions(results, [model])
    return sentences


def methods(results: Results) -> str:
    protocol = validation.headline_protocol(results)
    folds = results.folds[protocol][0]
    if protocol == "later_batches":
        scheme = (
            f"The later batches were cut into {folds} periods, and each batch was predicted from "
            "the results that were known before it was cast."
        )
    else:
        unit = {"random_rows": "batches", "new_groups": "mixes", "new_sources": "sources"}[protocol]
        scheme = (
            f"The {unit} were dealt into {folds} groups, and each group was predicted by a model "
            "that had learned everything from the others alone."
        )
    return (
        f"{scheme} The errors above are those. The saved model then learned from all the tests. "
        "The RMSE is the root of the mean squared error, and R² the share of the variation that "
        "is explained."
    )
