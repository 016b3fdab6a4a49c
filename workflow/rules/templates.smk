# What every rule inherits. A rule adds its inputs, its output and, as its one parameter, the
# `call` or `draw` of a library function whose arguments have the names of those inputs.


rule job:
    log:
        paths.log("job"),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(3),
    run:
        run_job(input, output, params, log, conda_env)


use rule job as collect_values with:
    log:
        paths.log("collect_values/{name}"),
    group:
        "tables"


use rule collect_values as make_table with:
    log:
        paths.log("make_table/{name}"),
    params:
        caption=caption,


use rule make_table as draw_figure with:
    log:
        paths.log("draw_figure/{name}"),
    group:
        "figures"


use rule draw_figure as draw_model_figure with:
    log:
        paths.log("draw_figure/{name}_{model}"),
