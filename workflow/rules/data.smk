from betonflow.analyses.data import figures, flow_chart, tables
from betonflow.data.ingest import ingest
from betonflow.data.splits import fold_table
from betonflow.data.synthetic import generate

analysis = Analysis("data")
CORRELATION = "Pearson correlation between the numeric variables."


use rule job as generate_rows with:
    output:
        paths.SYNTHETIC_ROWS,
    log:
        paths.log("generate_rows"),
    localrule: True
    params:
        call(generate, formula=Plan.generator, target=lambda plan: plan.study.target.column),


# Only the digest of the outcome is tracked, so that a new label or unit refits nothing.
use rule job as ingest_data with:
    input:
        file=files(lambda plan: plan.file or paths.SYNTHETIC_ROWS),
    output:
        data=paths.DATA,
        record=paths.INGEST_RECORD,
    log:
        paths.log("ingest_data"),
    localrule: True
    params:
        call(ingest),
        digest=lambda wildcards: from_plan(lambda plan: plan.data.digest, wildcards),
        untracked=lambda wildcards, input: {"settings": from_plan(Plan.reading, wildcards)},


# Every model meets the same held-out rows.
use rule job as split_rows with:
    input:
        data=paths.DATA,
    output:
        paths.folds("{scheme}"),
    log:
        paths.log("split_rows/{scheme}"),
    priority: 50
    localrule: True
    params:
        call(fold_table, split=SPLIT, folds=Plan.folds_in),


use rule make_table as tabulate_overview with:
    input:
        data=paths.DATA,
        ingest_record=paths.INGEST_RECORD,
    output:
        analysis.table(
            "overview",
            "The size of the data. Mixes and sources are what validation holds out whole.",
        ),
    params:
        call(tables.overview, train_fraction=lambda plan: plan.study.train_fraction),


use rule make_table as tabulate_dataset with:
    input:
        data=paths.DATA,
    output:
        analysis.table(
            "dataset",
            lambda plan: "Statistics of the inputs and the target."
            + " A category is described by its codes, which have no order." * plan.has_levels,
        ),
    params:
        call(tables.statistics, units=lambda plan: [item.unit for item in plan.legend.variables]),


use rule make_table as tabulate_levels with:
    input:
        data=paths.DATA,
    output:
        analysis.table(
            "levels",
            "The levels of each category, and the mean of the target at each.",
            when=lambda plan: plan.has_levels,
        ),
    params:
        call(tables.levels),


use rule make_table as tabulate_correlation with:
    input:
        data=paths.DATA,
    output:
        analysis.table("correlation", CORRELATION),
    params:
        call(tables.correlation),


use rule draw_figure as plot_correlation with:
    input:
        table=paths.table("correlation"),
    output:
        analysis.figure("correlation", CORRELATION),
    params:
        draw(figures.correlation),


use rule collect_values as collect_sample with:
    input:
        data=paths.DATA,
    output:
        analysis.values("sample"),
    params:
        call(tables.sample, seed=Plan.seed),


use rule draw_figure as plot_pair_plot with:
    input:
        sample=paths.values("sample"),
    output:
        analysis.figure(
            "pair_plot", "Each variable against each other, with its distribution on the diagonal."
        ),
    params:
        draw(figures.pair_plot),


use rule draw_figure as plot_parallel_coordinates with:
    input:
        sample=paths.values("sample"),
    output:
        analysis.figure(
            "parallel_coordinates",
            "Parallel coordinates: one line for each test, coloured by the target.",
        ),
    params:
        draw(figures.parallel_coordinates),


use rule draw_figure as plot_rule_graph with:
    output:
        analysis.figure(
            "rule_graph", "The method, from the table of tests to the reports and the predictor."
        ),
    params:
        draw(flow_chart.flow_chart, analyses=lambda plan: plan.study.analyses),


use rule make_table as tabulate_data_match with:
    input:
        dataset=paths.table("dataset"),
        overview=paths.table("overview"),
    output:
        analysis.table(
            "data_match",
            "The data beside the statistics that the paper gives for its own.",
            when=PAPER,
        ),
    params:
        call(tables.data_match, paper=PAPER),
