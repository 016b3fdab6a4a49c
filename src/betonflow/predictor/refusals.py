"""Mixes that cannot exist. They get no number, only the reason."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from betonflow.config.study import Input
from betonflow.mix.materials import PER_VOLUME
from betonflow.mix.proportions import total, unit_per_volume, volume, water_binder
from betonflow.mix.roles import BINDERS, WATERS
from betonflow.reading.headers import expected_unit

LACKS = (
    "No prediction: the mix has no binder.",
    "No prediction: the binder is not given.",
    "No prediction: the mix has no water.",
    "No prediction: the water is not given.",
    "No prediction: the water is under a tenth of the binder.",
)
ODD_VOLUME = "The ingredients make {volume}; the tested mixes make {tested}."
IMPOSSIBLE_VOLUME = "No prediction: the ingredients make {volume}, and the tested mixes {tested}."
MARGIN, SLACK, DRIEST = 0.25, 0.01, 0.1
# What the volume comes to when the amounts are in another unit, and how near it must be.
_OTHER_UNITS = {
    "kg/m³": {"lb/yd³": 1 / PER_VOLUME["lb/yd³"], "t/m³": 0.001, "per cent": 0.043, "g/m³": 1000},
    "lb/yd³": {"kg/m³": PER_VOLUME["lb/yd³"], "lb/ft³": 1 / 27, "per cent": 0.025},
}
HINT_TOLERANCE = 0.12


@dataclass(frozen=True)
class MixLimits:
    """`lacks` says which of `LACKS` some tested mix has too. `volumes` is their range, if known."""

    lacks: np.ndarray
    volumes: np.ndarray

    @classmethod
    def learn(cls, X: np.ndarray, inputs: Sequence[Input]) -> Self:
        known = volumes(X, inputs)
        known = known[np.isfinite(known)]
        # A table that leaves out the sand, say, has no yield to hold a mix to.
        whole = len(known) and 0.6 < np.median(known) < 1.4
        return cls(
            _lacks(X, inputs).max(axis=0), np.quantile(known, [0, 1]) if whole else np.empty(0)
        )

    def widened(self, X: np.ndarray, inputs: Sequence[Input]) -> Self:
        every = np.append(self.volumes, volumes(X, inputs))
        return replace(self, volumes=np.nanquantile(every, [0, 1])) if len(self.volumes) else self

    def judge(self, X: np.ndarray, inputs: Sequence[Input]) -> tuple[np.ndarray, np.ndarray]:
        """For each case the reason why it cannot exist, and a warning on its volume; or nothing."""
        refusals, warnings = np.full((2, len(X)), "", object)
        if len(self.volumes):
            (low, high), found = self.volumes, volumes(X, inputs)
            words = volume_words(inputs, self.volumes)
            for row in np.flatnonzero((found < low - SLACK) | (found > high + SLACK)):
                said = {"volume": f"{found[row]:.2f} {words.unit}", "tested": words.tested}
                if (1 - MARGIN) * low <= found[row] <= (1 + MARGIN) * high:
                    warnings[row] = ODD_VOLUME.format(**said)
                else:
                    hints = (
                        h
                        for h, k in words.hints.items()
                        if abs(found[row] / k - 1) < HINT_TOLERANCE
                    )
                    refusals[row] = IMPOSSIBLE_VOLUME.format(**said) + next(hints, "")
        lacking = _lacks(X, inputs) & ~self.lacks
        rows = lacking.any(axis=1)
        refusals[rows] = np.array(LACKS, object)[lacking[rows].argmax(axis=1)]
        return refusals, warnings


class VolumeWords(NamedTuple):
    unit: str
    tested: str
    hints: dict[str, float]


def volume_words(inputs: Sequence[Input], tested: np.ndarray) -> VolumeWords:
    amounts = amount_unit(inputs) or "kg/m³"
    unit = amounts.partition("/")[2]
    hints = {
        f" Are the amounts in {other}? They must be in {amounts}.": float(factor)
        for other, factor in _OTHER_UNITS[amounts].items()
    }
    return VolumeWords(unit, f"{tested[0]:.2f} to {tested[1]:.2f} {unit}", hints)


def amount_unit(inputs: Sequence[Input]) -> str | None:
    return unit_per_volume([item.role for item in inputs], list(map(expected_unit, inputs)))


def volumes(X: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    unit = amount_unit(inputs)
    return volume(X, [item.role for item in inputs], unit) if unit else np.full(len(X), np.nan)


def _lacks(X: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    """A column for each of `LACKS`."""
    roles, columns = [item.role for item in inputs], []
    for kind in (BINDERS, WATERS):
        none = (total(np.nan_to_num(X), roles, kind) == 0) & bool(set(roles) & set(kind))
        unknown = np.isnan(total(X, roles, kind))
        columns += [none & ~unknown, none & unknown]
    return np.column_stack([*columns, water_binder(X, roles) < DRIEST])
