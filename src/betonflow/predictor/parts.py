"""A model's parts as JSON, arrays and CatBoost's own format.

A file names each part by a tag from the closed table below, so it can never choose what is
imported or called. The tags and the parts' field names are the file format: see docs/model-file.md.
"""

import io
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from betonflow.evaluation.applicability import Domain
from betonflow.evaluation.intervals import Calibration
from betonflow.models.blend import features, fitted
from betonflow.models.encoding import Encoding, Imputer
from betonflow.models.kernel import KernelMachine
from betonflow.models.portable import Forest, Fusion, Imputed

PARTS: dict[str, type] = {
    "calibration": Calibration,
    "domain": Domain,
    "imputer": Imputer,
    "encoding": Encoding,
    "kernel_machine": KernelMachine,
    "forest": Forest,
    "imputed": Imputed,
    "fusion": Fusion,
    "blend": fitted.Blend,
    "blend_features": features.Features,
    "blend_mix": features.MixFeatures,
    "blend_age": features.AgeAxis,
    "blend_target": fitted.TargetScale,
    "blend_process": fitted.Process,
    "blend_trees": fitted.Trees,
}
_TAGS = {part: tag for tag, part in PARTS.items()}


def pack(value: Any, place: str, members: dict[str, bytes]) -> Any:
    """`value` as JSON. Its arrays and boosters are added to `members`, under `place`."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, tuple):
        return [pack(item, f"{place}/{i}", members) for i, item in enumerate(value)]
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        members[f"{place}.npy"] = buffer.getvalue()
        return {"type": "array", "member": f"{place}.npy"}
    if type(value) in _TAGS:
        names = [field.name for field in fields(value)]
        packed = {name: pack(getattr(value, name), f"{place}/{name}", members) for name in names}
        return {"type": _TAGS[type(value)], **packed}
    members[f"{place}.cbm"] = _booster_bytes(value)
    return {"type": "catboost", "member": f"{place}.cbm"}


def unpack(stored: Any, members: dict[str, bytes]) -> Any:
    """The reverse of `pack`. Each member is taken out of `members`, so none can be multiplied."""
    match stored:
        case None | int() | float():
            return stored
        case list():
            return tuple(unpack(item, members) for item in stored)
        case {"type": "array" | "catboost" as kind, "member": str(name)}:
            if name not in members:
                raise ValueError(f"the member {name!r} is missing")
            return (_read_array if kind == "array" else _read_booster)(members.pop(name))
        case {"type": str(tag), **rest} if tag in PARTS:
            return PARTS[tag](**{str(name): unpack(item, members) for name, item in rest.items()})
    raise ValueError("it has a part of an unknown kind")


def _read_array(content: bytes) -> np.ndarray:
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise ValueError("an array does not hold numbers")
    return array


def _booster_bytes(booster: Any) -> bytes:
    from catboost import CatBoost

    if not isinstance(booster, CatBoost):
        raise TypeError(f"A {type(booster).__name__} has no entry in the table of parts.")
    booster = booster.copy()
    # Dates, build paths and training logs: prediction needs none of them.
    metadata = booster.get_metadata()
    for key in set(metadata) - {"params"}:
        del metadata[key]
    with TemporaryDirectory() as folder:
        booster.save_model(str(file := Path(folder, "booster.cbm")))
        return file.read_bytes()


def _read_booster(content: bytes) -> Any:
    from catboost import CatBoostRegressor

    return CatBoostRegressor().load_model(blob=content)
