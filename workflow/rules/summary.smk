from betonflow.analyses.summary import tables

analysis = Analysis("summary")


use rule make_table as tabulate_headline with:
    input:
        data=paths.DATA,
        fits=fits(Plan.saved, Plan.folds),
    output:
        analysis.table(
            "headline",
            "The saved models: their error under the strictest protocol, and their intervals.",
        ),
    params:
        call(tables.headline, level=Plan.level, legend=Plan.legend),
