"""Time and memory of a plant's model, on synthetic registers of 1,000 to 100,000 tests."""

import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from registers import EARLY, Works, model_of_register

DAYS, BATCHES = 730, (500, 5_000, 50_000)


def measure(task: Callable[[], object]) -> dict[str, float]:
    """Run the task twice, because tracing its memory slows it."""
    start = time.process_time()
    task()
    seconds = time.process_time() - start
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"CPU s": seconds, "peak MB": peak / 1e6}


def costs(batches: int) -> pd.DataFrame:
    works = Works.random(200)
    table = works.history(DAYS, per_week=7 * batches / DAYS)
    later = works.cast(pd.RangeIndex(batches // 10).to_numpy() % 60 + DAYS, draw=1)
    model = model_of_register(table)
    tasks: dict[str, Callable[[], object]] = {
        "read and train": lambda: model_of_register(table),
        "predict, with 7 days": lambda: model.predict(table, early={7: EARLY}),
        "score": lambda: model.score(table),
        "adapt to a tenth more": lambda: model.adapt(later),
    }
    return pd.DataFrame({name: measure(task) for name, task in tasks.items()}).T


if __name__ == "__main__":
    with threadpool_limits(1):
        found = pd.concat({2 * n: costs(n) for n in BATCHES}, names=["tests", "task"])
    growth = (found / found.groupby("task").shift()).add_suffix(" ÷ a tenth's")
    print(found.join(growth).swaplevel().sort_index().round(2).to_string())
