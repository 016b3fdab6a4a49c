"""Migrating models of format 1 to format 2, without changing their predictions."""

from typing import Any

import numpy as np

from betonflow.forecast.calibration import normal_shape
from betonflow.models.law.formula import REFERENCE_DAYS, REFERENCE_RATIO
from betonflow.models.oblivious import ObliviousTrees
from betonflow.predictor.format.layout import describe

Part = dict[str, Any]


def migrate(parts: Part) -> Part:
    """Convert the parts of a format 1 model, with their arrays loaded, to those of format 2."""
    # Format 1 has only the first five keys. The others become None.
    return dict.fromkeys(["known_calibration", "possible", "digests", "tests", "own"]) | _migrated(
        parts
    )


def _migrated(part: Any) -> Any:
    if isinstance(part, list):
        return list(map(_migrated, part))
    if not isinstance(part, dict):
        return part
    part = {key: _migrated(value) for key, value in part.items()}
    match part.get("type"):
        case "catboost":
            from catboost import CatBoostRegressor

            return describe(ObliviousTrees.of(CatBoostRegressor().load_model(blob=part["content"])))
        case "calibration":
            return part | {"by_spread": False, "shape": normal_shape(part["level"])}
        case "blend":
            return _blend(part)
    return part


def _blend(old: Part) -> Part:
    """Express a format 1 blend in the parts of format 2.

    It had no strength law, treated water like any other input, and was constant beyond the tested
    ages. The parts that are new in format 2 get values that have no effect.
    """
    features, share, trees = old["features"], old["process_weight"], old["trees"]["booster"]
    age, inputs = features["age"], len(features["imputer"]["fill"])
    roles = ["age" if j == age["column"] else None for j in range(inputs)]
    amounts = {"type": "blend_amounts", "roles": roles, "imputer": features["imputer"]}
    amounts |= {"water_pad": 1, "binder_pad": 1, "age_unit": 1}
    axis = {"type": "blend_axis", "knots": age["knots"], "counts": age["counts"], "direction": 1}
    return {
        "type": "blend",
        "features": features
        | {"amounts": amounts, "lean": np.array([np.log(REFERENCE_RATIO), 0])}
        | {"youngest": age["youngest"] if any(roles) else REFERENCE_DAYS, "offset": age["offset"]},
        "target": old["target"],
        "trend": None,
        "law_share": 0,
        "process": _process(old["process"], age["knots"], share),
        "trees": trees | {key: (1 - share) * trees[key] for key in ("leaves", "start")},
        "water": axis | {"knots": np.zeros(1), "counts": np.ones(1), "direction": 0},
        "age": axis,
        "beyond": {
            "type": "blend_beyond",
            "young_s": 0,
            "young_g": 0,
            "old_s": 0,
            "old_g": 0,
            "b": 0,
        },
        "batch": 0,
        "specimen": 0,
    }


def _process(old: Part, knots: np.ndarray, share: float) -> Part:
    """Express a format 1 Gaussian process in the parts of format 2.

    It stored a weight for each mix and age knot. That equals a process with a training point at
    each of those, and an age length scale so short that different knots are uncorrelated.
    """
    terms, mixes, _ = old["weights"].shape
    mix_of_row, age_of_row = np.indices((mixes, len(knots))).reshape(2, -1)
    term = {
        "type": "blend_term",
        "water_length": 1,
        "age_length": 1e-12,
        "variance": 1,
        "local": False,
        "smooth": False,
    }
    tests = {"type": "blend_sites", "mixes": old["support"], "ages": knots}
    tests |= {"water": np.zeros(mixes), "sources": np.zeros(mixes, int)}
    return old | {
        "terms": [term | {"lengths": lengths} for lengths in old["lengths"]],
        "noise": None,
        "tests": tests | {"mix_of_row": mix_of_row, "age_of_row": age_of_row},
        "weights": share * old["weights"].reshape(terms, -1),
    }
