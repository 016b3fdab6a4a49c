"""Tables that summarise the stored SHAP values."""

from collections.abc import Sequence

import pandas as pd


def shap_importance(values: Sequence[pd.DataFrame], models: list[str]) -> pd.DataFrame:
    """Rank each model's inputs by mean absolute SHAP value.

    This is Table 7 of the compressive-strength paper.
    """
    tables = []
    for model, table in zip(models, values, strict=True):
        by_feature = table.assign(size=table["shap"].abs()).groupby("feature", sort=False)
        summary = by_feature.agg(mean_abs_shap=("size", "mean"), mean_shap=("shap", "mean"))
        summary = summary.sort_values("mean_abs_shap", ascending=False, kind="stable")
        tables.append(summary.reset_index().assign(model=model))
    return pd.concat(tables)[["model", "feature", "mean_abs_shap", "mean_shap"]]


def shap_settings(values: Sequence[pd.DataFrame], models: list[str]) -> pd.DataFrame:
    """Return how each model's SHAP values were computed: sample sizes, method and base value."""
    records = []
    for model, table in zip(models, values, strict=True):
        first = table.iloc[0]
        permutations = table["permutations"].iloc[0]
        records.append(
            {"model": model, "rows": table["id"].nunique()}
            | {"test_rows": table[table["part"] == "test"]["id"].nunique()}
            | {"background": first["background"]}
            | {"method": f"{permutations} permutations, both ways" if permutations else "exact"}
            | {"base": first["base"]}
        )
    return pd.DataFrame(records)
