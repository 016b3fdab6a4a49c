"""Migrating models of format 2 to format 3, without changing their predictions or intervals."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from betonflow.models.blend.features import Points, distinct_rows
from betonflow.models.hierarchy.mixed_model import Cells
from betonflow.models.hierarchy.model import Hierarchy
from betonflow.models.hierarchy.scatter import PRIOR_COUNT, Scatter
from betonflow.models.hierarchy.updating import with_source_terms
from betonflow.predictor.forecaster import AnyForecaster, Novelty
from betonflow.predictor.format.layout import describe
from betonflow.predictor.kept_tests import KeptTests

Part = dict[str, Any]


def migrate(parts: Part) -> Part:
    """Convert the parts of a format 2 model, with their arrays loaded, to those of format 3."""
    new = dict.fromkeys(["adapted", "batch_calibration", "early_calibration", "recipes"])
    return new | {key: _migrated(part) for key, part in parts.items()}


def _migrated(part: Any) -> Any:
    match part:
        case {"type": "calibration"}:
            return part | {"power": 2 if part["by_spread"] and part["strength"] else 1}
        case {"type": "tests", "inputs": X, "results": y}:
            return describe(KeptTests.of(X, y, mixes=-1 - np.arange(len(y))))
        case {"type": "blend", "process": process}:
            errors = np.tile([process["noise"] or 0, 0], (len(process["tests"]["mix_of_row"]), 1))
            scatter = _scatter(part["batch"], part["specimen"], part["target"]["power"])
            blend = part | {"process": process | {"errors": errors}}
            no_plant: Part = {"mixes": None, "levels": [], "level_sources": [], "today": None}
            return {"type": "hierarchy", "blend": blend, "scatter": describe(scatter)} | no_plant
    return part


def _scatter(batch: float, specimen: float, power: int) -> Scatter:
    """Format 2 gave the batch's SD as a share of the root, which is half that of the logarithm."""
    return Scatter(float(power * batch), np.ones(1), np.array([specimen], float))


def with_adaptation(model: AnyForecaster) -> AnyForecaster:
    """Condition an adapted model on its own tests, as format 2 did each time that it was opened."""
    trained, own = model.predictor, model.own
    if own is None or not isinstance(trained, Hierarchy):
        return model
    blend, unit = trained.blend, model.calibrations[Novelty.OWN_MIX].unit
    sources, errors = (
        np.full(len(own), model.own_source),
        np.tile([blend.process.noise, 0], (len(own), 1)),
    )
    last = np.arange(len(own))[-200:]
    blend = with_source_terms(
        blend, Cells(own.X, own.y, errors, own.mixes, sources).take(last), errors[last], unit
    )
    process = blend.process.with_tests(*blend.residuals(own.X, own.y, sources), errors)

    power = blend.target.power
    roots = own.y ** (1 / power)
    level = (roots.mean() or 1) if power == 2 else 1
    assumed = (trained.scatter.batch / power * level) ** 2, trained.scatter.tests[0] ** 2
    batch, specimen = np.sqrt(_variances(blend.features.transform(own.X), roots / unit, *assumed))
    adapted = Hierarchy(blend.changed(process=process), _scatter(batch / level, specimen, power))
    return replace(model, adapted=adapted, own=replace(own, sources=sources))


def _variances(
    points: Points, roots: np.ndarray, batch: float, specimen: float
) -> tuple[float, float]:
    """Return the variances of batch and specimen, which format 2 took from the rows' order."""
    recipe = distinct_rows(np.column_stack([points.mixes, points.water, points.sources]))[1]
    tests = pd.DataFrame({"recipe": recipe, "age": points.age, "root": roots})
    cells = tests.groupby(["recipe", "age"])["root"]
    counts = cells.transform("size")
    gaps = (roots - cells.transform("mean")) * np.sqrt(counts / np.maximum(counts - 1, 1))
    tests = tests.assign(gap=gaps, turn=cells.cumcount())[counts > 3]
    total = float(np.append(tests["gap"] ** 2, [batch + specimen] * PRIOR_COUNT).mean())
    before, shares = tests.groupby("recipe").shift(), [0.3]
    for partners in (
        before["gap"].where(before["age"] < tests["age"]),
        tests.groupby(["recipe", "turn"])["gap"].shift(),
    ):
        first, second = tests["gap"][partners.notna()], partners.dropna()
        found = first @ second / (np.sqrt((first @ first) * (second @ second)) or 1)
        shares.append(
            np.average(
                [min(found, 0.98), batch / (batch + specimen)], weights=[len(first), PRIOR_COUNT]
            )
        )
    return max(shares) * total, (1 - max(shares)) * total
