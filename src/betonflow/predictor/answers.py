"""The columns that `predict` adds to a table of cases."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.study import Variable
from betonflow.errors import UserError
from betonflow.forecast.distribution import Forecast
from betonflow.models.blend.features import distinct_rows
from betonflow.models.blend.fitted import Blend
from betonflow.predictor.cautions import cautions
from betonflow.predictor.early import FLAGGED, SURPRISE, TOO_STRONG, UNBELIEVABLE, Early
from betonflow.predictor.forecaster import Forecaster
from betonflow.reading.cases import Cases
from betonflow.reading.inputs import check_unit
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.measurements import read_targets
from betonflow.reading.text import key_of, keys_of, quoted, rows_named

_REACH_AGES, _REACH_STEPS = 8, 12


@dataclass(frozen=True)
class Questions:
    """`early` maps an age to the header of the results at it, or to one result for all cases."""

    level: float | None = None
    specified: float | None = None
    reach: float | None = None
    early: Mapping[float, str | float] = field(default_factory=dict)

    def check(self, model: Forecaster) -> None:
        if self.level is not None and not 0.5 <= self.level <= 0.999:
            raise UserError(f"The level is from 0.5 to 0.999, such as 0.95; not {self.level:g}.")
        least = 0 if model.card.target.strength else -np.inf
        for name, value in (("specified", self.specified), ("reach", self.reach)):
            if value is not None and not least < value < np.inf:
                raise UserError(f"`{name}` cannot be {value:g}.")
        if self.early or self.reach is not None:
            purpose = "An early result" if self.early else "The age to reach a strength"
            model.require_posterior(purpose)
            if not model.card.age:
                raise UserError(f"{purpose} needs a model with an age, and this one has none.")
        if not all(0 < age < np.inf for age in self.early):
            raise UserError("An early result's age must be a positive number.")


def complete(model: Forecaster, cases: Cases, questions: Questions) -> pd.DataFrame:
    """The cases as they were given, with the answers."""
    questions.check(model)
    early = _read_early(model, cases.finder, questions.early)
    added = answer(model, cases.X, questions, sources_of(model, cases.finder), early)
    added["warning"] = (added["warning"] + unknown_ingredients(cases.finder)).str.lstrip()
    if (lost := np.isinf(added["upper"].to_numpy())).any():
        where = rows_named(cases.columns.index[lost])
        raise UserError(f"An input in {where} is too large to compute with. Check its value.")
    if model.card.synthetic:
        added["data"] = "synthetic"
    table = cases.columns.rename(columns=_make_room(list(cases.columns), list(added)))
    # The copy joins a wide table's blocks, without which pandas warns.
    return table.copy().assign(**{name: added[name].array for name in added})


def answer(
    model: Forecaster,
    X: np.ndarray,
    questions: Questions,
    sources: np.ndarray | None = None,
    early: Early | None = None,
) -> pd.DataFrame:
    """For a matrix of inputs in the card's order."""
    inputs, level = model.card.inputs, questions.level or model.calibration.level
    sources = np.full(len(X), model.own_source) if sources is None else sources
    names = ["prediction", "lower", "upper"]
    names += ["chance_below"] * (questions.specified is not None)
    names += ["age_to_reach"] * (questions.reach is not None)
    numbers, nothing = np.full((len(X), len(names)), np.nan), np.full((2, len(X)), "", object)
    with np.errstate(all="ignore"):
        refusals, remarks = model.possible.judge(X, inputs) if model.possible else nothing
        if early:
            refusals = np.where(refusals == "", _unbelievable(model, X, early), refusals)
        for source in np.unique(sources[refusals == ""]):
            rows = np.flatnonzero((sources == source) & (refusals == ""))
            own = early and Early(early.ages, early.values[rows])
            forecast, said = forecast_with(model, X[rows], source, own)
            columns = [forecast.predicted, *forecast.interval(level)]
            columns[2][np.isnan(columns[2])] = np.inf
            if questions.specified is not None:
                columns.append(forecast.chance_below(questions.specified))
            if questions.reach is not None:
                columns.append(_age_to_reach(model, X[rows], source, own, questions.reach, level))
                limit = model.card.amount(questions.reach)
                said[np.isnan(columns[-1])] += f" The lower limit is not {limit} at any tested age."
            numbers[rows], remarks[rows] = np.column_stack(columns), remarks[rows] + said
        floored = model.card.target.strength and not isinstance(model.predictor, Blend)
        texts = cautions(X, inputs, model.domain, floored & (numbers[:, 0] == 0))
    parts = zip(refusals, texts, remarks, strict=True)
    warning = [refusal or f"{text} {remark.lstrip()}".strip() for refusal, text, remark in parts]
    return pd.DataFrame(numbers, columns=names).assign(warning=np.array(warning, object))


def unknown_ingredients(finder: ColumnFinder) -> np.ndarray:
    """Return each row's warning on the ingredients that it has, and the model has not."""
    warnings = np.full(len(finder.table.rows), "", object)
    for header, contains in finder.unknown_ingredients().items():
        warnings[contains] += f" The model cannot know the effect of {quoted(header)}."
    return warnings


def sources_of(model: Forecaster, finder: ColumnFinder) -> np.ndarray:
    """A blank is a new source: cases, unlike a compiled table, are not filled from above."""
    card, default, table = model.card, model.own_source, finder.table
    if card.source and (found := finder.label("source", card.source, lambda _: False)) is not None:
        known = {key_of(name): k for k, names in enumerate(card.source_names) for name in names}
        return np.array([known.get(key, default) for key in keys_of(table.cells[:, found])])
    return np.full(len(table.rows), default)


def forecast_with(
    model: Forecaster, X: np.ndarray, source: int | None, early: Early | None
) -> tuple[Forecast, np.ndarray]:
    """And what there is to say of each case's early results."""
    said = np.full(len(X), "", object)
    if not early:
        return model.forecast(X, source), said
    forecast, found = model.updated(X, early, source)
    for row, k in zip(*np.nonzero(np.abs(found.scores) > FLAGGED), strict=True):
        measured, expected = (model.card.amount(v[row, k]) for v in (early.values, found.expected))
        age = f"{early.ages[k]:g}"
        said[row] += " " + SURPRISE.format(age=age, found=measured, expected=expected)
    return forecast, said


def _unbelievable(model: Forecaster, X: np.ndarray, early: Early) -> np.ndarray:
    said, X = np.full(len(X), "", object), X.copy()
    for age, values in zip(early.ages, early.values.T, strict=True):
        X[:, model.card.roles.index("age")] = age
        high = np.flatnonzero((values > model.all_tests.y.max()) & model.card.target.strength)
        for row in high[values[high] > UNBELIEVABLE * model.values(X[high])]:
            said[row] = TOO_STRONG.format(found=model.card.amount(values[row]))
    return said


def _read_early(
    model: Forecaster, finder: ColumnFinder, asked: Mapping[float, str | float]
) -> Early | None:
    target, columns = model.card.target.model_copy(update={"possible": None}), []
    table = finder.table
    for age, given in asked.items():
        if isinstance(given, str):
            (j,) = table.locate([Variable(column=given)])
            check_unit(table, finder.use(j, f"the result at age {age:g}"), target)
            columns.append(read_targets(table, [j], target)[0][:, 0])
        elif np.isinf(given) or (given < 0 and target.strength):
            raise UserError(f"An early result cannot be {given:g}.")
        else:
            columns.append(np.full(len(table.rows), float(given)))
    return Early(np.array(list(asked), float), np.column_stack(columns)) if asked else None


def _age_to_reach(
    model: Forecaster, X: np.ndarray, source: int, early: Early | None, value: float, level: float
) -> np.ndarray:
    """The first tenth of the age's unit at which the lower limit has the value, if tested."""
    j = model.card.roles.index("age")

    results = early.values if early else np.empty((len(X), 0))
    # The answer does not depend on a case's own age.
    cases, case_of_row = distinct_rows(np.column_stack([np.delete(X, j, axis=1), results]))
    X, results = np.insert(cases[:, : X.shape[1] - 1], j, 0, axis=1), cases[:, X.shape[1] - 1 :]

    def margin(rows: np.ndarray, ages: np.ndarray | float) -> np.ndarray:
        aged, own = X[rows], early and Early(early.ages, results[rows])
        aged[:, j] = ages
        return forecast_with(model, aged, source, own)[0].interval(level)[0] - value

    youngest, oldest = model.domain.low[j], model.domain.high[j]
    # For each case, the latest age that falls short and the first that does not, with the margins.
    ages, margins = np.full((2, 2, len(X)), np.nan)
    for age in np.geomspace(max(youngest, oldest / 1e4), oldest, _REACH_AGES):
        found = margin(rows := np.flatnonzero(np.isnan(ages[1])), age)
        ages[(found >= 0) * 1, rows], margins[(found >= 0) * 1, rows] = age, found
    for _ in range(_REACH_STEPS):
        rows = np.flatnonzero(np.ceil(10 * ages[1] - 1e-9) - np.floor(10 * ages[0] + 1e-9) > 1)
        (low, high), (short, spare) = ages[:, rows], margins[:, rows]
        guess = np.round(10 * low * (high / low) ** (short / (short - spare)))
        guess = np.clip(guess, np.floor(10 * low + 1e-9) + 1, np.ceil(10 * high - 1e-9) - 1) / 10
        found = margin(rows, guess)
        ages[(found >= 0) * 1, rows], margins[(found >= 0) * 1, rows] = guess, found
        # False position, damped so that neither end stands still.
        margins[(found < 0) * 1, rows] *= 0.6
    return np.minimum(np.ceil(10 * ages[1] - 1e-9) / 10, oldest)[case_of_row]


def _make_room(given: list[Any], added: list[str]) -> dict[str, str]:
    """New names for the given columns that the added ones would replace."""
    renamed = {}
    for name in set(added).intersection(given):
        options = (f"{name}_given{n if n > 1 else ''}" for n in range(1, len(given) + 1))
        renamed[name] = next(option for option in options if option not in given)
    return renamed
