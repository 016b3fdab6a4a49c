from betonflow.analyses import holdouts
from betonflow.analyses.ablation import figures, tables
from betonflow.models.catalog import ABLATION
from betonflow.plots import scores

analysis = Analysis("ablation")
VARIANTS = (
    "Ablation: test scores on a random {plan.main_holdout.shares} split with seed {plan.seed}."
)


use rule make_table as tabulate_ablation with:
    input:
        fits=fits(ABLATION, Plan.main_holdout),
    output:
        analysis.table("ablation", VARIANTS),
    params:
        call(holdouts.holdout_scores, columns=["model"]),


use rule draw_figure as plot_ablation with:
    input:
        table=paths.table("ablation"),
    output:
        analysis.figure("ablation", VARIANTS),
    params:
        draw(scores.by_model),


use rule collect_values as collect_fusion_predictions with:
    input:
        fits=fits(["fusion"], Plan.main_holdout),
    output:
        analysis.values("fusion_predictions"),
    params:
        call(holdouts.predictions, parts=["test"]),


use rule draw_figure as plot_fusion_test with:
    input:
        predictions=paths.values("fusion_predictions"),
    output:
        analysis.figure(
            "fusion_test",
            "Residual fusion on the test rows of a random {plan.main_holdout.shares} split: "
            "measurements, predictions and errors.",
        ),
    params:
        draw(figures.by_specimen),


use rule make_table as tabulate_ablation_seeds with:
    input:
        fits=fits(ABLATION, Plan.seed_splits),
    output:
        analysis.table("ablation_seeds", "The five variants at every seed."),
    params:
        call(holdouts.holdout_scores, columns=["model", "seed", "train_r2"]),


use rule make_table as tabulate_ablation_pairs with:
    input:
        by_seed=paths.table("ablation_seeds"),
    output:
        analysis.table(
            "ablation_pairs",
            "Test RMSE of one variant minus another's, seed by seed: the mean and its 95% "
            "interval, widened for the rows that the splits share.",
        ),
    params:
        call(tables.seed_pairs, train_fraction=lambda plan: plan.study.train_fraction),


use rule draw_figure as plot_ablation_seeds with:
    input:
        table=paths.table("ablation_seeds"),
    output:
        analysis.figure(
            "ablation_seeds",
            "Test RMSE of the five variants. A line joins the results of one seed.",
        ),
    params:
        draw(figures.paired_by_seed),


use rule make_table as tabulate_de_settings with:
    input:
        run=tunings(["de_lssvm"], Plan.main_holdout),
    output:
        analysis.table(
            "de_settings", "Settings of the differential evolution (DE) and its fitness."
        ),
    params:
        call(tables.evolution_settings),


use rule make_table as tabulate_de_tuning with:
    input:
        runs=tunings(["de_lssvm"], Plan.seed_splits),
    output:
        analysis.table(
            "de_tuning",
            "What the DE chose at each seed. Very different γ and σ² can have nearly the same "
            "fitness.",
        ),
    params:
        call(tables.evolution_results),


use rule collect_values as collect_de_convergence with:
    input:
        runs=tunings(["de_lssvm"], Plan.seed_splits),
    output:
        analysis.values("de_convergence"),
    params:
        call(holdouts.convergence),


use rule draw_figure as plot_de_convergence with:
    input:
        curves=paths.values("de_convergence"),
    output:
        analysis.figure(
            "de_convergence",
            "Convergence of the DE at each seed. The figure says whether the values are exact.",
        ),
    params:
        draw(figures.de_convergence),
