"""How rows become mixes. Too many mixes flatter the scores, so doubts are settled towards fewer."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from betonflow.config.study import Input
from betonflow.data.ingest import MIN_GROUPS, group_recipes
from betonflow.drafting import hints
from betonflow.drafting.columns import Column
from betonflow.drafting.roles import ingredient_hint
from betonflow.errors import UserError
from betonflow.reading.text import listed, quoted
from betonflow.reading.units import TIMES

# With more mixes than this share of the rows, something that varies within a mix was missed.
SUSPICIOUS = 0.7


def settle_mixes(
    X: np.ndarray,
    y: np.ndarray,
    inputs: Sequence[Input],
    columns: Sequence[Column],
    keep: Collection[Column],
) -> tuple[list[Input], list[str]]:
    """The inputs with tolerances and `measured` set, and why. Those in `keep` stay as they are."""
    inputs, remarks = list(inputs), []
    exact = count_mixes(X, inputs)
    loose = [
        item.model_copy(update={"tolerance": 1.0}) if _by_weight(item, X, inputs) else item
        for item in inputs
    ]
    # The tolerance is for rounding; on a fine grid of mixes it would chain them all together.
    if loose != inputs and max(MIN_GROUPS, exact / 2) <= (count := count_mixes(X, loose)) < exact:
        inputs = loose
        remarks.append(
            f"Amounts that differ by at most 1 are taken as one mix, rounded: {exact:,} distinct "
            f"recipes make {count:,} mixes."
        )
    count = count_mixes(X, inputs)
    free = [
        j
        for j, (item, column) in enumerate(zip(inputs, columns, strict=True))
        if not (item.role or item.measured or ingredient_hint(column) or column.says(hints.RATIO))
        and column not in keep
    ]
    within = []
    if sum(bool(i.role != "age" and (i.role or i.blank)) for i in inputs) >= 3:
        # The amounts say what a mix is, so whatever else splits it is in doubt.
        others = [j for j in free if not columns[j].says(hints.OF_THE_MIX)]
        within = _splitting_recipes(X, inputs, others, count)
        if not within and count >= MIN_GROUPS:
            _refuse_hidden_column(X, y, inputs, {j: columns[j] for j in others}, count)
    if not within and count > SUSPICIOUS * len(X):
        within = _varying_within_mixes(X, inputs, free, count)
    if within:
        inputs = _as_measured(inputs, within)
        remarks.append(
            f"With {listed([quoted(inputs[j].column) for j in within])}, {len(X):,} rows would "
            f"make {count:,} mixes, which could flatter the scores. The cautious reading is that "
            "this varies within a mix (`measured: true`). If it is the curing age, use --age; if "
            "each value makes a mix of its own, use --keep."
        )
    elif count < MIN_GROUPS and any(item.measured for item in inputs) and not _has_recipe(inputs):
        inputs = _as_measured(inputs, [j for j, item in enumerate(inputs) if not item.role])
        remarks.append("No input describes the mix, so the inputs put no two rows into one mix.")
    return inputs, remarks


def count_mixes(X: np.ndarray, inputs: Sequence[Input]) -> int:
    return int(group_recipes(X, inputs).max()) + 1


def _by_weight(item: Input, X: np.ndarray, inputs: Sequence[Input]) -> bool:
    """Whether 1 is a rounding error: so in kg/m³ or lb/yd³, not in per cent or parts."""
    cements = [j for j, other in enumerate(inputs) if other.role == "cement"]
    return item.role not in (None, "age") and any(np.nanmedian(X[:, j]) > 100 for j in cements)


def _has_recipe(inputs: Sequence[Input]) -> bool:
    return any(i.blank_is_zero or hints.WATER_RATIO.search(hints.words(i.name)) for i in inputs)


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
    X: np.ndarray, y: np.ndarray, inputs: list[Input], others: dict[int, Column], count: int
) -> None:
    """Stop where only an unrecognised age or specimen reading makes the mixes seem enough."""
    has_age = any(item.role == "age" for item in inputs)
    numbers = [j for j, column in others.items() if not inputs[j].levels]
    recipes = group_recipes(X, _as_measured(inputs, numbers))
    if (fewer := recipes.max() + 1) >= min(MIN_GROUPS, 0.6 * count):
        return
    for j in numbers:
        column = others[j]
        steps = pd.Series(y).groupby([recipes, X[:, j]]).mean().groupby(level=0).diff().dropna()
        timed = column.unit in ("", *TIMES) and not column.says(hints.PROPERTY)
        ageing = timed and not has_age and len(steps) >= 8 and (steps > 0).mean() >= 0.8
        if ageing or (len(steps) and column.distinct > len(X) / 3):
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
    codes = np.column_stack([pd.factorize(values)[0] for values in X.T])
    free = sorted((j for j in free if not inputs[j].levels), key=lambda j: -codes[:, j].max())
    mix = {j for j, item in enumerate(inputs) if item.role != "age" and not item.measured}
    # One random multiplier a column gives each recipe a number, and each trial is a subtraction.
    terms = codes * np.random.default_rng(0).integers(2**62, size=X.shape[1])
    whole = terms[:, sorted(mix)].sum(axis=1)
    for trials in ([[j] for j in free], map(list, combinations(free[:10], 2)), [free]):
        counts = [(len(pd.unique(whole - terms[:, t].sum(axis=1))), t) for t in trials]
        if fewer := [(n, t) for n, t in counts if MIN_GROUPS <= n <= 0.6 * count]:
            return sorted(min(fewer)[1])
    return []


def _as_measured(inputs: list[Input], which: list[int]) -> list[Input]:
    return [
        item.model_copy(update={"measured": True}) if j in which else item
        for j, item in enumerate(inputs)
    ]
