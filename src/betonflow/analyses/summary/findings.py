"""The answer, in plain words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from betonflow.analyses.validation import findings as validation
from betonflow.models.catalog import model_info
from betonflow.reports.results import Results
from betonflow.reports.wording import amount, fixed, label, labels, on, percent

_AS_WIDE = 0.9


def recommended(results: Results) -> str:
    """The first saved model, unless another saved one is surely more accurate."""
    first, *others = results.study.save
    return next((model for model in _surely_better(results, first) if model in others), first)


def _sure(pairs: pd.DataFrame) -> pd.DataFrame:
    """Those whose first model is better, allowing for the number of pairs."""
    return pairs[(pairs["difference"] < 0) & (pairs["p_holm"] < 0.05)]


def _surely_better(results: Results, model: str) -> list[str]:
    """The most accurate first."""
    if not results.has("validation_pairs"):
        return []
    protocol = validation.headline_protocol(results)
    pairs = results.read("validation_pairs", protocol=protocol, other=model)
    return _sure(pairs).sort_values("difference")["model"].tolist()


def choice(results: Results) -> str:
    model = recommended(results)
    line, saved = results.line("headline", model=model), f"models/{model}.zip"
    if line["r2"] > 0 and line["width"] >= _AS_WIDE * line["data_width"]:
        text = (
            f"{label(model)} is saved as {saved}, but is of no use "
            f"{on(line['interval_protocol'])}: there its intervals are "
            f"{results.amount(line['width'])} wide, and {percent(line['level'])} of all the tests "
            f"lie within {results.amount(line['data_width'])}."
        )
        if line["interval_protocol"] == "new_sources" and model == "blend":
            text += " For another laboratory, adapt it with a few of its own tests first."
    elif line["r2"] > 0:
        text = f"Use {label(model)}, saved as {saved}."
    else:
        text = (
            f"{label(model)} is saved as {saved}, but do not rely on it {on(line['protocol'])}: "
            "there it does no better than the mean of the data."
        )
    if results.has("validation_pairs"):
        text += f" {_standing(results, model)}"
    for better in [name for name in _surely_better(results, model) if model_info(name).savable][:1]:
        text += f" To save {label(better)} too, add {better} to the study's “save” key."
    return text.strip()


def _standing(results: Results, model: str) -> str:
    protocol = validation.headline_protocol(results)
    pairs = results.read("validation_pairs", protocol=protocol, model=model)
    if not len(pairs):
        return ""
    better = _surely_better(results, model)
    rest = f"{labels(better)} did better" if better else "none did surely better"
    return (
        f"{on(protocol).capitalize()} it is surely more accurate than "
        f"{len(_sure(pairs))} of the {len(pairs)} other models tried, and {rest}."
    )


def accuracy(model: str, line: Mapping[str, Any], unit: str) -> str:
    """`line` is the model's in the headline table, or the accuracy on its card."""
    unseen = "papers or laboratories" if line["protocol"] == "new_sources" else "mixes"
    r2 = "" if pd.isna(line["r2"]) else f", R² {fixed(line['r2'], 2)}"
    named = ""
    if pd.notna(age := line.get("named_age")):
        named = f" At {age:g} days alone, the RMSE is {amount(line['named_rmse'], unit)}."
    return (
        f"On {unseen} that it never saw, {label(model)} is off by {amount(line['mae'], unit)} on "
        f"average (RMSE {amount(line['rmse'], unit)}{r2}).{named} "
        + validation.intervals(line, unit)
    )


def cautions(results: Results) -> list[str]:
    model = recommended(results)
    line, counts = results.line("headline", model=model), results.line("overview")
    sentences = []
    if line["protocol"] != "new_sources":
        reason = (
            "has too few sources to hold any out" if results.study.source else "names no source"
        )
        sentences.append(
            f"The study {reason}, so the error for another laboratory's materials is unknown, "
            "and may be much larger."
        )
    if line["interval_protocol"] != line["protocol"]:
        sentences.append(
            f"{int(counts['sources'])} sources are too few to calibrate on, so the intervals hold "
            "for new mixes from these sources, and may be too narrow for another."
        )
    if pd.notna(line["coverage"]) and line["coverage"] < line["level"] - 0.03:
        sentences.append(
            f"The intervals covered only {percent(line['coverage'])} of held-out rows."
        )
    if line["interval_protocol"] == "new_sources" and line["coverage"] > line["level"] + 0.05:
        sentences.append(
            "The intervals are wider than they need be, which is the price of calibrating on few "
            "sources."
        )
    if results.has("validation"):
        sentences += [validation.flags(results, model), *validation.implausible(results, [model])]
    return sentences


def methods(results: Results) -> str:
    protocol = validation.headline_protocol(results)
    unseen = "sources" if protocol == "new_sources" else "mixes"
    return (
        f"The {unseen} were dealt into {results.folds[protocol][0]} groups, and each group was "
        "predicted by a model that had learned everything from the others alone. The errors above "
        "are those. The saved model then learned from all the tests. The RMSE is the root of the "
        "mean squared error, and R² the share of the variation that is explained."
    )
