"""The blend as a scikit-learn regressor, with its members weighted by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from betonflow.data.folds import fold_pairs
from betonflow.mix.roles import Role
from betonflow.models.base import RandomState, Regressor, as_seed
from betonflow.models.blend.features import NEW_SOURCE, NO_SOURCE
from betonflow.models.blend.members import EFFORTS, PRIOR_WEIGHTS, MemberFitter

# The prior SD of a member's weight.
_WEIGHT_PRIOR_SD = 0.2
# Errors within a group are correlated, so a group counts as at most this many independent tests.
_TESTS_PER_GROUP = 3


class BlendRegressor(Regressor):
    """A strength law, with a Gaussian process and CatBoost fitted to its residuals.

    By construction a strength is never negative, never falls with age and never rises with water,
    unless the training rows clearly do. docs/blend.md describes the method and its limits.

    Parameters
    ----------
    roles : for each column a role, such as "cement", "water" or "age", or None. Columns that share
        an ingredient's role are added up in the ratios. Only one column can be the age.
    categorical : positions of the columns that hold category codes.
    strength : whether the target cannot be negative; by default, whether no training value is.
    effort : "full", or "quick" for fewer trees, inner folds and likelihood steps.
    random_state : seeds the inner folds, the trees and any sampling.
    age_unit : the days in one unit of the age column; 1 / 24 for hours.

    Attributes
    ----------
    model_ : the fitted `Blend`.
    weights_ : the weights of the five members, in order: law + process, law + trees, trees alone,
        process alone, and law alone.
    best_params_ : the guaranteed direction along "water" and "age": 1, -1, or 0 for none.
    oof_prediction_ : shape (n_samples,). The out-of-fold prediction of each training row. With a
        single group there are no folds, and it is all NaN.
    oof_spread_ : the uncalibrated SD of each of those predictions, as `forecast` gives it.
    sources_ : the distinct labels of the training sources, sorted.
    notes_ : notes for the report on anything that was sampled or skipped.

    Examples
    --------
    >>> X = [[c, 180, age] for c in (250, 300, 350, 400) for age in (7, 28)]
    >>> y = [14, 22, 20, 30, 26, 38, 32, 45]
    >>> blend = BlendRegressor(("cement", "water", "age"), random_state=0).fit(X, y)
    >>> early, late = blend.predict([[320, 180, 7], [320, 180, 28]])
    >>> bool(0 < early < late)
    True
    """

    def __init__(
        self,
        roles: Sequence[str | None] | None = None,
        categorical: Sequence[int] = (),
        strength: bool | None = None,
        effort: str = "full",
        random_state: RandomState = None,
        age_unit: float = 1.0,
    ) -> None:
        self.roles = roles
        self.categorical = categorical
        self.strength = strength
        self.effort = effort
        self.random_state = random_state
        self.age_unit = age_unit

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sources: ArrayLike | None = None,
    ) -> Self:
        """Fit to `X`, shape (n_samples, n_features), and `y`.

        `sources` names each row's laboratory or paper. Rows that share a label in `groups` are kept
        in the same inner fold. By default the groups are the sources, if there are three or more,
        and otherwise single rows.
        """
        X, y = self._training_data(X, y)
        fitter = self._fitter(X.shape[1], y)
        for name, labels in (("groups", groups), ("sources", sources)):
            if labels is not None and np.shape(labels) != y.shape:
                raise ValueError(
                    f"There are {len(y)} rows but `{name}` has shape {np.shape(labels)}."
                )
        self.sources_ = np.unique([] if sources is None else sources)
        if len(self.sources_) > 1:
            source_of_row = self.source_numbers(sources, len(y))
        else:
            source_of_row = np.full(len(y), NO_SOURCE)
        default_groups = source_of_row if len(self.sources_) > 2 else np.arange(len(y))
        groups = np.unique(default_groups if groups is None else groups, return_inverse=True)[1]
        self.notes_ = fitter.effort.notes(len(y))
        if groups.max() > 0:
            validation = _cross_validate(fitter, X, y, groups, source_of_row)
        else:
            validation = PRIOR_WEIGHTS, np.full(len(y), np.nan), np.full(len(y), np.nan)
            self.notes_.append(
                "The rows are all one group, so the members keep their usual weights."
            )
        self.weights_, self.oof_prediction_, self.oof_spread_ = validation
        self.model_ = fitter.fit(X, y, source_of_row).final_blend(self.weights_)
        self.best_params_ = self.model_.directions
        return self

    def predict(self, X: ArrayLike, sources: ArrayLike | None = None) -> np.ndarray:
        """Predict the target. A row from one of the training `sources` gets its source's effect."""
        X = self._prediction_data(X)
        return self.model_.predict(X, self.source_numbers(sources, len(X)))

    def forecast(
        self, X: ArrayLike, sources: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the predictions and their uncalibrated SDs.

        For a strength, the SD is that of its square root.
        """
        X = self._prediction_data(X)
        return self.model_.forecast(X, self.source_numbers(sources, len(X)))

    def source_numbers(self, sources: ArrayLike | None, rows: int) -> np.ndarray:
        """Return each label's index in `sources_`, or `NEW_SOURCE` for an unknown label."""
        if sources is None or len(self.sources_) < 2:
            return np.full(rows, NEW_SOURCE)
        return pd.Index(self.sources_).get_indexer(np.asarray(sources))

    def _fitter(self, columns: int, y: np.ndarray) -> MemberFitter:
        """Validate the parameters, and return a fitter that uses them."""
        roles = (None,) * columns if self.roles is None else tuple(self.roles)
        if len(roles) != columns:
            raise ValueError(f"There are {columns} columns but {len(roles)} roles.")
        if unknown := [role for role in roles if role not in (None, *get_args(Role))]:
            raise ValueError(f"A role is None or one of {get_args(Role)}, not {unknown[0]!r}.")
        if roles.count("age") > 1:
            raise ValueError("Only one column can have the role 'age'.")
        if any(j not in range(columns) or roles[j] for j in self.categorical):
            raise ValueError("`categorical` takes the positions of columns that have no role.")
        if self.effort not in EFFORTS:
            raise ValueError(f"effort must be one of {tuple(EFFORTS)}, not {self.effort!r}.")
        if self.strength and y.min() < 0:
            raise ValueError(f"A strength cannot be negative, but the target holds {y.min():g}.")
        strength = bool(y.min() >= 0 if self.strength is None else self.strength)
        effort = EFFORTS[self.effort].for_rows(len(y))
        return MemberFitter(
            roles, self.categorical, strength, self.age_unit, effort, as_seed(self.random_state)
        )


def _cross_validate(
    fitter: MemberFitter, X: np.ndarray, y: np.ndarray, groups: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the members' weights, and each row's out-of-fold prediction and SD.

    Each fold is predicted with weights that were estimated from the rows of the other folds.
    """
    pairs = fold_pairs(len(y), groups, fitter.effort.folds, fitter.seed)
    inner = replace(fitter, effort=fitter.effort.for_inner_folds())
    folds = [inner.fit(X[train], y[train], sources[train]) for train, _ in pairs]
    member_predictions = np.empty((len(y), len(PRIOR_WEIGHTS)))
    predicted, spread = np.empty((2, len(y)))
    for members, (_, test) in zip(folds, pairs, strict=True):
        for k, one_hot in enumerate(np.eye(len(PRIOR_WEIGHTS))):
            member = members.weighted_blend(one_hot)
            member_predictions[test, k] = member.predict(X[test], sources[test])
    for members, (train, test) in zip(folds, pairs, strict=True):
        weights = member_weights(member_predictions[train], y[train], groups[train])
        blend = members.final_blend(weights)
        predicted[test], spread[test] = blend.forecast(X[test], sources[test])
    return member_weights(member_predictions, y, groups), predicted, spread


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
