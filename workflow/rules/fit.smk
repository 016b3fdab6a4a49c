# Long jobs have priority, so that no core waits for one at the end of a run.
rule tune_model:
    """Search for a model's settings inside one split's training rows."""
    input:
        unpack(flow.inputs(jobs.tune)),
    output:
        tuning="results/{study}/{preset}/fits/{scheme}/{index}/{tuner}.tuning.json",
    log:
        "results/{study}/{preset}/logs/tune_model/{scheme}/{index}/{tuner}.log",
    benchmark:
        "results/{study}/{preset}/benchmarks/tune_model/{scheme}/{index}/{tuner}.tsv"
    priority: 40
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(45),
    params:
        settings=flow.settings(jobs.tune),
        code=flow.code(jobs.tune, "tune_model.py"),
    script:
        "../scripts/tune_model.py"


rule fit_model:
    """Fit one model on a holdout's training rows, or on all rows, and keep the estimator."""
    input:
        unpack(flow.inputs(jobs.fit)),
    output:
        predictions="results/{study}/{preset}/fits/{scheme}/{index}/{model}.csv",
        about="results/{study}/{preset}/fits/{scheme}/{index}/{model}.json",
        estimator="results/{study}/{preset}/cache/{scheme}/{index}/{model}.pickle",
    log:
        "results/{study}/{preset}/logs/fit_model/{scheme}/{index}/{model}.log",
    benchmark:
        "results/{study}/{preset}/benchmarks/fit_model/{scheme}/{index}/{model}.tsv"
    wildcard_constraints:
        scheme=HOLDOUT,
    priority: 20
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(5),
    params:
        settings=flow.settings(jobs.fit),
        code=flow.code(jobs.fit, "fit_model.py"),
    script:
        "../scripts/fit_model.py"


rule fit_fold:
    """Fit one model on a validation fold, and follow the held-out mixes as they age."""
    input:
        unpack(flow.inputs(jobs.fit)),
    output:
        predictions="results/{study}/{preset}/fits/{scheme}/{index}/{model}.csv",
        about="results/{study}/{preset}/fits/{scheme}/{index}/{model}.json",
        curves="results/{study}/{preset}/fits/{scheme}/{index}/{model}.curves.csv",
    log:
        "results/{study}/{preset}/logs/fit_fold/{scheme}/{index}/{model}.log",
    benchmark:
        "results/{study}/{preset}/benchmarks/fit_fold/{scheme}/{index}/{model}.tsv"
    wildcard_constraints:
        scheme=FOLD,
    priority: 10
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(5),
    params:
        settings=flow.settings(jobs.fit),
        code=flow.code(jobs.fit, "fit_model.py"),
    script:
        "../scripts/fit_model.py"
