"""The age at which a batch's lower limit reaches a strength, and how temperature changes ages."""

import numpy as np

from betonflow.models.blend.features import distinct_rows
from betonflow.models.hierarchy.early import Early
from betonflow.models.hierarchy.model import Labels
from betonflow.predictor.forecaster import Forecaster

_FIRST_AGES, _REFINEMENTS = 8, 12


def maturity_factor(celsius: float) -> float:
    """Return the days at 20 °C that a day at this temperature counts as: EN 1992-1-1, Eq. B.10.

    The standard rounds 4000/293 to 13.65, which would make a day at 20 °C count as 0.998.
    """
    return float(np.exp(4000 / 293 - 4000 / (273 + celsius)))


def age_to_reach(
    model: Forecaster,
    X: np.ndarray,
    labels: Labels,
    early: Early | None,
    value: float,
    level: float,
    maturity: float = 1.0,
) -> np.ndarray:
    """Return the first tenth of the age's unit at which the lower limit has the value.

    It is NaN if no tested age has. A real age counts as `maturity` times that age in the tests.
    """
    j = model.card.roles.index("age")
    # The answer does not depend on a case's own age, so cases that differ only in that share it.
    known = [
        np.delete(X, j, axis=1),
        *labels,
        *(part for part in (early or ())[1:] if part is not None),
    ]
    case_of_row = distinct_rows(np.column_stack(known))[1]
    first = np.unique(case_of_row, return_index=True)[1]

    def margin(cases: np.ndarray, ages: np.ndarray | float) -> np.ndarray:
        rows = first[cases]
        aged = X[rows]
        aged[:, j] = ages * maturity
        return (
            model.forecast(aged, labels.take(rows), early and early.take(rows)).interval(level)[0]
            - value
        )

    youngest, oldest = model.domain.low[j] / maturity, model.domain.high[j] / maturity
    # For each case, the latest age that falls short and the first that does not, with the margins.
    ages, margins = np.full((2, 2, len(first)), np.nan)
    for age in np.geomspace(max(youngest, oldest / 1e4), oldest, _FIRST_AGES):
        found = margin(rows := np.flatnonzero(np.isnan(ages[1])), age)
        ages[(found >= 0) * 1, rows], margins[(found >= 0) * 1, rows] = age, found
    for _ in range(_REFINEMENTS):
        rows = np.flatnonzero(np.ceil(10 * ages[1] - 1e-9) - np.floor(10 * ages[0] + 1e-9) > 1)
        (low, high), (short, spare) = ages[:, rows], margins[:, rows]
        guess = np.round(10 * low * (high / low) ** (short / (short - spare)))
        guess = np.clip(guess, np.floor(10 * low + 1e-9) + 1, np.ceil(10 * high - 1e-9) - 1) / 10
        found = margin(rows, guess)
        ages[(found >= 0) * 1, rows], margins[(found >= 0) * 1, rows] = guess, found
        # False position, damped so that neither end stands still.
        margins[(found < 0) * 1, rows] *= 0.6
    return np.minimum(np.ceil(10 * ages[1] - 1e-9) / 10, oldest)[case_of_row]
