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
from betonflow.mix.roles import BINDERS, INGREDIENTS, WATERS
from betonflow.models.blend.posterior import Process
from betonflow.models.hierarchy import early
from betonflow.models.hierarchy.link import LEAST_SHARE
from betonflow.models.hierarchy.profiles import EXTRAPOLATION_SD
from betonflow.models.law.formula import REFERENCE_DAYS, REFERENCE_RATIO
from betonflow.predictor import cautions, early_results, refusals
from betonflow.predictor.answers import TOO_FEW_MIXES, Questions, answer
from betonflow.predictor.card import with_unit
from betonflow.predictor.forecaster import Novelty
from betonflow.predictor.format.layout import describe
from betonflow.predictor.model import SavedModel
from betonflow.reading.headers import expected_unit
from betonflow.reading.text import BLANK_LEVEL, BLANK_NUMBER, UNKNOWN_NUMBER, text_of

_CHECKED, _RESULTS_SHOWN = 3, 6
_BROKEN = (
    "This calculator does not reproduce its own stored cases in this browser, so it gives no "
    "numbers. Get the file again, or use a newer browser."
)


def page_data(model: SavedModel) -> dict[str, Any]:
    hierarchy, card, own = model.require_posterior("The calculator"), model.card, model.own_source
    process = _without_repeats(hierarchy.blend.process)
    # The page forecasts current production, so it needs only the variance of today's level.
    levels = [
        {"source": source, "variance": level.at(np.array([hierarchy.today]))[1].item()}
        for source, level in zip(hierarchy.level_sources, hierarchy.levels, strict=True)
    ]
    data = {
        "model": describe(
            replace(hierarchy, blend=replace(hierarchy.blend, process=process), levels=())
        ),
        "levels": levels,
        "calibrations": [
            describe(each) | {"unit": each.unit, "kind": novelty.label}
            for novelty, each in zip(Novelty, model.calibrations, strict=True)
        ],
        "novelty": {novelty.name: int(novelty) for novelty in Novelty},
        "showsKind": bool(card.source or model.known_mixes),
        "onlyKnownMixes": bool(card.only_known_mixes and model.known_mixes),
        "domain": describe(model.domain),
        "possible": describe(model.possible),
        "inputs": [_input(model, j, item) for j, item in enumerate(card.inputs)],
        "source": own,
        "sources": {"header": card.source or "\0", "names": card.source_names},
        "unit": text_of(card.target.unit),
        "places": card.places,
        "strength": card.target.strength,
        "mark": ["synthetic"] * card.synthetic,
        "steps": 30 if len(process.errors) < 1500 else 14,
        "tested": _tested(model),
        "checks": _checks(model),
        **_known_mixes(model),
    }
    return _encoded(data | _rules(model) | _materials(model))


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        content = base64.b64encode(value.astype("<f8").tobytes()).decode()
        return {"type": "array", "shape": value.shape, "bytes": content}
    if isinstance(value, dict):
        return {key: _encoded(item) for key, item in value.items()}
    return list(map(_encoded, value)) if isinstance(value, list | tuple) else value


def _without_repeats(process: Process) -> Process:
    """Return the same posterior with its tests in order, and repeated ones merged into one."""
    tests, (own, shared) = process.tests, process.errors.T
    first = len(tests.mix_of_row) - len(own)
    ages, age = np.unique(tests.ages[tests.age_of_row], return_inverse=True)
    # Tests that share an error with others, or that have no error, stay as they are.
    stays = np.append(np.ones(first, bool), shared > 0)
    # The first key keeps the tests that have no error ahead of the others.
    has_error = np.arange(len(age)) >= first
    keys = np.column_stack([has_error, tests.mix_of_row, age, np.arange(1, len(age) + 1) * stays])
    sites, site = np.unique(keys, axis=0, return_inverse=True)
    tests = tests._replace(mix_of_row=sites[:, 1], ages=ages, age_of_row=sites[:, 2])
    weights = np.array([np.bincount(site, row) for row in process.weights])
    observed = site[first:] - first
    errors = np.column_stack(
        [np.bincount(observed, own**-2) ** -0.5, np.bincount(observed, shared)]
    )
    return replace(process, tests=tests, weights=weights, errors=errors)


def _input(model: SavedModel, j: int, item: Input) -> dict[str, Any]:
    domain, typical, unit = model.domain, model.typical_case[j], expected_unit(item)
    is_only_one = item.role in (*INGREDIENTS, "age") and model.card.roles.count(item.role) == 1
    units = [unit, *["day", "d"] * (unit == "days")] if unit else []
    about = {
        "column": item.column,
        "name": text_of(item.name),
        "label": text_of(item.name_with_unit),
        "names": [item.column, *item.aliases, item.name, *[item.role] * is_only_one],
        "units": units,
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


def _known_mixes(model: SavedModel) -> dict[str, Any]:
    """Return each known mix's codes, and the text for each field of the form; None for the age.

    What is measured on a batch is left blank, which stands for that mix's usual value. A model
    whose only input is the code needs no such list.
    """
    card, mixes = model.card, model.known_mixes
    if not (mixes and any(card.mix_names)) or card.group in [item.column for item in card.inputs]:
        return {"codes": [], "recipes": []}

    def text(item: Input, value: float) -> str | None:
        if item.role == "age":
            return None
        if item.measured or np.isnan(value):
            return ""
        return item.levels[int(value)] if item.levels else text_of(value)

    codes = [
        (" / ".join(map(text_of, names)), k) for k, names in enumerate(card.mix_names) if names
    ]
    recipes = [list(map(text, card.inputs, recipe)) for recipe in mixes.recipes]
    return {"codes": sorted(codes), "recipes": recipes}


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
        "waters": WATERS,
        "extrapolationSd": EXTRAPOLATION_SD,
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
        "early": _early_rules(model),
        "words": {"openings": cautions.OPENINGS, "mostNamed": cautions.MOST_NAMED}
        | {"lacks": refusals.LACKS, "oddVolume": refusals.ODD_VOLUME}
        | {"impossibleVolume": refusals.IMPOSSIBLE_VOLUME, "surprise": early_results.SURPRISE}
        | {
            "untestedAge": early_results.UNTESTED_AGE,
            "unknownMix": TOO_FEW_MIXES,
        }
        | {"tooStrong": early_results.TOO_STRONG, "broken": _BROKEN}
        | {"blanks": sorted(BLANK_NUMBER), "unknown": sorted(UNKNOWN_NUMBER)},
    }


def _early_rules(model: SavedModel) -> dict[str, Any]:
    age, j, domain = model.card.age, model.card.age_position or 0, model.domain
    return {
        "faultSds": early.FAULT_SDS,
        "faultChances": early.FAULT_CHANCES,
        "fading": early.FADING,
        "faultScatter": early.FAULT_SCATTER,
        "leastLasting": early.LEAST_LASTING,
        "fullBoundDays": early.FULL_BOUND_DAYS,
        "leastShare": LEAST_SHARE,
        "flagged": early.FLAGGED_SDS,
        "unbelievable": early_results.UNBELIEVABLE,
        "strongest": float(model.all_tests.y.max()),
        "testedAges": age and cautions.tested_range(age, domain.low[j], domain.high[j]),
    }


def _materials(model: SavedModel) -> dict[str, Any]:
    if not refusals.amount_unit(model.card.inputs):
        return {"materials": []}
    found = Ingredients.of(model.card.inputs)
    materials = [
        {"column": j, "role": role, "name": text_of(name), "co2Range": span}
        | {key: "" if np.isnan(v) else f"{v:g}" for key, v in (("co2", co2), ("price", price))}
        for j, role, name, (_, co2, price), span in zip(
            found.columns, found.roles, found.names, found.properties, found.co2_ranges, strict=True
        )
    ]
    return {
        "materials": materials,
        "kilograms": KILOGRAMS[found.unit],
    }


def _tested(model: SavedModel) -> dict[str, Any]:
    """Each tested mix, with its mean results in words."""
    card, tests = model.card, model.all_tests
    # A plant's batches are shown under their mix's recipe.
    X = model.locate(tests.X).X
    _, first, mix = np.unique(
        np.nan_to_num(X[:, model.domain.mix].round(6), nan=-1),
        axis=0,
        return_index=True,
        return_inverse=True,
    )
    ages = np.nan_to_num(tests.X[:, card.roles.index("age")]) if card.age else 0 * tests.y
    results: list[list[str]] = [[] for _ in first]
    for (k, age), mean in pd.Series(tests.y).groupby([mix, ages]).mean().items():
        results[k].append(f"{mean:.{card.places}f}" + f" at age {age:g}" * bool(card.age))
    heading = with_unit(
        "Generated" if card.synthetic else "Measured",
        f"({card.target.unit})" * bool(card.target.unit),
    )
    said = ["\n".join(own[:: -(-len(own) // _RESULTS_SHOWN)]) for own in results]
    return {"mixes": X[first], "results": said, "heading": heading}


def _checks(model: SavedModel) -> list[dict[str, Any]]:
    checks, card = [], model.card
    for k, x in enumerate(model.background[:_CHECKED]):
        usual = float(abs(model.expected[k])) or 1
        results = [{"age": 5, "value": 0.6 * usual}] * (k == 1 and card.age is not None)
        given = early.Early(np.array([5]), np.array([[0.6 * usual]])) if results else None
        found = answer(
            model, x[None], Questions(0.8), early=given, specified=np.array([0.9 * usual])
        ).iloc[0]
        asked = {
            "source": model.own_source,
            "level": 0.8,
            "specified": 0.9 * usual,
            "early": results,
        }
        numbers = found[["prediction", "lower", "upper", "chance_below"]].to_numpy(float)
        checks += [
            {"x": x, "asked": asked, "numbers": numbers, "warning": found["warning"]}
        ] * bool(np.isfinite(numbers).all())
    return checks
