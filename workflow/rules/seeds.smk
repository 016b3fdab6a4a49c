from betonflow.analyses import holdouts
from betonflow.analyses.seeds import figures, tables

analysis = Analysis("seeds")
BY_SEED = "Residual fusion's test scores on a random {plan.main_holdout.shares} split, by seed."


use rule make_table as tabulate_seeds with:
    input:
        fits=fits(["fusion"], Plan.seed_splits),
    output:
        analysis.table("seeds", BY_SEED),
    params:
        call(holdouts.holdout_scores, columns=["seed"]),


use rule make_table as tabulate_seeds_summary with:
    input:
        seeds=paths.table("seeds"),
    output:
        analysis.table(
            "seeds_summary", "Mean and standard deviation of those scores over the seeds."
        ),
    params:
        call(tables.seeds_summary),


use rule draw_figure as plot_seeds with:
    input:
        table=paths.table("seeds"),
    output:
        analysis.figure("seeds", BY_SEED),
    params:
        draw(figures.by_seed),
