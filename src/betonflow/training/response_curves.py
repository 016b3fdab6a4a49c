"""What a model predicts for whole mixes as they age, and as water or cement is added."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.mix.roles import WATERS

MAX_MIXES = 400
_STEPS = 36
# The factors on an amount, by the roles that it may have.
DOSES = {
    "water": (WATERS, np.linspace(0.85, 1.15, 7)),
    "cement": (("cement",), np.array([1, 1.15])),
}


def age_grid(ages: np.ndarray) -> np.ndarray:
    """Ages across the tested range, evenly spaced in log(1 + age), with the tested ones if few."""
    tested = np.unique(ages[~np.isnan(ages)])
    if len(tested) == 0:
        return tested
    span = np.linspace(0, np.log1p(np.ptp(tested)), _STEPS)[1:-1]
    exact = tested if len(tested) <= 20 else tested[[0, -1]]
    return np.union1d(tested[0] + np.expm1(span), exact)


def responses(
    predict: Callable[[Dataset], dict[str, Any]], data: Dataset, mixes: Dataset, seed: int
) -> pd.DataFrame:
    """For one row of each group in `mixes`, its predictions as one thing is varied.

    `at` is an age among those of `data`, or a factor on the water or the cement.
    """
    roles, age = data.schema.roles, data.schema.age
    # Amounts are varied at the test that is nearest to the median age.
    usual = (
        np.zeros(len(mixes))
        if age is None
        else np.abs(mixes.X[:, age] - np.median(np.nan_to_num(data.X[:, age])))
    )
    order = np.argsort(usual, kind="stable")
    first = order[np.unique(mixes.groups[order], return_index=True)[1]]
    first = first[sample_rows(len(first), MAX_MIXES, seed)]
    steps = {} if age is None else {"age": ([age], age_grid(data.X[:, age]))}
    for name, (kinds, factors) in DOSES.items():
        steps[name] = [j for j, role in enumerate(roles) if role in kinds], factors
    tables = [pd.DataFrame(columns=["varied", "group", "at", "predicted"])]
    for name, (columns, at) in steps.items():
        if columns and len(at):
            cases, at = mixes.take(first.repeat(len(at))), np.tile(at, len(first))
            cases.X[:, columns] = at[:, None] * (1 if name == "age" else cases.X[:, columns])
            tables.append(
                pd.DataFrame({"varied": name, "group": cases.groups, "at": at} | predict(cases))
            )
    return pd.concat(tables[1:] or tables)
