"""Everything that a plan can build, and what its named targets and pages hold."""

from collections.abc import Iterable
from difflib import get_close_matches

from betonflow.errors import UserError
from betonflow.pipeline.analyses import data, explain, fusion, hybrids, papers, validation
from betonflow.pipeline.plan import ACCOUNT, Plan
from betonflow.pipeline.products import Product, Report

WORKBOOK = "tables.xlsx"

_ANALYSES = {
    "data": data.data,
    "split_sweep": fusion.split_sweep,
    "ablation": fusion.ablation,
    "seeds": fusion.seeds,
    "baselines": fusion.baselines,
    "hybrids": hybrids.hybrids,
    "validation": validation.validation,
    "saved": validation.saved,
    "explain": explain.explain,
}
# page: (title, the analyses that it reports)
PAGES = {
    "data": ("Data", ["data"]),
    "validation": ("Validation", ["validation"]),
    "explanation": ("Explanation", ["explain"]),
    "fusion": ("Residual fusion", ["split_sweep", "ablation", "seeds", "baselines"]),
    "ensembles": ("Tuned ensembles", ["hybrids"]),
    "papers": ("Comparison with the papers", ["papers"]),
}
# The beginnings of the paths that the summary page reads.
_SUMMARISED = (
    "tables/headline",
    "tables/validation.",
    "tables/validation_pairs",
    "tables/applicability",
    "tables/plausibility",
    "tables/shap_importance",
    "tables/claims",
    "figures/protocols",
    "figures/shap_bars",
)


class Contents:
    """Paths are relative to the plan's folder."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.analyses = {name: list(products(plan)) for name, products in _ANALYSES.items()}
        chosen = {"data", "saved", "papers", *plan.study.analyses}
        available = [p.path for name in chosen - {"papers"} for p in self.analyses[name]]
        self.analyses["papers"] = list(papers.papers(plan, available))
        self.chosen = [name for name in self.analyses if name in chosen]
        self.products = {p.path: p for products in self.analyses.values() for p in products}
        self.pages = {page.name: page for page in self._pages()}

    def product(self, path: str) -> Product:
        if path not in self.products:
            close = get_close_matches(path, self.products, n=1)
            hint = f"Did you mean {close[0]}?" if close else "docs/outputs.md lists the targets."
            raise UserError(f"The study {self.plan.name!r} has no {path}. {hint}")
        return self.products[path]

    def page(self, name: str) -> Report:
        if name not in self.pages:
            known = ", ".join(self.pages)
            raise UserError(f"The study {self.plan.name!r} has no report {name!r}, only {known}.")
        return self.pages[name]

    def section(self, path: str) -> str:
        """The title of the page that a product belongs with."""
        analysis = next(k for k, items in self.analyses.items() if self.products[path] in items)
        return next((title for title, shown in PAGES.values() if analysis in shown), "Summary")

    def files(self, analyses: Iterable[str], folder: str = "") -> list[str]:
        """The default tables and figures of those analyses, or those within one folder."""
        products = [product for name in analyses for product in self.analyses[name]]
        return [p.path for p in products if p.default and p.path.startswith(folder)]

    def target(self, name: str) -> list[str]:
        """The files of a named target."""
        if name in self.analyses:
            return self.files([name])
        targets = {
            "tables": [*self.files(self.chosen, "tables/"), WORKBOOK],
            "figures": self.files(self.chosen, "figures/"),
            "reports": [f"reports/{page}.html" for page in self.pages],
            "models": [f"models/{model}.zip" for model in self.plan.study.save],
        }
        return [path for key, paths in targets.items() if name in (key, "all") for path in paths]

    def _pages(self) -> list[Report]:
        built, study = self.files(self.chosen), self.plan.study
        common = [
            ACCOUNT,
            *(p for p in ("tables/overview.csv", "tables/data_match.csv") if p in built),
        ]
        explained = study.explain if "explain" in self.chosen else ()
        effects = [
            explain.explanation(model, kind)
            for model in explained
            for kind in ("shap", "ice", "interactions")
        ]
        extra = {"explanation": effects, "validation": ["tables/headline.csv"]}
        pages = []
        for name, (title, analyses) in PAGES.items():
            if shown := self.files(item for item in analyses if item in self.chosen):
                pages.append(
                    Report(name, title, list(dict.fromkeys(common + shown + extra.get(name, []))))
                )
        summary = [path for path in built if path.startswith(_SUMMARISED)]
        return [Report("index", "Summary", common + summary + effects), *pages]
