from betonflow.analyses import holdouts
from betonflow.analyses.baselines import tables
from betonflow.data.folds import INNER_FOLDS
from betonflow.models.catalog import ABLATION
from betonflow.plots import predictions, scores

analysis = Analysis("baselines")
COMPARED = "The baselines and the fusion: test scores on a random {plan.main_holdout.shares} split."


use rule make_table as tabulate_baselines with:
    input:
        fits=fits(Plan.compared, Plan.main_holdout),
    output:
        analysis.table("baselines", COMPARED),
    params:
        call(holdouts.holdout_scores, columns=["model"]),


use rule draw_figure as plot_baselines with:
    input:
        table=paths.table("baselines"),
    output:
        analysis.figure("baselines", COMPARED),
    params:
        draw(scores.by_model),


use rule make_table as tabulate_baseline_settings with:
    input:
        fits=fits(
            lambda plan: [name for name in plan.compared if name not in ABLATION],
            Plan.main_holdout,
        ),
    output:
        analysis.table(
            "baseline_settings",
            f"The settings that {INNER_FOLDS} folds of the training rows chose, for standardised "
            "data; and those of any models and formulas of the study's own.",
        ),
    params:
        call(tables.chosen_settings),


use rule collect_values as collect_baseline_predictions with:
    input:
        fits=fits(Plan.compared, Plan.main_holdout),
    output:
        analysis.values("baseline_predictions"),
    params:
        call(holdouts.predictions, parts=["test"]),


use rule draw_figure as plot_baseline_predictions with:
    input:
        predictions=paths.values("baseline_predictions"),
        scores=paths.table("baselines"),
    output:
        analysis.figure(
            "baseline_predictions",
            f"Predicted against measured on the test rows, {predictions.GUIDES}.",
        ),
    params:
        draw(predictions.against_measured, part="test"),


use rule make_table as tabulate_baseline_seeds with:
    input:
        fits=fits(Plan.compared, Plan.seed_splits),
    output:
        analysis.table(
            "baseline_seeds", "The baselines and the fusion at every seed.", default=False
        ),
    params:
        call(holdouts.holdout_scores, columns=["model", "seed"]),
