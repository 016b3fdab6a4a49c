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
FEWEST_CASES = 20
_POOL = 5000


@dataclass(frozen=True)
class Contributions:
    """`base` plus a row of `values` is that case's prediction. Exact if `permutations` is 0."""

    base: float
    values: np.ndarray
    permutations: int


def shap_values(
    predict: Callable[[np.ndarray], np.ndarray],
    cases: np.ndarray,
    background: np.ndarray,
    seed: int,
) -> Contributions:
    """Explain `predict` at each row of `cases`, against every row of `background`."""
    import shap

    # shap takes values within 1e-8 for equal and blanks for unequal, so it is given their ranks.
    distinct, ranks = zip(
        *(np.unique(column, return_inverse=True) for column in np.vstack([cases, background]).T),
        strict=True,
    )
    coded_cases, coded_background = np.split(np.column_stack(ranks).astype(float), [len(cases)])

    def decoded(coded: np.ndarray) -> np.ndarray:
        rows = pd.DataFrame(coded.astype(int))
        # Mixes share values, so that about a third of the coalitions' rows are repeats.
        position = rows.groupby(list(rows), sort=False).ngroup().to_numpy()
        once = rows.to_numpy()[np.unique(position, return_index=True)[1]]
        columns = [values[column] for values, column in zip(distinct, once.T, strict=True)]
        return predict(np.column_stack(columns))[position]

    masker = shap.maskers.Independent(coded_background, max_samples=len(background))
    inputs = cases.shape[1]
    if inputs <= MAX_EXACT_INPUTS:
        permutations = 0
        result = shap.ExactExplainer(decoded, masker)(coded_cases, silent=True)
    else:
        permutations = max(1, _SAMPLED_COALITIONS // (2 * inputs + 1))
        explainer = shap.PermutationExplainer(decoded, masker, seed=seed)
        result = explainer(coded_cases, max_evals=permutations * (2 * inputs + 1), silent=True)
    return Contributions(float(np.mean(predict(background))), result.values, permutations)


def representative(
    predict: Callable[[np.ndarray], np.ndarray], X: np.ndarray, size: int, seed: int
) -> np.ndarray:
    """One seeded row from each of `size` equal bands of the prediction.

    The mean prediction of a few rows drawn freely is far off the data's, and shifts every value.
    """
    pool = X[sample_rows(len(X), max(size, _POOL), seed)]
    bands = np.array_split(np.argsort(predict(pool), kind="stable"), min(size, len(pool)))
    rng = np.random.default_rng(seed)
    return pool[[rng.choice(band) for band in bands]]


def shap_table(
    predict: Callable[[np.ndarray], np.ndarray],
    train: Dataset,
    test: Dataset,
    seed: int,
    *,
    rows: int,
    background: int,
) -> pd.DataFrame:
    """One line per input of each of a seeded sample of test rows, against seeded training rows.

    Test rows too few to rank the inputs by are topped up with training rows.
    """
    tested = test.take(sample_rows(len(test), rows, seed))
    added = train.take(sample_rows(len(train), max(min(rows, FEWEST_CASES) - len(test), 0), seed))
    X, reference = (
        np.vstack([tested.X, added.X]),
        representative(predict, train.X, background, seed),
    )
    found, inputs = shap_values(predict, X, reference, seed), X.shape[1]
    return pd.DataFrame(
        {
            "row": np.append(tested.rows, added.rows).repeat(inputs),
            "id": np.append(tested.ids, added.ids).repeat(inputs),
            "part": np.repeat(["test", "train"], [tested.X.size, added.X.size]),
            "feature": list(train.schema.inputs) * len(X),
            "value": X.ravel(),
            "shap": found.values.ravel(),
            "base": found.base,
            "predicted": predict(X).repeat(inputs),
            "measured": np.append(tested.y, added.y).repeat(inputs),
            "background": len(reference),
            "permutations": found.permutations,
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
    train, test = split.train_test(data, folds["fold"])
    return shap_table(estimator.predict, train, test, split.seed, rows=rows, background=background)
