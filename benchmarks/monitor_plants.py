"""`monitor` at synthetic plants: noticing a 10% loss, false alarms, and the advice on cement."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from threadpoolctl import threadpool_limits

from betonflow.monitoring.records import records_of
from betonflow.monitoring.review import Review, review

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from registers import (
    AMOUNTS,
    CUBE_STRENGTHS,
    MEAN,
    START,
    Works,
    as_known_on,
    draft_of,
    model_of_register,
)

LOSS_DAY, WATCHED_DAYS, AIMED_RISK = 400, 364, 0.05
DAY_ZERO = (START - pd.Timestamp(0)).days


def reviews(works: Works, days: range, *, retrain: bool = False) -> Iterator[tuple[int, Review]]:
    """Review the register on each of these days.

    To save time, one model is trained on what was known on the first day, and brought up to date.
    """
    table = works.history(LOSS_DAY + WATCHED_DAYS)
    draft = draft_of(table)
    data, study = draft.clean().data, draft.study.model_copy(update={"specimen": "cube"})
    model = None if retrain else model_of_register(as_known_on(table, days[0]))
    for day in days:
        yield day, review(records_of(study, draft.table, data, DAY_ZERO + day), model=model)


def losses(found: Review) -> pd.DataFrame:
    changes = found.changes.assign(day=lambda own: (own["since"] - START).dt.days)
    return changes[changes["size"] < 0]


def first_report(works: Works) -> dict[str, float]:
    for day, found in reviews(works, range(LOSS_DAY + 7, LOSS_DAY + 60)):
        if len(recent := losses(found).query(f"day > {LOSS_DAY - 45}")):
            loss = recent.iloc[-1]
            errors = {
                "date error": abs(loss["day"] - LOSS_DAY),
                "size error": abs(loss["size"] + 0.1),
            }
            return {"delay": day - LOSS_DAY} | errors
    return {"delay": np.inf}


def cusum_delay(works: Works) -> float:
    """A CUSUM of each class's 28-day results, with k = 0.5 and h = 5, is the usual chart.

    Each result is set against its mix's earlier mean, and the first class to signal counts.
    """
    table = works.history(LOSS_DAY + WATCHED_DAYS)
    day = (table["Cast date"] - START).dt.days
    earlier = table[MEAN].where(day < LOSS_DAY - 28)
    gaps = table[MEAN] - earlier.groupby(table["Mix code"]).transform("mean")
    delays = [np.inf]
    for _, own in gaps.groupby(table["Strength class"]):
        total, sd = 0.0, own[day < LOSS_DAY - 28].std()
        for row, gap in own[day >= LOSS_DAY - 90].dropna().items():
            total = max(0, total - gap / sd - 0.5)
            if total > 5 and day[row] >= LOSS_DAY:
                delays.append(day[row] + 28 - LOSS_DAY)
                break
            total *= total <= 5
    return min(delays)


def false_alarms(works: Works) -> int:
    """Count the different losses of 5% or more that a year of weekly reviews reports."""
    reported: list[int] = []
    for _, found in reviews(works, range(LOSS_DAY, LOSS_DAY + WATCHED_DAYS, 7)):
        for day in losses(found).query(f"size <= -0.05 and day >= {LOSS_DAY - 7}")["day"]:
            reported += [day] * all(abs(day - earlier) > 30 for earlier in reported)
    return len(reported)


def advice_followed(works: Works, today: int) -> pd.DataFrame:
    """Return each mix's true rate of failing once the advice is followed, and the cement saved."""
    ((_, found),) = reviews(works, range(today, today + 1), retrain=True)
    rng, count = np.random.default_rng(0), 20_000
    flaws = np.where(rng.random((2, count)) < works.bad, rng.uniform(0.6, 0.85, (2, count)), 1)
    cubes = (flaws * rng.lognormal(0, works.specimen, (2, count))).mean(axis=0)
    luck, days = rng.lognormal(0, works.batch, count) * cubes, today + np.arange(28)
    book = works.book.assign(limit=CUBE_STRENGTHS[works.classes()]).set_index("Mix code")
    lines = []
    for line in found.mixes.itertuples():
        amounts, limit = book.loc[line.mix, AMOUNTS].to_numpy(float), book.loc[line.mix, "limit"]

        def rate(change: float, amounts: np.ndarray = amounts, limit: float = limit) -> float:
            changed = amounts + change * np.array([1, 0, 0, 0, 0, 0, -2650 / 3150])
            expected = works.expected(np.tile(changed, (len(days), 1)), days)
            return float(np.mean(np.resize(expected, count) * luck < limit))

        exact = brentq(lambda change: rate(change) - AIMED_RISK, -0.9 * amounts[0], 300, xtol=0.5)
        saved, savable = max(-line.cement_change, 0), max(-exact, 0)
        lines.append((works.seed, rate(0), rate(line.cement_change), min(saved, savable), savable))
    return pd.DataFrame(lines, columns=["plant", "before", "after", "saved", "savable"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[100, 130], metavar=("FROM", "TO"))
    parser.add_argument("--parts", nargs="+", default=["loss", "alarms", "advice"])
    options = parser.parse_args()
    steady = [Works.random(seed) for seed in range(*options.seeds)]
    fallen = [replace(works, loss=0.1, since=LOSS_DAY) for works in steady]
    print(f"{len(steady)} synthetic plants")
    if "loss" in options.parts:
        found = pd.DataFrame(first_report(w) | {"CUSUM's delay": cusum_delay(w)} for w in fallen)
        print(found.quantile([0.5, 0.9], interpolation="nearest").round(3).to_string(), flush=True)
    if "alarms" in options.parts:
        print(f"False alarms in {len(steady)} plant-years: {sum(map(false_alarms, steady))}")
    for name, plants in (("steady", steady), ("45 days after a loss", fallen)) * (
        "advice" in options.parts
    ):
        mixes = pd.concat(advice_followed(works, LOSS_DAY + 45) for works in plants)
        print(
            f"Advice, {name}: the true rate of failing goes from {mixes['before'].mean():.3f} to "
            f"{mixes['after'].mean():.3f} (worst plant "
            f"{mixes.groupby('plant')['after'].mean().max():.3f}). It saves "
            f"{mixes['saved'].sum() / mixes['savable'].sum():.0%} of the cement that could be "
            "saved."
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
