"""The contents of a saved model, and its forecasts for matrices of inputs."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from betonflow.errors import UserError
from betonflow.evaluation.applicability import ApplicabilityDomain
from betonflow.forecast.calibration import Calibration
from betonflow.forecast.distribution import Forecast
from betonflow.models.blend.features import NEW_SOURCE
from betonflow.models.hierarchy.early import Early
from betonflow.models.hierarchy.known_mixes import Columns, KnownMixes
from betonflow.models.hierarchy.model import Hierarchy, Labels, Located, Moments, locate_mixes
from betonflow.models.portable import Predictor
from betonflow.predictor.card import Card
from betonflow.predictor.kept_tests import KeptTests, compare
from betonflow.predictor.refusals import MixLimits
from betonflow.predictor.selection import without_mix_effects, without_search_bias
from betonflow.reading.headers import expected_unit
from betonflow.reading.text import text_of
from betonflow.reading.units import IN_DAYS


class Novelty(IntEnum):
    """What is new about a case, which decides its calibration.

    A model that knows no sources takes every mix to be of the same materials, and has no case of
    `NEW_SOURCE`. `OWN_MIX` is a new mix of the laboratory that the model was adapted to.
    `TESTED_BATCH` is a batch of a known mix that has an early result.
    """

    NEW_SOURCE = 0
    NEW_MIX = 1
    OWN_MIX = 2
    NEXT_BATCH = 3
    TESTED_BATCH = 4

    @property
    def label(self) -> str:
        return ("new source", "new mix", "new mix", "next batch", "next batch")[self]


class Outlook(NamedTuple):
    """The forecast of some cases, with what lies behind it. Only a blend has `moments`."""

    forecast: Forecast
    novelty: np.ndarray
    cases: Located
    moments: Moments | None


@dataclass(frozen=True, repr=False, eq=False)
class Forecaster:
    """A fitted model, with its intervals and the data that it was tested on.

    Attributes
    ----------
    predictor : the model as it was trained, and `adapted` as it is after `adapt`.
    calibration : for a new source or, without sources, a new mix.
    known_calibration, batch_calibration : for a new mix of a known source, and for the next batch.
    early_calibration : for the next batch, once it has an early result.
    background : a sample of training rows for SHAP, whose first is a typical one.
    expected : what the fitted estimator predicted for those.
    digests : a number by which each training row is recognised.
    tests, own : the tests that a blend was trained on, and those that it was adapted to.
    recipes : the known mixes of a model other than the blend, which has its own.
    """

    card: Card
    predictor: Predictor
    calibration: Calibration
    domain: ApplicabilityDomain
    background: np.ndarray
    expected: np.ndarray
    known_calibration: Calibration | None = None
    possible: MixLimits | None = None
    digests: np.ndarray | None = None
    tests: KeptTests | None = None
    own: KeptTests | None = None
    adapted: Hierarchy | None = None
    batch_calibration: Calibration | None = None
    early_calibration: Calibration | None = None
    recipes: KnownMixes | None = None

    def __repr__(self) -> str:
        return f"<{self.card.summary} {self.card.error_statement}>"

    @property
    def hierarchy(self) -> Hierarchy | None:
        """The blend as it is now, or None for another model."""
        return self.adapted or (self.predictor if isinstance(self.predictor, Hierarchy) else None)

    @property
    def has_posterior(self) -> bool:
        return self.hierarchy is not None and self.hierarchy.blend.process.noise is not None

    def require_posterior(self, purpose: str) -> Hierarchy:
        """Return `hierarchy`, or raise `UserError` if the model cannot serve this purpose."""
        if self.hierarchy is None:
            raise UserError(
                f"{purpose} needs a blend, and this model is {text_of(self.card.label)}. Use "
                "models/blend.zip, which a run saves if `blend` is under `save` in the study file. "
                "`betonflow predict` and the window, `betonflow gui`, take any model."
            )
        if not self.has_posterior:
            raise UserError(
                f"{purpose} needs the blend's tests, which this model of format 1 does not hold. "
                "Run its study again, with `betonflow run models`, and use the new blend.zip."
            )
        return self.hierarchy

    @property
    def known_mixes(self) -> KnownMixes | None:
        return self.hierarchy.mixes if self.hierarchy else self.recipes

    @property
    def is_of_plant(self) -> bool:
        """Whether it was trained on a register. Further tests are then that plant's own."""
        return self.trained_mixes > 0

    @property
    def trained_mixes(self) -> int:
        """The number of known mixes that a blend has from its training."""
        mixes = self.predictor.mixes if isinstance(self.predictor, Hierarchy) else None
        return len(mixes.recipes) if mixes else 0

    @property
    def own_source(self) -> int:
        """The number of the source that a case is from if it names none."""
        return NEW_SOURCE if self.own is None or self.is_of_plant else len(self.card.source_names)

    @property
    def columns(self) -> Columns:
        inputs, age = self.card.inputs, self.card.age
        categorical = [j for j, item in enumerate(inputs) if item.levels]
        measured = [j for j, item in enumerate(inputs) if item.measured]
        unit = IN_DAYS.get(expected_unit(age), 1) if age else 1
        return Columns(self.card.roles, categorical, measured, unit, self.card.target.strength)

    @property
    def typical_case(self) -> np.ndarray:
        """A tested case to start a form or a design from.

        For a register, the measured inputs are blank, which stands for each mix's usual values.
        """
        is_blank = [item.measured and bool(self.known_mixes) for item in self.card.inputs]
        return np.where(is_blank, np.nan, self.background[0])

    @cached_property
    def all_tests(self) -> KeptTests:
        """The tests that a blend holds, with those that it was adapted to first."""
        assert self.tests is not None
        return self.tests if self.own is None else self.own.joined(self.tests)

    @cached_property
    def tested_recipes(self) -> np.ndarray:
        """The inputs of `all_tests`, with each batch of a known mix at that mix's recipe."""
        return self.locate(self.all_tests.X).X

    def recognises(self, tests: KeptTests) -> np.ndarray:
        """Return which of these tests it was trained on or adapted to."""
        found = np.zeros(len(tests), bool)
        if self.tests is not None:
            found = compare(self.all_tests, tests, self.card.age_position).is_known
        if (
            self.digests is not None
            and (self.tests is None or self.card.rows > len(self.tests))
            and not self.is_of_plant
        ):
            found |= np.isin(tests.digests(), self.digests)
        return found

    def labels(self, count: int) -> Labels:
        """Label cases that name no source and no mix, and are cast now."""
        return Labels.of(count, self.own_source)

    def values(self, X: np.ndarray, labels: Labels | None = None) -> np.ndarray:
        """Return the predictions alone, for a matrix of inputs in the card's order."""
        with np.errstate(all="ignore"):
            if self.hierarchy:
                return self.hierarchy.predict(X, labels or self.labels(len(X)))
            raw = self.predictor.predict(X)
        return np.maximum(raw, 0) if self.card.target.strength else raw

    def log_strength_by_law(self, X: np.ndarray) -> np.ndarray | None:
        """Return the blend's law alone, which is smooth in the amounts; None without one."""
        blend = self.hierarchy.blend if self.hierarchy else None
        if blend is None or blend.trend is None or not blend.features.amounts.has_water:
            return None
        amounts = blend.features.amounts
        return blend.trend.law.log_strength(*amounts.read(amounts.fill(X)))

    @cached_property
    def calibrations(self) -> list[Calibration]:
        """The calibration for each `Novelty`."""
        new_mix, adaptation = self.known_calibration or self.calibration, self.card.adaptation
        own = self.calibration.after(adaptation.mixes if adaptation else 0, self.known_calibration)
        batch = self.batch_calibration or own
        return [self.calibration, new_mix, own, batch, self.early_calibration or batch]

    def novelty(self, cases: Located) -> np.ndarray:
        is_own = (cases.sources == self.own_source) & (self.own_source != NEW_SOURCE)
        return np.select(
            [cases.is_batch, is_own, (cases.sources < 0) & bool(self.card.source_names)],
            [Novelty.NEXT_BATCH, Novelty.OWN_MIX, Novelty.NEW_SOURCE],
            Novelty.NEW_MIX,
        )

    def locate(self, X: np.ndarray, labels: Labels | None = None) -> Located:
        labels = labels or self.labels(len(X))
        return (
            self.hierarchy.locate(X, labels)
            if self.hierarchy
            else locate_mixes(self.recipes, X, labels)
        )

    def outlook(
        self, X: np.ndarray, labels: Labels | None = None, early: Early | None = None
    ) -> Outlook:
        """Forecast one test of a new batch of each case, given that batch's `early` results."""
        with np.errstate(all="ignore"):
            cases, moments = self.locate(X, labels), None
            novelty = self.novelty(cases)
            if self.hierarchy and self.has_posterior:
                units = np.array([each.unit for each in self.calibrations])[novelty]
                moments = self.hierarchy.moments(cases, early, units)
            if early:
                novelty[cases.is_batch & ~np.isnan(early.values).all(axis=1)] = Novelty.TESTED_BATCH
            predicted, spread = moments[:2] if moments else (self.values(X, labels), None)
            forecasts = [each.forecast(predicted, spread) for each in self.calibrations]
        return Outlook(Forecast.chosen(forecasts, novelty), novelty, cases, moments)

    def forecast(
        self, X: np.ndarray, labels: Labels | None = None, early: Early | None = None
    ) -> Forecast:
        return self.outlook(X, labels, early).forecast

    def forecast_selected(self, X: np.ndarray) -> tuple[Forecast, np.ndarray]:
        """Forecast mixes that a search chose for their predictions, allowing for that selection.

        Also returns the posterior SD of each mix's mean, on the square-root scale.
        """
        forecast, novelty, _, moments = self._for_selection.outlook(X)
        assert moments is not None
        units = np.array([each.unit for each in self.calibrations])
        posterior_sd = units[novelty] * moments.model_spread
        return without_search_bias(forecast, posterior_sd), posterior_sd

    @cached_property
    def _for_selection(self) -> "Forecaster":
        return replace(self, adapted=without_mix_effects(self.require_posterior("Designing a mix")))


AnyForecaster = TypeVar("AnyForecaster", bound=Forecaster)
