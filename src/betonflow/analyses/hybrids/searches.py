"""GO, NG and random search side by side, over their seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from betonflow.evaluation.comparison import difference_over_seeds_and_rows, holm, paired_difference
from betonflow.evaluation.metrics import scores
from betonflow.models.catalog import LEARNERS, model_info, tuned

RIVALS = {"go": "GO", "random": "random search"}
_QUARTILES = {"low": 0.25, "gap": 0.5, "high": 0.75}


def by_seed(curves: Sequence[pd.DataFrame], chosen: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Each search's result, beside what its random control had found after as many fits."""
    searches, tests = (
        pd.concat(part).groupby(["model", "seed"], sort=False) for part in (curves, chosen)
    )
    lines = []
    for (model, seed), curve in searches:
        end, test = curve.iloc[-1], tests.get_group((model, seed))
        control = searches.get_group((tuned(str(model_info(model).learner), "random"), seed))
        reached = control["best"][control["fits"] <= end["fits"]].min()
        lines.append(
            {"model": model, "seed": seed, **end[["evaluations", "fits"]], "cv_rmse": end["best"]}
            | {"random_cv_rmse": reached if control["fits"].max() >= end["fits"] else np.nan}
            | scores(test["measured"], test["predicted"], ["rmse"])
            | {"gap": end["best"] / end["optimum"] - 1, "seconds": end["seconds"]}
        )
    return pd.DataFrame(lines)


def summary(searches: pd.DataFrame) -> pd.DataFrame:
    at_optimum = (searches["gap"] < 1e-9).where(searches["gap"].notna()).astype(float)
    means = {name: (name, "mean") for name in ("fits", "seconds", "gap", "share_optimal", "rmse")}
    by_model = searches.assign(share_optimal=at_optimum).groupby("model", sort=False)
    return by_model.agg(seeds=("seed", "size"), **means, rmse_sd=("rmse", "std")).reset_index()


def pairs(searches: pd.DataFrame, chosen: Sequence[pd.DataFrame], seed: int) -> pd.DataFrame:
    """NG's RMSE minus a rival's: that which both minimise, and that on the test rows."""
    rows = pd.concat(chosen).assign(squared=lambda t: (t["predicted"] - t["measured"]) ** 2)
    reached, lines = searches.pivot(index="seed", columns="model", values="cv_rmse"), []
    for learner in LEARNERS:
        for rival in RIVALS:
            both = tuned(learner, "ng"), tuned(learner, rival)
            squares = [
                rows[rows["model"] == m].pivot(
                    index=["row", "id"], columns="seed", values="squared"
                )
                for m in both
            ]
            units = squares[0].index.get_level_values("row").to_numpy()
            found = {
                "search": paired_difference(*(reached[model] for model in both)),
                "test": difference_over_seeds_and_rows(
                    squares[0].to_numpy(), squares[1].to_numpy(), units, seed
                ),
            }
            lines += [
                {"model": both[0], "other": both[1], "part": part} | own
                for part, own in found.items()
            ]
    table = pd.DataFrame(lines).assign(seeds=len(reached)).drop(columns="wins")
    return table.assign(p_holm=holm(table["p"].to_numpy()))


def gaps(curves: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Quartiles over the seeds of the gap to the optimum, up to the median number of fits."""
    lines = []
    for model, own in pd.concat(curves, ignore_index=True).groupby("model", sort=False):
        gap = own["best"] / own["optimum"] - 1
        for fits in np.unique(
            np.geomspace(1, own.groupby("seed")["fits"].max().median(), 60).round()
        ):
            reached = (
                gap[own["fits"] <= fits].groupby(own["seed"][own["fits"] <= fits].to_numpy()).min()
            )
            lines.append(
                {"model": model, "fits": fits}
                | {k: reached.quantile(q) for k, q in _QUARTILES.items()}
            )
    return pd.DataFrame(lines)
