from betonflow.analyses import holdouts
from betonflow.analyses.split_sweep import figures

analysis = Analysis("split_sweep")
SWEEP = "Residual fusion's test scores by training share, at seed {plan.seed}."


use rule make_table as tabulate_split_sweep with:
    input:
        fits=fits(["fusion"], Plan.sweep_splits),
    output:
        analysis.table("split_sweep", SWEEP),
    params:
        call(holdouts.holdout_scores, columns=["train_fraction", "train_r2"]),


use rule draw_figure as plot_split_sweep with:
    input:
        table=paths.table("split_sweep"),
    output:
        analysis.figure("split_sweep", SWEEP),
    params:
        draw(figures.sweep),
