rule save_model:
    """The predictor: a model fitted on all rows, with its validated error and intervals."""
    input:
        unpack(flow.inputs(jobs.export)),
    output:
        model="results/{study}/{preset}/models/{model}.zip",
    log:
        "results/{study}/{preset}/logs/save_model/{model}.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(3),
    params:
        settings=flow.settings(jobs.export),
        code=flow.code(jobs.export, "save_model.py"),
    script:
        "../scripts/save_model.py"


rule write_workbook:
    """All of a study's tables in one file."""
    input:
        unpack(flow.inputs(jobs.workbook)),
    output:
        workbook="results/{study}/{preset}/tables.xlsx",
    log:
        "results/{study}/{preset}/logs/write_workbook.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(2),
    params:
        settings=flow.settings(jobs.workbook),
        code=flow.code(jobs.workbook, "write_workbook.py"),
    script:
        "../scripts/write_workbook.py"


rule render_report:
    """Run a notebook on the built tables and figures, and render it as one page."""
    input:
        unpack(flow.inputs(jobs.report)),
    output:
        page=report(
            "results/{study}/{preset}/reports/{name}.html",
            caption="../report/page.rst",
            category=flow.category,
            subcategory="Reports",
            labels={"name": "{name}", "kind": "report"},
        ),
        notebook="results/{study}/{preset}/reports/notebooks/{name}.ipynb",
        manifest="results/{study}/{preset}/reports/notebooks/{name}.json",
    log:
        "results/{study}/{preset}/logs/render_report/{name}.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(3),
    params:
        settings=flow.settings(jobs.report),
        code=flow.code(jobs.report, "render_report.py"),
    script:
        "../scripts/render_report.py"
