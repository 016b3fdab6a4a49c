"""Designed mixes as a table that `predict` and `adapt` read, and what must be said with it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import Layout, Shape
from betonflow.design import choosing
from betonflow.design.problem import RISK, Problem
from betonflow.design.remarks import remarks
from betonflow.design.request import OBJECTIVES, Strength, build_problem, depends_on_shape
from betonflow.design.search import Candidates, Search
from betonflow.errors import UserError
from betonflow.files import mark_synthetic
from betonflow.mix.roles import AGGREGATES
from betonflow.models.kernel import squared_distances
from betonflow.predictor.answers import Questions, answer
from betonflow.predictor.card import with_unit
from betonflow.predictor.model import SavedModel
from betonflow.predictor.specified import shape_remarks
from betonflow.reading.cases import Rows


class Design(NamedTuple):
    """The proposed mixes' `inputs`, and the `results` that were worked out for each row.

    `remarks` are all that is to be said with the table, and `brief` the same in three lines.
    """

    problem: Problem
    inputs: pd.DataFrame
    results: pd.DataFrame
    remarks: list[str]
    brief: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """Both in one frame. The inputs keep their headers, so that `predict` can read it."""
        names = [f"{name}_designed" if name in self.inputs else name for name in self.results]
        results = self.results.set_axis(names, axis=1)
        first = results.columns[self.results.columns.isin(["specified", "trial"])]
        table = pd.concat([results[first], self.inputs, results.drop(columns=first)], axis=1)
        return mark_synthetic(table, synthetic=self.problem.model.card.synthetic)


def design_mix(
    model: SavedModel,
    strength: Strength | None = None,
    *,
    age: float | None = None,
    risk: float = RISK,
    specimen: Shape | None = None,
    minimise: str = "co2",
    materials: Rows | None = None,
    layout: Layout | None = None,
    columns: Mapping[str, str] | None = None,
    limits: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    require: Sequence[tuple[SavedModel, float, float]] = (),
    require_risk: float | None = None,
    front: bool = False,
    trials: int | None = None,
) -> pd.DataFrame:
    """Return the mix of least CO₂ or cost that has a strength, followed by a few others.

    The frame's `attrs["remarks"]` has what the command says. Raises `UserError` if no mix
    qualifies.

    Parameters
    ----------
    strength, age : a value or a class such as "C30/37", at `age`; or a mapping from ages to those.
    risk : the chance allowed of one test below each strength.
    specimen : "cube" or "cylinder", which decides a class's value if the model does not say.
    minimise : "co2" or "cost".
    materials : a file or frame of densities, CO₂ factors and prices, read by `layout` and
        `columns`.
    limits : texts such as "water/(cement+0.4*fly_ash)<=0.5".
    settings : the values of inputs that are not ingredients.
    require, require_risk : other models, each with the least and the most that its result may be,
        and the chance allowed of missing each end. By default that is `risk`.
    front : return the best mix for each of about ten strengths instead.
    trials : return this many mixes to cast next instead.
    """
    found = design(
        model, strength, age=age, risk=risk, specimen=specimen, minimise=minimise,
        materials=materials, layout=layout, columns=columns, limits=limits, settings=settings,
        require=require, require_risk=require_risk, front=front, trials=trials,
    )  # fmt: skip
    table = found.table
    table.attrs["remarks"] = found.remarks
    return table


def design(
    model: SavedModel,
    strength: Strength | None,
    *,
    front: bool = False,
    trials: int | None = None,
    **options: Any,
) -> Design:
    if front and trials is not None:
        raise UserError("Ask for either the front or trials.")
    if strength is None and not front:
        raise UserError("Give the required strength, such as --strength 30, or ask for --front.")
    problem = build_problem(model, 1 if strength is None else strength, **options)
    shape = options.get("specimen") or model.card.specimen
    notes = shape_remarks(model.card, shape) if depends_on_shape(model, strength) else []
    last_age = max(problem.strengths)
    if front:
        asked = problem.required[-1:][: strength is not None]
        strengths = np.union1d(choosing.round_strengths(results_at(problem)), asked)
        search, strengths, mixes = choosing.front(problem, strengths)
        X, results = problem.cases(mixes.amounts, last_age), _front(search, strengths, mixes)
    elif trials is None:
        mixes = choosing.best_mixes(search := Search(problem))
        X, results = problem.cases(mixes.amounts, last_age), _compared(problem, mixes, search)
    else:
        X, results = _trial_sheet(problem, choosing.trial_mixes(search := Search(problem), trials))
    if trials and not len(search.found.meeting(problem.required).amounts):
        notes.append(choosing.obstacle(problem, search.found))
    said = remarks(problem, results, notes, are_trials=bool(trials))
    return Design(problem, _inputs(problem, X), results, *said)


def results_at(problem: Problem) -> np.ndarray:
    """Return the results at the last required age, or all results if it has fewer than ten."""
    tests, roles = problem.model.all_tests, problem.model.card.roles
    at = tests.X[:, roles.index("age")] == max(problem.strengths) if "age" in roles else tests.y > 0
    return tests.y[at] if at.sum() >= 10 else tests.y


def _results(problem: Problem, amounts: np.ndarray, age: float, **added: Any) -> pd.DataFrame:
    """Return the columns that every proposed mix has, with the `added` ones before the warning."""
    X, columns = problem.cases(amounts, age), dict[str, Any]()
    answers = answer(problem.model, X, Questions())
    warnings = answers["warning"] + _short_yield(problem, amounts)
    for other in problem.requirements:
        found, card = answer(other.model, other.cases(X), Questions()), other.model.card
        name = card.target.name
        columns[f"Predicted {name}"] = found["prediction"].round(card.places)
        for end, values in zip(("from", "to"), other.span(X), strict=True):
            columns[f"Predicted {name}, {end}"] = values.round(card.places)
        warnings += found["warning"].map(lambda text, name=name: text and f" For {name}: {text}")
    columns |= _forecast(problem, amounts, age, problem.strengths[age])
    for at in (at for at in problem.strengths if at < age):
        earlier = _forecast(problem, amounts, at, problem.strengths[at])
        for name in ("prediction", "chance_below"):
            columns[f"{name}_at_{at:g}"] = earlier[name].round(6)
    columns |= dict(answers.filter(["interval_for"])) | _totals(problem, amounts) | added
    return pd.DataFrame(columns | {"warning": warnings.str.strip()})


def _compared(problem: Problem, mixes: Candidates, search: Search) -> pd.DataFrame:
    """Return the results at the last age, and how the mixes compare with the tested ones."""
    age, tested = max(problem.strengths), search.tested.meeting(problem.required).objective
    saving = (1 - mixes.objective / tested[0]).round(4) if len(tested) else np.nan
    nearest = _nearest(problem, mixes.amounts, age)
    return _results(problem, mixes.amounts, age, saving=saving, nearest_tested=nearest)


def _front(search: Search, strengths: np.ndarray, mixes: Candidates) -> pd.DataFrame:
    given, rows = search.problem.strengths, []
    for k, strength in enumerate(strengths):
        problem = replace(search.problem, strengths={**given, max(given): strength})
        rows.append(_compared(problem, mixes.take(np.array([k])), search))
    return pd.concat(rows, ignore_index=True).assign(specified=strengths)


def _forecast(problem: Problem, amounts: np.ndarray, age: float, strength: float) -> dict[str, Any]:
    """Return a prediction, an interval and a chance that are all of the design's distribution."""
    forecast = problem.forecast(amounts, age)[0]
    lower, upper = forecast.interval(problem.model.calibration.level)
    found = {"prediction": forecast.predicted, "lower": lower, "upper": upper}
    return found | {"chance_below": forecast.chance_below(strength)}


def _short_yield(problem: Problem, amounts: np.ndarray) -> list[str]:
    """Warn of each mix whose yield is off at the user's densities, and say how to correct it."""
    own = problem.ingredients
    found, usual = amounts @ own.volumes, amounts @ replace(own, properties=own.indicative).volumes
    stone = np.maximum(amounts @ (own.volumes * own.among(AGGREGATES)), 1e-9)
    return [
        f" At your densities this makes {made:.2f} of the volume. To batch it, multiply the "
        f"aggregates by {1 + (wanted - made) / part:.3f}."
        if abs(made - 1) > abs(wanted - 1) + 0.015
        else ""
        for made, wanted, part in zip(found, usual, stone, strict=True)
    ]


def _trial_sheet(problem: Problem, mixes: Candidates) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the case and the results of each test to make, with a blank for what it gives."""
    target, amounts = problem.model.card.target, mixes.amounts
    X = np.stack([problem.cases(amounts, age) for age in problem.strengths], axis=1)
    by_age = [
        _results(replace(problem, strengths={age: strength}), amounts, age)
        for age, strength in problem.strengths.items()
    ]
    sheet = pd.concat(by_age).sort_index(kind="stable")
    sheet["trial"] = sheet.index + 1
    sheet[target.name_with_unit if target.gives_age else target.column] = np.nan
    return X.reshape(len(sheet), -1), sheet.reset_index(drop=True)


def _inputs(problem: Problem, X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            item.column: [item.levels.get(code, "") for code in values] if item.levels else values
            for item, values in zip(problem.model.card.inputs, X.T, strict=True)
        }
    )


def _totals(problem: Problem, amounts: np.ndarray) -> dict[str, np.ndarray]:
    ingredients = problem.ingredients
    return {name: ingredients.totals(amounts, name).round(6) for name in OBJECTIVES} | {
        "volume": (amounts @ ingredients.volumes).round(4),
        "w_b": ingredients.ratios(amounts).round(3),
        **{f"limit_{k}": own.values(amounts).round(6) for k, own in enumerate(problem.limits, 1)},
    }


def _nearest(problem: Problem, amounts: np.ndarray, age: float) -> list[str]:
    """The tested mix, with its mean result at the age that is nearest."""
    card, ingredients, tests = problem.model.card, problem.ingredients, problem.model.all_tests
    tested, said = ingredients.amounts(problem.model.tested_recipes), []
    ages = tests.X[:, card.roles.index("age")] if card.age else np.ones(len(tests.y))
    scaled = [mixes / problem.spread for mixes in (amounts, problem.tested)]
    for mix in problem.tested[squared_distances(*scaled).argmin(axis=1)]:
        own = (tested == mix).all(axis=1)
        at = ages[own][np.nan_to_num(np.abs(np.log((ages[own] + 1) / (age + 1)))).argmin()]
        results = tests.y[own & ((ages == at) | np.isnan(at))]
        count = "one test" if len(results) == 1 else f"mean of {len(results):,} tests"
        when = f" at {with_unit(f'{at:g}', card.age.unit)}" if card.age else ""
        said.append(
            f"{card.amount(results.mean())}{when} ({count}): "
            f"{' / '.join(f'{value:g}' for value in mix)}"
        )
    return said
