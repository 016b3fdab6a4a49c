"""What the window computes for one case. Nothing here touches Tk, so any thread can run it."""

from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from betonflow.app.window.worker import interruptible
from betonflow.explain.shap_values import Contributions, shap_values
from betonflow.mix.proportions import water_binder
from betonflow.models.hierarchy.early import Early
from betonflow.predictor.answers import Questions, complete
from betonflow.predictor.model import SavedModel
from betonflow.predictor.refusals import amount_unit, volumes
from betonflow.reading.cases import read_cases

_STEPS = 60


@dataclass(frozen=True)
class Answer:
    """One case's result. A number is NaN if the mix is impossible or it was not asked for.

    `kind` says what the interval is for, if the model has several kinds.
    """

    prediction: float
    lower: float
    upper: float
    chance_below: float
    warning: str
    kind: str


@dataclass(frozen=True)
class Curve:
    """The predictions for a case as one input takes each of `values` (an ICE curve).

    `far` marks the points that are far from every tested mix.
    """

    values: np.ndarray
    predicted: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    far: np.ndarray
    level: float
    early: Early | None


def answer_case(model: SavedModel, case: np.ndarray, questions: Questions, _: Event) -> Answer:
    """Predict one case with the same code as `betonflow predict`, so that the two agree."""
    inputs = model.card.inputs
    given = {item.column: value for item, value in zip(inputs, case, strict=True)}
    # Pass levels by name: a code could be mistaken for another level whose name is that number.
    for item in inputs:
        if item.levels:
            given[item.column] = item.levels.get(given[item.column], "")
    row = complete(model, read_cases(given, inputs), questions).table.iloc[0]
    chance = row.get("chance_below", np.nan)
    return Answer(
        row["prediction"],
        row["lower"],
        row["upper"],
        chance,
        row["warning"],
        row.get("interval_for", ""),
    )


def proportions(model: SavedModel, case: np.ndarray) -> list[str]:
    """Return phrases for the case's water/binder ratio and volume, where they are known."""
    inputs = model.card.inputs
    ratio = water_binder(case[None], model.card.roles)[0]
    volume = volumes(case[None], inputs)[0]
    phrases = []
    if ratio > 0:
        phrases.append(f"w/b {ratio:.2f}")
    if volume > 0:
        unit = (amount_unit(inputs) or "").partition("/")[2]
        phrases.append(f"volume {volume:.3f} {unit}, without air")
    return phrases


def what_if(
    model: SavedModel, case: np.ndarray, j: int, questions: Questions, stale: Event
) -> Curve:
    """Predict the case as input `j` varies over its tested range or levels, and its own value."""
    domain = model.domain
    if model.card.inputs[j].levels:
        values = domain.tested_levels[domain.tested_levels[:, 0] == j, 1]
    elif uses_log_scale(model, j):
        values = np.geomspace(domain.low[j], domain.high[j], _STEPS)
    else:
        values = np.linspace(domain.low[j], domain.high[j], _STEPS)
    values = np.unique(np.append(values, case[j]))
    values = values[~np.isnan(values)]
    X = np.tile(case, (len(values), 1))
    X[:, j] = values
    level = questions.level or model.calibration.level
    # Early results apply only if age is varied. Changing any other input makes a different batch.
    early = None
    if questions.early and model.card.roles[j] == "age":
        results = np.tile(list(questions.early.values()), (len(X), 1))
        early = Early(np.array(list(questions.early)), results)
    forecast = model.forecast(X, early=early)
    with np.errstate(all="ignore"):
        cases = model.locate(X)
        far = domain.far(domain.nearest(cases.X)[0])
    if model.card.only_known_mixes and model.known_mixes:
        forecast = replace(forecast, predicted=np.where(cases.is_batch, forecast.predicted, np.nan))
    return Curve(values, forecast.predicted, *forecast.interval(level), far, level, early)


def uses_log_scale(model: SavedModel, j: int) -> bool:
    """Return whether input `j` is an age whose tested range spans a factor of ten or more.

    Such an age is stepped and plotted on a log scale, since strength changes fastest early on.
    """
    low, high = model.domain.low[j], model.domain.high[j]
    return model.card.inputs[j].role == "age" and 0 < 10 * low <= high


def contributions(model: SavedModel, case: np.ndarray, stale: Event) -> Contributions:
    """Return the SHAP values of one case."""
    return shap_values(interruptible(model.values, stale), case[None], model.background, seed=0)
