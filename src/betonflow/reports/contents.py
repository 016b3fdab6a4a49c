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
    """A file that an analysis makes. A `path` with `{model}` gives one per explained model.

    `caption` may contain `{plan}`, `{level}` (of the prediction intervals) and `{label}` (of the
    model). A study has the file only if `when(plan)` is true. If `default` is false, the file is
    built only on request.
    """

    analysis: str
    path: str
    caption: str | Callable[[Plan], str]
    when: Callable[[Plan], object] = bool
    default: bool = True

    def captions(self, plan: Plan, models: Collection[str] = ()) -> dict[str, str]:
        """Return the caption of each path, for `models` or else for the explained models."""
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
    """One HTML page of the report.

    `frame` names its main notebook, into which the notebooks of its `analyses` are inserted. The
    page may read the outputs of those analyses, and any files in `also` that the study builds.
    """

    title: str
    frame: str
    analyses: Collection[str]
    also: Collection[str] = ()


@dataclass
class Contents:
    """The register of outputs and report pages, which the rule files fill as they are read."""

    declared: list[Output] = field(default_factory=list)
    pages: dict[str, ReportPage] = field(default_factory=dict)

    def outputs(
        self, plan: Plan, analyses: Collection[str] | None = None, *, on_request: bool = False
    ) -> dict[str, str]:
        """Return the captions, by path, of the outputs of `analyses`, or of those the study chose.

        With `on_request`, include the outputs that are not built by default.
        """
        captions: dict[str, str] = {}
        for output in self.declared:
            wanted = _is_chosen(plan, output) if analyses is None else output.analysis in analyses
            if wanted and (output.default or on_request) and output.when(plan):
                captions |= output.captions(plan)
        return captions

    def caption(self, plan: Plan, file: str) -> str:
        """Return a table's or figure's caption. Raise `UserError` if the study cannot have it."""
        models = [*MODELS, *plan.explained]
        captions = [output.captions(plan, models) for output in self.declared if output.when(plan)]
        known = {paths.within_run(path): text for each in captions for path, text in each.items()}
        if (file := paths.within_run(file)) in known:
            prefix = "Synthetic data. " if plan.legend.synthetic else ""
            return prefix + known[file]
        close = get_close_matches(file, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else "docs/outputs.md lists the targets."
        raise UserError(f"The study {plan.name!r} has no {file}. {hint}")

    def undeclared(self, models: Collection[str]) -> str:
        """Return a regular expression that matches the tables and figures that no rule makes."""
        stems = [paths.within_run(output.path).partition(".")[0] for output in self.declared]
        known = "|".join(stems).format(model=f"(?:{'|'.join(models)})")
        return rf"(?!(?:{known})\.)(?:tables|figures)/[^/]+"

    def tables(self, plan: Plan) -> dict[str, str]:
        """Return the captions, by path, of the tables that are built by default."""
        return {
            path: text for path, text in self.outputs(plan).items() if paths.kind(path) == "tables"
        }

    def target(self, plan: Plan, name: str) -> list[str]:
        """Return the files of a named target: an analysis, a kind of output, or "all"."""
        if name in ANALYSES:
            if not (files := list(self.outputs(plan, [name]))):
                raise UserError(
                    f"The study {plan.name!r} does not allow `{name}`: see docs/{name}.md."
                )
            return files
        targets = {
            "tables": [*self.tables(plan), paths.WORKBOOK, *paths.MANUSCRIPT],
            "figures": [path for path in self.outputs(plan) if paths.kind(path) == "figures"],
            "reports": list(map(paths.page, self.pages_of(plan))),
            "models": [
                *map(paths.saved_model, plan.saved),
                *(path for path in self.outputs(plan) if paths.kind(path) == "models"),
            ],
        }
        return [path for key, files in targets.items() if name in (key, "all") for path in files]

    def pages_of(self, plan: Plan) -> dict[str, ReportPage]:
        """Return the pages that this study has, by name."""
        return {name: page for name, page in self.pages.items() if self.chosen_analyses(plan, page)}

    def chosen_analyses(self, plan: Plan, page: ReportPage) -> list[str]:
        """Return those of the page's analyses that the study chose and has outputs for."""
        chosen = {
            output.analysis
            for output in self.declared
            if _is_chosen(plan, output) and output.when(plan)
        }
        return [analysis for analysis in page.analyses if analysis in chosen]

    def page_inputs(self, plan: Plan, name: str) -> dict[str, str]:
        """Return the captions, by path, of the files that a page may read."""
        if name not in self.pages_of(plan):
            known = ", ".join(self.pages_of(plan))
            raise UserError(f"The study {plan.name!r} has no report {name!r}, only {known}.")
        page = self.pages[name]
        built = self.outputs(plan)
        also = [p.replace("{model}", model) for p in page.also for model in plan.study.explained]
        borrowed = {path: built[path] for path in also if path in built}
        return (
            {paths.INGEST_RECORD: ""}
            | borrowed
            | self.outputs(plan, self.chosen_analyses(plan, page))
        )

    def manifest(self, plan: Plan, name: str) -> Manifest:
        """Return what the notebooks of a page need to know about the run."""
        declared = {path for output in self.declared for path in output.captions(plan)}
        return Manifest(
            name=name,
            pages={key: page.title for key, page in self.pages_of(plan).items()},
            captions=self.page_inputs(plan, name),
            absent=sorted(declared - set(self.outputs(plan))),
            study=plan.study,
            preset_name=plan.preset_name,
            preset=plan.preset,
            folds={kind: (plan.fold_count(kind), plan.repeats(kind)) for kind in plan.data.units},
            paper=plan.paper.title if plan.paper else None,
            snakemake_version=version("snakemake"),
        )

    def notebooks(self, plan: Plan, name: str) -> list[str]:
        """Return the names of a page's notebooks, starting with the main one."""
        # This raises an error if the study has no such page.
        self.page_inputs(plan, name)
        return list(
            dict.fromkeys([self.pages[name].frame, *self.chosen_analyses(plan, self.pages[name])])
        )


def _is_chosen(plan: Plan, output: Output) -> bool:
    """Return whether the output's analysis is one that the study chose, or one that always runs."""
    return output.analysis in plan.study.analyses or output.analysis not in ANALYSES
