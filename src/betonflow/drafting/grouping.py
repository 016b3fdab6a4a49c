"""How rows become mixes. Too many mixes flatter the scores, so doubts are settled towards fewer."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.study import Input
from betonflow.data.groups import label_rows
from betonflow.data.ingest import MIN_GROUPS, group_recipes
from betonflow.drafting.columns import Column
from betonflow.drafting.roles import proposed
from betonflow.drafting.times import rises
from betonflow.drafting.verdicts import Told
from betonflow.errors import UserError
from betonflow.mix.roles import INGREDIENTS
from betonflow.reading.text import listed, quoted
from betonflow.reading.units import TIMES

# With more mixes than this share of the rows, something that varies within a mix was missed.
_SUSPICIOUS = 0.7
_MOST_TRIED = 50


def settle_mixes(
    X: np.ndarray,
    inputs: Sequence[Input],
    columns: Sequence[Column],
    told: Told,
) -> tuple[list[Input], list[str]]:
    """The inputs with tolerances and `measured` set, and the doubts about that."""
    inputs, remarks = list(inputs), []
    exact = count_mixes(X, inputs)
    loose = [
        item.model_copy(update={"tolerance": 1.0}) if _by_weight(item, X, inputs) else item
        for item in inputs
    ]
    # The tolerance is for rounding; on a fine grid of mixes it would chain them all together.
    if loose != inputs and max(MIN_GROUPS, exact / 2) <= (count := count_mixes(X, loose)) < exact:
        inputs = loose
    count = count_mixes(X, inputs)
    free = [
        j
        for j, (item, column) in enumerate(zip(inputs, columns, strict=True))
        if not (item.role or item.measured or proposed(column) or _is_ratio(column))
        and column not in told.keep
    ]
    within = []
    if sum(bool(i.role != "age" and (i.role or i.blank)) for i in inputs) >= 3:
        # The amounts say what a mix is, so whatever else splits it is in doubt.
        others = [j for j in free if not _describes_mix(columns[j])]
        within = _splitting_recipes(X, inputs, others, count)
        if not within and count >= MIN_GROUPS:
            _refuse_hidden_column(X, told.target, inputs, {j: columns[j] for j in others}, count)
    if not within and not told.ages and count > _SUSPICIOUS * len(X):
        within = _varying_within_mixes(X, inputs, free, count)
    if within:
        inputs = _as_measured(inputs, within)
        remarks.append(
            f"With {listed([quoted(inputs[j].column) for j in within])}, {len(X):,} rows would "
            f"make {count:,} mixes, which could flatter the scores. The cautious reading is that "
            "this varies within a mix (`measured: true`). If it is the curing age, use --age; if "
            "each value makes a mix of its own, use --keep."
        )
    elif (
        count < MIN_GROUPS
        and any(item.measured for item in inputs)
        and not _has_recipe(inputs, columns)
    ):
        inputs = _as_measured(inputs, [j for j, item in enumerate(inputs) if not item.role])
        remarks.append("No input describes the mix, so the inputs put no two rows into one mix.")
    return inputs, remarks


def count_mixes(X: np.ndarray, inputs: Sequence[Input]) -> int:
    return int(group_recipes(X, inputs).max()) + 1


def _by_weight(item: Input, X: np.ndarray, inputs: Sequence[Input]) -> bool:
    """Whether 1 is a rounding error: so in kg/m³ or lb/yd³, not in per cent or parts."""
    cements = [j for j, other in enumerate(inputs) if other.role == "cement"]
    return item.role in INGREDIENTS and any(np.nanmedian(X[:, j]) > 100 for j in cements)


def _is_ratio(column: Column) -> bool:
    return column.says("ratio", "water_binder_ratio")


def _describes_mix(column: Column) -> bool:
    """A property of its materials, such as a cement's type or an activator's molarity."""
    # A fibre's length is 0 where there is no fibre; a specimen's never is.
    absent = column.says("property") and not (column.values > 0).all()
    named = column.of_a_material or column.says("source", "modulus", "strength")
    return named or column.unit == "M" or (absent and column.kind == "number")


def _has_recipe(inputs: Sequence[Input], columns: Sequence[Column]) -> bool:
    return any(item.blank_is_zero for item in inputs) or any(map(_is_ratio, columns))


def _splitting_recipes(
    X: np.ndarray, inputs: list[Input], others: list[int], count: int
) -> list[int]:
    """Those of `others` that vary within a recipe, if that matters and enough recipes are left."""
    recipes = group_recipes(X, _as_measured(inputs, others))
    if not MIN_GROUPS <= recipes.max() + 1 <= 0.9 * count:
        return []
    varies = (pd.DataFrame(X[:, others]).groupby(recipes).nunique(dropna=False) > 1).any()
    return [j for j, splits in zip(others, varies, strict=True) if splits]


def _refuse_hidden_column(
    X: np.ndarray, target: Column, inputs: list[Input], others: dict[int, Column], count: int
) -> None:
    """Stop where only an unrecognised age or specimen reading makes the mixes seem enough."""
    has_age = any(item.role == "age" for item in inputs)
    numbers = [j for j, column in others.items() if not inputs[j].levels]
    recipes = group_recipes(X, _as_measured(inputs, numbers))
    if (fewer := recipes.max() + 1) >= min(MIN_GROUPS, 0.6 * count):
        return
    for j in numbers:
        column = others[j]
        rising = rises(X[:, j], recipes, target)
        timed = column.unit in ("", *TIMES) and not column.says("property")
        ageing = timed and not has_age and (rising or 0) >= 0.8
        if ageing or (rising is not None and column.distinct > len(X) / 3):
            raise UserError(
                f"{quoted(column.header)} looks like {'an age' if ageing else 'a reading'} of each "
                f"specimen. The {len(X):,} rows are then only {fewer} mixes, and {MIN_GROUPS} are "
                "needed to measure the error on new ones. If each of its values makes a mix of "
                "its own, use --keep; if a column names the mixes or batches, use --group."
            )


def _varying_within_mixes(
    X: np.ndarray, inputs: list[Input], free: list[int], count: int
) -> list[int]:
    """The fewest inputs without which the rows fall into far fewer mixes."""
    free = [j for j in free if not inputs[j].levels]
    free = sorted(free, key=lambda j: -len(pd.unique(X[:1000, j])))[:_MOST_TRIED]
    mix = {j for j, item in enumerate(inputs) if item.role != "age" and not item.measured}
    # One random multiplier a column gives each recipe a number, and each trial is a subtraction.
    multipliers = np.random.default_rng(0).integers(2**62, size=(len(inputs),))

    def number(columns: Iterable[int]) -> Any:
        return sum(pd.factorize(X[:, j])[0] * multipliers[j] for j in columns)

    fixed = label_rows([np.zeros(len(X)), *(X[:, j] for j in sorted(mix - set(free)))])
    whole = fixed + number(free)
    for trials in ([[j] for j in free], map(list, combinations(free[:10], 2)), [free]):
        counts = [(len(pd.unique(whole - number(t))), t) for t in trials]
        if fewer := [(n, t) for n, t in counts if MIN_GROUPS <= n <= 0.6 * count]:
            return sorted(min(fewer)[1])
    return []


def _as_measured(inputs: list[Input], which: list[int]) -> list[Input]:
    return [
        item.model_copy(update={"measured": True}) if j in which else item
        for j, item in enumerate(inputs)
    ]
