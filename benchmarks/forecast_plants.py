"""Forecasts of the next batches at synthetic plants, when steady and 45 days after a 10% loss."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from registers import EARLY, MEAN, Works, as_known_on, model_of_register

TODAY, NEXT_BATCHES = 540, 500


def forecasts(seed: int, loss: float) -> pd.DataFrame:
    """Forecast batches of the coming fortnight, from the register as it stands today."""
    works = Works.random(seed, loss=loss, since=TODAY - 45)
    model = model_of_register(as_known_on(works.history(TODAY), TODAY))
    batches = works.cast(TODAY + np.arange(NEXT_BATCHES) % 14, draw=1)
    parts = []
    for given, early in (("the mix alone", {}), ("the 7-day result", {7: EARLY})):
        found = model.predict(batches, specified="Strength class", early=early)
        limit = found["Strength class"].str.partition("/")[2].astype(float)
        columns = {
            "plant": seed,
            "given": given,
            "square": (found["prediction"] - found[MEAN]) ** 2,
            "true square": (batches.attrs["expected"] - found[MEAN]) ** 2,
            "coverage": found[MEAN].between(found["lower"], found["upper"]),
            "expected": found["chance_below"],
            "failed": found[MEAN] < limit,
        }
        parts.append(pd.DataFrame(columns).assign(state="after a loss" if loss else "steady"))
    return pd.concat(parts)


def summary(rows: pd.DataFrame) -> pd.Series:
    plants = rows.groupby("plant")[["square", "true square"]].mean()
    ratios = np.sqrt(plants["square"] / plants["true square"])
    return pd.Series(
        {
            "RMSE ÷ the truth's": np.sqrt(rows["square"].sum() / rows["true square"].sum()),
            "at the worst plant": ratios.max(),
            "90% coverage": rows["coverage"].mean(),
            "failures expected": rows["expected"].sum(),
            "observed": rows["failed"].sum(),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[100, 124], metavar=("FROM", "TO"))
    seeds = range(*parser.parse_args().seeds)
    with threadpool_limits(1):
        rows = pd.concat(forecasts(seed, loss) for seed in seeds for loss in (0, 0.1))
    print(f"{len(seeds)} synthetic plants")
    print(rows.groupby(["state", "given"], sort=False).apply(summary).round(3).to_string())
