"""The time of `monitor` against one `predict`, and of `train` against a default CatBoost fit."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from catboost import CatBoostRegressor

import betonflow

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from registers import Works, as_known_on

CONCRETE, DAYS = Path(__file__).parents[1] / "data/concrete/concrete.csv", 730


def seconds(task: Callable[[], object], repeats: int = 2) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments: object) -> Callable[[], object]:
    line = [sys.executable, "-m", "betonflow", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


if __name__ == "__main__":
    table = pd.read_csv(CONCRETE)
    catboost = CatBoostRegressor(verbose=False, allow_writing_files=False)
    one_fit = seconds(lambda: catboost.fit(table.iloc[:, :-1], table.iloc[:, -1]))
    models = []
    training = seconds(lambda: models.append(betonflow.train(CONCRETE, "compressive_strength")))
    print(f"train: {training:.1f} s, or {training / one_fit:.1f} default CatBoost fits")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models[0].save(folder / "blend.zip")
        table[:1].to_csv(folder / "case.csv", index=False)
        predict = seconds(command("predict", folder / "blend.zip", folder / "case.csv"), 3)
        for batches in (1_000, 10_000):
            register = as_known_on(Works(200, mixes=11).history(DAYS, 7 * batches / DAYS), DAYS)
            register.to_csv(file := folder / "synthetic.csv", index=False)
            taken = seconds(command("monitor", file, "-o", folder / "plant.html", "--force"))
            print(
                f"monitor, {batches:,} batches: {taken:.1f} s, or {taken / predict:.1f} predictions"
            )
