"""Each mix's current level and scatter, the mean that it needs, and the cement to add or save."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

from betonflow.design.ingredients import Ingredients
from betonflow.mix.materials import INDICATIVE
from betonflow.mix.proportions import total
from betonflow.mix.roles import BINDERS
from betonflow.models.hierarchy.model import Labels
from betonflow.models.hierarchy.variance_components import robust_variance
from betonflow.monitoring.conformity import FAILS, IN_USE_DAYS
from betonflow.monitoring.forecasts import Forecasts, successive_differences
from betonflow.monitoring.rules import Rules
from betonflow.predictor.model import SavedModel

# The share of results below the specified strength that the advice aims at.
AIMED_RISK = 0.05
# A saving must be safe with probability SAVING_CONFIDENCE, and is at most MOST_SAVED of the cement.
SAVING_CONFIDENCE, MOST_SAVED = 0.9, 0.1
MOST_ADDED = 0.3
_SCATTER_DAYS = 365
# Two batches are of one recipe if no binder differs by more than this share of all the binder.
_SAME_RECIPE = 0.025
# Each mix's variance is shrunk towards the plant's, which has the weight of this many results.
_PRIOR_RESULTS = 20
# The level's SD is at least this, for what the coming weeks may bring.
_LEAST_LEVEL_SD = 0.015
# The relative SD of the strength that the law predicts for a change of cement.
_LAW_SD = 0.2
_SEASON_BATCHES = 30
_RECIPE_BATCHES, _FEWEST_RESULTS_TO_SAVE, _LEAST_SAVING = 5, 10, 0.01
COLUMNS = ["mix", "class", "specified", "results", "level", "sd", "target_mean", "margin", "cement"]
COLUMNS += [
    "cement_change",
    "needed_low",
    "needed_high",
    "sand_change",
    "co2_change",
    "cost_change",
]
COLUMNS += ["remark"]
_SAND_FOR_CEMENT = INDICATIVE["fine_aggregate"].density / INDICATIVE["cement"].density
_z = NormalDist().inv_cdf


def advice(
    found: Forecasts,
    rules: Rules,
    classes: pd.DataFrame,
    corrections: tuple[np.ndarray, np.ndarray],
    scatter_since: float,
    ingredients: Ingredients | None,
) -> pd.DataFrame:
    """Return a row for each mix in use, the one that most lacks strength first.

    `classes` is the table of conformity, and `corrections` are those of `level_corrections`. The
    scatter is taken from the batches since the day `scatter_since`. `ingredients` give the CO₂
    factors and prices.
    """
    records, model = found.records, found.model
    batches = records.batches.assign(mix=found.mixes)
    batches = batches[batches["mix"].isin(found.residuals["mix"]) & found.is_readable]
    batches = batches[batches["cast"] >= records.today - IN_USE_DAYS]
    latest = batches.drop_duplicates("mix", keep="last")
    if not len(latest):
        return pd.DataFrame(columns=COLUMNS)

    rows_of_mix = batches.groupby("mix").groups
    X = np.array([_latest_recipe(found.X[rows_of_mix[mix]], model) for mix in latest["mix"]])
    X[:, model.columns.measured] = np.nan
    labels = found.labels.take(latest.index.to_numpy())
    level, level_sd = _current_level(
        model, X, labels._replace(dates=0 * labels.dates + records.today)
    )
    shifts, errors = (part[latest.index] for part in corrections)
    level = level * np.exp(shifts + _effect_of_season(found))
    level_sd = np.maximum(level_sd, errors)

    # A mix that is sold under several classes must meet the highest.
    by_class = batches.sort_values("specified", na_position="first", kind="stable")
    own = by_class.drop_duplicates("mix", keep="last").set_index("mix")[["class", "specified"]]
    table = own.join(_scatter(found, scatter_since)).loc[latest["mix"]].reset_index()
    table = table.assign(level=level, sd=table["cov"] * level)
    # A code counts the results of all the mixes of a class.
    tested = records.batches.loc[records.batch_of_test[records.acceptance_tests], "class"]
    counts = tested.value_counts()
    table["fails"] = table["class"].isin(classes.loc[classes["verdict"] == FAILS, "class"])
    by_code = [
        rules.required_mean(
            records.unit, line["specified"], line["sd"], counts.get(line["class"], 0)
        )
        for _, line in table.iterrows()
    ]
    by_risk = table["specified"] / (1 - _z(1 - AIMED_RISK) * table["cov"].clip(upper=0.3))
    table["target_mean"] = np.fmax(by_risk, by_code)
    table["margin"] = table["level"] - table["target_mean"]
    table = table.join(_cement(model, X, table, level_sd, ingredients))
    order = (table["level"] / table["target_mean"]).sort_values(kind="stable").index
    table = table.loc[order].reindex(columns=COLUMNS).astype({"remark": object})
    return table.fillna({"remark": ""}).reset_index(drop=True)


def _latest_recipe(X: np.ndarray, model: SavedModel) -> np.ndarray:
    """Return the median of a mix's last batches, so that advice which was followed is not repeated.

    If the last two agree on a change of binder, the earlier ones do not count.
    """
    X = X[-_RECIPE_BATCHES:]
    binders = X[:, [role in BINDERS for role in model.card.roles]]
    are_alike = (np.abs(binders - binders[-1]) <= _SAME_RECIPE * binders[-1].sum()).all(axis=1)
    X = X[are_alike] if are_alike[-2:].all() else X
    return pd.DataFrame(X).quantile(0.5, interpolation="lower").to_numpy()


def _current_level(
    model: SavedModel, X: np.ndarray, labels: Labels
) -> tuple[np.ndarray, np.ndarray]:
    """Return each recipe's expected strength, and the SD of its logarithm."""
    moments = model.outlook(X, labels).moments
    assert moments is not None
    # `model_spread` is an SD of √f, and d log f = 2 d√f / √f.
    sd = 2 * moments.model_spread / np.sqrt(moments.predicted)
    return moments.predicted, np.maximum(sd, _LEAST_LEVEL_SD)


def _effect_of_season(found: Forecasts) -> float:
    """Return the mean effect of what was measured on the latest batches, such as temperature."""
    latest, model = np.flatnonzero(found.is_readable)[-_SEASON_BATCHES:], found.model
    X, labels = found.X[latest], found.labels.take(latest)
    unmeasured = X.copy()
    unmeasured[:, model.columns.measured] = np.nan
    return float(np.log(model.values(X, labels) / model.values(unmeasured, labels)).mean())


def _scatter(found: Forecasts, since: float) -> pd.DataFrame:
    """Return each mix's number of `results`, and their coefficient of variation `cov`."""
    tests, records = found.residuals, found.records
    accepted = tests[tests.index.isin(records.acceptance_tests)]
    results = accepted.groupby("mix").size().reindex(tests["mix"].unique(), fill_value=0)
    recent = accepted[accepted["cast"] >= max(since, records.today - _SCATTER_DAYS)]
    if len(recent) < _PRIOR_RESULTS:
        recent = tests[tests["cast"] >= since]
    differences = successive_differences(recent)
    # Clip only at 4 SDs: badly made specimens cause real failures, so they belong in the scatter.
    limit = 4 * robust_variance(differences.to_numpy()) ** 0.5
    squares = differences.clip(-limit, limit) ** 2
    sums = squares.groupby(recent["mix"]).agg(["sum", "size"]).reindex(results.index, fill_value=0)
    pooled = squares.mean()
    freedom = sums["size"] + _PRIOR_RESULTS
    cov = np.sqrt((sums["sum"] + _PRIOR_RESULTS * pooled) / freedom)
    return pd.DataFrame({"results": results, "cov": cov, "cov_sd": cov / np.sqrt(2 * freedom)})


def _cement(
    model: SavedModel,
    X: np.ndarray,
    table: pd.DataFrame,
    level_sd: np.ndarray,
    ingredients: Ingredients | None,
) -> pd.DataFrame:
    """Convert each margin to cement, at the same water. Sand makes up the volume."""
    roles = model.card.roles
    cement = total(X, roles, ["cement"])
    if not (cement > 0).any() or (base := model.log_strength_by_law(X)) is None:
        return pd.DataFrame(index=table.index)
    shares = np.linspace(-0.6, 1, 33)
    gains = np.array([model.log_strength_by_law(_with_cement(X, roles, s)) - base for s in shares])

    def share_for(gain: np.ndarray) -> np.ndarray:
        return np.array([np.interp(*pair, shares) for pair in zip(gain, gains.T, strict=True)])

    needed = np.log(table["target_mean"] / table["level"]).to_numpy()
    cov, z = table["cov"].to_numpy(), _z(1 - AIMED_RISK)
    error = np.sqrt(level_sd**2 + (z * table["cov_sd"].to_numpy()) ** 2 + (_LAW_SD * needed) ** 2)
    # Add the level's variance to the scatter's when finding the 5% quantile.
    to_add = share_for(needed + z * (np.hypot(cov, error) - cov))
    to_save = share_for(needed + _z(SAVING_CONFIDENCE) * error)
    may_save = (to_save <= -_LEAST_SAVING) & (table["results"] >= _FEWEST_RESULTS_TO_SAVE)
    may_save &= ~table["fails"]
    share = np.select([needed > 0, may_save], [to_add, to_save], 0).clip(-MOST_SAVED, MOST_ADDED)
    is_known = np.isfinite(needed) & (cement > 0) & (np.diff(gains, axis=0) > 0).all(axis=0)
    amount = np.where(is_known, cement, np.nan)
    change = np.ceil(share * amount) + 0.0
    advised = {
        "cement": np.where(cement > 0, cement, np.nan),
        "cement_change": change,
        "needed_low": np.round(amount * share_for(needed - _z(0.95) * error)),
        "needed_high": np.round(amount * share_for(needed + _z(0.95) * error)),
        "remark": np.select(
            [is_known & (to_add > MOST_ADDED) & (needed > 0), is_known & (share == -MOST_SAVED)],
            ["This is not enough: design the mix anew.", "More may be saved after this step."],
            "",
        ),
    }
    return pd.DataFrame(advised | _consequences(X, change, ingredients))


def _with_cement(X: np.ndarray, roles: Sequence[str | None], share: float) -> np.ndarray:
    changed = X * [1 + share * (role == "cement") for role in roles]
    dilution = total(X, roles, BINDERS) / np.maximum(total(changed, roles, BINDERS), 1e-9)
    changed[:, [role == "water_binder_ratio" for role in roles]] *= dilution[:, None]
    return changed


def _consequences(
    X: np.ndarray, change: np.ndarray, ingredients: Ingredients | None
) -> dict[str, np.ndarray]:
    """Return the change in sand that keeps the yield, and the changes in CO₂ and cost."""
    if ingredients is None:
        return {"sand_change": np.round(-change * _SAND_FOR_CEMENT) + 0.0}
    amounts = np.nan_to_num(ingredients.amounts(X))
    cement, sand = (amounts * ingredients.among([role]) for role in ("cement", "fine_aggregate"))
    with np.errstate(all="ignore"):
        cement = cement * (change / cement.sum(axis=1))[:, None]
        sand = np.nan_to_num(sand / (sand @ ingredients.volumes)[:, None])
        sand *= -(cement @ ingredients.volumes)[:, None]
    found = {f"{name}_change": ingredients.totals(cement + sand, name) for name in ("co2", "cost")}
    if not ingredients.has_own_prices:
        # Indicative prices are another country's, and no ground for a decision.
        del found["cost_change"]
    return found | {"sand_change": sand.sum(axis=1).round() + 0.0}
