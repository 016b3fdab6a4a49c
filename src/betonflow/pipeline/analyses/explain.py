"""SHAP and ICE."""

from collections.abc import Iterator

from betonflow.models.catalog import MODELS
from betonflow.pipeline.plan import Plan
from betonflow.pipeline.products import Needs, Product, figure, table

# name: (function, the stored values that it reads, caption)
FIGURES = {
    "shap_bars": ("shap:bars", ["shap"], "mean absolute SHAP value of each input."),
    "shap_beeswarm": ("shap:beeswarm", ["shap"], "every explained specimen's SHAP values."),
    "shap_waterfall": (
        "shap:waterfall",
        ["shap"],
        "from the background's mean to one specimen's prediction.",
    ),
    "shap_decision": (
        "shap:decision",
        ["shap"],
        "each specimen's path from the background's mean to its prediction.",
    ),
    "shap_dependence": (
        "effects:dependence",
        ["shap", "interactions"],
        "SHAP value against each input, coloured by the input that it interacts with most.",
    ),
    "ice": (
        "effects:ice",
        ["ice"],
        "individual conditional expectation (ICE) curves of training rows, and their mean.",
    ),
    "pair": ("effects:pair", ["pair"], "partial dependence on the two inputs that interact most."),
}


def explanation(model: str, kind: str) -> str:
    return f"explanations/{model}/{kind}.csv"


def explain(plan: Plan) -> Iterator[Product]:
    models = list(plan.study.explain)
    needs: Needs = {"values": [explanation(model, "shap") for model in models]}
    yield table(
        "shap_importance",
        "Mean absolute and mean signed SHAP value of each input.",
        "tables.explanations:shap_importance",
        needs,
        models=models,
    )
    yield table(
        "shap_settings",
        "Rows explained, training rows in the background, and their mean prediction.",
        "tables.explanations:shap_settings",
        needs,
        models=models,
    )
    for model in models:
        for name, (function, kinds, caption) in FIGURES.items():
            if name != "pair" or len(plan.study.inputs) > 1:
                yield figure(
                    f"{name}_{model}",
                    f"{MODELS[model].label}: {caption}",
                    function,
                    {kind: explanation(model, kind) for kind in kinds},
                    model=model,
                )
