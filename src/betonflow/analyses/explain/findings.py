"""Sentences about the SHAP values, ICE curves and interactions."""

import numpy as np

from betonflow.analyses.summary.findings import recommended
from betonflow.explain.ice import MAX_PAIRED_INPUTS
from betonflow.explain.shap_values import MIN_CASES
from betonflow.reports.results import Results
from betonflow.reports.wording import join_with_and, model_label, model_labels, number, percent


def explained_model(results: Results) -> str:
    """Return the recommended model if it is explained, or else the first explained model."""
    model = recommended(results)
    explained = results.study.explained
    return model if model in explained else explained[0]


def main_inputs(results: Results, model: str) -> str:
    """Name the three inputs with the largest mean absolute SHAP value."""
    importances = results.read("shap_importance", model=model)
    top = importances.head(3)
    total = importances["mean_abs_shap"].sum()
    if total == 0:
        return f"The predictions of {model_label(model)} do not depend on any input."
    pairs = zip(top["feature"], top["mean_abs_shap"], strict=True)
    named = join_with_and(
        f"{results.variable_name(name)} ({results.amount(size)})" for name, size in pairs
    )
    share_text = ""
    if len(importances) > 3:
        share_text = f", which make up {percent(top['mean_abs_shap'].sum() / total)} of the total"
    rows = results.explanation(model, "shap")["id"].nunique()
    return (
        f"By mean absolute SHAP value over {rows:,} specimens, {model_label(model)} leans most on "
        f"{named}{share_text}."
    )


def effects(results: Results, model: str, count: int = 3) -> list[str]:
    """Describe the mean ICE curve of each of the `count` most important inputs."""
    ice = results.explanation(model, "ice")
    levels = {item.column: item.levels for item in results.study.inputs}
    sentences = []
    for feature in results.read("shap_importance", model=model)["feature"].head(count):
        curve = ice[ice["feature"] == feature].groupby("value")["predicted"].mean()
        if len(curve) < 2 or (curve_range := np.ptp(curve)) == 0:
            continue
        if names := levels[feature]:
            shape = (
                f"is {results.amount(curve_range)} higher for “{names[int(curve.idxmax())]}” than "
                f"for “{names[int(curve.idxmin())]}”"
            )
        else:
            shape = _describe_curve(results, feature, curve.index.to_numpy(), curve.to_numpy())
        sentences.append(f"{results.variable_name(feature)}: the mean prediction {shape}.")
    return sentences


def _describe_curve(results: Results, feature: str, x: np.ndarray, y: np.ndarray) -> str:
    """Say how far a curve rises or falls or, if it has no clear trend, where its extremes are."""

    def at(position: int | np.integer) -> str:
        return results.amount(x[position], feature)

    change = y[-1] - y[0]
    curve_range = np.ptp(y)
    if abs(change) < 0.7 * curve_range:
        return (
            f"varies by {results.amount(curve_range)}, highest near {at(y.argmax())} and lowest "
            f"near {at(y.argmin())}"
        )
    text = (
        f"{'rises' if change > 0 else 'falls'} by {results.amount(abs(change))} as the input goes "
        f"from {number(x[0])} to {at(-1)}"
    )
    nine_tenths = np.argmax((y - y[0]) / change >= 0.9)
    if x[nine_tenths] - x[0] < 0.5 * (x[-1] - x[0]):
        text += f", nine tenths of that by {at(nine_tenths)}"
    return text


def interaction(results: Results, model: str) -> str:
    """Name the two inputs that interact most, or say that none do."""
    pairs = results.explanation(model, "interactions")
    if len(pairs) == 0:
        return ""
    strongest = pairs.iloc[0]
    if (
        strongest["strength"]
        <= 1e-6 * results.first_row("shap_importance", model=model)["mean_abs_shap"]
    ):
        return "No two inputs interact: their effects add up."
    return (
        f"{results.variable_name(strongest['first'])} and "
        f"{results.variable_name(strongest['second'])} interact most: changing both differs from "
        f"the sum of changing each by {results.amount(strongest['strength'])} (RMS)."
    )


def model_agreement(results: Results) -> str:
    """Say whether the explained models agree on the most important input."""
    leaders = results.read("shap_importance").groupby("model", sort=False)["feature"].first()
    if len(leaders) == 1:
        return ""
    if leaders.nunique() == 1:
        return f"All {len(leaders)} models rank {results.variable_name(leaders.iloc[0])} first."
    clauses = [
        f"{results.variable_name(feature)} for {model_labels(models.index)}"
        for feature, models in leaders.groupby(leaders, sort=False)
    ]
    return f"The models differ on the leading input: {'; '.join(clauses)}."


def methods(results: Results) -> str:
    settings = results.first_row("shap_settings")
    how = "exact" if settings["method"] == "exact" else f"sampled ({settings['method']})"
    text = (
        f"SHAP values are interventional and {how}, computed with the shap library for the "
        f"original inputs. Test rows, topped up to {MIN_CASES} with training rows where they "
        "are fewer, are explained against seeded training rows from across the range of "
        "predictions; the sizes are in the table above. Extra Trees and CatBoost are the fits of "
        "the tuned-ensembles split; other models are those of the residual-fusion split. An ICE "
        "curve varies one input of one training row over the tested range. Interaction is the "
        "RMS second difference when two inputs of a row take another row's values."
    )
    if len(results.study.inputs) > MAX_PAIRED_INPUTS:
        text += f" It is measured among the {MAX_PAIRED_INPUTS} inputs with the largest effect."
    return text
