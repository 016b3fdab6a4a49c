"""What must be said with designed mixes."""

from collections.abc import Sequence

import pandas as pd

from betonflow.config.study import Input
from betonflow.design.problem import Problem
from betonflow.design.request import OBJECTIVES
from betonflow.reading.text import listed, text_of

PROPOSAL = "A designed mix is a proposal for a trial batch, and was checked against no standard."
UNCHECKED = "Workability and durability were not checked."
_LOWERED = (
    "A search favours mixes that the model overrates. The forecast allows for that, so `predict` "
    "usually gives a higher one."
)
_TRIALS = (
    "Trials are meant to teach, and some will fail. Write them to a sheet with -o, fill in the "
    "results, and give it to `betonflow adapt`."
)


def remarks(
    problem: Problem, table: pd.DataFrame, notes: Sequence[str], *, are_trials: bool
) -> tuple[list[str], list[str]]:
    """Return the remarks for a table of columns, and three lines for a sheet that explains itself.

    `notes` are on how the request was read.
    """
    card, ingredients = problem.model.card, problem.ingredients
    materials = [
        *ingredients.remarks,
        f"{ingredients.whose_factors()} {ingredients.whose_prices()}",
    ]
    scope = [*_held(problem), _checked(problem), _TRIALS if are_trials else PROPOSAL]
    columns = [
        f"`limit_{k}`: {limit.meaning(ingredients)}." for k, limit in enumerate(problem.limits, 1)
    ]
    per = ingredients.unit.partition("/")[2]
    columns.append(f"`co2` (kg CO₂e) and `cost` are per {per}. `volume` is without air.")
    columns.append(_LOWERED)
    if not are_trials:
        columns.append(
            f"`saving` is the share of {OBJECTIVES[problem.objective]} saved on the best tested "
            "mix that qualifies."
            if table["saving"].notna().any()
            else "No tested mix meets the requirement, so there is no `saving`."
        )
    if doubtful := (table["warning"] != "").sum():
        columns.append(f"Read the `warning` column in {doubtful} of the {len(table)} rows.")
    model = [*card.introduction, *notes]
    brief = [" ".join(part) for part in (model, materials, scope)]
    return [*model, card.interval_statement, *materials, *columns, *scope], brief


def _held(problem: Problem) -> list[str]:
    """Name the inputs that are not ingredients, with the values that they were held at."""
    card = problem.model.card
    pairs = [
        pair for pair in zip(card.inputs, problem.fixed_inputs, strict=True) if not pair[0].role
    ]
    for other in problem.requirements:
        inputs = zip(other.model.card.inputs, other.fixed_inputs, other.columns, strict=True)
        pairs += [(item, value) for item, value, column in inputs if column < 0]
    held = [
        f"{text_of(item.name)} {_shown(item, value)}" for item, value in pairs if not pd.isna(value)
    ]
    return [f"Held at: {listed(held, 20)}; --set changes these."] if held else []


def _shown(item: Input, value: float) -> str:
    return text_of(item.levels.get(int(value), "") if item.levels else value)


def _checked(problem: Problem) -> str:
    if not problem.requirements:
        return UNCHECKED
    names = listed([text_of(own.model.card.target.name) for own in problem.requirements])
    return (
        f"Beside strength, only {names} was checked, with a chance of at most "
        f"{100 * problem.requirements[0].risk:g}% of missing each end of its range."
    )
