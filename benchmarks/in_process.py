"""For features.py, what is timed inside a process: `in_process.py MODEL TABLE PAGE`.

It prints a line for each feature: its name, its seconds, its baseline and that one's seconds.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from calculator import page_times
from catboost import CatBoostRegressor
from threadpoolctl import threadpool_limits

import betonflow
from betonflow.predictor.model import SavedModel

FITTED_ROWS = 10_000


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def window_answer(model: SavedModel) -> None:
    import tkinter as tk

    from betonflow.app.window.shell import MainWindow

    (shell := MainWindow(tk.Tk())).show(model)
    while shell.page and not shell.page.interval["text"]:
        shell.root.update()
        time.sleep(0.002)
    shell.close()


def main(path: Path, file: Path, page: Path) -> None:
    model, table = betonflow.load_model(path), pd.read_csv(file)
    X, y = table.iloc[:FITTED_ROWS, :-1], table.iloc[:FITTED_ROWS, -1]
    booster = CatBoostRegressor(thread_count=1, verbose=0, allow_writing_files=False)
    fit, mixes = seconds(lambda: booster.fit(X, y)), X.index // 4
    for estimator, labels in (
        (betonflow.BlendRegressor(model.card.roles, random_state=0), {"groups": mixes}),
        (betonflow.DELSSVMRegressor(random_state=0), {"groups": mixes}),
        (betonflow.ResidualFusionRegressor(betonflow.LSSVMRegressor(), random_state=0), {}),
    ):
        own = seconds(partial(estimator.fit, X, y, **labels))
        print(f"{type(estimator).__name__}.fit", own, "a CatBoost fit", fit, sep="\t")
    own, base = (seconds(partial(each.predict, table.iloc[:, :-1])) for each in (model, booster))
    print("model.predict", own, "CatBoost's bare prediction", base, sep="\t")
    if "DISPLAY" in os.environ:
        print(
            "window: first answer",
            seconds(lambda: window_answer(model)),
            "predict one",
            0,
            sep="\t",
        )
    for name, own in zip(("first answer", "update"), page_times(page, 1), strict=True):
        print(f"page: {name}", own, "predict one", 0, sep="\t")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(Path, sys.argv[1:]))
