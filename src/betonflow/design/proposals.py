"""Designed mixes as a table that `predict` and `adapt` read, and what must be said with it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import Layout, Shape
from betonflow.design import choosing
from betonflow.design.asking import OBJECTIVES, Strength, depends_on_shape, pose
from betonflow.design.problem import RISK, Problem
from betonflow.design.remarks import remarks
from betonflow.design.search import Judged, Search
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
    """`remarks` are all that is to be said with the table, and `brief` the same in three lines."""

    problem: Problem
    table: pd.DataFrame
    remarks: list[str]
    brief: list[str]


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
    found.table.attrs["remarks"] = found.remarks
    return found.table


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
    problem = pose(model, 1 if strength is None else strength, **options)
    if front:
        asked = problem.required[-1:][: strength is not None]
        strengths = np.union1d(choosing.round_strengths(results_at(problem)), asked)
        search, strengths, mixes = choosing.front(problem, strengths)
        lines = [
            _table(
                replace(problem, strengths={**problem.strengths, max(problem.strengths): value}),
                mixes.take(np.array([k])),
                search,
            )
            for k, value in enumerate(strengths)
        ]
        table = pd.concat(lines, ignore_index=True)
        table.insert(0, "specified", strengths, allow_duplicates=True)
    elif trials is None:
        table = _table(problem, choosing.best_mixes(search := Search(problem)), search)
    else:
        table = _trial_sheet(problem, choosing.trial_mixes(search := Search(problem), trials))
    shape = options.get("specimen") or model.card.specimen
    notes = shape_remarks(model.card, shape) if depends_on_shape(model, strength) else []
    if trials and not len(search.found.meeting(problem.required).amounts):
        notes.append(choosing.obstacle(problem, search.found))
    said = remarks(problem, table, notes, are_trials=bool(trials))
    return Design(problem, mark_synthetic(table, synthetic=model.card.synthetic), *said)


def results_at(problem: Problem) -> np.ndarray:
    """What was measured at the last age or, failing that, at any."""
    tests, roles = problem.model.all_tests, problem.model.card.roles
    at = tests.X[:, roles.index("age")] == max(problem.strengths) if "age" in roles else tests.y > 0
    return tests.y[at] if at.sum() >= 10 else tests.y


def _table(problem: Problem, mixes: Judged, search: Search) -> pd.DataFrame:
    *earlier, (age, strength) = problem.strengths.items()
    amounts, X = mixes.amounts, problem.cases(mixes.amounts, age)
    added = _forecast(problem, amounts, age, strength)
    for at, value in earlier:
        found = _forecast(problem, amounts, at, value)
        added |= {
            f"{name}_at_{at:g}": found[name].round(6) for name in ("prediction", "chance_below")
        }
    added |= _totals(problem, amounts)
    tested = search.tested.meeting(problem.required).objective
    added["saving"] = (1 - mixes.objective / tested[0]).round(4) if len(tested) else np.nan
    added["nearest_tested"] = _nearest(problem, amounts, age)
    warnings, required = (
        answer(problem.model, X, Questions())["warning"] + _short_yield(problem, amounts),
        {},
    )
    for other in problem.requirements:
        found, name = answer(other.model, other.cases(X), Questions()), other.model.card.target.name
        required[f"Predicted {name}"] = found["prediction"].round(other.model.card.places)
        for end, values in zip(("from", "to"), other.span(X), strict=True):
            required[f"Predicted {name}, {end}"] = values.round(other.model.card.places)
        warnings = warnings + found["warning"].map(
            lambda text, n=name: text and f" For {n}: {text}"
        )
    added["warning"] = warnings.str.strip()
    return pd.concat([_inputs(problem, X), pd.DataFrame(required | added)], axis=1)


def _forecast(problem: Problem, amounts: np.ndarray, age: float, strength: float) -> dict[str, Any]:
    """Return a prediction, an interval and a chance that are all of the design's distribution."""
    forecast = problem.forecast(amounts, age)[0]
    lower, upper = forecast.interval(problem.model.calibration.level)
    found = {"prediction": forecast.predicted, "lower": lower, "upper": upper}
    return found | {"chance_below": forecast.chance_below(strength)}


def _short_yield(problem: Problem, amounts: np.ndarray) -> list[str]:
    """With other densities than usual, the tested masses may no longer fill the volume."""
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


def _trial_sheet(problem: Problem, mixes: Judged) -> pd.DataFrame:
    """A row for each test to make, with its result left blank."""
    target, parts = problem.model.card.target, []
    for age in problem.strengths:
        X = problem.cases(mixes.amounts, age)
        answers = answer(problem.model, X, Questions()).drop(columns="warning")
        parts.append(
            pd.concat(
                [_inputs(problem, X), answers.assign(**_totals(problem, mixes.amounts))], axis=1
            )
        )
    sheet = pd.concat(parts).sort_index(kind="stable")
    sheet.insert(0, "trial", sheet.index + 1, allow_duplicates=True)
    sheet[target.name_with_unit if target.gives_age else target.column] = np.nan
    return sheet.reset_index(drop=True)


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
