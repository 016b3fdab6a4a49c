"""What a model predicts for whole mixes as they age."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows

MAX_MIXES = 400
_STEPS = 36


def age_grid(ages: np.ndarray) -> np.ndarray:
    """Ages across the tested range, evenly spaced in log(1 + age), with the tested ones if few."""
    tested = np.unique(ages[~np.isnan(ages)])
    if len(tested) == 0:
        return tested
    span = np.linspace(0, np.log1p(np.ptp(tested)), _STEPS)[1:-1]
    exact = tested if len(tested) <= 20 else tested[[0, -1]]
    return np.union1d(tested[0] + np.expm1(span), exact)


def age_curves(
    predict: Callable[[np.ndarray], np.ndarray], data: Dataset, mixes: Dataset, seed: int
) -> pd.DataFrame:
    """Predictions over the ages of `data` for the first row of each group in `mixes`."""
    age = data.schema.age
    if age is None or len(ages := age_grid(data.X[:, age])) == 0:
        return pd.DataFrame(columns=["group", "age", "predicted"])
    first = np.unique(mixes.groups, return_index=True)[1]
    first = first[sample_rows(len(first), MAX_MIXES, seed)]
    X = np.repeat(mixes.X[first], len(ages), axis=0)
    X[:, age] = np.tile(ages, len(first))
    groups = np.repeat(mixes.groups[first], len(ages))
    return pd.DataFrame({"group": groups, "age": X[:, age], "predicted": predict(X)})
