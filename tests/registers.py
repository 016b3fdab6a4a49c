"""A synthetic plant's register, in the layouts in which plants keep one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from plants import DENSITIES, Plant

from betonflow.drafting.direct import draft_table
from betonflow.predictor.direct import train_blend

START = pd.Timestamp("2025-01-06")
CUBE_STRENGTHS = np.array([10, 15, 20, 25, 30, 37, 45, 50, 55, 60, 67, 75])
CLASSES = np.array(
    [
        f"C{a}/{b}"
        for a, b in zip(
            (8, 12, 16, 20, 25, 30, 35, 40, 45, 50, 55, 60), CUBE_STRENGTHS, strict=True
        )
    ]
)
AMOUNTS = [f"{name} (kg/m3)" for name in ("Cement", "GGBS", "Fly ash", "Water", "Superplasticizer")]
AMOUNTS += ["Gravel 4/20 (kg/m3)", "Sand 0/4 (kg/m3)"]
CUBES, MEAN, EARLY = ["28 d cube 1 (MPa)", "28 d cube 2 (MPa)"], "28 d mean (MPa)", "7 d (MPa)"
assert len(AMOUNTS) == len(DENSITIES)


def recipes(mixes=6, seed=0):
    amounts = Plant(seed).recipes(mixes, np.random.default_rng(seed))
    table = pd.DataFrame(amounts, columns=AMOUNTS)
    table.insert(0, "Mix code", [f"M{100 + 10 * k}" for k in range(mixes)])
    return table


@dataclass(frozen=True)
class Works:
    """A plant that keeps a register. Its level follows the seasons and its cement deliveries.

    Neither is the random walk that betonflow assumes. From day `since` on, strength is lower by the
    share `loss`, in the mixes that contain the ingredient at position `only_with` or else in all.
    A share `bad` of the cubes is badly made.
    """

    seed: int = 0
    mixes: int = 6
    batch: float = 0.05
    specimen: float = 0.03
    wander: float = 0.0
    bad: float = 0.0
    loss: float = 0.0
    since: float = np.inf
    only_with: int = 0

    @classmethod
    def random(cls, seed, **changes):
        rng = np.random.default_rng([seed, 7])
        mixes, (batch, specimen) = (
            int(rng.integers(5, 14)),
            rng.uniform([0.035, 0.02], [0.07, 0.035]),
        )
        return cls(seed, mixes, batch, specimen, **{"wander": 0.012, "bad": 0.004} | changes)

    @property
    def book(self):
        return recipes(self.mixes, self.seed)

    def expected(self, amounts, day, age=28):
        rng = np.random.default_rng([self.seed, 2])
        phase, deliveries = rng.uniform(0, 7), rng.normal(size=5000)
        wander = (
            1.4 * np.sin(phase + day / 58) + 0.7 * deliveries[np.asarray(day, int) // 21 % 5000]
        )
        level = np.exp(self.wander * wander) * (
            1 - self.loss * (day >= self.since) * (amounts[:, self.only_with] > 0)
        )
        return level * Plant(self.seed).true(np.c_[amounts, np.full(len(amounts), age)])

    def classes(self):
        """The position in `CLASSES` of the highest class that each mix meets most of the time."""
        usual = Plant(self.seed).true(np.c_[self.book[AMOUNTS], np.full(self.mixes, 28)])
        limit = usual * (1 - 1.5 * np.hypot(self.batch, self.specimen))
        return np.searchsorted(CUBE_STRENGTHS, limit, side="right").clip(1) - 1

    def cast(self, day, draw=0):
        """A row for a batch on each day, with its weights as batched and all its results.

        `attrs["expected"]` has each batch's true expected strength at 28 days.
        """
        rng, book, count = np.random.default_rng([self.seed, 1, draw]), self.book, len(day)
        popularity = 1 / (2 + np.random.default_rng(self.seed).permutation(self.mixes))
        mix = rng.choice(self.mixes, count, p=popularity / popularity.sum())
        nominal = book[AMOUNTS].to_numpy()[mix]
        weighed = (nominal * rng.normal(1, 0.006, nominal.shape)).round(1)
        luck = rng.lognormal(0, self.batch, count)

        def cube(age):
            flaw = np.where(rng.random(count) < self.bad, rng.uniform(0.6, 0.85, count), 1)
            return (
                self.expected(weighed, day, age)
                * luck
                * flaw
                * rng.lognormal(0, self.specimen, count)
            ).round(1)

        table = pd.DataFrame(
            {
                "Cast date": START + pd.to_timedelta(day, "D"),
                "Ticket no": 50_000 + 10**7 * draw + np.cumsum(rng.integers(1, 30, count)),
                "Customer": rng.choice(["Site A", "Site B", "Site C"], count),
                "Mix code": book["Mix code"].to_numpy()[mix],
                "Strength class": CLASSES[self.classes()][mix],
                **dict(zip(AMOUNTS, weighed.T, strict=True)),
                EARLY: cube(7),
                **{header: cube(28) for header in CUBES},
            }
        )
        table[MEAN] = table[CUBES].mean(axis=1)
        table.attrs["expected"] = self.expected(nominal, day).tolist()
        return table

    def history(self, days, per_week=9):
        rng = np.random.default_rng([self.seed, 3])
        return self.cast(np.sort(rng.integers(0, days, round(days * per_week / 7))))


def as_known_on(table, day):
    """The register as it stood on the morning of a day."""
    elapsed = day - (table["Cast date"] - START).dt.days
    table = table.copy()
    table.loc[elapsed <= 7, EARLY] = table.loc[elapsed <= 28, [*CUBES, MEAN]] = np.nan
    return table[elapsed > 0]


def register():
    return Works().history(360, per_week=7 / 3)


def draft_of(table, target=MEAN):
    return draft_table(table.assign(data="synthetic"), target)


def data_of_register(table):
    return draft_of(table).clean().data


def model_of_register(table, effort="quick", target=MEAN):
    draft = draft_of(table, target)
    return train_blend(draft.clean().data, draft.study.legend, draft.study.labelling, effort=effort)


def per_specimen(table):
    """The same tests with a row for each specimen, and a testing date in place of the age."""
    labels = [header for header in table if header not in (EARLY, *CUBES, MEAN)]
    long = table.melt(labels, [EARLY, *CUBES], "Age", "Strength (MPa)").dropna(
        subset="Strength (MPa)"
    )
    ages = pd.to_timedelta(np.where(long.pop("Age") == EARLY, 7, 28), "D")
    long["Test date"] = long["Cast date"] + ages
    return long.sort_values("Ticket no", kind="stable")


def example_register():
    """The register that is bundled for `betonflow monitor --example`."""
    table = as_known_on(Works(seed=2, wander=0.01, bad=0.01, loss=0.1, since=300).history(330), 330)
    return table.round({MEAN: 2}).assign(data="synthetic")


if __name__ == "__main__":
    example_register().to_csv("data/synthetic_plant/register.csv", index=False)
