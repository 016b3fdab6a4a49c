"""Whether each class conforms, by a code's criteria on its latest results. No model is used."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri

from betonflow.monitoring.records import Records
from betonflow.monitoring.rules import Criteria, Rules, Span, limit_for

CONFORMS, FAILS, TOO_FEW = "conforms", "does not conform", "not enough results"
UNKNOWN_CLASS, NO_RULE = "unknown class", "no rule"
COLUMNS = ["class", "specified", "results", "first", "last", "mean", "sd", "sigma", "lowest"]
COLUMNS += ["lowest_limit", "criterion", "criterion_mean", "criterion_limit", "verdict", "remark"]
# A class or a mix is in use if it was cast within these days.
IN_USE_DAYS = 180
NOT_IN_USE = f"It has not been cast in the last {IN_USE_DAYS} days."
# A result that equals its limit passes, although binary fractions may put it a hair below.
_ROUNDING = 1e-9


def conformity(records: Records, rules: Rules) -> pd.DataFrame:
    """Return a row for each class that has a batch, the weakest class first."""
    tests = records.acceptance_tests
    batches = records.batches.assign(
        result=pd.Series(records.data.y[tests], records.batch_of_test[tests])
    )
    lines = []
    for name, own in batches[batches["class"] != ""].groupby("class"):
        specified, own = own["specified"].iloc[0], own.dropna(subset="result")
        since = records.today - records.age - rules.period.days
        found = assess_class(
            own["result"].to_numpy(), own["cast"].to_numpy(), specified, since, rules, records.unit
        )
        lines.append({"class": name, "specified": specified} | found)
        if batches.loc[batches["class"] == name, "cast"].max() < records.today - IN_USE_DAYS:
            lines[-1]["remark"] = NOT_IN_USE
    table = pd.DataFrame(
        [{"criterion": "", "remark": ""} | line for line in lines], columns=COLUMNS
    )
    return table.sort_values("specified", kind="stable").reset_index(drop=True)


def assess_class(
    results: np.ndarray, cast: np.ndarray, specified: float, since: float, rules: Rules, unit: str
) -> dict[str, Any]:
    """Assess the results of one class, in the order of casting.

    The period has those cast after the day `since`, and earlier ones too if it would have too few.
    """
    if not len(results):
        return {"results": 0, "verdict": UNKNOWN_CLASS if np.isnan(specified) else TOO_FEW}
    start = max(min((cast <= since).sum(), len(results) - rules.period.results), 0)
    continuous_from = _first_with_history(cast, rules.sigma) if rules.sigma else len(results)
    is_continuous = len(results) - continuous_from >= rules.period.results
    period = pd.Series(results[start:])
    line = {"results": len(period), "first": cast[start], "last": cast[-1]}
    line |= {"mean": period.mean(), "sd": period.std(), "lowest": period.min()}
    if np.isnan(specified) or unit not in rules.units:
        return line | {"verdict": UNKNOWN_CLASS if np.isnan(specified) else NO_RULE}

    criteria = rules.units[unit]
    line["lowest_limit"] = limit_for(criteria.each_result, specified)
    if is_continuous and rules.sigma:
        # Early in continuous production, the period's first results are needed for σ.
        line |= _mean_of_period(
            results, cast, max(start, continuous_from), specified, criteria, rules.sigma
        )
    else:
        line |= {
            "criterion": "lowest mean of three",
            "criterion_mean": period.rolling(3).mean().min(),
            "criterion_limit": limit_for(criteria.mean_of_three, specified),
        }
    if np.isnan(line["lowest_limit"] + line["criterion_limit"]):
        return line | {"verdict": NO_RULE}
    fails = line["lowest"] < line["lowest_limit"] - _ROUNDING
    fails |= line["criterion_mean"] < line["criterion_limit"] - _ROUNDING
    is_judged = np.isfinite(line["criterion_mean"])
    return line | {"verdict": FAILS if fails else CONFORMS if is_judged else TOO_FEW}


def _first_with_history(cast: np.ndarray, needed: Span) -> int:
    """Return the position of the first result that has enough earlier ones to give σ."""
    return max(needed.results, int(np.searchsorted(cast, cast[0] + needed.days)) + 1)


def _mean_of_period(
    results: np.ndarray,
    cast: np.ndarray,
    start: int,
    specified: float,
    criteria: Criteria,
    needed: Span,
) -> dict[str, Any]:
    """Apply the criterion of continuous production, with σ from the results before the period."""
    first = min(
        start - needed.results, np.searchsorted(cast, cast[start - 1] - needed.days, "right") - 1
    )
    sigma, period, remark = results[first:start].std(ddof=1), results[start:], ""
    # σ is kept while the period's own SD is within its 95% chi-square limits.
    freedom = len(period) - 1
    low, high = sigma * np.sqrt(chdtri(freedom, [0.975, 0.025]) / freedom)
    if not low <= period.std(ddof=1) <= high:
        sigma = results[-needed.results :].std(ddof=1)
        remark = f"The SD has changed, so σ is that of the last {needed.results} results."
    return {
        "sigma": sigma,
        "criterion": f"mean of the last {len(period):,}",
        "criterion_mean": period.mean(),
        "criterion_limit": limit_for(criteria.mean_of_period, specified, sigma),
        "remark": remark,
    }


def results_at_other_ages(records: Records, rules: Rules) -> pd.DataFrame:
    """Return the period's batches that were tested only after the age of acceptance."""
    batch = records.batch_of_test
    is_late = ~records.is_early & ~np.isin(batch, batch[records.acceptance_tests])
    is_late &= records.known_on > records.today - rules.period.days
    late = records.batches.loc[batch[is_late]]
    return late.assign(age=records.days[is_late], result=records.data.y[is_late]).drop_duplicates(
        "batch"
    )
