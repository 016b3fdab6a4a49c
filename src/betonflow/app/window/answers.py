"""What the window computes for one case. Nothing here touches Tk, so any thread can run it."""

from dataclasses import dataclass
from threading import Event

import numpy as np

from betonflow.app.window.worker import interruptible
from betonflow.explain.ice import vary
from betonflow.explain.shap_values import Contributions, shap_values
from betonflow.predictor.model import SavedModel
from betonflow.reading.cases import read_cases

_STEPS = 60


@dataclass(frozen=True)
class Answer:
    prediction: float
    lower: float
    upper: float
    warning: str


@dataclass(frozen=True)
class Curve:
    """The case with one input set to each of `values`. `far` marks mixes unlike any tested."""

    values: np.ndarray
    predicted: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    far: np.ndarray


def answer(model: SavedModel, case: np.ndarray, _: Event) -> Answer:
    """By the same road as `betonflow predict`, with the same refusals."""
    inputs = model.card.inputs
    given = {item.column: value for item, value in zip(inputs, case, strict=True)}
    # A level's name may look like another's code, so levels go by name.
    for item in inputs:
        if item.levels:
            given[item.column] = item.levels.get(given[item.column], "")
    row = model.complete(read_cases(given, inputs)).iloc[0]
    return Answer(row["prediction"], row["lower"], row["upper"], row["warning"])


def what_if(model: SavedModel, case: np.ndarray, j: int, stale: Event) -> Curve:
    """Over the tested range or levels of input `j`, and the case's own value."""
    domain = model.domain
    if model.card.inputs[j].levels:
        values = domain.tested_levels[domain.tested_levels[:, 0] == j, 1]
    elif spans_decades(model, j):
        values = np.geomspace(domain.low[j], domain.high[j], _STEPS)
    else:
        values = np.linspace(domain.low[j], domain.high[j], _STEPS)
    values = np.unique(np.append(values, case[j]))
    values = values[~np.isnan(values)]
    predicted = vary(interruptible(model.values, stale), case[None], [j], values)[0]
    with np.errstate(all="ignore"):
        distance = vary(lambda X: domain.nearest(X)[0], case[None], [j], values)[0]
    return Curve(values, predicted, *model.calibration.interval(predicted), domain.far(distance))


def spans_decades(model: SavedModel, j: int) -> bool:
    """Strength changes fastest at early ages, which even steps would pass over."""
    low, high = model.domain.low[j], model.domain.high[j]
    return model.card.inputs[j].role == "age" and 0 < 10 * low <= high


def contributions(model: SavedModel, case: np.ndarray, stale: Event) -> Contributions:

    return shap_values(interruptible(model.values, stale), case[None], model.background, seed=0)
