"""A synthetic laboratory table, for tests of reading and of `init`."""

import numpy as np
import pandas as pd


def lab_table(mixes=24):
    """Each mix at three ages; strength follows the binder over the water, with 4% noise."""
    rng = np.random.default_rng(1)
    recipes = pd.DataFrame(
        {
            "Cement": rng.integers(500, 900, mixes) / 2,
            "Slag": rng.choice([0.0, 50, 90, 140], mixes),
            "Water": rng.integers(150, 200, mixes).astype(float),
            "Gravel": rng.integers(2000, 2300, mixes) / 2,
            "Curing": rng.choice(["moist", "séché"], mixes),
        }
    )
    table = recipes.merge(pd.DataFrame({"Age": [7, 28, 90]}), how="cross")
    mean = 22 * (table.Cement + table.Slag) / table.Water * table.Age / (4 + 0.85 * table.Age)
    return table.assign(Strength=(mean * noise(len(table), 0.04)).round(2))


def noise(rows, sd, seed=2):
    return np.exp(np.random.default_rng(seed).normal(0, sd, rows))
