"""Designs for synthetic plants, judged by the plants' true law; and trials against random mixes."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from betonflow import design_mix
from betonflow.predictor.model import SavedModel

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plants import CO2, COLUMNS, Plant, model_of

RISK, ROUNDS, TRIALS = 0.05, 3, 5


def designed(model: SavedModel, strength: float) -> np.ndarray:
    return design_mix(model, strength, risk=RISK)[COLUMNS].to_numpy()[:1]


def after_rounds(plant: Plant, model: SavedModel, strength: float, *, random: bool) -> np.ndarray:
    rng = np.random.default_rng([plant.seed, 1])
    for _ in range(ROUNDS):
        mixes = (
            plant.recipes(TRIALS, rng)
            if random
            else design_mix(model, strength, trials=TRIALS)[COLUMNS[:-1]].to_numpy()
        )
        model = model.adapt(plant.cast(mixes, rng))
    return designed(model, strength)


def judge(seed: int, *, trials: bool) -> dict[str, float]:
    plant, rng = Plant(seed), np.random.default_rng(seed)
    tests = plant.tests(mixes := int(rng.integers(60, 301)))
    tested, model = tests[tests["age"] == 28][COLUMNS].to_numpy(), model_of(tests, effort="full")
    strength = np.quantile(plant.true(tested), rng.uniform(0.15, 0.6)).round()
    usual = np.median(tested[plant.chance_below(tested, strength) <= RISK, :-1] @ CO2)
    found = {"design": designed(model, strength)}
    if trials:
        found |= {
            how: after_rounds(plant, model, strength, random=how == "random")
            for how in ("trials", "random")
        }
    line = {"mixes": mixes}
    for name, mix in found.items():
        line[f"{name}: true chance"] = plant.chance_below(mix, strength).item()
        line[f"{name}: CO₂ ÷ median safe mix's"] = (mix[:, :-1] @ CO2).item() / usual
    return line


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[100, 120], metavar=("FROM", "TO"))
    parser.add_argument("--no-trials", action="store_true")
    options = parser.parse_args()
    with threadpool_limits(1):
        lines = pd.DataFrame(
            judge(seed, trials=not options.no_trials) for seed in range(*options.seeds)
        )
    print("Synthetic plants", lines.agg(["mean", "min", "max"]).T.round(3), sep="\n")
