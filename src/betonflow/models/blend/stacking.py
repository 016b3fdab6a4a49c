"""Choosing the weights of the blend's members by cross-validation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import nnls

from betonflow.data.folds import fold_pairs
from betonflow.models.blend.fitted import Blend
from betonflow.models.blend.members import PRIOR_WEIGHTS, MemberFitter

# The prior SD of a member's weight.
_WEIGHT_PRIOR_SD = 0.2
# Errors within a group are correlated, so a group counts as at most this many independent tests.
_TESTS_PER_GROUP = 3


class InnerFold(NamedTuple):
    """A blend that was fitted, and weighted, on the rows `train` and without the rows `test`."""

    blend: Blend
    train: np.ndarray
    test: np.ndarray


def stack(
    fitter: MemberFitter,
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    sources: np.ndarray,
    errors: np.ndarray | None = None,
) -> tuple[np.ndarray, list[InnerFold]]:
    """Return the members' weights and the folds. One group gives prior weights and no folds."""
    if not np.ptp(groups):
        return PRIOR_WEIGHTS, []
    pairs = fold_pairs(len(y), groups, fitter.effort.folds, fitter.seed)
    inner = replace(fitter, effort=fitter.effort.for_inner_folds())
    # The folds are fitted one by one, unless the caller's `joblib.parallel_config` says otherwise.
    fits = Parallel(prefer="threads")(
        delayed(inner.fit)(
            X[rows], y[rows], sources[rows], None if errors is None else errors[rows]
        )
        for rows, _ in pairs
    )
    member_predictions = np.empty((len(y), len(PRIOR_WEIGHTS)))
    for members, (_, test) in zip(fits, pairs, strict=True):
        for k, one_hot in enumerate(np.eye(len(PRIOR_WEIGHTS))):
            member = members.weighted_blend(one_hot)
            member_predictions[test, k] = member.predict(X[test], sources[test])
    folds = []
    for members, (train, test) in zip(fits, pairs, strict=True):
        weights = member_weights(member_predictions[train], y[train], groups[train])
        folds.append(InnerFold(members.final_blend(weights), train, test))
    return member_weights(member_predictions, y, groups), folds


def member_weights(
    member_predictions: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    prior: np.ndarray = PRIOR_WEIGHTS,
) -> np.ndarray:
    """Return stacking weights for out-of-fold predictions that have a column per member.

    The weights are fitted by least squares, are non-negative, and add up to 1. They are shrunk
    towards `prior`, more strongly when there are few groups.
    """
    errors = member_predictions - y[:, None]
    prior_error = np.linalg.norm(errors @ prior)
    if not prior_error:
        return prior
    effective_rows = min(len(y), _TESTS_PER_GROUP * len(np.unique(groups)))
    scaled_errors = errors * effective_rows**0.5 / prior_error
    # Three blocks of equations: the blended error is 0, each weight equals its prior, and (enforced
    # by a large factor) the weights add up to 1.
    design = np.vstack(
        [scaled_errors, np.eye(len(prior)) / _WEIGHT_PRIOR_SD, np.full(len(prior), 1e4)]
    )
    right_side = np.concatenate([np.zeros(len(y)), prior / _WEIGHT_PRIOR_SD, [1e4]])
    weights = nnls(design, right_side)[0]
    return weights / weights.sum()
