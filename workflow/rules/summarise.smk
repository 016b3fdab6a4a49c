table_job = partial(jobs.summarise, folder="tables")
values_job = partial(jobs.summarise, folder="values")


rule make_table:
    """A table for a manuscript. betonflow.pipeline.analyses lists them all."""
    input:
        unpack(flow.inputs(table_job)),
    output:
        table=report(
            "results/{study}/{preset}/tables/{name}.csv",
            caption="../report/caption.rst",
            category=flow.category,
            subcategory=flow.section("tables/{name}.csv"),
            labels={"name": "{name}", "kind": "table"},
        ),
    log:
        "results/{study}/{preset}/logs/make_table/{name}.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(3),
    params:
        settings=flow.settings(table_job),
        code=flow.code(table_job, "make_table.py"),
        caption=flow.caption("tables/{name}.csv"),
    script:
        "../scripts/make_table.py"


rule collect_values:
    """The numbers behind a figure or another table."""
    input:
        unpack(flow.inputs(values_job)),
    output:
        table="results/{study}/{preset}/values/{name}.csv",
    log:
        "results/{study}/{preset}/logs/collect_values/{name}.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(3),
    params:
        settings=flow.settings(values_job),
        code=flow.code(values_job, "make_table.py"),
    script:
        "../scripts/make_table.py"


rule list_rules:
    """The edges of the rule graph."""
    input:
        unpack(flow.inputs(jobs.rule_graph)),
    output:
        edges="results/{study}/{preset}/workflow/rule_graph.csv",
    log:
        "results/{study}/{preset}/logs/list_rules.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(3),
    params:
        settings=flow.settings(jobs.rule_graph),
        code=flow.code(jobs.rule_graph, "list_rules.py"),
    script:
        "../scripts/list_rules.py"


rule draw_figure:
    """A figure, from tables alone."""
    input:
        unpack(flow.inputs(jobs.plot)),
    output:
        png=report(
            "results/{study}/{preset}/figures/{name}.png",
            caption="../report/caption.rst",
            category=flow.category,
            subcategory=flow.section("figures/{name}.png"),
            labels={"name": "{name}", "kind": "figure"},
        ),
        pdf="results/{study}/{preset}/figures/{name}.pdf",
    log:
        "results/{study}/{preset}/logs/draw_figure/{name}.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(2),
    params:
        settings=flow.settings(jobs.plot),
        code=flow.code(jobs.plot, "draw_figure.py"),
        caption=flow.caption("figures/{name}.png"),
    script:
        "../scripts/draw_figure.py"
