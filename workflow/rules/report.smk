from betonflow.reports.contents import ReportPage
from betonflow.reports.manuscript import manuscript
from betonflow.reports.render import PRIVATE_SOCKETS, page_sources, render_page
from betonflow.reports.workbook import workbook

ON_DATA = [paths.table("overview"), paths.table("data_match")]
JUDGED = [paths.table(name) for name in ("validation", "validation_pairs", "headline")]
SUMMARISED = [
    *map(paths.table, ("applicability", "plausibility", "shap_importance", "learning_curve")),
    *map(paths.figure, ("protocols", "shap_bars_{model}")),
    *(paths.explanation("{model}", kind) for kind in ("shap", "ice")),
]
FUSION = ["split_sweep", "ablation", "seeds", "baselines"]

contents.pages = {
    "index": ReportPage("Summary", "summary", ["summary"], ON_DATA + JUDGED + SUMMARISED),
    "data": ReportPage("Data", "data", ["data"]),
    "validation": ReportPage("Validation", "validation", ["validation"], ON_DATA + JUDGED),
    "errors": ReportPage("Errors", "errors", ["errors"]),
    "explanation": ReportPage("Explanation", "explain", ["explain"]),
    "design": ReportPage("Mix design", "design", ["design"]),
    "production": ReportPage("Production", "production", ["production"]),
    "fusion": ReportPage("Residual fusion", "fusion_page", FUSION, ON_DATA),
    "ensembles": ReportPage("Tuned ensembles", "hybrids", ["hybrids"], ON_DATA),
    "papers": ReportPage("Comparison with the papers", "papers", ["papers"], ON_DATA),
}


use rule job as render_report with:
    input:
        shown=files(lambda plan, name: list(contents.page_inputs(plan, name))),
    output:
        page=report(
            paths.page("{name}"),
            caption="../report/page.rst",
            category=category,
            subcategory="Reports",
            labels={"name": "{name}", "kind": "report"},
        ),
        notebook=paths.notebook("{name}"),
        manifest=paths.notebook("{name}", "json"),
    log:
        paths.log("render_report/{name}"),
    wildcard_constraints:
        name=r"\w+",
    threads: 1 if PRIVATE_SOCKETS else workflow.cores
    params:
        call(
            render_page,
            also=["betonflow.reports", "betonflow.analyses"],
            templates=lambda plan, name: page_sources(contents.notebooks(plan, name)),
            notebooks=contents.notebooks,
            manifest=contents.manifest,
        ),
        untracked=lambda wildcards, output: {"stored_as": output.manifest},


use rule job as write_workbook with:
    input:
        tables=files(lambda plan: list(contents.tables(plan))),
    output:
        paths.WORKBOOK,
    log:
        paths.log("write_workbook"),
    localrule: True
    params:
        call(workbook, captions=contents.tables, legend=Plan.legend),


use rule job as write_manuscript with:
    input:
        tables=files(lambda plan: list(contents.tables(plan))),
    output:
        docx=paths.MANUSCRIPT[0],
        tex=paths.MANUSCRIPT[1],
    log:
        paths.log("write_manuscript"),
    localrule: True
    params:
        call(
            manuscript,
            captions=contents.tables,
            legend=Plan.legend,
            reduced=lambda plan: plan.preset.reduced,
        ),
