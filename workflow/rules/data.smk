rule generate_rows:
    """Draw a synthetic study's rows from its formula."""
    input:
        unpack(flow.inputs(jobs.generate)),
    output:
        table="results/{study}/{preset}/data/synthetic.csv",
    log:
        "results/{study}/{preset}/logs/generate_rows.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(2),
    params:
        settings=flow.settings(jobs.generate),
        code=flow.code(jobs.generate, "generate_rows.py"),
    script:
        "../scripts/generate_rows.py"


rule ingest_data:
    """Check the study's file and write its clean table."""
    input:
        unpack(flow.inputs(jobs.ingest)),
    output:
        clean="results/{study}/{preset}/data/clean.csv",
        rows="results/{study}/{preset}/data/rows.csv",
        schema="results/{study}/{preset}/data/schema.json",
        account="results/{study}/{preset}/data/account.json",
    log:
        "results/{study}/{preset}/logs/ingest_data.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(2),
    params:
        settings=flow.settings(jobs.ingest),
        code=flow.code(jobs.ingest, "ingest_data.py"),
        reading=flow.reading,
    script:
        "../scripts/ingest_data.py"


rule split_rows:
    """Store which rows are held out, so that every model meets the same ones."""
    input:
        unpack(flow.inputs(jobs.split)),
    output:
        folds="results/{study}/{preset}/splits/{scheme}.csv",
    log:
        "results/{study}/{preset}/logs/split_rows/{scheme}.log",
    priority: 50
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(2),
    params:
        settings=flow.settings(jobs.split),
        code=flow.code(jobs.split, "split_rows.py"),
    script:
        "../scripts/split_rows.py"
