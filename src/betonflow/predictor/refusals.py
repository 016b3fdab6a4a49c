"""Recognising physically impossible mixes. They get a reason instead of a prediction."""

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
# A mix is refused if its volume is outside the tested range by more than this fraction.
VOLUME_REFUSAL_MARGIN = 0.25
# It gets a warning if its volume is outside that range by more than this much of the unit volume.
VOLUME_WARNING_MARGIN = 0.01
# The lowest water/binder ratio that is taken as possible.
MIN_WATER_BINDER = 0.1
# The volume that a normal mix appears to have if its amounts were entered in another unit.
_OTHER_UNITS = {
    "kg/m³": {"lb/yd³": 1 / PER_VOLUME["lb/yd³"], "t/m³": 0.001, "per cent": 0.043, "g/m³": 1000},
    "lb/yd³": {"kg/m³": PER_VOLUME["lb/yd³"], "lb/ft³": 1 / 27, "per cent": 0.025},
}
# That unit is suggested if the volume is within this fraction of the value above.
HINT_TOLERANCE = 0.12


@dataclass(frozen=True)
class MixLimits:
    """The limits on possible mixes, learnt from the training data.

    `lacks` has a flag for each message in `LACKS`. It is set if a tested mix has that defect too,
    and cases are then not refused for it. `volumes` holds the lowest and the highest volume of the
    tested mixes, or is empty if volumes cannot be checked.
    """

    lacks: np.ndarray
    volumes: np.ndarray

    @classmethod
    def learn(cls, X: np.ndarray, inputs: Sequence[Input]) -> Self:
        known = volumes(X, inputs)
        known = known[np.isfinite(known)]
        # If the volumes are far from 1, the table omits an ingredient, so they are not checked.
        complete = len(known) and 0.6 < np.median(known) < 1.4
        return cls(
            _lacks(X, inputs).max(axis=0), np.quantile(known, [0, 1]) if complete else np.empty(0)
        )

    def widened(self, X: np.ndarray, inputs: Sequence[Input]) -> Self:
        """Return limits whose range of volumes also covers the mixes in `X`."""
        every = np.append(self.volumes, volumes(X, inputs))
        return replace(self, volumes=np.nanquantile(every, [0, 1])) if len(self.volumes) else self

    def judge(self, X: np.ndarray, inputs: Sequence[Input]) -> tuple[np.ndarray, np.ndarray]:
        """Return each case's reason for refusal and its warning on volume; "" where none."""
        refusals, warnings = np.full((2, len(X)), "", object)
        if len(self.volumes):
            (low, high), case_volumes = self.volumes, volumes(X, inputs)
            words = volume_words(inputs, self.volumes)
            for row in np.flatnonzero(
                (case_volumes < low - VOLUME_WARNING_MARGIN)
                | (case_volumes > high + VOLUME_WARNING_MARGIN)
            ):
                phrases = {
                    "volume": f"{case_volumes[row]:.2f} {words.unit}",
                    "tested": words.tested,
                }
                if (
                    (1 - VOLUME_REFUSAL_MARGIN) * low
                    <= case_volumes[row]
                    <= (1 + VOLUME_REFUSAL_MARGIN) * high
                ):
                    warnings[row] = ODD_VOLUME.format(**phrases)
                else:
                    hints = (
                        hint
                        for hint, apparent_volume in words.hints.items()
                        if abs(case_volumes[row] / apparent_volume - 1) < HINT_TOLERANCE
                    )
                    refusals[row] = IMPOSSIBLE_VOLUME.format(**phrases) + next(hints, "")
        lacking = _lacks(X, inputs) & ~self.lacks
        rows = lacking.any(axis=1)
        refusals[rows] = np.array(LACKS, object)[lacking[rows].argmax(axis=1)]
        return refusals, warnings


class VolumeWords(NamedTuple):
    """The parts of a message about volume: its unit, the tested range, and hints on units.

    `hints` maps each hint to the apparent volume at which it applies.
    """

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
    """Return the ingredients' unit, or None unless they make a complete mix per unit volume."""
    return unit_per_volume([item.role for item in inputs], list(map(expected_unit, inputs)))


def volumes(X: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    """Return each mix's absolute volume without air, or NaN if it cannot be computed."""
    unit = amount_unit(inputs)
    return volume(X, [item.role for item in inputs], unit) if unit else np.full(len(X), np.nan)


def _lacks(X: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    """Return a boolean matrix with a row for each mix and a column for each defect in `LACKS`."""
    roles = [item.role for item in inputs]
    columns = []
    for kind in (BINDERS, WATERS):
        none = (total(np.nan_to_num(X), roles, kind) == 0) & bool(set(roles) & set(kind))
        unknown = np.isnan(total(X, roles, kind))
        columns += [none & ~unknown, none & unknown]
    return np.column_stack([*columns, water_binder(X, roles) < MIN_WATER_BINDER])
