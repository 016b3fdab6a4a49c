"""Interventional SHAP values, per original input and in the target's unit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.data.splits import Split
from betonflow.training.records import FittedEstimator

MAX_EXACT_INPUTS = 10
_SAMPLED_COALITIONS = 400
MIN_CASES = 20
_BACKGROUND_POOL = 5000


@dataclass(frozen=True)
class Contributions:
    """SHAP values. `base` plus the sum of a row of `values` is that case's prediction.

    `permutations` is the number of sampled orders of the inputs, or 0 if the values are exact.
    """

    base: float
    values: np.ndarray
    permutations: int


def shap_values(
    predict: Callable[[np.ndarray], np.ndarray],
    cases: np.ndarray,
    background: np.ndarray,
    seed: int,
) -> Contributions:
    """Return the SHAP values of `predict` for each row of `cases`, relative to `background`."""
    import shap

    # The shap library treats values within 1e-8 as equal, and two NaNs as different. To avoid both,
    # it is given each value's rank in its column, and the ranks are decoded before predicting.
    distinct, ranks = zip(
        *(np.unique(column, return_inverse=True) for column in np.vstack([cases, background]).T),
        strict=True,
    )
    coded_cases, coded_background = np.split(np.column_stack(ranks).astype(float), [len(cases)])

    def predict_from_ranks(coded: np.ndarray) -> np.ndarray:
        rows = pd.DataFrame(coded.astype(int))
        # Mixes share values, so about a third of these rows are repeats. Predict each only once.
        position = rows.groupby(list(rows), sort=False).ngroup().to_numpy()
        unique_rows = rows.to_numpy()[np.unique(position, return_index=True)[1]]
        columns = [values[column] for values, column in zip(distinct, unique_rows.T, strict=True)]
        return predict(np.column_stack(columns))[position]

    masker = shap.maskers.Independent(coded_background, max_samples=len(background))
    inputs = cases.shape[1]
    if inputs <= MAX_EXACT_INPUTS:
        permutations = 0
        result = shap.ExactExplainer(predict_from_ranks, masker)(coded_cases, silent=True)
    else:
        permutations = max(1, _SAMPLED_COALITIONS // (2 * inputs + 1))
        explainer = shap.PermutationExplainer(predict_from_ranks, masker, seed=seed)
        result = explainer(coded_cases, max_evals=permutations * (2 * inputs + 1), silent=True)
    return Contributions(float(np.mean(predict(background))), result.values, permutations)


def stratified_background(
    predict: Callable[[np.ndarray], np.ndarray], X: np.ndarray, size: int, seed: int
) -> np.ndarray:
    """Draw a background sample: one row from each of `size` equal strata of the prediction.

    The mean prediction of a small simple random sample can be far from that of the data, which
    would shift every SHAP value.
    """
    pool = X[sample_rows(len(X), max(size, _BACKGROUND_POOL), seed)]
    strata = np.array_split(np.argsort(predict(pool), kind="stable"), min(size, len(pool)))
    rng = np.random.default_rng(seed)
    return pool[[rng.choice(stratum) for stratum in strata]]


def shap_table(
    predict: Callable[[np.ndarray], np.ndarray],
    train: Dataset,
    test: Dataset,
    seed: int,
    *,
    rows: int,
    background: int,
) -> pd.DataFrame:
    """Return SHAP values for up to `rows` test rows, with one line per row and input.

    The background is `background` training rows. If there are too few test rows to rank the inputs
    reliably, training rows are explained as well.
    """
    tested = test.take(sample_rows(len(test), rows, seed))
    added = train.take(sample_rows(len(train), max(min(rows, MIN_CASES) - len(test), 0), seed))
    X = np.vstack([tested.X, added.X])
    inputs = X.shape[1]
    reference = stratified_background(predict, train.X, background, seed)
    contributions = shap_values(predict, X, reference, seed)
    return pd.DataFrame(
        {
            "row": np.append(tested.rows, added.rows).repeat(inputs),
            "id": np.append(tested.ids, added.ids).repeat(inputs),
            "part": np.repeat(["test", "train"], [tested.X.size, added.X.size]),
            "feature": list(train.schema.inputs) * len(X),
            "value": X.ravel(),
            "shap": contributions.values.ravel(),
            "base": contributions.base,
            "predicted": predict(X).repeat(inputs),
            "measured": np.append(tested.y, added.y).repeat(inputs),
            "background": len(reference),
            "permutations": contributions.permutations,
        }
    )


def shap_on_split(
    data: Dataset,
    folds: pd.DataFrame,
    estimator: FittedEstimator,
    split: Split,
    rows: int,
    background: int,
) -> pd.DataFrame:
    """Compute the `shap_table` of a fitted estimator on a split."""
    train, test = split.train_test(data, folds["fold"])
    return shap_table(estimator.predict, train, test, split.seed, rows=rows, background=background)
