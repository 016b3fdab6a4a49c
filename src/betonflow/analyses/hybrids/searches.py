"""Comparing GO, NG and random search over repeated seeds.

`curves` holds each search's best score so far, and `chosen` the test predictions of the model that
it chose. Each has one table for each learner.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.evaluation.comparison import difference_over_seeds_and_rows, holm, paired_difference
from betonflow.evaluation.metrics import scores
from betonflow.models.catalog import LEARNERS, model_info, tuned

RIVALS = {"go": "GO", "random": "random search"}
_QUARTILES = {"low": 0.25, "gap": 0.5, "high": 0.75}


def by_seed(curves: Sequence[pd.DataFrame], chosen: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return each search's result, and what random search had reached after as many fits."""
    searches, tests = (
        pd.concat(part).groupby(["model", "seed"], sort=False) for part in (curves, chosen)
    )
    records = []
    for (model, seed), curve in searches:
        final = curve.iloc[-1]
        test = tests.get_group((model, seed))
        control = searches.get_group((tuned(str(model_info(model).learner), "random"), seed))
        reached = control["best"][control["fits"] <= final["fits"]].min()
        records.append(
            {
                "model": model,
                "seed": seed,
                **final[["evaluations", "fits"]],
                "cv_rmse": final["best"],
            }
            | {"random_cv_rmse": reached if control["fits"].max() >= final["fits"] else np.nan}
            | scores(test["measured"], test["predicted"], ["rmse"])
            | {"gap": final["best"] / final["optimum"] - 1, "seconds": final["seconds"]}
        )
    return pd.DataFrame(records)


def summary(searches: pd.DataFrame) -> pd.DataFrame:
    """Average each search's results over the seeds, and give the share that found the optimum."""
    at_optimum = (searches["gap"] < 1e-9).where(searches["gap"].notna()).astype(float)
    means = {name: (name, "mean") for name in ("fits", "seconds", "gap", "share_optimal", "rmse")}
    by_model = searches.assign(share_optimal=at_optimum).groupby("model", sort=False)
    return by_model.agg(seeds=("seed", "size"), **means, rmse_sd=("rmse", "std")).reset_index()


def pairs(searches: pd.DataFrame, chosen: Sequence[pd.DataFrame], seed: int) -> pd.DataFrame:
    """Return NG's RMSE minus that of each rival search, with a 95% interval.

    Part "search" compares the cross-validated RMSE that the searches minimise. Part "test" compares
    the chosen models on the test rows.
    """
    rows = pd.concat(chosen).assign(squared=lambda t: (t["predicted"] - t["measured"]) ** 2)
    cv_rmse = searches.pivot(index="seed", columns="model", values="cv_rmse")
    records = []
    for learner in LEARNERS:
        for rival in RIVALS:
            models = tuned(learner, "ng"), tuned(learner, rival)
            squared_errors = [
                rows[rows["model"] == m].pivot(
                    index=["row", "id"], columns="seed", values="squared"
                )
                for m in models
            ]
            units = squared_errors[0].index.get_level_values("row").to_numpy()
            differences = {
                "search": paired_difference(*(cv_rmse[model] for model in models)),
                "test": difference_over_seeds_and_rows(
                    squared_errors[0].to_numpy(), squared_errors[1].to_numpy(), units, seed
                ),
            }
            records += [
                {"model": models[0], "other": models[1], "part": part} | difference
                for part, difference in differences.items()
            ]
    table = pd.DataFrame(records).assign(seeds=len(cv_rmse)).drop(columns="wins")
    return table.assign(p_holm=holm(table["p"].to_numpy()))


def gaps(curves: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return quartiles, over seeds, of the relative gap to the optimum after each number of fits.

    Each search's curve ends at its median number of fits.
    """
    records = []
    for model, model_curves in pd.concat(curves, ignore_index=True).groupby("model", sort=False):
        gap = model_curves["best"] / model_curves["optimum"] - 1
        median_fits = model_curves.groupby("seed")["fits"].max().median()
        for fits in np.unique(np.geomspace(1, median_fits, 60).round()):
            so_far = model_curves["fits"] <= fits
            reached = gap[so_far].groupby(model_curves["seed"][so_far].to_numpy()).min()
            records.append(
                {"model": model, "fits": fits}
                | {k: reached.quantile(q) for k, q in _QUARTILES.items()}
            )
    return pd.DataFrame(records)
