"""The table of models. A new model is one entry here.

Code is named, not imported, so that the workflow can read this table at no cost and can
fingerprint each model's code by itself.
"""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Tuner:
    """A search that runs as a job of its own, so that models can share it.

    `function(train, groups, seed, **settings)` returns a `Tuning`. `matches` names the tuner whose
    number of distinct fits this one is given.
    """

    function: str
    options: dict[str, Any] = field(default_factory=dict)
    matches: str | None = None


@dataclass(frozen=True)
class Model:
    """`build(schema, seed, **options, **tuned parameters)` returns an unfitted estimator.

    `settings` maps further arguments of `build` to the keys of the preset that supply them.
    """

    label: str
    colour: str
    build: str
    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    tuner: str | None = None
    savable: bool = True


EVOLUTION = "betonflow.models.evolution_search:tune"
_SWARM = "betonflow.models.tree_search:tune"

TUNERS = {
    "de_lssvm": Tuner(EVOLUTION),
    **{
        f"{learner}_{search}": Tuner(
            _SWARM,
            {"learner": f"betonflow.models.{learner}:LEARNER", "search": search},
            matches=f"{learner}_ng" if search == "random" else None,
        )
        for learner in ("extra_trees", "catboost")
        for search in ("go", "ng", "random")
    },
}


def _fusion(label: str, colour: str, *learners: str) -> Model:
    options = {"learners": list(learners)}
    return Model(label, colour, "betonflow.models.fusion:build", options, tuner="de_lssvm")


def _baseline(label: str, colour: str, kind: str) -> Model:
    build, settings = "betonflow.models.baselines:build", {"max_tuning_rows": "kernel_tuning_rows"}
    return Model(label, colour, build, {"kind": kind}, settings, savable=False)


def _trees(label: str, colour: str, learner: str, search: str | None = None) -> Model:
    tuner = f"{learner}_{search}" if search else None
    return Model(label, colour, f"betonflow.models.{learner}:build", tuner=tuner)


# Colours are from the Okabe–Ito and Tol colour-blind safe sets: LSSVMs blue, Extra Trees green,
# CatBoost orange.
MODELS = {
    "de_lssvm": Model("DE-LSSVM", "#56B4E9", "betonflow.models.lssvm:build", tuner="de_lssvm"),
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
    "extra_trees": _trees("Extra Trees", "#44BB99", "extra_trees"),
    "extra_trees_go": _trees("Extra Trees, GO", "#009E73", "extra_trees", "go"),
    "extra_trees_ng": _trees("Extra Trees, NG", "#225522", "extra_trees", "ng"),
    "extra_trees_random": _trees("Extra Trees, random", "#BBCC33", "extra_trees", "random"),
    "catboost": _trees("CatBoost", "#E69F00", "catboost"),
    "catboost_go": _trees("CatBoost, GO", "#EE8866", "catboost", "go"),
    "catboost_ng": _trees("CatBoost, NG", "#D55E00", "catboost", "ng"),
    "catboost_random": _trees("CatBoost, random", "#663333", "catboost", "random"),
    "blend": Model(
        "Blend", "#AA3377", "betonflow.models.blend:build", settings={"effort": "blend_effort"}
    ),
}

ABLATION = ("de_lssvm", "lssvm_forest", "lssvm_forest_bagging", "lssvm_three_learners", "fusion")
COMPARISON = ("de_lssvm", "mlp", "random_forest", "svr", "linear", "tree", "fusion")
HYBRIDS = tuple(name for name in MODELS if name.startswith(("extra_trees", "catboost")))
