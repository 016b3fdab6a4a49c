"""The contents of a saved model, and its forecasts for matrices of inputs."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from betonflow.errors import UserError
from betonflow.evaluation.applicability import ApplicabilityDomain
from betonflow.forecast.calibration import Calibration
from betonflow.forecast.distribution import Forecast
from betonflow.models.blend.features import NEW_SOURCE
from betonflow.models.blend.fitted import Blend
from betonflow.models.blend.laboratory import for_laboratory
from betonflow.models.portable import Predictor
from betonflow.predictor.card import Card
from betonflow.predictor.early import Early, Updated, update
from betonflow.predictor.measured import KeptTests
from betonflow.predictor.refusals import MixLimits
from betonflow.predictor.selection import selection_adjusted_forecast, without_mix_effects
from betonflow.reading.text import text_of


@dataclass(frozen=True, repr=False, eq=False)
class Forecaster:
    """A fitted model, with its intervals and the data that it was tested on.

    `background` is a sample of training rows for SHAP, whose first is a typical one, and
    `expected` is what the fitted estimator predicted for them. `known_calibration` is for a case
    from a known source. `digests` recognise the training rows, and a blend keeps them as `tests`.
    `own` are the tests that it was adapted to; `predictor` stays as it was trained.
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

    def __repr__(self) -> str:
        return f"<{self.card.summary} {self.card.error_statement}>"

    @property
    def has_posterior(self) -> bool:
        return isinstance(self.predictor, Blend) and self.predictor.process.noise is not None

    def require_posterior(self, purpose: str) -> Blend:
        """The blend as it was trained."""
        if not isinstance(self.predictor, Blend):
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
        return self.predictor

    @property
    def own_source(self) -> int:
        """The number of the source that a case is from if it names none."""
        return NEW_SOURCE if self.own is None else len(self.card.source_names)

    @cached_property
    def awaiting(self) -> Blend:
        """An adapted model's blend, with room for `own` but before it is given them."""
        assert self.own is not None
        unit, blend = self.calibration_for(self.own_source).unit, self.require_posterior("Adapting")
        return for_laboratory(blend, self.own.X, self.own.y, self.own_source, unit)

    @cached_property
    def fitted(self) -> Predictor:
        """The predictor, conditioned on `own`."""
        if (own := self.own) is None:
            return self.predictor
        return self.awaiting.with_tests(own.X, own.y, np.full(len(own.y), self.own_source))

    def recognises(self, tests: KeptTests) -> np.ndarray:
        """Which of these it was trained on or adapted to."""
        held = [self.digests, self.own.digests() if self.own else None]
        found = [tests.among(digests) for digests in held if digests is not None]
        return np.any([np.zeros(len(tests.y), bool), *found], axis=0)

    @property
    def all_tests(self) -> KeptTests:
        """Those that a blend holds, its own first."""
        parts = [part for part in (self.own, self.tests) if part]
        return KeptTests(np.vstack([p.X for p in parts]), np.concatenate([p.y for p in parts]))

    def values(self, X: np.ndarray) -> np.ndarray:
        """The predictions alone, for a matrix of inputs in the card's order."""
        with np.errstate(all="ignore"):
            if isinstance(self.fitted, Blend):
                return self.fitted.predict(X, np.full(len(X), self.own_source))
            raw = self.fitted.predict(X)
        return np.maximum(raw, 0) if self.card.target.strength else raw

    def calibration_for(self, source: int) -> Calibration:
        if self.card.adaptation and source == self.own_source:
            return self.calibration.after(self.card.adaptation.mixes, self.known_calibration)
        return (source != NEW_SOURCE and self.known_calibration) or self.calibration

    def forecast(self, X: np.ndarray, source: int | None = None) -> Forecast:
        """For cases that are all from one source, by default the model's own or else a new one."""
        source = self.own_source if source is None else source
        calibration = self.calibration_for(source)
        with np.errstate(all="ignore"):
            if isinstance(self.fitted, Blend) and calibration.by_spread:
                return calibration.forecast(*self.fitted.forecast(X, np.full(len(X), source)))
            return calibration.forecast(self.values(X))

    def forecast_selected(self, X: np.ndarray) -> tuple[Forecast, np.ndarray]:
        """Forecast mixes that a search chose for their predictions, allowing for that selection.

        Also returns the posterior SD of each mix's mean, on the square-root scale.
        """
        calibration, sources = (
            self.calibration_for(self.own_source),
            np.full(len(X), self.own_source),
        )
        return selection_adjusted_forecast(self._for_selection, calibration, X, sources)

    @cached_property
    def _for_selection(self) -> Blend:
        assert isinstance(self.fitted, Blend)
        return without_mix_effects(self.fitted)

    def updated(
        self, X: np.ndarray, early: Early, source: int | None = None
    ) -> tuple[Forecast, Updated]:
        """As `forecast`, for batches with early results."""
        self.require_posterior("An early result")
        assert isinstance(self.fitted, Blend)
        source = self.own_source if source is None else source
        calibration = self.calibration_for(source)
        with np.errstate(all="ignore"):
            found = update(self.fitted, X, np.full(len(X), source), early, calibration.unit)
        return calibration.forecast(found.predicted, found.spread), found


AnyForecaster = TypeVar("AnyForecaster", bound=Forecaster)
