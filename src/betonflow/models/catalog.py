"""The catalogue of models and of the searches that tune them.

To add a model, write its builder in `builders.py` and give it an entry in `MODELS`.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from betonflow.config.presets import Preset
from betonflow.config.study import Study
from betonflow.errors import UserError
from betonflow.mix.roles import WATERS
from betonflow.models import builders
from betonflow.models.spec import import_path


@dataclass(frozen=True)
class Tuner:
    """A hyperparameter search. It runs as a job of its own, so several models can share it.

    Attributes
    ----------
    function : called as `function(train, groups, seed, **keywords)`; returns a `Tuning`.
    budgets : the preset's keys for the size of the search, on a holdout and in a validation fold.
    settings : maps keywords of `function` to the preset's keys that supply their values.
    options : keywords of `function` with fixed values.
    matches : for a random-search control, the tuner whose number of distinct fits it is allowed.
    """

    function: Callable[..., Any]
    budgets: tuple[str, str]
    settings: dict[str, str]
    options: dict[str, Any] = field(default_factory=dict)
    matches: str | None = None


@dataclass(frozen=True)
class Model:
    """A model in the catalogue: how to build it, and how the workflow treats it.

    Attributes
    ----------
    label, colour : how tables and figures show it.
    build : called as `build(schema, seed, **keywords)`; returns an unfitted estimator.
    options : keywords of `build` with fixed values.
    settings : maps keywords of `build` to the preset's keys that supply their values.
    tuner : the name of the search that supplies the remaining keywords.
    savable : whether it can be written to a model file.
    learner, search : for the bond paper's ensembles, keys of `LEARNERS` and `SEARCHES`.
    has_oof_predictions : whether an ordinary fit already yields out-of-fold predictions.
    needs_roles : if true, it is validated only for a strength with a water or w/b input.
    shap_key : the preset's key for the size of its SHAP explanation.
    caveat : what the validation report adds about it.
    """

    label: str
    colour: str
    build: Callable[..., Any]
    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    tuner: str | None = None
    savable: bool = True
    learner: str | None = None
    search: str | None = None
    has_oof_predictions: bool = False
    needs_roles: bool = False
    shap_key: str = "shap"
    caveat: str = ""


LEARNERS = {"extra_trees": "Extra Trees", "catboost": "CatBoost"}
SEARCHES = {"go": "GO", "ng": "NG", "random": "random"}


def tuned(learner: str, search: str) -> str:
    """Return the name of a tuned ensemble, which is also the name of its tuner."""
    return f"{learner}_{search}"


TUNERS = {
    "de_lssvm": Tuner(
        builders.tune_lssvm,
        ("evolution", "evolution"),
        {"fitness": "fitness", "max_rows": "kernel_tuning_rows"},
    ),
    **{
        tuned(learner, search): Tuner(
            builders.tune_trees,
            ("swarm", "validation_swarm"),
            {"max_rows": "tree_tuning_rows"},
            {"learner": import_path(search_space), "search": search},
            matches=tuned(learner, "ng") if search == "random" else None,
        )
        for learner, search_space in (
            ("extra_trees", builders.extra_trees_learner),
            ("catboost", builders.catboost_learner),
        )
        for search in SEARCHES
    },
}


def _fusion(label: str, colour: str, *learners: str) -> Model:
    options = {"learners": list(learners)}
    return Model(label, colour, builders.fusion, options, tuner="de_lssvm")


def _baseline(label: str, colour: str, kind: str) -> Model:
    settings = {"max_tuning_rows": "kernel_tuning_rows"}
    return Model(label, colour, builders.baseline, {"kind": kind}, settings, savable=False)


def _ensembles(learner: str, build: Callable[..., Any], *colours: str) -> dict[str, Model]:
    """Return the entries for one tree ensemble: untuned, and tuned by each search."""
    models = {learner: Model(LEARNERS[learner], colours[0], build, learner=learner)}
    for (search, search_label), colour in zip(SEARCHES.items(), colours[1:], strict=True):
        name = tuned(learner, search)
        label = f"{LEARNERS[learner]}, {search_label}"
        models[name] = Model(label, colour, build, tuner=name, learner=learner, search=search)
    return models


# Colours are from the Okabe–Ito and Tol colour-blind safe sets: LSSVMs blue, Extra Trees green,
# CatBoost orange.
MODELS = {
    "de_lssvm": Model("DE-LSSVM", "#56B4E9", builders.lssvm, tuner="de_lssvm"),
    "lssvm_forest": _fusion("LSSVM + forest", "#99DDFF", "forest"),
    "lssvm_forest_bagging": _fusion("LSSVM + forest, bagging", "#6699CC", "forest", "bagging"),
    "lssvm_three_learners": _fusion(
        "LSSVM + three learners", "#332288", "forest", "bagging", "boosting"
    ),
    "fusion": _fusion("Residual fusion", "#0072B2", "forest", "boosting"),
    "mlp": _baseline("Neural network", "#CC79A7", "mlp"),
    "random_forest": _baseline("Random forest", "#999933", "random_forest"),
    "svr": _baseline("SVR", "#882255", "svr"),
    "linear": _baseline("Linear regression", "#888888", "linear"),
    "tree": _baseline("Decision tree", "#DDCC77", "tree"),
    **_ensembles("extra_trees", builders.extra_trees, "#44BB99", "#009E73", "#225522", "#BBCC33"),
    **_ensembles("catboost", builders.catboost, "#E69F00", "#EE8866", "#D55E00", "#663333"),
    "abrams": Model(
        "Abrams's law",
        "#555555",
        builders.abrams,
        savable=False,
        needs_roles=True,
    ),
    "blend": Model(
        "Blend",
        "#AA3377",
        builders.blend,
        settings={"effort": "blend_effort"},
        has_oof_predictions=True,
        shap_key="shap_blend",
        caveat="Blend is a strength law with a Gaussian process and CatBoost. It alone is told "
        "each test's source. Its recipe was developed on six public tables, UCI's among them.",
    ),
}

ABLATION = ("de_lssvm", "lssvm_forest", "lssvm_forest_bagging", "lssvm_three_learners", "fusion")
COMPARISON = ("de_lssvm", "mlp", "random_forest", "svr", "linear", "tree", "fusion")
HYBRIDS = tuple(name for name, model in MODELS.items() if model.learner)
SAVABLE = tuple(name for name, model in MODELS.items() if model.savable)


_OWN_COLOURS = ("#117733", "#CC6677", "#44AA99", "#AA4499", "#004488", "#775533", "#EE3377")


def model_info(name: str) -> Model:
    """Return a built-in model's entry, or a placeholder for a model that a study defines.

    The placeholder has a label and a colour for figures. To fit the model, use `model_entry`.
    """
    colour = _OWN_COLOURS[zlib.crc32(name.encode()) % len(_OWN_COLOURS)]
    return MODELS.get(name) or Model(name, colour, builders.own_model, savable=False)


def model_entry(study: Study, name: str) -> Model:
    """Return the full entry of a model, whether it is built in or defined by the study."""
    if own := study.models.get(name):
        options: dict[str, Any] = {"estimator": own.estimator, "fixed": own.parameters}
        return replace(model_info(name), options=options, tuner=name if own.search else None)
    if formula := study.formulas.get(name):
        options = {"expression": formula.expression, "starts": formula.fit}
        return replace(model_info(name), build=builders.own_formula, options=options)
    if name not in MODELS:
        raise UserError(f"This study has no model {name!r}.")
    return MODELS[name]


def tuner_entry(study: Study, name: str) -> Tuner:
    """Return the entry of a tuner, whether it is built in or defined by the study."""
    if not (own := study.models.get(name)):
        return TUNERS[name]
    options = own.model_dump(exclude_none=True, exclude={"parameters"}) | {"fixed": own.parameters}
    budgets = ("validation_swarm", "validation_swarm")
    settings = {"max_rows": "tree_tuning_rows"}
    return Tuner(builders.tune_own_model, budgets, settings, options)


def validated_models(study: Study, preset: Preset) -> list[str]:
    """Return the names of the models to validate: the preset's, the saved and the study's own."""
    names = dict.fromkeys([*preset.validation_models, *study.save, *study.own])
    law_applies = study.target.strength and any(item.role in WATERS for item in study.inputs)
    return [name for name in names if law_applies or not model_info(name).needs_roles]
