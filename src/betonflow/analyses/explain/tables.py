"""Summaries of stored SHAP values and interactions."""

from collections.abc import Sequence

import pandas as pd


def shap_importance(values: Sequence[pd.DataFrame], models: list[str]) -> pd.DataFrame:
    """Table 7 of the compressive-strength paper, each model's inputs in order of importance."""
    tables = []
    for model, table in zip(models, values, strict=True):
        means = table.assign(size=table["shap"].abs()).groupby("feature", sort=False)
        summary = means.agg(mean_abs_shap=("size", "mean"), mean_shap=("shap", "mean"))
        summary = summary.sort_values("mean_abs_shap", ascending=False, kind="stable")
        tables.append(summary.reset_index().assign(model=model))
    return pd.concat(tables)[["model", "feature", "mean_abs_shap", "mean_shap"]]


def shap_settings(values: Sequence[pd.DataFrame], models: list[str]) -> pd.DataFrame:
    lines = []
    for model, table in zip(models, values, strict=True):
        first, count = table.iloc[0], table["permutations"].iloc[0]
        lines.append(
            {"model": model, "rows": table["id"].nunique()}
            | {"test_rows": table[table["part"] == "test"]["id"].nunique()}
            | {"background": first["background"]}
            | {"method": f"{count} permutations, both ways" if count else "exact"}
            | {"base": first["base"]}
        )
    return pd.DataFrame(lines)
