"""Writing a saved model, and opening one of any version."""

import json
import zipfile
from dataclasses import fields

import numpy as np

from betonflow.config.settings import validate
from betonflow.errors import UserError
from betonflow.files import StrPath
from betonflow.predictor.answers import Questions, answer
from betonflow.predictor.card import Card
from betonflow.predictor.forecaster import AnyForecaster, Forecaster
from betonflow.predictor.format import version_1, version_2
from betonflow.predictor.format.archive import (
    MANIFEST,
    not_a_model_error,
    read_members,
    write_members,
)
from betonflow.predictor.format.layout import MODEL_KEYS, assemble, describe, fetch, store
from betonflow.reading.text import text_of

FORMAT, VERSION = "betonflow-model", 3


def write_model(model: Forecaster, path: StrPath) -> None:
    """Check the model, and write it in the current format."""
    _check(model)
    members: dict[str, bytes] = {}
    values = [describe(getattr(model, field.name)) for field in fields(model)[1:]]
    parts = store(dict(zip(MODEL_KEYS.split(), values, strict=True)), "", members)
    card = model.card.model_dump(mode="json")
    manifest = {"format": FORMAT, "version": VERSION, "card": card, "parts": parts}
    text = json.dumps(manifest, ensure_ascii=False, indent=1, allow_nan=False)
    write_members({MANIFEST: text.encode(), **members}, path)


def read_model(path: StrPath, kind: type[AnyForecaster]) -> AnyForecaster:
    """Read a model file of any version as an instance of `kind`."""
    members = read_members(path)
    try:
        manifest = json.loads(members[MANIFEST])
    except (ValueError, RecursionError):
        raise not_a_model_error(path) from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise not_a_model_error(path)
    if isinstance(version := manifest.get("version"), int) and version > VERSION:
        raise UserError(
            f"{path} was saved by a newer betonflow, in format {version}; this one reads up to "
            f"format {VERSION}. Upgrade betonflow."
        )
    try:
        if version not in range(1, VERSION + 1):
            raise ValueError("it has no valid format version")
        parts = fetch(manifest["parts"], members)
        parts = version_1.migrate(parts) if version == 1 else parts
        parts = version_2.migrate(parts) if version in (1, 2) else parts
        card = validate(Card, manifest["card"], MANIFEST)
        model = kind(card, *(assemble(parts[key]) for key in MODEL_KEYS.split()))
        model = version_2.with_adaptation(model) if version == 2 else model
        _check(model)
    except ImportError:
        raise
    # Parts that do not fit together can fail in any way, within NumPy or CatBoost.
    except Exception as error:
        cause = text_of(error)[:200].rstrip(".")
        raise UserError(
            f"{path} is damaged or was edited ({cause}). Copy it again, or rerun its study."
        ) from error
    return model


def read_card(path: StrPath) -> Card:
    """Read only the card, without checks. This is meant for a file that a run has just saved."""
    return Card(**json.loads(zipfile.Path(path, MANIFEST).read_bytes())["card"])


def _check(model: Forecaster) -> None:
    """Raise `ValueError` unless the parts are consistent and reproduce the stored predictions."""
    inputs, rows = len(model.card.inputs), len(model.expected)
    domain = model.domain
    shapes = [model.background.shape, domain.low.shape, domain.high.shape]
    sizes_match = [
        tests.X.shape == (len(tests.y), inputs)
        for tests in (model.tests, model.own)
        if tests is not None
    ]
    sizes_match.append(model.digests is None or len(model.digests) == model.card.rows)
    if not rows or shapes != [(rows, inputs), (inputs,), (inputs,)] or not all(sizes_match):
        raise ValueError("its arrays do not match its inputs")
    differences = np.abs(model.predictor.predict(model.background) - model.expected)
    # The tolerance allows for different rounding on another processor.
    if not differences.max() <= 1e-6 * np.abs(model.expected).max():
        raise ValueError("it does not predict what it did when it was saved")
    # Answering a case uses every other part.
    lower, upper = answer(model, model.background[:1], Questions()).loc[0, ["lower", "upper"]]
    if lower > upper or any((each.half_widths < 0).any() for each in model.calibrations):
        raise ValueError("its intervals are not valid")
