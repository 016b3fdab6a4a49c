"""Findings from SHAP and ICE."""

import numpy as np

from betonflow.analyses.summary.findings import recommended
from betonflow.explain.ice import MAX_PAIRED_INPUTS
from betonflow.explain.shap_values import FEWEST_CASES
from betonflow.reports.results import Results
from betonflow.reports.wording import label, labels, number, percent, series


def explained_model(results: Results) -> str:
    """The recommended model if it is explained, or else the first that is."""
    model, explained = recommended(results), results.study.explained
    return model if model in explained else explained[0]


def drivers(results: Results, model: str) -> str:
    lines = results.read("shap_importance", model=model)
    top, total = lines.head(3), lines["mean_abs_shap"].sum()
    if total == 0:
        return f"The predictions of {label(model)} do not depend on any input."
    pairs = zip(top["feature"], top["mean_abs_shap"], strict=True)
    named = series(f"{results.called(name)} ({results.amount(size)})" for name, size in pairs)
    rest = f", which make up {percent(top['mean_abs_shap'].sum() / total)} of the total"
    rows = results.explanation(model, "shap")["id"].nunique()
    return (
        f"By mean absolute SHAP value over {rows:,} specimens, {label(model)} leans most on "
        f"{named}{rest * (len(lines) > 3)}."
    )


def effects(results: Results, model: str, count: int = 3) -> list[str]:
    """The shape of the mean ICE curve of each leading input."""
    ice = results.explanation(model, "ice")
    levels = {item.column: item.levels for item in results.study.inputs}
    sentences = []
    for feature in results.read("shap_importance", model=model)["feature"].head(count):
        curve = ice[ice["feature"] == feature].groupby("value")["predicted"].mean()
        if len(curve) < 2 or (swing := np.ptp(curve)) == 0:
            continue
        if names := levels[feature]:
            shape = (
                f"is {results.amount(swing)} higher for “{names[int(curve.idxmax())]}” than for "
                f"“{names[int(curve.idxmin())]}”"
            )
        else:
            shape = _shape(results, feature, curve.index.to_numpy(), curve.to_numpy())
        sentences.append(f"{results.called(feature)}: the mean prediction {shape}.")
    return sentences


def _shape(results: Results, feature: str, x: np.ndarray, y: np.ndarray) -> str:
    def at(position: int | np.integer) -> str:
        return results.amount(x[position], feature)

    change, swing = y[-1] - y[0], np.ptp(y)
    if abs(change) < 0.7 * swing:
        return (
            f"varies by {results.amount(swing)}, highest near {at(y.argmax())} and lowest near "
            f"{at(y.argmin())}"
        )
    text = (
        f"{'rises' if change > 0 else 'falls'} by {results.amount(abs(change))} as the input goes "
        f"from {number(x[0])} to {at(-1)}"
    )
    mostly = np.argmax((y - y[0]) / change >= 0.9)
    early = x[mostly] - x[0] < 0.5 * (x[-1] - x[0])
    return text + f", nine tenths of that by {at(mostly)}" * bool(early)


def interaction(results: Results, model: str) -> str:
    lines = results.explanation(model, "interactions")
    if len(lines) == 0:
        return ""
    line = lines.iloc[0]
    if line["strength"] <= 1e-6 * results.line("shap_importance", model=model)["mean_abs_shap"]:
        return "No two inputs interact: their effects add up."
    return (
        f"{results.called(line['first'])} and {results.called(line['second'])} interact most: "
        "changing both differs from the sum of changing each by "
        f"{results.amount(line['strength'])} (RMS)."
    )


def agreement(results: Results) -> str:
    leaders = results.read("shap_importance").groupby("model", sort=False)["feature"].first()
    if len(leaders) == 1:
        return ""
    if leaders.nunique() == 1:
        return f"All {len(leaders)} models rank {results.called(leaders.iloc[0])} first."
    camps = [
        f"{results.called(feature)} for {labels(models.index)}"
        for feature, models in leaders.groupby(leaders, sort=False)
    ]
    return f"The models differ on the leading input: {'; '.join(camps)}."


def methods(results: Results) -> str:
    line = results.line("shap_settings")
    how = "exact" if line["method"] == "exact" else f"sampled ({line['method']})"
    capped = f" It is measured among the {MAX_PAIRED_INPUTS} inputs with the largest effect."
    return (
        f"SHAP values are interventional and {how}, computed with the shap library for the "
        f"original inputs. Test rows, topped up to {FEWEST_CASES} with training rows where they "
        "are fewer, are explained against seeded training rows from across the range of "
        "predictions; the sizes are in the table above. Extra Trees and CatBoost are the fits of "
        "the tuned-ensembles split; other models are those of the residual-fusion split. An ICE "
        "curve varies one input of one training row over the tested range. Interaction is the "
        "RMS second difference when two inputs of a row take another row's values."
    ) + capped * (len(results.study.inputs) > MAX_PAIRED_INPUTS)
