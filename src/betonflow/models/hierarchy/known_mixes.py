"""Recognising a batch of a known mix, and allowing for how it differs from that mix's recipe.

The blend is asked about the recipe, so weighing noise is never taken for another mix. A batch's own
water/binder ratio, and what was measured on it when fresh, act through one slope each.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from betonflow.data.dataset import Schema
from betonflow.data.register import Register
from betonflow.mix.proportions import water_binder
from betonflow.mix.roles import INGREDIENTS, WATERS
from betonflow.models.encoding import Encoding
from betonflow.models.kernel import row_blocks

UNKNOWN_MIX = -1
# EN 206 allows a batch's weights to be off by 3%, and by 5% for admixtures; dosing is coarser
# still.
WEIGHING = dict.fromkeys(INGREDIENTS, 0.03) | {"superplasticizer": 0.15, "other_ingredient": 0.15}
# A batch that names its mix may be off by this many tolerances, as after a change of the recipe.
NAMED_TOLERANCES = 5
# A mix's recipe is the median of about this many of its latest batches.
_LATEST_BATCHES = 5
# The least and the most by which log(water/binder) may differ within one mix.
_NARROWEST_WATER_BAND, WIDEST_WATER_BAND = 0.05, 0.2


class Columns(NamedTuple):
    """What the columns of `X` are. `age_unit` is in days."""

    roles: Sequence[str | None]
    categorical: Sequence[int]
    measured: Sequence[int]
    age_unit: float
    strength: bool

    @classmethod
    def of(cls, schema: Schema) -> Self:
        return cls(
            schema.roles, schema.categorical, schema.measured, schema.age_unit, schema.strength
        )

    @property
    def dry(self) -> list[int]:
        """The inputs that define a mix, apart from its water."""
        skipped = ("age", *WATERS)
        return [
            j for j, role in enumerate(self.roles) if role not in skipped and j not in self.measured
        ]


class Recognised(NamedTuple):
    """The cases as the blend is asked about them, and an `effect` to add on the link scale.

    `mixes` is the known mix whose recipe each case has, or `UNKNOWN_MIX`. `is_batch` is false for a
    case that has far more or less water than any known mix with those dry amounts.
    """

    X: np.ndarray
    effect: np.ndarray
    mixes: np.ndarray
    is_batch: np.ndarray


@dataclass(frozen=True)
class KnownMixes:
    """The mixes that were cast repeatedly.

    Attributes
    ----------
    recipes : a row of inputs for each mix, with the usual value of each `measured` input.
    sources : the source of each mix.
    dry, tolerances : the inputs that identify a mix, and how far each may be from each recipe.
    water_band : how far log(water/binder) may be from the recipe's.
    measured, encoding, usual : the inputs that are measured on each batch, their encoding, and its
        mean for each mix.
    slopes : the effects of log(water/binder) and of each encoded measurement.
    """

    roles: tuple[str | None, ...]
    recipes: np.ndarray
    sources: np.ndarray
    dry: np.ndarray
    tolerances: np.ndarray
    water_band: float
    measured: np.ndarray
    encoding: Encoding | None
    usual: np.ndarray
    slopes: np.ndarray

    @classmethod
    def learn(
        cls, X: np.ndarray, sources: np.ndarray, register: Register, columns: Columns
    ) -> Self:
        """Learn all but the slopes, which are zero. The register's mixes are numbered from 0."""
        mixes, dry, measured = register.mixes, columns.dry, list(columns.measured)
        first_tests = np.unique(register.batches, return_index=True)[1]
        batches, mix_of_batch = pd.DataFrame(X[first_tests]), mixes[first_tests]
        dates = pd.Series(register.dates[first_tests]).fillna(-np.inf)
        is_recent = (
            dates.groupby(mix_of_batch).rank(ascending=False, method="min") <= _LATEST_BATCHES
        )
        by_mix = batches[is_recent].groupby(mix_of_batch[is_recent])
        # The lower median of a category's codes is one of its codes.
        recipes = by_mix.quantile(0.5, interpolation="lower").to_numpy(copy=True)
        recipes[:, [role == "age" for role in columns.roles]] = np.nan

        encoding, usual = None, np.empty((len(recipes), 0))
        if measured:
            categories = [k for k, j in enumerate(measured) if j in columns.categorical]
            encoding = Encoding.learn(X[:, measured], categories)
            recipes[:, measured] = encoding.imputer.fill
            usual = (
                pd.DataFrame(_encoded(encoding, X[:, measured]))
                .groupby(mixes)
                .mean()
                .fillna(0)
                .to_numpy()
            )

        with np.errstate(all="ignore"):
            errors = pd.DataFrame(
                np.abs(batches[dry][is_recent] / recipes[mix_of_batch[is_recent]][:, dry] - 1)
            )
            seen = errors.where(np.isfinite(errors)).quantile(0.99).fillna(0).to_numpy()
            water = np.abs(
                np.log(water_binder(X, columns.roles) / water_binder(recipes, columns.roles)[mixes])
            )
        allowed = np.array([WEIGHING.get(columns.roles[j] or "", 0) for j in dry])
        shares = np.clip(1.3 * seen, allowed, 2 * allowed)
        band = np.clip(
            1.3 * np.quantile(np.nan_to_num(water, posinf=0), 0.99),
            _NARROWEST_WATER_BAND,
            WIDEST_WATER_BAND,
        )
        return cls(
            tuple(columns.roles),
            recipes,
            sources[np.unique(mixes, return_index=True)[1]],
            np.array(dry, int),
            np.nan_to_num(shares * np.abs(recipes[:, dry])) + 1e-9,
            float(band),
            np.array(measured, int),
            encoding,
            usual,
            np.zeros(1 + usual.shape[1]),
        )

    def recognise(self, X: np.ndarray, named: np.ndarray) -> Recognised:
        """`named` has the mix that each case names, or `UNKNOWN_MIX`."""
        mixes = self.matching(X, named)
        rows, own = np.flatnonzero(mixes >= 0), mixes[mixes >= 0]
        covariates = self.covariates(X[rows], own)
        # Water beyond the band goes through the blend, so the forecast is continuous in water.
        beyond = covariates[:, 0] - np.clip(covariates[:, 0], -self.water_band, self.water_band)
        covariates[:, 0] -= beyond
        is_age = np.array([role == "age" for role in self.roles])
        waters = np.flatnonzero([role in WATERS for role in self.roles])
        asked = X.copy()
        asked[:, self.measured] = self.recipes[0, self.measured]
        asked[rows] = np.where(is_age, X[rows], self.recipes[own])
        asked[np.ix_(rows, waters)] *= np.exp(beyond)[:, None]
        effect, is_batch = np.zeros(len(X)), np.zeros(len(X), bool)
        effect[rows] = covariates @ self.slopes
        is_named = (named[rows] == own) & (np.abs(beyond) + self.water_band <= WIDEST_WATER_BAND)
        is_batch[rows] = (beyond == 0) | is_named
        doubtful = rows[~is_batch[rows]]
        is_batch[doubtful] = self.is_within_weighing(X[doubtful]).any(axis=1)
        return Recognised(asked, effect, mixes, is_batch)

    def is_within_weighing(self, X: np.ndarray) -> np.ndarray:
        """Return whether each case could be a batch of each mix, going by all its amounts."""
        with np.errstate(all="ignore"):
            ratios = water_binder(X, self.roles)[:, None] / water_binder(self.recipes, self.roles)
            found = ~(np.abs(np.log(ratios)) > self.water_band)
        for k, j in enumerate(self.dry):
            gaps = np.nan_to_num(X[:, [j]], nan=-1) - np.nan_to_num(self.recipes[:, j], nan=-1)
            found &= np.abs(gaps) <= self.tolerances[:, k]
        return found

    def matching(self, X: np.ndarray, named: np.ndarray) -> np.ndarray:
        """Return each case's mix: the one that it names, or else the nearest within tolerance.

        The water plays no part in this, or more of it could lead to a stronger mix.
        """
        mixes, recipes = (
            np.full(len(X), UNKNOWN_MIX),
            np.nan_to_num(self.recipes[:, self.dry], nan=-1),
        )
        for block in row_blocks(len(X), recipes.size + 1):
            gaps = (np.nan_to_num(X[block][:, None, self.dry], nan=-1) - recipes) / self.tolerances
            worst, rows = np.abs(gaps).max(axis=2, initial=0), np.arange(len(gaps))
            nearest = np.where(worst <= 1, (gaps**2).sum(axis=2), np.inf).argmin(axis=1)
            is_named = (named[block] >= 0) & (worst[rows, named[block]] <= NAMED_TOLERANCES)
            is_near = worst[rows, nearest] <= 1
            mixes[block] = np.select([is_named, is_near], [named[block], nearest], UNKNOWN_MIX)
        return mixes

    def covariates(self, X: np.ndarray, mixes: np.ndarray) -> np.ndarray:
        """Return how each batch differs from its mix, with a column for each of `slopes`."""
        with np.errstate(all="ignore"):
            water = np.log(
                water_binder(X, self.roles) / water_binder(self.recipes, self.roles)[mixes]
            )
        differences = [water[:, None]]
        if self.encoding:
            # A slip of the pen in a slump must not move a forecast far.
            encoded = np.clip(_encoded(self.encoding, X[:, self.measured]), -4, 4)
            differences.append(encoded - self.usual[mixes])
        return np.nan_to_num(np.hstack(differences), posinf=0, neginf=0)


def _encoded(encoding: Encoding, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values[:, encoding.origin]), np.nan, encoding.transform(values))
