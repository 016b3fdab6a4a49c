"""Interventional SHAP values, per original input and in the target's unit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shap

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows

MAX_EXACT_INPUTS = 10
_SAMPLED_COALITIONS = 400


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


def shap_table(
    predict: Callable[[np.ndarray], np.ndarray],
    train: Dataset,
    test: Dataset,
    seed: int,
    *,
    rows: int,
    background: int,
) -> pd.DataFrame:
    """One line per input of each of a seeded sample of test rows, against seeded training rows."""
    cases = test.take(sample_rows(len(test), rows, seed))
    reference = train.X[sample_rows(len(train), background, seed)]
    found = shap_values(predict, cases.X, reference, seed)
    inputs = len(cases.schema.inputs)
    return pd.DataFrame(
        {
            "row": cases.rows.repeat(inputs),
            "feature": list(cases.schema.inputs) * len(cases),
            "value": cases.X.ravel(),
            "shap": found.values.ravel(),
            "base": found.base,
            "predicted": predict(cases.X).repeat(inputs),
            "measured": cases.y.repeat(inputs),
            "background": len(reference),
            "permutations": found.permutations,
        }
    )
