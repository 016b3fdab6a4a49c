"""What each rule reads and is told, from its wildcards.

A job's settings hold all that decides its result and nothing else, so that Snakemake reruns
exactly the jobs that a change touches. They hold only built-in types, which it can compare.
"""

from dataclasses import asdict, dataclass, field
from typing import Any

from betonflow.bundle import BUNDLE
from betonflow.data.splits import PROTOCOLS, Split
from betonflow.errors import UserError
from betonflow.models.catalog import HYBRIDS, MODELS, TUNERS
from betonflow.pipeline.contents import Contents
from betonflow.pipeline.plan import DATA, Plan, estimator_file, fits, split_file, stored
from betonflow.pipeline.products import Needs
from betonflow.pipeline.project import SAVABLE


@dataclass(frozen=True)
class Job:
    """`needs` are in the plan's folder and `files` elsewhere. `code` names what the rule's script
    is told to load, beyond its own imports."""

    needs: Needs = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    code: tuple[str, ...] = ()
    files: Needs = field(default_factory=dict)


def generate(contents: Contents) -> Job:
    study = contents.plan.study
    if study.data.formula is None:
        raise UserError(f"The study {contents.plan.name!r} has no `data.formula`.")
    formula = study.data.formula.model_dump(mode="json")
    return Job(settings={"formula": formula, "target": study.target.column})


def ingest(contents: Contents) -> Job:
    plan = contents.plan
    file = plan.file or f"{plan.folder}/data/synthetic.csv"
    return Job(settings={"digest": plan.facts.digest}, files={"file": str(file)})


def split(contents: Contents, scheme: str) -> Job:
    plan, kind = contents.plan, Split.parse(scheme).kind
    if kind in PROTOCOLS and kind not in plan.facts.units:
        raise UserError(f"The study {plan.name!r} has too few sources for `{kind}`.")
    return Job({"data": DATA}, {"folds": plan.fold_count(kind) if kind in PROTOCOLS else None})


def tune(contents: Contents, scheme: str, index: str, tuner: str) -> Job:
    split = Split.parse(scheme, index)
    needs, recipe = _rows(split), contents.plan.tuner_recipe(tuner, split)
    if matched := TUNERS[tuner].matches:
        needs["matched"] = stored(matched, split, "tuning.json")
    return Job(needs, asdict(recipe), recipe.code)


def fit(contents: Contents, scheme: str, index: str, model: str) -> Job:
    plan, split = contents.plan, Split.parse(scheme, index)
    needs = _rows(split)
    if tuner := MODELS[model].tuner:
        needs["tuning"] = stored(tuner, split, "tuning.json")
    # Inner folds calibrate a saved model's intervals, and give the bond paper's 5-fold scores.
    # The blend makes them anyway.
    if split.kind in PROTOCOLS:
        inner = model in plan.study.save or model == "blend"
    else:
        inner = split.kind == "holdout" and model in HYBRIDS
    recipe = plan.model_recipe(model)
    return Job(needs, {"recipe": asdict(recipe), "cross_validate": inner}, recipe.code)


def ice(contents: Contents, model: str) -> Job:
    split = contents.plan.explained_on(model)
    return Job(_rows(split) | {"estimator": estimator_file(model, split)}, {"scheme": split.scheme})


def shap(contents: Contents, model: str) -> Job:
    preset, fitted = contents.plan.preset, ice(contents, model)
    size = preset.shap_blend if model == "blend" else preset.shap
    return Job(fitted.needs, fitted.settings | {"size": size.model_dump()})


def export(contents: Contents, model: str) -> Job:
    plan = contents.plan
    if model not in SAVABLE:
        raise UserError(f"`{model}` cannot be saved. These can: {', '.join(SAVABLE)}.")
    needs: Needs = {"data": DATA, "estimator": estimator_file(model, plan.everything)}
    needs["fits"] = fits([model], plan.folds())
    return Job(needs, {"legend": _legend(plan), "level": plan.study.interval})


def summarise(contents: Contents, name: str, folder: str) -> Job:
    product = contents.product(f"{folder}/{name}.csv")
    settings = {"function": product.function, "arguments": product.settings}
    synthetic = contents.plan.study.legend.synthetic
    return Job(product.needs, settings | {"synthetic": synthetic}, (product.function,))


def plot(contents: Contents, name: str) -> Job:
    product = contents.product(f"figures/{name}.png")
    settings = {"function": product.function, "arguments": product.settings}
    return Job(product.needs, settings | {"legend": _legend(contents.plan)}, (product.function,))


def rule_graph(contents: Contents) -> Job:
    rules = [str(path) for path in sorted((BUNDLE / "workflow" / "rules").glob("*.smk"))]
    settings = {"analyses": contents.chosen, "synthetic": contents.plan.study.legend.synthetic}
    return Job(settings=settings, files={"rules": rules})


def workbook(contents: Contents) -> Job:
    paths = contents.files(contents.chosen, "tables/")
    settings = {"captions": _captions(contents, paths), "legend": _legend(contents.plan)}
    return Job({"tables": paths}, settings)


def report(contents: Contents, name: str) -> Job:
    plan, page = contents.plan, contents.page(name)
    manifest = {
        "name": name,
        "pages": {key: other.title for key, other in contents.pages.items()},
        "files": _captions(contents, page.files),
        "study": plan.study.model_dump(mode="json"),
        "preset_name": plan.preset_name,
        "preset": plan.preset.model_dump(mode="json"),
        "folds": {kind: [plan.fold_count(kind), plan.repeats(kind)] for kind in plan.facts.units},
        "paper": plan.paper.title if plan.paper else None,
    }
    files: Needs = {
        "notebook": str(BUNDLE / "notebooks" / f"{name}.ipynb"),
        "template": str(BUNDLE / "notebooks" / "page.html.j2"),
    }
    return Job({"shown": page.files}, manifest, ("betonflow.reports",), files)


def _rows(split: Split) -> Needs:
    return {"data": DATA, "folds": split_file(split)}


def _legend(plan: Plan) -> dict[str, Any]:
    return plan.study.legend.model_dump(mode="json")


def _captions(contents: Contents, paths: list[str]) -> dict[str, str]:
    return {p: contents.products[p].caption if p in contents.products else "" for p in paths}
