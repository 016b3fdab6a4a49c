from betonflow.analyses.production import figures, tables
from betonflow.monitoring.rules import CODES

analysis = Analysis("production")
DATED = lambda plan: plan.study.date and plan.study.target.strength and "blend" in plan.saved


use rule job as review_production with:
    input:
        file=files(lambda plan: plan.study.files(plan.file)),
        data=paths.DATA,
        model=paths.saved_model("blend"),
    output:
        paths.REVIEW,
    log:
        paths.log("review_production"),
    params:
        call(tables.review_study, study=lambda plan: plan.study, templates=list(CODES.values())),


use rule make_table as tabulate_production_open with:
    input:
        found=paths.REVIEW,
    output:
        analysis.table(
            "production_open",
            "The batches that await their result, the likeliest to fail first.",
            when=DATED,
        ),
    params:
        call(tables.part, name="open"),


use rule make_table as tabulate_production_changes with:
    input:
        found=paths.REVIEW,
    output:
        analysis.table(
            "production_changes",
            "Steps in the level of strength, and any growth of its scatter.",
            when=DATED,
        ),
    params:
        call(tables.part, name="changes"),


use rule make_table as tabulate_production_specimens with:
    input:
        found=paths.REVIEW,
    output:
        analysis.table(
            "production_specimens",
            "Specimens that disagree with the others of their batch.",
            when=DATED,
        ),
    params:
        call(tables.part, name="specimens"),


use rule make_table as tabulate_production_conformity with:
    input:
        found=paths.REVIEW,
    output:
        analysis.table(
            "production_conformity",
            "Each class against the acceptance rules.",
            when=DATED,
        ),
    params:
        call(tables.part, name="conformity"),


use rule make_table as tabulate_production_mixes with:
    input:
        found=paths.REVIEW,
    output:
        analysis.table(
            "production_mixes",
            "Each mix's level, the mean that it needs, and its change of cement.",
            when=DATED,
        ),
    params:
        call(tables.part, name="mixes"),


use rule make_table as tabulate_production_findings with:
    input:
        found=paths.REVIEW,
    output:
        analysis.table(
            "production_findings",
            "The answers and notes of the page on production.",
            when=DATED,
        ),
    params:
        call(tables.findings),


use rule draw_figure as plot_production with:
    input:
        found=paths.REVIEW,
    output:
        analysis.figure(
            "production",
            "Each batch's strength against its mix's usual one, by the date of casting.",
            when=DATED,
        ),
    params:
        draw(figures.production),
