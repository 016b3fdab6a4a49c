"""The layout of format 3: each kind of part of a model, and its keys in the file.

A file names each part by a tag in `PARTS`, so it cannot choose what is imported or called. The keys
are matched to the class's fields by position, so fields can be renamed, but not reordered, without
changing the format.
"""

import io
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from betonflow.evaluation.applicability import ApplicabilityDomain
from betonflow.forecast.calibration import Calibration
from betonflow.models.blend.axes import Axis
from betonflow.models.blend.features import Features, MixFeatures
from betonflow.models.blend.fitted import Blend, Extrapolation, TargetScale, Trend
from betonflow.models.blend.posterior import Process, Sites, Term
from betonflow.models.encoding import Encoding, Imputer
from betonflow.models.hierarchy.known_mixes import KnownMixes
from betonflow.models.hierarchy.level import Jump, Level
from betonflow.models.hierarchy.model import Hierarchy
from betonflow.models.hierarchy.scatter import Scatter
from betonflow.models.kernel import KernelMachine
from betonflow.models.law.formula import Amounts, Law
from betonflow.models.oblivious import ObliviousTrees
from betonflow.models.portable import Forest, Fusion, Imputed
from betonflow.predictor.kept_tests import KeptTests
from betonflow.predictor.refusals import MixLimits

MODEL_KEYS = (
    "predictor calibration domain background expected known_calibration possible digests tests own "
    "adapted batch_calibration early_calibration recipes"
)
PARTS: dict[str, tuple[type, str]] = {
    "calibration": (Calibration, "level knots half_widths strength by_spread shape power"),
    "domain": (ApplicabilityDomain, "low high tested_levels mix encoding mixes reach"),
    "possible": (MixLimits, "lacks volumes"),
    "tests": (
        KeptTests,
        "inputs results mixes sources codes batch_names batches dates specimens specimen_names "
        "weights",
    ),
    "imputer": (Imputer, "fill"),
    "encoding": (Encoding, "imputer origin level centre scale"),
    "kernel_machine": (KernelMachine, "encoding support alpha bias sigma2"),
    "forest": (Forest, "roots feature threshold left right value start divisor"),
    "oblivious_trees": (ObliviousTrees, "features borders leaves start"),
    "imputed": (Imputed, "imputer ensemble"),
    "fusion": (Fusion, "base imputer learners combiner"),
    "blend": (
        Blend,
        "features target trend law_share process trees water age beyond",
    ),
    "blend_features": (Features, "amounts mix lean youngest offset"),
    "blend_amounts": (Amounts, "roles imputer water_pad binder_pad age_unit"),
    "blend_mix": (MixFeatures, "columns bend above below pad_above pad_below logged"),
    "blend_target": (TargetScale, "power centre scale floor"),
    "blend_trend": (Trend, "law slopes low high"),
    "blend_law": (Law, "a b s s_wet g m k h"),
    "blend_beyond": (Extrapolation, "young_s young_g old_s old_g b"),
    "blend_axis": (Axis, "knots counts direction"),
    "blend_process": (Process, "encoding terms noise tests weights errors"),
    "blend_term": (Term, "lengths water_length age_length variance local smooth"),
    "blend_sites": (Sites, "mixes water sources mix_of_row ages age_of_row"),
    "hierarchy": (Hierarchy, "blend scatter mixes levels level_sources today"),
    "scatter": (Scatter, "batch days tests from_register"),
    "known_mixes": (
        KnownMixes,
        "roles recipes sources dry tolerances water_band measured encoding usual slopes",
    ),
    "level": (Level, "days values variances drift offset jumps"),
    "jump": (Jump, "day size sd"),
}
_TAGS = {kind: tag for tag, (kind, _) in PARTS.items()}


def describe(value: Any) -> Any:
    """Convert a part to nested dictionaries, lists, numbers and arrays."""
    if type(value) in _TAGS:
        tag = _TAGS[type(value)]
        values = [getattr(value, f.name) for f in fields(value)] if is_dataclass(value) else value
        return {"type": tag} | dict(zip(PARTS[tag][1].split(), map(describe, values), strict=True))
    if isinstance(value, tuple):
        return list(map(describe, value))
    if value is None or isinstance(value, int | float | str | np.ndarray | np.generic):
        return value.item() if isinstance(value, np.generic) else value
    raise TypeError(f"A {type(value).__name__} has no entry in the table of parts.")


def assemble(described: Any) -> Any:
    """Rebuild a part from the result of `describe`."""
    if isinstance(described, list):
        return tuple(map(assemble, described))
    if not isinstance(described, dict):
        return described
    if described.get("type") not in PARTS:
        raise ValueError("it has a part of an unknown kind")
    kind, keys = PARTS[described["type"]]
    return kind(*(assemble(described[key]) for key in keys.split()))


def store(described: Any, place: str, members: dict[str, bytes]) -> Any:
    """Return `described` ready for JSON, with each array moved to `members` under `place`."""
    if isinstance(described, np.ndarray):
        np.save(buffer := io.BytesIO(), described, allow_pickle=False)
        members[f"{place}.npy"] = buffer.getvalue()
        return {"type": "array", "member": f"{place}.npy"}
    if isinstance(described, list):
        return [store(item, f"{place}/{i}", members) for i, item in enumerate(described)]
    if isinstance(described, dict):
        return {
            key: store(item, f"{place}/{key}".lstrip("/"), members)
            for key, item in described.items()
        }
    return described


def fetch(stored: Any, members: dict[str, bytes]) -> Any:
    """Undo `store`: replace each reference to a member by its content.

    A member is removed from `members` once read, so that a crafted file cannot exhaust memory by
    referring to it many times.
    """
    match stored:
        case list():
            return [fetch(item, members) for item in stored]
        case {"type": str(kind), "member": str(name)}:
            if name not in members:
                raise ValueError(f"the member {name!r} is missing")
            content = members.pop(name)
            return _read_array(content) if kind == "array" else {"type": kind, "content": content}
        case dict():
            return {key: fetch(item, members) for key, item in stored.items()}
    return stored


def _read_array(content: bytes) -> np.ndarray:
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise ValueError("an array does not hold numbers")
    return array
