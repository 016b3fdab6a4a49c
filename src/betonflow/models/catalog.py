"""The table of models. A new model is one entry here.

Code is named, not imported, so that the workflow can read this table at no cost and can
fingerprint each model's code by itself.
"""

import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from betonflow.config.presets import Preset
from betonflow.config.study import Study
from betonflow.errors import UserError
from betonflow.mix.roles import WATERS


@dataclass(frozen=True)
class Tuner:
    """A search that runs as a job of its own, so that models can share it.

    `function(train, groups, seed, **settings)` returns a `Tuning`. `budgets` are the preset's keys
    for its size on a holdout and in a validation fold, and `settings` is as a model's. `matches`
    names the tuner whose number of distinct fits this one is given.
    """

    function: str
    budgets: tuple[str, str]
    settings: dict[str, str]
    options: dict[str, Any] = field(default_factory=dict)
    matches: str | None = None


@dataclass(frozen=True)
class Model:
    """`build(schema, seed, **options, **tuned parameters)` returns an unfitted estimator.

    `settings` maps further arguments of `build` to the keys of the preset that supply them. One
    of the bond paper's ensembles names its untuned `learner`, and its `search` if it has one.
    `makes_folds` says that fitting it yields held-out predictions anyway. One that `needs_roles`
    is validated only for a strength whose study has a water or a water/binder ratio.
    """

    label: str
    colour: str
    build: str
    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    tuner: str | None = None
    savable: bool = True
    learner: str | None = None
    search: str | None = None
    makes_folds: bool = False
    needs_roles: bool = False
    shap_key: str = "shap"
    caveat: str = ""


LEARNERS = {"extra_trees": "Extra Trees", "catboost": "CatBoost"}
SEARCHES = {"go": "GO", "ng": "NG", "random": "random"}


def tuned(learner: str, search: str) -> str:
    """The name of a tuned ensemble, and of its tuner."""
    return f"{learner}_{search}"


TUNERS = {
    "de_lssvm": Tuner(
        "betonflow.models.lssvm.search:tune",
        ("evolution", "evolution"),
        {"fitness": "fitness", "max_rows": "kernel_tuning_rows"},
    ),
    **{
        tuned(learner, search): Tuner(
            "betonflow.models.trees.search:tune",
            ("swarm", "validation_swarm"),
            {"max_rows": "tree_tuning_rows"},
            {"learner": f"betonflow.models.trees.{learner}:LEARNER", "search": search},
            matches=tuned(learner, "ng") if search == "random" else None,
        )
        for learner in LEARNERS
        for search in SEARCHES
    },
}


def _fusion(label: str, colour: str, *learners: str) -> Model:
    options = {"learners": list(learners)}
    return Model(label, colour, "betonflow.models.lssvm.fusion:build", options, tuner="de_lssvm")


def _baseline(label: str, colour: str, kind: str) -> Model:
    build, settings = "betonflow.models.baselines:build", {"max_tuning_rows": "kernel_tuning_rows"}
    return Model(label, colour, build, {"kind": kind}, settings, savable=False)


def _ensembles(learner: str, *colours: str) -> dict[str, Model]:
    """Untuned, and then after each search."""
    build = f"betonflow.models.trees.{learner}:build"
    models = {learner: Model(LEARNERS[learner], colours[0], build, learner=learner)}
    for (search, called), colour in zip(SEARCHES.items(), colours[1:], strict=True):
        name, label = tuned(learner, search), f"{LEARNERS[learner]}, {called}"
        models[name] = Model(label, colour, build, tuner=name, learner=learner, search=search)
    return models


# Colours are from the Okabe–Ito and Tol colour-blind safe sets: LSSVMs blue, Extra Trees green,
# CatBoost orange.
MODELS = {
    "de_lssvm": Model(
        "DE-LSSVM", "#56B4E9", "betonflow.models.lssvm.estimator:build", tuner="de_lssvm"
    ),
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
    **_ensembles("extra_trees", "#44BB99", "#009E73", "#225522", "#BBCC33"),
    **_ensembles("catboost", "#E69F00", "#EE8866", "#D55E00", "#663333"),
    "abrams": Model(
        "Abrams's law",
        "#555555",
        "betonflow.models.law.estimator:build",
        savable=False,
        needs_roles=True,
    ),
    "blend": Model(
        "Blend",
        "#AA3377",
        "betonflow.models.blend.estimator:build",
        settings={"effort": "blend_effort"},
        makes_folds=True,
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


def traits(name: str) -> Model:
    """Of one of ours or, as far as figures need them, of a study's own."""
    colour = _OWN_COLOURS[zlib.crc32(name.encode()) % len(_OWN_COLOURS)]
    return MODELS.get(name) or Model(name, colour, "", savable=False)


def model_entry(study: Study, name: str) -> Model:
    if own := study.models.get(name):
        options: dict[str, Any] = {"estimator": own.estimator, "fixed": own.parameters}
        build, tuner = "betonflow.models.own.estimator:build", name if own.search else None
        return replace(traits(name), build=build, options=options, tuner=tuner)
    if formula := study.formulas.get(name):
        options = {"expression": formula.expression, "starts": formula.fit}
        return replace(traits(name), build="betonflow.models.own.formula:build", options=options)
    if name not in MODELS:
        raise UserError(f"This study has no model {name!r}.")
    return MODELS[name]


def tuner_entry(study: Study, name: str) -> Tuner:
    if not (own := study.models.get(name)):
        return TUNERS[name]
    options = own.model_dump(exclude_none=True, exclude={"parameters"}) | {"fixed": own.parameters}
    budgets, settings = ("validation_swarm", "validation_swarm"), {"max_rows": "tree_tuning_rows"}
    return Tuner("betonflow.models.own.estimator:tune", budgets, settings, options)


def validated_models(study: Study, preset: Preset) -> list[str]:
    names = dict.fromkeys([*preset.validation_models, *study.save, *study.own])
    lawful = study.target.strength and any(item.role in WATERS for item in study.inputs)
    return [name for name in names if lawful or not traits(name).needs_roles]
