"""The accuracy metrics of both papers. An undefined one, as for a constant target, is NaN."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator > 0 else np.nan


def rmse(measured: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - measured) ** 2)))


def mae(measured: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(np.abs(predicted - measured)))


def rsr(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return the RMSE divided by the SD of the measurements, which equals √(1 − R²)."""
    return _ratio(rmse(measured, predicted), measured.std() if np.ptp(measured) else 0)


def r2(measured: np.ndarray, predicted: np.ndarray) -> float:
    return 1 - rsr(measured, predicted) ** 2


def rpd(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return the SD of the measurements divided by the SD of the residuals.

    This is Eq. 20 of the compressive-strength paper.
    """
    return _ratio(measured.std(), (predicted - measured).std())


def wi(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return Willmott's index of agreement, which Eq. 14 of the bond paper misprints."""
    potential = np.abs(predicted - measured.mean()) + np.abs(measured - measured.mean())
    return 1 - _ratio(np.sum((predicted - measured) ** 2), np.sum(potential**2))


def mape(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return the mean absolute percentage error, leaving out measurements of zero."""
    nonzero = measured != 0
    return 100 * _ratio(np.abs(predicted[nonzero] / measured[nonzero] - 1).sum(), nonzero.sum())


def a20(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return the share of measurements that are 0.8 to 1.2 times their prediction."""
    return float(np.mean(np.abs(measured - predicted) <= (0.2 + 1e-12) * np.abs(predicted)))


def taylor(measured: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Return the statistics of a Taylor diagram, with the measurements' SD as the unit."""
    covariance = np.mean((measured - measured.mean()) * (predicted - predicted.mean()))
    return {
        "sd_ratio": _ratio(predicted.std(), measured.std()),
        "correlation": _ratio(covariance, measured.std() * predicted.std()),
        "centred_rmse": _ratio((predicted - measured).std(), measured.std()),
    }


def rec_curve(errors: np.ndarray, tolerances: np.ndarray) -> np.ndarray:
    """Return the regression error characteristic: the share of errors within each tolerance."""
    return np.searchsorted(np.sort(np.abs(errors)), tolerances, side="right") / len(errors)


def rec_auc(measured: np.ndarray, predicted: np.ndarray, cap: float | None = None) -> float:
    """Return the area under `rec_curve` up to the tolerance `cap`, scaled so that 1 is perfect.

    By default, `cap` is the SD of the measurements.
    """
    cap = float(measured.std(ddof=1)) if cap is None else cap
    return 1 - _ratio(np.minimum(np.abs(predicted - measured), cap).mean(), cap)


@dataclass(frozen=True)
class Metric:
    """A metric, and how to show it. `better` is "higher" or "lower".

    `places` is the number of decimals to show, or None for a metric in the target's unit.
    """

    label: str
    function: Callable[..., float]
    better: str
    places: int | None = None

    @property
    def in_unit(self) -> bool:
        return self.places is None


METRICS = {
    "r2": Metric("R²", r2, "higher", 3),
    "rmse": Metric("RMSE", rmse, "lower"),
    "mae": Metric("MAE", mae, "lower"),
    "rpd": Metric("RPD", rpd, "higher", 2),
    "wi": Metric("WI", wi, "higher", 3),
    "rsr": Metric("RSR", rsr, "lower", 3),
    "rec_auc": Metric("REC AUC", rec_auc, "higher", 3),
    "mape": Metric("MAPE (%)", mape, "lower", 1),
    "a20": Metric("a20", a20, "higher", 3),
}
# The metrics that measure each error relative to the size of the value.
RELATIVE = ("mape", "a20")


def scores(
    measured: ArrayLike, predicted: ArrayLike, names: Sequence[str] = ("r2", "rmse", "mae")
) -> dict[str, float]:
    """Return the metrics with these `names`, which are keys of `METRICS`."""
    pair = np.asarray(measured, float), np.asarray(predicted, float)
    return {name: METRICS[name].function(*pair) for name in names}
