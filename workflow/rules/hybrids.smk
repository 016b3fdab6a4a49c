from betonflow.analyses import holdouts
from betonflow.analyses.hybrids import figures, tables
from betonflow.data.folds import INNER_FOLDS
from betonflow.models.catalog import HYBRIDS
from betonflow.models.trees.search import FOLDS
from betonflow.plots import predictions

analysis = Analysis("hybrids")
TUNED = [name for name in HYBRIDS if MODELS[name].search]


use rule make_table as tabulate_hyperparameters with:
    input:
        runs=tunings(TUNED, Plan.hybrid),
    output:
        analysis.table(
            "hyperparameters",
            "The ranges searched by the grasshopper (GO), goshawk (NG) and random searches, and "
            "the values chosen.",
        ),
    params:
        call(tables.hyperparameters),


use rule make_table as tabulate_hybrids with:
    input:
        fits=fits(HYBRIDS, Plan.hybrid),
    output:
        analysis.table(
            "hybrids",
            "Scores on a random {plan.hybrid.shares} split. "
            f"The {INNER_FOLDS}-fold scores pool folds of the training rows, on which the settings "
            "were also chosen.",
        ),
    params:
        call(tables.part_scores),


use rule make_table as tabulate_hybrid_folds with:
    input:
        fits=fits(HYBRIDS, Plan.hybrid),
    output:
        analysis.table(
            "hybrid_folds", f"Scores on each of the {INNER_FOLDS} folds of the training rows."
        ),
    params:
        call(tables.fold_scores),


use rule collect_values as collect_hybrid_predictions with:
    input:
        fits=fits(HYBRIDS, Plan.hybrid),
    output:
        analysis.values("hybrid_predictions"),
    params:
        call(holdouts.predictions, parts=["train", "test"]),


use rule draw_figure as plot_hybrids_train with:
    input:
        predictions=paths.values("hybrid_predictions"),
        scores=paths.table("hybrids"),
    output:
        analysis.figure(
            "hybrids_train",
            f"Predicted against measured on the training rows, {predictions.GUIDES}.",
        ),
    params:
        draw(predictions.against_measured, part="train"),


use rule draw_figure as plot_hybrids_test with:
    input:
        predictions=paths.values("hybrid_predictions"),
        scores=paths.table("hybrids"),
    output:
        analysis.figure(
            "hybrids_test", f"Predicted against measured on the test rows, {predictions.GUIDES}."
        ),
    params:
        draw(predictions.against_measured, part="test"),


use rule collect_values as collect_rec with:
    input:
        fits=fits(HYBRIDS, Plan.hybrid),
    output:
        analysis.values("rec"),
    params:
        call(tables.rec_curves),


use rule draw_figure as plot_rec with:
    input:
        curves=paths.values("rec"),
        scores=paths.table("hybrids"),
    output:
        analysis.figure(
            "rec",
            "Regression error characteristic (REC) curves. The area under each (AUC) is taken up "
            "to one standard deviation of the target, where the axis ends.",
        ),
    params:
        draw(figures.rec),


use rule make_table as tabulate_cost with:
    input:
        fits=fits(HYBRIDS, Plan.hybrid),
        runs=tunings(TUNED, Plan.hybrid),
    output:
        analysis.table(
            "cost",
            "CPU time of each search, from an empty cache, and its final fit, beside the test "
            f"scores. One fit covers {FOLDS} folds and every tree count.",
        ),
    params:
        call(tables.cost),


use rule draw_figure as plot_cost with:
    input:
        table=paths.table("cost"),
    output:
        analysis.figure("cost", "Measured CPU time against accuracy on the test rows."),
    params:
        draw(figures.cost),


use rule make_table as tabulate_searches with:
    input:
        fits=fits(TUNED, Plan.searched),
        runs=tunings(TUNED, Plan.searched),
    output:
        analysis.table(
            "searches",
            f"Each search's best {FOLDS}-fold RMSE, what random search had reached after as many "
            "distinct fits, and the test RMSE of the model chosen. GO and NG try many tree "
            "counts on one fit; random search tries about one.",
        ),
    params:
        call(tables.searches),


use rule collect_values as collect_search_convergence with:
    input:
        runs=tunings(TUNED, Plan.searched),
    output:
        analysis.values("search_convergence"),
    params:
        call(holdouts.convergence),


use rule draw_figure as plot_search_convergence with:
    input:
        curves=paths.values("search_convergence"),
    output:
        analysis.figure(
            "search_convergence",
            f"The best {FOLDS}-fold RMSE so far, against evaluations asked for and distinct fits "
            "made.",
        ),
    params:
        draw(figures.swarms),


use rule make_table as tabulate_earlier_studies with:
    input:
        hybrids=paths.table("hybrids"),
        data_match=paths.table("data_match"),
    output:
        analysis.table(
            "earlier_studies",
            "Earlier results on the paper's data, each on its own test rows, and this run's.",
            when=lambda plan: plan.paper and plan.paper.earlier_studies,
        ),
    params:
        call(tables.earlier_studies, paper=PAPER, model="catboost_ng"),
