"""Designed mixes as a table that `predict` and `adapt` read, and what must be said with it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from betonflow.design import choosing
from betonflow.design.asking import OBJECTIVES, pose
from betonflow.design.problem import Problem
from betonflow.design.search import Judged, Search
from betonflow.errors import UserError
from betonflow.files import mark_synthetic
from betonflow.mix.materials import CREDIT
from betonflow.mix.roles import AGGREGATES
from betonflow.models.kernel import squared_distances
from betonflow.predictor.answers import Questions, answer
from betonflow.predictor.card import with_unit
from betonflow.predictor.model import SavedModel
from betonflow.reading.text import listed, text_of

PROPOSAL = "A designed mix is a proposal for a trial batch. It claims conformity with no code."
UNCHECKED = "Workability and durability were not checked."


class Design(NamedTuple):
    table: pd.DataFrame
    remarks: list[str]


def design_mix(
    model: SavedModel, strength: float | Mapping[float, float] | None = None, **options: Any
) -> pd.DataFrame:
    """The mix of least CO₂ or cost that has a strength, and a few others; the best is first.

    `strength` is one value, at `age`, or a mapping from ages to values. The other keywords are
    `risk`, `minimise`, `materials` (a file or a frame), `limits` (texts such as "w/b<=0.5"),
    `settings` (a mapping of inputs to values), `require` (triples of a model, its least and its
    most), `front` and `trials`, as for `betonflow design`. The frame's `attrs["remarks"]` has what
    the command says. Raises `UserError` if no mix qualifies.
    """
    table, remarks = design(model, strength, **options)
    table.attrs["remarks"] = remarks
    return table


def design(
    model: SavedModel,
    strength: float | Mapping[float, float] | None,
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
        table = _trial_sheet(problem, choosing.trial_mixes(Search(problem), trials))
    return Design(
        mark_synthetic(table, synthetic=model.card.synthetic), _remarks(problem, table, trials)
    )


def results_at(problem: Problem) -> np.ndarray:
    """What was measured at the last age or, failing that, at any."""
    tests, roles = problem.model.all_tests, problem.model.card.roles
    at = tests.X[:, roles.index("age")] == max(problem.strengths) if "age" in roles else tests.y > 0
    return tests.y[at] if at.sum() >= 10 else tests.y


def _table(problem: Problem, mixes: Judged, search: Search) -> pd.DataFrame:
    *earlier, (age, strength) = problem.strengths.items()
    amounts, X = mixes.amounts, problem.cases(mixes.amounts, age)
    answers = answer(problem.model, X, Questions())
    added = dict(answers.drop(columns="warning"))
    added["chance_below"] = problem.forecast(amounts, age)[0].chance_below(strength)
    for at, value in earlier:
        added[f"prediction_at_{at:g}"] = problem.model.values(problem.cases(amounts, at)).round(4)
        added[f"chance_below_at_{at:g}"] = (
            problem.forecast(amounts, at)[0].chance_below(value).round(6)
        )
    added |= _totals(problem, amounts)
    tested = search.tested.meeting(problem.required).objective
    added["saving"] = (1 - mixes.objective / tested[0]).round(4) if len(tested) else np.nan
    added["nearest_tested"] = _nearest(problem, amounts, age)
    warnings, required = answers["warning"] + _short_yield(problem, amounts), {}
    for other in problem.requirements:
        found, name = answer(other.model, other.cases(X), Questions()), other.model.card.target.name
        required[f"Predicted {name}"] = found["prediction"].round(other.model.card.places)
        warnings = warnings + found["warning"].map(
            lambda text, n=name: text and f" For {n}: {text}"
        )
    added["warning"] = warnings.str.strip()
    return pd.concat([_inputs(problem, X), pd.DataFrame(required | added)], axis=1)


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
        result = card.amount(tests.y[own & ((ages == at) | np.isnan(at))].mean())
        when = f" at {with_unit(f'{at:g}', card.age.unit)}" if card.age else ""
        said.append(f"{result}{when}: {' / '.join(f'{value:g}' for value in mix)}")
    return said


def _remarks(problem: Problem, table: pd.DataFrame, trials: int | None) -> list[str]:
    card, ingredients = problem.model.card, problem.ingredients
    per, name = ingredients.unit.partition("/")[2], OBJECTIVES[problem.objective]
    said = [*card.introduction, card.interval_statement, *ingredients.remarks]
    others = _inputs(problem, problem.others[None]).iloc[0]
    held = [
        f"{text_of(item.name)} {text_of(others[item.column])}"
        for item in card.inputs
        if not item.role
    ]
    for other in problem.requirements:
        held += [
            f"{text_of(item.name)} {text_of((item.levels or {}).get(value, value))}"
            for item, j, value in zip(
                other.model.card.inputs, other.columns, other.others, strict=True
            )
            if j < 0
        ]
    said += [f"Held at: {listed(held, 20)}. --set changes these."] if held else []
    said.append(f"`co2` (kg CO₂e) and `cost` are per {per}. `volume` is without air.")
    if (ingredients.properties == ingredients.indicative)[:, 1:][
        ingredients.indicative[:, 1:] > 0
    ].any():
        said.append(f"{CREDIT} Prices are in US dollars. Give your own with --materials.")
    if trials:
        said.append(
            "Trials are meant to teach, and some will fail. Fill in the results, "
            "and give the sheet to `betonflow adapt`."
        )
    else:
        said.append(
            "`chance_below` allows for the search, so it differs from what `predict` gives."
        )
        said.append(
            f"`saving` is the share of {name} saved on the best tested mix that qualifies."
            if table["saving"].notna().any()
            else "No tested mix meets the requirement, so there is no `saving`."
        )
    checked = listed([text_of(o.model.card.target.name) for o in problem.requirements])
    said.append(
        f"Beside strength, only the predicted {checked} was checked." if checked else UNCHECKED
    )
    if "warning" in table and (doubtful := (table["warning"] != "").sum()):
        said.append(f"Read the `warning` column for {doubtful} of the {len(table)} mixes.")
    return [*said, PROPOSAL]
