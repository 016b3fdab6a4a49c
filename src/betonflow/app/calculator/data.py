"""All that the page's script is given: the fitted blend, its wording, and stored cases."""

import base64
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.study import Input
from betonflow.design.ingredients import Ingredients
from betonflow.forecast.distribution import LOG_ODDS
from betonflow.mix.materials import KILOGRAMS
from betonflow.mix.proportions import MAX_WATER_BINDER, volume
from betonflow.mix.roles import BINDERS, INGREDIENTS
from betonflow.models.blend.fitted import EXTRAPOLATION_SD, Blend
from betonflow.models.blend.posterior import Process
from betonflow.models.law.formula import REFERENCE_DAYS, REFERENCE_RATIO
from betonflow.predictor import cautions, early, refusals
from betonflow.predictor.answers import Questions, answer
from betonflow.predictor.card import with_unit
from betonflow.predictor.format.layout import describe
from betonflow.predictor.model import SavedModel
from betonflow.reading.headers import expected_unit
from betonflow.reading.materials import BOUNDS
from betonflow.reading.text import BLANK_LEVEL, BLANK_NUMBER, UNKNOWN_NUMBER, text_of

_CHECKED, _RESULTS_SHOWN = 3, 6
_BROKEN = (
    "This calculator does not reproduce its own stored cases in this browser, so it gives no "
    "numbers. Get the file again, or use a newer browser."
)


def page_data(model: SavedModel) -> dict[str, Any]:
    model.require_posterior("The calculator")
    blend, card, own = model.fitted, model.card, model.own_source
    assert isinstance(blend, Blend)
    process, repeats = _without_repeats(blend.process)
    calibrations = [model.calibration_for(source) for source in (own, 0)]
    data = {
        "blend": describe(replace(blend, process=process)),
        "repeats": repeats,
        "calibrations": [describe(each) | {"unit": each.unit} for each in calibrations],
        "domain": describe(model.domain),
        "possible": describe(model.possible),
        "inputs": [_input(model, j, item) for j, item in enumerate(card.inputs)],
        "source": own,
        "sources": {"header": card.source or "\0", "names": card.source_names},
        "unit": text_of(card.target.unit),
        "places": card.places,
        "strength": card.target.strength,
        "mark": ["synthetic"] * card.synthetic,
        "steps": 30 if len(repeats) < 1500 else 14,
        "tested": _tested(model),
        "checks": _checks(model),
    }
    return _encoded(data | _rules(model) | _materials(model))


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        content = base64.b64encode(value.astype("<f8").tobytes()).decode()
        return {"type": "array", "shape": value.shape, "bytes": content}
    if isinstance(value, dict):
        return {key: _encoded(item) for key, item in value.items()}
    return list(map(_encoded, value)) if isinstance(value, list | tuple) else value


def _without_repeats(process: Process) -> tuple[Process, np.ndarray]:
    """The same posterior, with each site once and in order, and the number of tests at each."""
    tests = process.tests
    ages, age = np.unique(tests.ages[tests.age_of_row], return_inverse=True)
    sites, site, repeats = np.unique(
        np.column_stack([tests.mix_of_row, age]), axis=0, return_inverse=True, return_counts=True
    )
    tests = tests._replace(mix_of_row=sites[:, 0], ages=ages, age_of_row=sites[:, 1])
    weights = np.array([np.bincount(site, row) for row in process.weights])
    return replace(process, tests=tests, weights=weights), repeats


def _input(model: SavedModel, j: int, item: Input) -> dict[str, Any]:
    domain, typical, unit = model.domain, model.background[0, j], expected_unit(item)
    names = [item.column, *item.aliases, item.name]
    units = ["", *(f" ({form})" for form in {unit: 0, unit.replace("³", "3"): 0} if unit)]
    about = {
        "column": item.column,
        "name": text_of(item.name),
        "label": text_of(item.name_with_unit),
        "headers": [name + suffix for name in names for suffix in units],
        "units": [unit, "day", "d"][: bool(unit) + 2 * (unit == "days")],
        "role": item.role,
        "signed": item.signed,
        "blankIsZero": item.blank_is_zero,
        "fallback": item.default,
    }
    if not (levels := item.levels):
        return about | {
            "beyond": cautions.range_phrase(item, domain.low[j], domain.high[j]),
            "hint": f"Tested: {cautions.tested_range(item, domain.low[j], domain.high[j])}",
            "typical": "" if np.isnan(typical) else text_of(typical),
        }
    tested = domain.tested_levels[domain.tested_levels[:, 0] == j, 1]
    return about | {
        "levels": [{"code": code, "name": name} for code, name in levels.items()],
        "untested": {c: cautions.level_phrase(item, c) for c in levels if c not in tested},
        "blankCode": next((code for code, name in levels.items() if name == BLANK_LEVEL), None),
        "hint": "",
        "typical": levels.get(typical, ""),
    }


def _rules(model: SavedModel) -> dict[str, Any]:
    card, possible = model.card, model.possible
    assert possible is not None
    unit, each = refusals.amount_unit(card.inputs), np.eye(len(card.inputs))
    solid = [role in INGREDIENTS and role != "water" for role in card.roles]
    roles = [role if own else None for role, own in zip(card.roles, solid, strict=True)]
    words = refusals.volume_words(card.inputs, np.append(possible.volumes, [0, 0]))
    return {
        "binders": BINDERS,
        "usual": {"days": REFERENCE_DAYS, "ratio": REFERENCE_RATIO},
        "lawDoubt": EXTRAPOLATION_SD,
        "logOdds": LOG_ODDS,
        "volume": words._asdict()
        | {"solids": volume(each, roles, unit) if unit else 0 * each[0]}
        | {"water": volume(np.ones((1, 1)), ["water"], unit).item() if unit else 0}
        | {
            "margin": refusals.VOLUME_REFUSAL_MARGIN,
            "slack": refusals.VOLUME_WARNING_MARGIN,
            "near": refusals.HINT_TOLERANCE,
        }
        | {"driest": refusals.MIN_WATER_BINDER, "wettest": MAX_WATER_BINDER},
        "early": {"flagged": early.FLAGGED, "lasting": early.LASTING, "freedom": early.FREEDOM}
        | {"unbelievable": early.UNBELIEVABLE, "strongest": float(model.all_tests.y.max())},
        "words": {"openings": cautions.OPENINGS, "mostNamed": cautions.MOST_NAMED}
        | {"lacks": refusals.LACKS, "oddVolume": refusals.ODD_VOLUME}
        | {"impossibleVolume": refusals.IMPOSSIBLE_VOLUME, "surprise": early.SURPRISE}
        | {"tooStrong": early.TOO_STRONG, "broken": _BROKEN}
        | {"blanks": sorted(BLANK_NUMBER), "unknown": sorted(UNKNOWN_NUMBER)},
    }


def _materials(model: SavedModel) -> dict[str, Any]:
    if not refusals.amount_unit(model.card.inputs):
        return {"materials": []}
    found = Ingredients.of(model.card.inputs)
    materials = [
        {"column": j, "role": role, "name": text_of(name)}
        | {key: "" if np.isnan(v) else f"{v:g}" for key, v in (("co2", co2), ("price", price))}
        for j, role, name, (_, co2, price) in zip(
            found.columns, found.roles, found.names, found.properties, strict=True
        )
    ]
    return {
        "materials": materials,
        "kilograms": KILOGRAMS[found.unit],
        "factors": BOUNDS["co2"],
    }


def _tested(model: SavedModel) -> dict[str, Any]:
    """Each tested mix, with its mean results in words."""
    card, tests = model.card, model.all_tests
    recipes = np.nan_to_num(tests.X[:, model.domain.mix], nan=-1)
    _, first, mix = np.unique(recipes, axis=0, return_index=True, return_inverse=True)
    ages = np.nan_to_num(tests.X[:, card.roles.index("age")]) if card.age else 0 * tests.y
    results: list[list[str]] = [[] for _ in first]
    for (k, age), mean in pd.Series(tests.y).groupby([mix, ages]).mean().items():
        results[k].append(f"{mean:.{card.places}f}" + f" at age {age:g}" * bool(card.age))
    heading = with_unit(
        "Generated" if card.synthetic else "Measured",
        f"({card.target.unit})" * bool(card.target.unit),
    )
    said = ["\n".join(own[:: -(-len(own) // _RESULTS_SHOWN)]) for own in results]
    return {"mixes": tests.X[first], "results": said, "heading": heading}


def _checks(model: SavedModel) -> list[dict[str, Any]]:
    checks, card = [], model.card
    for k, x in enumerate(model.background[:_CHECKED]):
        usual = float(abs(model.expected[k])) or 1
        results = [{"age": 5, "value": 0.6 * usual}] * (k == 1 and card.age is not None)
        given = early.Early(np.array([5]), np.array([[0.6 * usual]])) if results else None
        found = answer(model, x[None], Questions(0.8, 0.9 * usual), early=given).iloc[0]
        asked = {
            "source": model.own_source,
            "level": 0.8,
            "specified": 0.9 * usual,
            "early": results,
        }
        numbers = found.drop("warning").to_numpy(float)
        checks += [
            {"x": x, "asked": asked, "numbers": numbers, "warning": found["warning"]}
        ] * bool(np.isfinite(numbers).all())
    return checks
