"""What the window computes for one case. Nothing here touches Tk, so any thread can run it."""

from dataclasses import dataclass
from threading import Event

import numpy as np

from betonflow.app.window.worker import interruptible
from betonflow.explain.shap_values import Contributions, shap_values
from betonflow.mix.proportions import water_binder
from betonflow.predictor.answers import Questions, complete, forecast_with
from betonflow.predictor.early import Early
from betonflow.predictor.model import SavedModel
from betonflow.predictor.refusals import amount_unit, volumes
from betonflow.reading.cases import read_cases

_STEPS = 60


@dataclass(frozen=True)
class Answer:
    """The numbers are NaN for a mix that cannot exist, and where they were not asked for."""

    prediction: float
    lower: float
    upper: float
    chance_below: float
    warning: str


@dataclass(frozen=True)
class Curve:
    """The case with one input set to each of `values`. `far` marks mixes unlike any tested."""

    values: np.ndarray
    predicted: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    far: np.ndarray
    level: float
    early: Early | None


def answer_case(model: SavedModel, case: np.ndarray, questions: Questions, _: Event) -> Answer:
    """By the same road as `betonflow predict`, with the same refusals."""
    inputs = model.card.inputs
    given = {item.column: value for item, value in zip(inputs, case, strict=True)}
    # A level's name may look like another's code, so levels go by name.
    for item in inputs:
        if item.levels:
            given[item.column] = item.levels.get(given[item.column], "")
    row = complete(model, read_cases(given, inputs), questions).iloc[0]
    chance = row.get("chance_below", np.nan)
    return Answer(row["prediction"], row["lower"], row["upper"], chance, row["warning"])


def proportions(model: SavedModel, case: np.ndarray) -> list[str]:
    """Its w/b and volume, as far as the roles give them."""
    inputs = model.card.inputs
    ratio, volume = water_binder(case[None], model.card.roles)[0], volumes(case[None], inputs)[0]
    said = [f"w/b {ratio:.2f}"] * bool(ratio > 0)
    unit = (amount_unit(inputs) or "").partition("/")[2]
    return said + [f"volume {volume:.3f} {unit}, without air"] * bool(volume > 0)


def what_if(
    model: SavedModel, case: np.ndarray, j: int, questions: Questions, stale: Event
) -> Curve:
    """Over the tested range or levels of input `j`, and the case's own value."""
    domain = model.domain
    if model.card.inputs[j].levels:
        values = domain.tested_levels[domain.tested_levels[:, 0] == j, 1]
    elif spans_decades(model, j):
        values = np.geomspace(domain.low[j], domain.high[j], _STEPS)
    else:
        values = np.linspace(domain.low[j], domain.high[j], _STEPS)
    values = np.unique(np.append(values, case[j]))
    values, early = values[~np.isnan(values)], None
    X, level = np.tile(case, (len(values), 1)), questions.level or model.calibration.level
    X[:, j] = values
    # Early results speak for this batch, not for another mix.
    if questions.early and model.card.roles[j] == "age":
        results = np.tile(list(questions.early.values()), (len(X), 1))
        early = Early(np.array(list(questions.early)), results)
    forecast = forecast_with(model, X, None, early)[0]
    with np.errstate(all="ignore"):
        far = domain.far(domain.nearest(X)[0])
    return Curve(values, forecast.predicted, *forecast.interval(level), far, level, early)


def spans_decades(model: SavedModel, j: int) -> bool:
    """Strength changes fastest at early ages, which even steps would pass over."""
    low, high = model.domain.low[j], model.domain.high[j]
    return model.card.inputs[j].role == "age" and 0 < 10 * low <= high


def contributions(model: SavedModel, case: np.ndarray, stale: Event) -> Contributions:

    return shap_values(interruptible(model.values, stale), case[None], model.background, seed=0)
