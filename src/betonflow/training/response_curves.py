"""Response curves: a model's predictions for a mix as its age, water or cement is varied."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.mix.roles import WATERS

MAX_MIXES = 400
_AGE_STEPS = 36
# For each amount that is varied: the roles of its columns, and the factors that multiply them.
AMOUNT_FACTORS = {
    "water": (WATERS, np.linspace(0.85, 1.15, 7)),
    "cement": (("cement",), np.array([1, 1.15])),
}


def age_grid(ages: np.ndarray) -> np.ndarray:
    """Return ages across the tested range, closer together at early ages.

    The steps are even in log(1 + time since the youngest age). The tested ages are included if
    there are at most 20 of them, and otherwise only the youngest and the oldest.
    """
    tested = np.unique(ages[~np.isnan(ages)])
    if len(tested) == 0:
        return tested
    span = np.linspace(0, np.log1p(np.ptp(tested)), _AGE_STEPS)[1:-1]
    exact = tested if len(tested) <= 20 else tested[[0, -1]]
    return np.union1d(tested[0] + np.expm1(span), exact)


def response_curves(
    predict: Callable[[Dataset], dict[str, Any]], data: Dataset, mixes: Dataset, seed: int
) -> pd.DataFrame:
    """Predict one row of each group in `mixes` as its age, water or cement is varied in turn.

    In the result, `varied` names the quantity. `at` is an age within the range of `data`, or the
    factor by which the water or the cement was multiplied.
    """
    roles, age = data.schema.roles, data.schema.age
    # Represent each mix by its test nearest to the median age.
    if age is None:
        age_gap = np.zeros(len(mixes))
    else:
        age_gap = np.abs(mixes.X[:, age] - np.median(np.nan_to_num(data.X[:, age])))
    order = np.argsort(age_gap, kind="stable")
    base_rows = order[np.unique(mixes.groups[order], return_index=True)[1]]
    base_rows = base_rows[sample_rows(len(base_rows), MAX_MIXES, seed)]
    steps = {} if age is None else {"age": ([age], age_grid(data.X[:, age]))}
    for name, (varied_roles, factors) in AMOUNT_FACTORS.items():
        steps[name] = [j for j, role in enumerate(roles) if role in varied_roles], factors
    tables = [pd.DataFrame(columns=["varied", "group", "at", "predicted"])]
    for name, (columns, at) in steps.items():
        if columns and len(at):
            cases = mixes.take(base_rows.repeat(len(at)))
            # A changed mix is no longer a batch of the one that it came from.
            cases = replace(cases, batches=None)
            at = np.tile(at, len(base_rows))
            if name == "age":
                cases.X[:, columns] = at[:, None]
            else:
                cases.X[:, columns] = at[:, None] * cases.X[:, columns]
            tables.append(
                pd.DataFrame({"varied": name, "group": cases.groups, "at": at} | predict(cases))
            )
    return pd.concat(tables[1:] or tables)
