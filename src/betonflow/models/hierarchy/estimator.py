"""The blend as a scikit-learn regressor, with its members weighted by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from betonflow.data.register import Register
from betonflow.mix.roles import Role
from betonflow.models.base import RandomState, Regressor, as_seed
from betonflow.models.blend.features import NEW_SOURCE, NO_SOURCE
from betonflow.models.blend.fitted import Blend
from betonflow.models.blend.members import EFFORTS, PRIOR_WEIGHTS, MemberFitter
from betonflow.models.blend.stacking import stack
from betonflow.models.hierarchy.known_mixes import Columns
from betonflow.models.hierarchy.mixed_model import Effects, fit_mixed_model
from betonflow.models.hierarchy.model import Hierarchy, Labels
from betonflow.models.hierarchy.scatter import Scatter
from betonflow.models.hierarchy.updating import for_plant, hierarchy_of, latest_result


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
    measured : positions of the columns that are measured on each batch, such as its slump. It
        matters only for a fit to a register.

    Attributes
    ----------
    model_ : the fitted `Blend`, which predicts the mean of a mix.
    hierarchy_ : the `Hierarchy` around it, with the effects of dates, batches and specimens.
    weights_ : the weights of the five members, in order: law + process, law + trees, trees alone,
        process alone, and law alone.
    best_params_ : the guaranteed direction along "water" and "age": 1, -1, or 0 for none.
    oof_prediction_ : shape (n_samples,). The out-of-fold prediction of each training row. With a
        single group there are no folds, and it is all NaN. In a register whose batches are held
        out, it is NaN for the only test of a mix at its age.
    oof_spread_ : the uncalibrated SD of each of those predictions, as `forecast` gives it.
    sources_ : the distinct labels of the training sources, sorted.
    mixes_ : the labels of a register's mixes, in the model's order.
    test_weights_ : shape (n_samples,). 1, or less for a register's result that is an outlier.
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
        measured: Sequence[int] = (),
    ) -> None:
        self.roles = roles
        self.categorical = categorical
        self.strength = strength
        self.effort = effort
        self.random_state = random_state
        self.age_unit = age_unit
        self.measured = measured

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sources: ArrayLike | None = None,
        register: Register | None = None,
    ) -> Self:
        """Fit to `X`, shape (n_samples, n_features), and `y`.

        `sources` names each row's laboratory or paper. Rows that share a label in `groups` are kept
        in the same inner fold. By default the groups are the sources, if there are three or more,
        and otherwise single rows.

        With a `register`, the members are fitted to one mean for each mix and age, and predictions
        are for current production.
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
        if register is None:
            self._fit_to_tests(fitter, X, y, groups, source_of_row)
        else:
            self._fit_to_register(fitter, X, y, groups, source_of_row, register)
        self.model_ = self.hierarchy_.blend
        self.best_params_ = self.model_.directions
        return self

    def _fit_to_tests(
        self,
        fitter: MemberFitter,
        X: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray,
        sources: np.ndarray,
    ) -> None:
        def around(blend: Blend, rows: np.ndarray) -> Hierarchy:
            return Hierarchy(blend, Scatter.without_batches(blend, X[rows], y[rows], sources[rows]))

        self.notes_, self.mixes_ = fitter.effort.notes(len(y)), np.empty(0)
        self.weights_, folds = stack(fitter, X, y, groups, sources)
        self.oof_prediction_, self.oof_spread_ = np.full((2, len(y)), np.nan)
        for blend, train, test in folds:
            self._hold_out(
                around(blend, train), X, Labels.of(len(y))._replace(sources=sources), test
            )
        if not folds:
            self.notes_.append(
                "The rows are all one group, so the members keep their usual weights."
            )
        self.hierarchy_ = around(
            fitter.fit(X, y, sources).final_blend(self.weights_), np.arange(len(y))
        )
        self.test_weights_ = np.ones(len(y))

    def _fit_to_register(
        self,
        fitter: MemberFitter,
        X: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray,
        sources: np.ndarray,
        register: Register,
    ) -> None:
        # Number the mixes by their mean result, so that the order of the rows is immaterial.
        self.mixes_ = (
            pd.Series(y).groupby(register.mixes).mean().round(9).sort_values(kind="stable").index
        )
        register = replace(register, mixes=self.mix_numbers(register.mixes))
        columns = Columns(
            fitter.roles, self.categorical, self.measured, self.age_unit, fitter.strength
        )
        effects = fit_mixed_model(X, y, sources, register, columns)
        today = latest_result(X, register, columns)
        cells = effects.cells
        fitter = replace(fitter, effort=EFFORTS[self.effort].for_rows(len(cells.y)))
        self.notes_, self.test_weights_ = fitter.effort.notes(len(cells.y)), effects.weights

        # If the groups split a mix, batches are being held out. The mixed model already predicts
        # those, so one group is used, which gives no folds.
        by_mix = pd.Series(groups).groupby(register.mixes)
        cell_groups = by_mix.first().to_numpy()[cells.mixes]
        if by_mix.nunique().max() > 1:
            cell_groups = np.zeros_like(cell_groups)
        self.weights_, folds = stack(
            fitter, cells.X, cells.y, cell_groups, cells.sources, cells.errors
        )
        blend = fitter.fit(cells.X, cells.y, cells.sources, cells.errors).final_blend(self.weights_)
        self.hierarchy_ = for_plant(blend, effects, today)

        labels = Labels(sources, register.mixes, register.dates)
        self.oof_prediction_ = effects.held_out.copy()
        self.oof_spread_ = effects.held_out_sd * self.hierarchy_.link.root_slope(effects.held_out)
        usual = X.copy()
        usual[:, list(self.measured)] = effects.mixes.recipes[0, list(self.measured)]
        for blend, _, test in folds:
            model = replace(hierarchy_of(blend, effects, today), mixes=None)
            self._hold_out(
                model, usual, labels, np.flatnonzero(np.isin(effects.cell_of_test, test))
            )

    def _hold_out(self, model: Hierarchy, X: np.ndarray, labels: Labels, rows: np.ndarray) -> None:
        if len(rows):
            found = model.moments(model.locate(X[rows], labels.take(rows)))
            self.oof_prediction_[rows], self.oof_spread_[rows] = found.predicted, found.spread

    def predict(self, X: ArrayLike, sources: ArrayLike | None = None) -> np.ndarray:
        """Predict the target. A row from one of the training `sources` gets its source's effect."""
        X = self._prediction_data(X)
        return self.hierarchy_.predict(X, self.labels(len(X), sources))

    def forecast(
        self, X: ArrayLike, sources: ArrayLike | None = None, register: Register | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the predictions and their uncalibrated SDs. A `register` gives mixes and dates.

        For a strength, the SD is that of its square root.
        """
        X, model = self._prediction_data(X), self.hierarchy_
        return model.moments(model.locate(X, self.labels(len(X), sources, register)))[:2]

    def labels(
        self, rows: int, sources: ArrayLike | None, register: Register | None = None
    ) -> Labels:
        """Convert the caller's labels to the model's own numbers."""
        labels = Labels.of(rows)._replace(sources=self.source_numbers(sources, rows))
        if register is None:
            return labels
        return labels._replace(mixes=self.mix_numbers(register.mixes), dates=register.dates)

    def mix_numbers(self, mixes: np.ndarray) -> np.ndarray:
        """Return each label's index in `mixes_`, or `UNKNOWN_MIX` for an unknown label."""
        return pd.Index(self.mixes_).get_indexer(mixes)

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


def refitted_for_plant(effects: Effects, columns: Columns, today: float | None) -> Hierarchy:
    """Fit the members to a register's means anew, with their usual weights."""
    cells = effects.cells
    effort = EFFORTS["full"].for_rows(len(cells.y))
    fitter = MemberFitter(
        tuple(columns.roles), columns.categorical, columns.strength, columns.age_unit, effort, 0
    )
    blend = fitter.fit(cells.X, cells.y, cells.sources, cells.errors).final_blend(PRIOR_WEIGHTS)
    return for_plant(blend, effects, today)
