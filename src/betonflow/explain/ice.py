"""Individual conditional expectation (ICE) curves, and interactions between pairs of inputs."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.folds import sample_rows
from betonflow.data.splits import Split
from betonflow.training.records import FittedEstimator

Predict = Callable[[np.ndarray], np.ndarray]

CURVES, STEPS, PAIR_STEPS = 60, 30, 16
MAX_PAIRED_INPUTS = 24
_PAIR_DRAWS = 200


class Effects(NamedTuple):
    """The tables of a model's effects. With a single input, the last two have no rows.

    `ice` has the curves of every input, and `interactions` ranks the pairs of inputs. `pair` is the
    partial dependence on the strongest pair.
    """

    ice: pd.DataFrame
    interactions: pd.DataFrame
    pair: pd.DataFrame


def grid(column: np.ndarray, steps: int, *, category: bool = False) -> np.ndarray:
    """Return the values at which to evaluate an input.

    These are its tested values, if it is a category or has at most `steps` of them. Otherwise they
    are `steps` evenly spaced values across its range.
    """
    tested = np.unique(column[~np.isnan(column)])
    if category or len(tested) <= steps:
        return tested
    return np.linspace(tested[0], tested[-1], steps)


def vary(predict: Predict, X: np.ndarray, inputs: Sequence[int], values: np.ndarray) -> np.ndarray:
    """Predict `X` with `inputs` set to each row of `values` in turn; shape (rows, settings)."""
    if len(values) == 0:
        return np.empty((len(X), 0))
    varied = np.repeat(X, len(values), axis=0)
    varied[:, inputs] = np.tile(np.reshape(values, (len(values), -1)), (len(X), 1))
    return predict(varied).reshape(len(X), len(values))


def interaction_strengths(
    predict: Predict, X: np.ndarray, donors: np.ndarray, inputs: Sequence[int]
) -> dict[tuple[int, int], float]:
    """Return the strength of the interaction of each pair of `inputs`.

    Inputs are changed to their values in the matching row of `donors`. The strength is the RMS
    second difference: the effect of changing both, minus the effects of changing each alone.
    """

    def changed(*which: int) -> np.ndarray:
        return predict(np.where(np.isin(np.arange(X.shape[1]), which), donors, X))

    unchanged = changed()
    alone = {j: changed(j) for j in inputs}
    return {
        (j, k): float(np.sqrt(np.mean((changed(j, k) - alone[j] - alone[k] + unchanged) ** 2)))
        for j, k in combinations(inputs, 2)
    }


def effects(predict: Predict, train: Dataset, seed: int) -> Effects:
    """Compute ICE curves through a sample of the training rows, and rank the interactions."""
    names = train.schema.inputs
    cases = train.take(sample_rows(len(train), CURVES, seed))

    def grid_of(j: int, count: int) -> np.ndarray:
        return grid(train.X[:, j], count, category=j in train.schema.categorical)

    curves = []
    # The mean range of an input's curves, or −1 if the input is always blank.
    effect_size = np.zeros(len(names))
    for j, name in enumerate(names):
        values = grid_of(j, STEPS)
        predicted = vary(predict, cases.X, [j], values)
        effect_size[j] = np.ptp(predicted, axis=1).mean() if len(values) else -1
        lines = {
            "row": cases.rows.repeat(len(values)),
            "id": cases.ids.repeat(len(values)),
            "value": np.tile(values, len(cases)),
        }
        curves.append(pd.DataFrame({"feature": name, **lines, "predicted": predicted.ravel()}))

    leading = [
        j
        for j in np.argsort(-effect_size, kind="stable")[:MAX_PAIRED_INPUTS]
        if effect_size[j] >= 0
    ]
    X, donors = train.X[np.random.default_rng(seed).integers(len(train), size=(2, _PAIR_DRAWS))]
    strengths = interaction_strengths(predict, X, donors, leading)
    ranked = sorted(strengths, key=strengths.__getitem__, reverse=True)
    interactions = pd.DataFrame(
        [(names[j], names[k], strengths[j, k]) for j, k in ranked],
        columns=["first", "second", "strength"],
    )
    pair = pd.DataFrame(columns=["first", "second", "first_value", "second_value", "predicted"])
    if ranked:
        j, k = ranked[0]
        first, second = (
            a.ravel() for a in np.meshgrid(grid_of(j, PAIR_STEPS), grid_of(k, PAIR_STEPS))
        )
        mean = vary(predict, cases.X, [j, k], np.column_stack([first, second])).mean(axis=0)
        pair = pd.DataFrame(dict(zip(pair, (names[j], names[k], first, second, mean), strict=True)))
    return Effects(pd.concat(curves), interactions, pair)


def effects_on_split(
    data: Dataset, folds: pd.DataFrame, estimator: FittedEstimator, split: Split
) -> Effects:
    """Compute the `effects` of a fitted estimator on the split's training rows."""
    return effects(estimator.predict, split.train_test(data, folds["fold"])[0], split.seed)
