# Every rule that does work is `job`, or one of the templates below, which only add a log's name
# and a group for clusters. A rule names its inputs, its outputs and, as its first parameter, the
# `call` or `draw` of a library function. Each input becomes the argument of the same name, and is
# loaded as that argument's annotation says: see src/betonflow/jobs/inputs.py.
rule job:
    log:
        paths.log("job"),
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes(3),
    run:
        run_job(input, output, params, log)


# The numbers behind a figure, which are not a table of the report.
use rule job as collect_values with:
    log:
        paths.log("collect_values/{name}"),
    group:
        "tables"


use rule job as make_table with:
    log:
        paths.log("make_table/{name}"),
    group:
        "tables"
    params:
        caption=caption,


use rule job as draw_figure with:
    log:
        paths.log("draw_figure/{name}"),
    group:
        "figures"
    params:
        caption=caption,


# A figure for each explained model.
use rule job as draw_model_figure with:
    log:
        paths.log("draw_figure/{name}_{model}"),
    group:
        "figures"
    params:
        caption=caption,
