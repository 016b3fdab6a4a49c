"""The tables, figures and pages that the rule files declare, and which of them a study has."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib.metadata import version

from betonflow import paths
from betonflow.config.study import ANALYSES
from betonflow.errors import UserError
from betonflow.models.catalog import MODELS, model_info
from betonflow.pipeline.plan import Plan
from betonflow.reports.results import Manifest


@dataclass(frozen=True)
class Output:
    """A file of an analysis; with `{model}` in its `path`, one for each explained model.

    `caption` may name `{plan}`, the intervals' `{level}` and the model's `{label}`. A study has it
    only `when` that is true of its plan. One that is not `default` is built only on demand.
    """

    analysis: str
    path: str
    caption: str | Callable[[Plan], str]
    when: Callable[[Plan], object] = bool
    default: bool = True

    def captions(self, plan: Plan, models: Collection[str] = ()) -> dict[str, str]:
        """By path."""
        text = self.caption(plan) if callable(self.caption) else self.caption
        fields = {"plan": plan, "level": f"{100 * plan.level:g}%"}
        return {
            self.path.replace("{model}", model): text.format(
                **fields, label=model_info(model).label
            )
            for model in models or plan.study.explained
        }


@dataclass(frozen=True)
class ReportPage:
    """Made from the notebook `frame`, into which those of its `analyses` are set.

    It may read what those analyses make, and whichever files of `also` the study builds.
    """

    title: str
    frame: str
    analyses: Collection[str]
    also: Collection[str] = ()


@dataclass
class Contents:
    declared: list[Output] = field(default_factory=list)
    pages: dict[str, ReportPage] = field(default_factory=dict)

    def of(
        self, plan: Plan, analyses: Collection[str] | None = None, *, on_request: bool = False
    ) -> dict[str, str]:
        """The paths and captions of some analyses; by default, of those that the study chose."""
        return {
            path: caption
            for product in self.declared
            if (product.analysis in analyses if analyses is not None else _chosen(plan, product))
            if (product.default or on_request) and product.when(plan)
            for path, caption in product.captions(plan).items()
        }

    def caption(self, plan: Plan, file: str) -> str:
        """Of a table or figure. One that the study cannot have is refused."""
        models = [*MODELS, *plan.explained]
        found = [product.captions(plan, models) for product in self.declared if product.when(plan)]
        known = {paths.within_run(path): text for each in found for path, text in each.items()}
        if (file := paths.within_run(file)) in known:
            return "Synthetic data. " * plan.legend.synthetic + known[file]
        close = get_close_matches(file, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else "docs/outputs.md lists the targets."
        raise UserError(f"The study {plan.name!r} has no {file}. {hint}")

    def undeclared(self, models: Collection[str]) -> str:
        """A pattern for the tables and figures that no rule makes."""
        stems = [paths.within_run(product.path).partition(".")[0] for product in self.declared]
        known = "|".join(stems).format(model=f"(?:{'|'.join(models)})")
        return rf"(?!(?:{known})\.)(?:tables|figures)/[^/]+"

    def tables(self, plan: Plan) -> dict[str, str]:
        """The default tables, with their captions."""
        return {path: text for path, text in self.of(plan).items() if paths.kind(path) == "tables"}

    def target(self, plan: Plan, name: str) -> list[str]:
        """The files of a named target."""
        if name in ANALYSES:
            if not (files := list(self.of(plan, [name]))):
                raise UserError(
                    f"The study {plan.name!r} does not allow `{name}`: see docs/{name}.md."
                )
            return files
        targets = {
            "tables": [*self.tables(plan), paths.WORKBOOK, *paths.MANUSCRIPT],
            "figures": [path for path in self.of(plan) if paths.kind(path) == "figures"],
            "reports": list(map(paths.page, self.pages_of(plan))),
            "models": [
                *map(paths.saved_model, plan.saved),
                *(path for path in self.of(plan) if paths.kind(path) == "models"),
            ],
        }
        return [path for key, files in targets.items() if name in (key, "all") for path in files]

    def pages_of(self, plan: Plan) -> dict[str, ReportPage]:
        return {name: page for name, page in self.pages.items() if self.reported(plan, page)}

    def reported(self, plan: Plan, page: ReportPage) -> list[str]:
        """The page's analyses that the study chose."""
        chosen = {own.analysis for own in self.declared if _chosen(plan, own) and own.when(plan)}
        return [analysis for analysis in page.analyses if analysis in chosen]

    def shown(self, plan: Plan, name: str) -> dict[str, str]:
        """What a page may read, with captions."""
        if name not in self.pages_of(plan):
            known = ", ".join(self.pages_of(plan))
            raise UserError(f"The study {plan.name!r} has no report {name!r}, only {known}.")
        page, built = self.pages[name], self.of(plan)
        also = [p.replace("{model}", model) for p in page.also for model in plan.study.explained]
        borrowed = {path: built[path] for path in also if path in built}
        return {paths.INGEST_RECORD: ""} | borrowed | self.of(plan, self.reported(plan, page))

    def manifest(self, plan: Plan, name: str) -> Manifest:
        every = {path for product in self.declared for path in product.captions(plan)}
        return Manifest(
            name=name,
            pages={key: page.title for key, page in self.pages_of(plan).items()},
            captions=self.shown(plan, name),
            absent=sorted(every - set(self.of(plan))),
            study=plan.study,
            preset_name=plan.preset_name,
            preset=plan.preset,
            folds={kind: (plan.fold_count(kind), plan.repeats(kind)) for kind in plan.data.units},
            paper=plan.paper.title if plan.paper else None,
            snakemake_version=version("snakemake"),
        )

    def notebooks(self, plan: Plan, name: str) -> list[str]:
        self.shown(plan, name)
        return list(dict.fromkeys([self.pages[name].frame, *self.reported(plan, self.pages[name])]))


def _chosen(plan: Plan, product: Output) -> bool:
    """The analyses that a study cannot choose are part of every run."""
    return product.analysis in plan.study.analyses or product.analysis not in ANALYSES
