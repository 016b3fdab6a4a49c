"""How rows become mixes. Too many mixes flatter the scores, so doubts are settled towards fewer."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from betonflow.app.onboarding import hints
from betonflow.data.ingest import MIN_GROUPS, group_recipes
from betonflow.data.text import listed, quoted
from betonflow.study import Input

# With more mixes than this share of the rows, something that varies within a mix was missed.
SUSPICIOUS = 0.7


def settle_mixes(
    X: np.ndarray, inputs: Sequence[Input], plain: Collection[int]
) -> tuple[list[Input], list[str]]:
    """The inputs with tolerances and `measured` set, and why. `plain` are never `measured`."""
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
    free = [j for j, item in enumerate(inputs) if not (item.role or item.measured or j in plain)]
    if count > SUSPICIOUS * len(X) and (within := _varying_within_mixes(X, inputs, free, count)):
        inputs = _as_measured(inputs, within)
        remarks.append(
            f"With {listed([quoted(inputs[j].column) for j in within])}, {len(X):,} rows would "
            f"make {count:,} mixes, which could flatter the scores. The cautious reading is that "
            "this varies within a mix (`measured: true`). If it is the curing age, use --age; if a "
            "column names the mixes, use --group."
        )
    elif count < MIN_GROUPS and any(item.measured for item in inputs) and not _has_recipe(inputs):
        inputs = _as_measured(inputs, [j for j, item in enumerate(inputs) if not item.role])
        remarks.append("No input describes the mix, so every row counts as a mix of its own.")
    return inputs, remarks


def count_mixes(X: np.ndarray, inputs: Sequence[Input]) -> int:
    return int(group_recipes(X, inputs).max()) + 1


def _by_weight(item: Input, X: np.ndarray, inputs: Sequence[Input]) -> bool:
    """Whether 1 is a rounding error: so in kg/m³ or lb/yd³, not in per cent or parts."""
    cements = [j for j, other in enumerate(inputs) if other.role == "cement"]
    return item.role not in (None, "age") and any(np.nanmedian(X[:, j]) > 100 for j in cements)


def _has_recipe(inputs: Sequence[Input]) -> bool:
    return any(i.blank_is_zero or hints.WATER_RATIO.search(hints.words(i.name)) for i in inputs)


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
