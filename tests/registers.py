"""A synthetic plant's register, in the layouts in which plants keep one."""

import numpy as np
import pandas as pd
from plants import DENSITIES, Plant

AMOUNTS = [f"{name} (kg/m3)" for name in ("Cement", "GGBS", "Fly ash", "Water", "Superplasticizer")]
AMOUNTS += ["Gravel 4/20 (kg/m3)", "Sand 0/4 (kg/m3)"]
CUBES, MEAN, EARLY = ["28 d cube 1 (MPa)", "28 d cube 2 (MPa)"], "28 d mean (MPa)", "7 d (MPa)"
assert len(AMOUNTS) == len(DENSITIES)


def recipes(mixes=6, seed=0):
    amounts = Plant(seed).recipes(mixes, np.random.default_rng(seed))
    table = pd.DataFrame(amounts, columns=AMOUNTS)
    table.insert(0, "Mix code", [f"M{100 + 10 * k}" for k in range(mixes)])
    return table


def register(batches=120, mixes=6, seed=0, *, days=360, loss=0.0, since=None, plant=None):
    """A row for each batch, with its weights as batched. Strength drops by `loss` from day `since`.

    `attrs["expected"]` has each batch's true expected strength at 28 days.
    """
    plant, rng, book = plant or Plant(seed), np.random.default_rng([seed, 1]), recipes(mixes, seed)
    mix = rng.permutation(np.arange(batches) % mixes)
    day = np.sort(rng.integers(0, days, batches))
    nominal = book[AMOUNTS].to_numpy()[mix]
    level = np.where(day >= (days if since is None else since), 1 - loss, 1)
    expected = {age: level * plant.true(np.c_[nominal, np.full(batches, age)]) for age in (7, 28)}
    luck = rng.lognormal(0, plant.batch, batches)

    def cube(age):
        return (expected[age] * luck * rng.lognormal(0, plant.specimen, batches)).round(1)

    usual = plant.true(np.c_[book[AMOUNTS], np.full(mixes, 28)])
    classes = np.array(["C8/10", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C40/50"])
    grade = np.searchsorted([20, 25, 30, 37, 45, 50], 0.88 * usual, side="right")
    table = pd.DataFrame(
        {
            "Cast date": pd.Timestamp("2025-01-06") + pd.to_timedelta(day, "D"),
            "Ticket no": 50_000 + np.cumsum(rng.integers(1, 30, batches)),
            "Customer": rng.choice(["Site A", "Site B", "Site C"], batches),
            "Mix code": book["Mix code"].to_numpy()[mix],
            "Strength class": classes[grade][mix],
            **dict(
                zip(
                    AMOUNTS, (nominal * rng.normal(1, 0.006, nominal.shape)).round(1).T, strict=True
                )
            ),
            EARLY: cube(7),
            **{header: cube(28) for header in CUBES},
        }
    )
    table[MEAN] = table[CUBES].mean(axis=1)
    table.attrs["expected"] = expected[28].tolist()
    return table


def per_specimen(table):
    """The same tests with a row for each specimen, and a testing date in place of the age."""
    labels = [header for header in table if header not in (EARLY, *CUBES, MEAN)]
    long = table.melt(labels, [EARLY, *CUBES], "Age", "Strength (MPa)").dropna(
        subset="Strength (MPa)"
    )
    ages = pd.to_timedelta(np.where(long.pop("Age") == EARLY, 7, 28), "D")
    long["Test date"] = long["Cast date"] + ages
    return long.sort_values("Ticket no", kind="stable")
