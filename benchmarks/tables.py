"""Writes a synthetic plant's tests for features.py: `tables.py FILE ROWS INPUTS SEED`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plants import Plant

AGES = (3, 7, 28, 90)


def table(rows: int, inputs: int, seed: int) -> pd.DataFrame:
    """Five inputs make a mix of plain cement. Those past eight mean nothing."""
    plant, rng = Plant(seed=7), np.random.default_rng(seed)
    recipes = plant.recipes(rows // len(AGES), rng)
    if inputs < 8:
        recipes[:, 0], recipes[:, [1, 2, 4]] = recipes[:, :3].sum(axis=1).round(1), 0
    tests = plant.cast(recipes, rng, AGES)
    if inputs < 8:
        tests = tests.loc[:, tests.any()]
    others = rng.uniform(1, 9, (len(recipes), max(inputs - 8, 0))).round(2).repeat(len(AGES), 0)
    named = pd.DataFrame(others).add_prefix("property q")
    return pd.concat([named, tests.rename(columns={"strength": "strength (MPa)"})], axis=1)


if __name__ == "__main__":
    file, made = Path(sys.argv[1]), table(*map(int, sys.argv[2:]))
    (made.to_excel if file.suffix == ".xlsx" else made.to_csv)(file, index=False)
