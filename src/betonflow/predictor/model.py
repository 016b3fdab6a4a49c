"""A saved model: reading it, writing it, and predicting with it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.settings import validate
from betonflow.config.study import Layout
from betonflow.errors import UserError
from betonflow.evaluation.applicability import Domain
from betonflow.evaluation.intervals import Calibration
from betonflow.files import StrPath
from betonflow.models.portable import Predictor
from betonflow.predictor.archive import MANIFEST, foreign, read_members, write_members
from betonflow.predictor.card import Card
from betonflow.predictor.cautions import cautions
from betonflow.predictor.parts import pack, unpack
from betonflow.reading.cases import Cases, read_cases
from betonflow.reading.text import rows_named, text_of

FORMAT = "betonflow-model"
VERSION = 1


@dataclass(frozen=True, repr=False, eq=False)
class SavedModel:
    """A fitted model, with its intervals and the data that it was tested on.

    `background` is a sample of training rows for SHAP, whose first is a typical one, and
    `expected` is what the fitted estimator predicted for them.
    """

    card: Card
    predictor: Predictor
    calibration: Calibration
    domain: Domain
    background: np.ndarray
    expected: np.ndarray

    def __repr__(self) -> str:
        return f"<{self.card.summary} {self.card.error_statement}>"

    def predict(
        self, cases: pd.DataFrame | Mapping[str, Any] | StrPath, layout: Layout | None = None
    ) -> pd.DataFrame:
        """A copy of `cases` with `prediction`, `lower`, `upper` and `warning` added.

        `cases` is a frame, one case as a mapping, or a file. Inputs are matched by name, and a
        category is given by its name or its code. A column that already has one of the added
        names is kept as, say, `prediction_given`. A model of synthetic data also adds `data`.
        """
        return self.complete(read_cases(cases, self.card.inputs, layout))

    def complete(self, cases: Cases) -> pd.DataFrame:
        """As `predict`, for cases that are already read."""
        added = self.assess(cases.X)
        if (lost := ~np.isfinite(added["upper"].to_numpy())).any():
            where = rows_named(cases.columns.index[lost])
            raise UserError(f"An input in {where} is too large to compute with. Check its value.")
        if self.card.synthetic:
            added["data"] = "synthetic"
        table = cases.columns.rename(columns=_make_room(list(cases.columns), list(added)))
        return table.assign(**{name: added[name].array for name in added})

    def assess(self, X: np.ndarray) -> pd.DataFrame:
        """The four added columns, for a matrix of inputs in the card's order."""
        with np.errstate(all="ignore"):
            raw = self.predictor.predict(X)
            predicted = self._floored(raw)
            lower, upper = self.calibration.interval(predicted)
            warning = cautions(X, self.card.inputs, self.domain, raw < predicted)
        columns = {"prediction": predicted, "lower": lower, "upper": upper, "warning": warning}
        return pd.DataFrame(columns)

    def values(self, X: np.ndarray) -> np.ndarray:
        """The predictions alone, for a matrix of inputs in the card's order."""
        with np.errstate(all="ignore"):
            return self._floored(self.predictor.predict(X))

    def save(self, path: StrPath) -> None:
        self.check()
        members: dict[str, bytes] = {}
        names = [field.name for field in fields(self) if field.name != "card"]
        parts = {name: pack(getattr(self, name), name, members) for name in names}
        card = self.card.model_dump(mode="json")
        manifest = {"format": FORMAT, "version": VERSION, "card": card, "parts": parts}
        text = json.dumps(manifest, ensure_ascii=False, indent=1, allow_nan=False)
        write_members({MANIFEST: text.encode(), **members}, path)

    def check(self) -> None:
        """Raise unless the parts fit together and still predict what the estimator did."""
        inputs, rows = len(self.card.inputs), len(self.expected)
        shapes = (self.background.shape, self.domain.low.shape, self.domain.high.shape)
        if not rows or shapes != ((rows, inputs), (inputs,), (inputs,)):
            raise ValueError("its arrays do not match its inputs")
        limits = self.assess(self.background[:1])[["lower", "prediction", "upper"]].iloc[0]
        if not (limits.is_monotonic_increasing and (self.calibration.half_widths >= 0).all()):
            raise ValueError("its intervals are not valid")
        gaps = np.abs(self.predictor.predict(self.background) - self.expected)
        # The margin is for another processor's rounding.
        if not gaps.max() <= 1e-6 * np.abs(self.expected).max():
            raise ValueError("it does not predict what it did when it was saved")

    def _floored(self, raw: np.ndarray) -> np.ndarray:
        return np.maximum(raw, 0) if self.card.target.strength else raw


def load_model(path: StrPath) -> SavedModel:
    """Open a model file. Nothing in it is run as code; a faulty one raises `UserError`."""
    members = read_members(path)
    try:
        manifest = json.loads(members[MANIFEST])
    except (ValueError, RecursionError):
        raise foreign(path) from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise foreign(path)
    if isinstance(version := manifest.get("version"), int) and version > VERSION:
        raise UserError(
            f"{path} was saved by a newer betonflow, in format {version}; this one reads format "
            f"{VERSION}. Upgrade betonflow."
        )
    try:
        if version != VERSION:
            raise ValueError("it has no valid format version")
        parts = {name: unpack(part, members) for name, part in manifest["parts"].items()}
        model = SavedModel(validate(Card, manifest["card"], MANIFEST), **parts)
        model.check()
    except ImportError:
        raise
    # Parts that do not fit together can fail in any way, within NumPy or CatBoost.
    except Exception as error:
        cause = text_of(error)[:200].rstrip(".")
        raise UserError(
            f"{path} is damaged or was edited ({cause}). Copy it again, or rerun its study."
        ) from error
    return model


def _make_room(given: list[Any], added: list[str]) -> dict[str, str]:
    """New names for the given columns that the added ones would replace."""
    renamed = {}
    for name in set(added).intersection(given):
        options = (f"{name}_given{n if n > 1 else ''}" for n in range(1, len(given) + 1))
        renamed[name] = next(option for option in options if option not in given)
    return renamed
