"""Which rows are one mix. Too many mixes flatter the scores, so a doubt means fewer."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from betonflow.config.study import Input
from betonflow.data.levels import group_recipes
from betonflow.data.splits import MIN_GROUPS
from betonflow.drafting.columns import Column
from betonflow.mix.roles import AGGREGATES, INGREDIENTS
from betonflow.reading.text import listed, quoted

# How far a plant's weights may be off, as a share. EN 206 allows 3%, and 5% for admixtures.
_WEIGHING = {"water": 0.04, "superplasticizer": 0.1, "other_ingredient": 0.1} | dict.fromkeys(
    AGGREGATES, 0.03
)
_WEIGHING_OF_BINDERS = 0.02
_MOST_TRIED = 20


def settle_mixes(
    columns: Sequence[Column],
    inputs: Sequence[Input],
    defining: Collection[Column],
    *,
    is_register: bool,
    codes: Column | None,
) -> tuple[list[Input], list[str]]:
    """Set `tolerance` and `measured` on the inputs, and return a remark on what was assumed.

    `columns` are the inputs' own, and those `defining` are known to tell mixes apart.
    `codes` is a register's column of mix codes, if it has one.
    """
    X = np.column_stack(
        [
            np.nan_to_num(c.values) if item.blank_is_zero else c.values
            for c, item in zip(columns, inputs, strict=True)
        ]
    )
    free = [
        j
        for j, (column, item) in enumerate(zip(columns, inputs, strict=True))
        if not (
            item.role
            or item.measured
            or column in defining
            or column is codes
            or _describes_mix(column)
        )
    ]
    if is_register and codes:
        return _as_measured(inputs, _varying_within(X, free, codes.values)), []
    if is_register and (weighed := _with_weighing_tolerance(X, _as_measured(inputs, free))):
        return weighed, [
            "Batches whose amounts agree within weighing tolerance are taken for one mix."
        ]

    inputs = _with_rounding_tolerance(X, inputs)
    count = _count_mixes(X, inputs)
    if sum(item.blank_is_zero or item.role == "water_binder_ratio" for item in inputs) >= 3:
        # The amounts say what a mix is, so whatever else divides one is taken to vary within it.
        recipes = group_recipes(X, _as_measured(inputs, free))
        is_worthwhile = MIN_GROUPS <= recipes.max() + 1 <= 0.9 * count
        within = _varying_within(X, free, recipes) if is_worthwhile else []
    else:
        within = _one_dividing_input(X, inputs, [j for j in free if _is_unknown(columns[j])], count)
    if not within:
        return inputs, []
    return _as_measured(inputs, within), [
        f"With {listed([quoted(inputs[j].column) for j in within])}, {len(X):,} rows would make "
        f"{count:,} mixes, which could flatter the scores. These are taken to vary within a mix "
        "(`measured: true`). If each of their values makes a mix of its own, use --keep."
    ]


def _count_mixes(X: np.ndarray, inputs: Sequence[Input]) -> int:
    return int(group_recipes(X, inputs).max()) + 1


def _with_rounding_tolerance(X: np.ndarray, inputs: Sequence[Input]) -> list[Input]:
    """Let amounts by weight differ by 1, if that only joins rounded copies of a mix."""
    if not any(
        item.role == "cement" and np.nanmedian(X[:, j]) > 100 for j, item in enumerate(inputs)
    ):
        return list(inputs)
    loose = [
        item.model_copy(update={"tolerance": 1.0}) if item.role in INGREDIENTS else item
        for item in inputs
    ]
    exact, count = _count_mixes(X, inputs), _count_mixes(X, loose)
    # On a fine grid of mixes, the tolerance would chain them all together.
    return loose if max(MIN_GROUPS, exact / 2) <= count < exact else list(inputs)


def _with_weighing_tolerance(X: np.ndarray, inputs: Sequence[Input]) -> list[Input] | None:
    """Return the inputs with a plant's tolerances, if the batches then fall into a few mixes."""
    loose = list(inputs)
    for j, item in enumerate(inputs):
        if item.role in INGREDIENTS and (X[:, j] > 0).any():
            share = _WEIGHING.get(item.role, _WEIGHING_OF_BINDERS)
            tolerance = float(f"{share * np.nanquantile(X[X[:, j] > 0, j], 0.9):.2g}")
            loose[j] = item.model_copy(update={"tolerance": tolerance})
    if loose == list(inputs):
        return None
    return loose if _count_mixes(X, loose) <= _count_mixes(X, inputs) / 3 else None


def _describes_mix(column: Column) -> bool:
    """Return whether it is a dosage, a ratio, or a property of a material."""
    # An addition's dose or size is 0 where there is none of it, but a specimen's size never is.
    could_be_of_an_addition = column.says("property", "geometry") or not column.meaning.found
    may_be_absent = could_be_of_an_addition and not (column.values > 0).all()
    named = column.says(
        "share", "recycled", "ratio", "water_binder_ratio", "analysis", "specified", "source"
    )
    return (
        named
        or column.is_of_a_material
        or column.unit in ("M", "%")
        or (may_be_absent and column.is_number)
        or bool(column.test)
    )


def _is_unknown(column: Column) -> bool:
    return column.is_number and not column.says("geometry", "applied", "temperature")


def _varying_within(X: np.ndarray, positions: Sequence[int], mixes: np.ndarray) -> list[int]:
    varies = (pd.DataFrame(X[:, positions]).groupby(mixes).nunique(dropna=False) > 1).any()
    return [j for j, does in zip(positions, varies, strict=True) if does]


def _one_dividing_input(
    X: np.ndarray, inputs: Sequence[Input], positions: Sequence[int], count: int
) -> list[int]:
    """If nearly every row is a mix, find one input without which there are far fewer."""
    if count <= 0.7 * len(X) or len(inputs) > _MOST_TRIED:
        return []
    counts = [(_count_mixes(X, _as_measured(inputs, [j])), j) for j in positions]
    fewer = [(found, j) for found, j in counts if MIN_GROUPS <= found <= 0.6 * count]
    return [min(fewer)[1]] if fewer else []


def _as_measured(inputs: Sequence[Input], positions: Collection[int]) -> list[Input]:
    return [
        item.model_copy(update={"measured": True}) if j in positions else item
        for j, item in enumerate(inputs)
    ]
