"""The fitted hierarchical model, and its forecast of one test of a new batch."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from betonflow.models.blend.features import NEW_SOURCE
from betonflow.models.blend.fitted import Blend
from betonflow.models.hierarchy.early import Early, Joint, condition, unlearn
from betonflow.models.hierarchy.known_mixes import UNKNOWN_MIX, KnownMixes
from betonflow.models.hierarchy.level import Level
from betonflow.models.hierarchy.link import Link
from betonflow.models.hierarchy.profiles import Profiles, profiles
from betonflow.models.hierarchy.scatter import Scatter


class Labels(NamedTuple):
    """What is known of each case beyond its inputs: its source, the mix that it names, its date."""

    sources: np.ndarray
    mixes: np.ndarray
    dates: np.ndarray

    @classmethod
    def of(cls, count: int, source: int = NEW_SOURCE) -> Self:
        """Label cases that name no mix, and are cast now."""
        return cls(np.full(count, source), np.full(count, UNKNOWN_MIX), np.full(count, np.nan))

    def take(self, rows: np.ndarray) -> "Labels":
        return Labels(*(part[rows] for part in self))


class Located(NamedTuple):
    """The cases in the model. `effect` and `variance` include the plant's level at their dates."""

    X: np.ndarray
    sources: np.ndarray
    mixes: np.ndarray
    is_batch: np.ndarray
    effect: np.ndarray
    variance: np.ndarray

    def take(self, rows: np.ndarray) -> "Located":
        return Located(*(part[rows] for part in self))


class Moments(NamedTuple):
    """A forecast before calibration. `spread` and `model_spread` are SDs of the blend's root.

    `model_spread` is the part that more tests could remove. `expected` and `scores` are the prior
    mean and the standard score of each early result.
    """

    predicted: np.ndarray
    spread: np.ndarray
    model_spread: np.ndarray
    expected: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Hierarchy:
    """The blend, which gives the mean of a mix at current production, and the effects around it.

    `levels` has the level in time of each of `level_sources`. `today` is the day on which a case
    without a date is cast: that of the latest result.
    """

    blend: Blend
    scatter: Scatter
    mixes: KnownMixes | None = None
    levels: tuple[Level, ...] = ()
    level_sources: tuple[int, ...] = ()
    today: float | None = None

    @property
    def link(self) -> Link:
        return Link(self.blend.target.power == 2)

    def predict(self, X: np.ndarray, labels: Labels | None = None) -> np.ndarray:
        """Predict from raw inputs, shape (n_samples, n_features), with NaN for blanks."""
        X = np.asarray(X, float)
        cases = self.locate(X, labels or Labels.of(len(X)))
        return self.link.shifted(self.blend.predict(cases.X, cases.sources), cases.effect)

    def locate(self, X: np.ndarray, labels: Labels) -> Located:
        """Recognise batches of known mixes, and look up the plant's level."""
        cases = locate_mixes(self.mixes, X, labels)
        sources, effect, variance = cases.sources, cases.effect.copy(), cases.variance.copy()
        for source, level in zip(self.level_sources, self.levels, strict=True):
            # In a table that names no sources, every case is from the one plant.
            rows = (sources == source) | (source < 0)
            shift, variance[rows] = level.at(np.nan_to_num(labels.dates[rows], nan=self.today or 0))
            effect[rows] += shift
        return cases._replace(effect=effect, variance=variance)

    def moments(
        self, cases: Located, early: Early | None = None, unit: float | np.ndarray = 1.0
    ) -> Moments:
        """Return each case's predictive mean and SD, given any early results.

        `unit` converts the model's SDs to calibrated ones, and so decides how surprising a result
        is.
        """
        link, features = self.link, self.blend.features
        early_days = early.ages * features.amounts.age_unit if early else np.empty(0)
        prior = profiles(self.blend, cases.X, cases.sources, early_days)
        expected = link.shifted(prior.means * prior.factors, cases.effect[:, None])
        own = self.scatter.of_test(prior.days, link.root_slope(prior.means)) ** 2
        model = prior.covariance + cases.variance[:, None, None]
        predicted, variance = expected[:, -1], model[:, -1, -1] + self.scatter.batch**2 + own[:, -1]
        expected, scores = expected[:, :-1], np.empty((len(predicted), 0))
        if early:
            cross = np.concatenate(
                [prior.to_knots + cases.variance[:, None, None], model[:, -1:, :-1]], axis=1
            )
            joint = Joint(model[:, :-1, :-1], cross, model[:, -1, -1])
            shifts, variance, expected, scores = self._conditioned(
                prior, joint, own, expected, early, np.reshape(unit, (-1, 1))
            )
            predicted = self._on_shifted_curves(prior, shifts, predicted)
        slope = link.root_slope(predicted)
        spread, model_spread = (
            slope * np.sqrt(each.clip(0)) for each in (variance, model[:, -1, -1])
        )
        return Moments(predicted, spread, model_spread, expected, scores)

    def _conditioned(
        self,
        prior: Profiles,
        model: Joint,
        own: np.ndarray,
        expected: np.ndarray,
        early: Early,
        unit: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the shifts at the knots, the variance, and the early results' means and scores."""
        link, batch, shifts = self.link, self.scatter.batch**2, np.zeros(model.cross.shape[:2])
        if early.weights is not None and early.weights.any():
            with np.errstate(divide="ignore"):
                noise = (batch + own[:, :-1]) / early.weights
            model, at_early, shifts = unlearn(model, link.residuals(early.values, expected), noise)
            expected = link.shifted(expected, at_early)
        residuals = link.residuals(early.values, expected) / unit
        among = model.early + batch + (own[:, None, :-1] + 1e-12) * np.eye(len(early.ages))
        joint = Joint(among, model.cross + batch, model.variance + batch + own[:, -1])
        early_days = early.ages * self.blend.features.amounts.age_unit
        knots = np.tile(self.blend.features.days(self.blend.age.knots), (len(own), 1))
        target_days = np.column_stack([knots, prior.days[:, -1]])
        learnt, variance = condition(joint, residuals, early_days, target_days)
        scores = residuals / np.sqrt(np.einsum("nii->ni", among))
        return (shifts + unit * learnt)[:, :-1], variance, expected, scores

    def _on_shifted_curves(
        self, prior: Profiles, shifts: np.ndarray, predicted: np.ndarray
    ) -> np.ndarray:
        """Shift each case's age curve, make it monotone again, and move the case with it."""
        link, age, power = self.link, self.blend.age, self.blend.target.power
        first = prior.curves[:, :1]
        relative = age.make_monotone((link.residuals(prior.curves, first, floor=0) + shifts).T)
        curves = link.shifted(first.T, relative)
        before, after = (
            age.values_at(each ** (1 / power), prior.positions[:, -1]) ** power
            for each in (prior.curves.T, curves)
        )
        return link.shifted(predicted, link.residuals(after, before, floor=0))

    def with_blend(self, blend: Blend) -> Self:
        """Return the model with another blend, whose direction in water each batch then follows."""
        mixes = self.mixes
        if mixes and mixes.slopes[0] * blend.water.direction < 0:
            mixes = replace(mixes, slopes=np.append(0, mixes.slopes[1:]))
        return replace(self, blend=blend, mixes=mixes)


def locate_mixes(mixes: KnownMixes | None, X: np.ndarray, labels: Labels) -> Located:
    """Recognise the batches of known mixes, if there are any. A known mix implies its source."""
    none = np.zeros(len(X))
    if mixes is None:
        return Located(X, labels.sources, np.full(len(X), UNKNOWN_MIX), none > 0, none, none)
    found = mixes.recognise(X, labels.mixes)
    sources = np.where(found.mixes >= 0, mixes.sources[found.mixes], labels.sources)
    return Located(found.X, sources, found.mixes, found.is_batch, found.effect, none)
