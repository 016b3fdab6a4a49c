rule compute_shap:
    """SHAP values of test rows against a training background."""
    input:
        unpack(flow.inputs(jobs.shap)),
    output:
        values="results/{study}/{preset}/explanations/{model}/shap.csv",
    log:
        "results/{study}/{preset}/logs/compute_shap/{model}.log",
    benchmark:
        "results/{study}/{preset}/benchmarks/compute_shap/{model}.tsv"
    priority: 30
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(45),
    params:
        settings=flow.settings(jobs.shap),
        code=flow.code(jobs.shap, "compute_shap.py"),
    script:
        "../scripts/compute_shap.py"


rule compute_ice:
    """ICE curves, interaction strengths and the strongest pair's partial dependence."""
    input:
        unpack(flow.inputs(jobs.ice)),
    output:
        ice="results/{study}/{preset}/explanations/{model}/ice.csv",
        interactions="results/{study}/{preset}/explanations/{model}/interactions.csv",
        pair="results/{study}/{preset}/explanations/{model}/pair.csv",
    log:
        "results/{study}/{preset}/logs/compute_ice/{model}.log",
    benchmark:
        "results/{study}/{preset}/benchmarks/compute_ice/{model}.tsv"
    priority: 30
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(5),
    params:
        settings=flow.settings(jobs.ice),
        code=flow.code(jobs.ice, "compute_ice.py"),
    script:
        "../scripts/compute_ice.py"
