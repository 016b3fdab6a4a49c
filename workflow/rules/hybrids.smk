from betonflow.analyses import holdouts
from betonflow.analyses.hybrids import figures, searches, tables
from betonflow.data.folds import INNER_FOLDS
from betonflow.models.catalog import HYBRIDS, LEARNERS, MODELS
from betonflow.models.trees.search import FOLDS
from betonflow.plots import predictions

analysis = Analysis("hybrids")
TUNED = [name for name in HYBRIDS if MODELS[name].search]
CURVES, CHOSEN = (
    files(
        lambda plan, k=k: [paths.searches(learner, plan.hybrid_holdout)[k] for learner in LEARNERS]
    )
    for k in (0, 1)
)


use rule make_table as tabulate_hyperparameters with:
    input:
        runs=tunings(TUNED, Plan.hybrid_holdout),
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
        fits=fits(HYBRIDS, Plan.hybrid_holdout),
    output:
        analysis.table(
            "hybrids",
            "Scores on a random {plan.hybrid_holdout.shares} split. "
            f"The {INNER_FOLDS}-fold scores pool folds of the training rows, on which the settings "
            "were also chosen.",
        ),
    params:
        call(tables.part_scores),


use rule make_table as tabulate_hybrid_folds with:
    input:
        fits=fits(HYBRIDS, Plan.hybrid_holdout),
    output:
        analysis.table(
            "hybrid_folds", f"Scores on each of the {INNER_FOLDS} folds of the training rows."
        ),
    params:
        call(tables.fold_scores),


use rule collect_values as collect_hybrid_predictions with:
    input:
        fits=fits(HYBRIDS, Plan.hybrid_holdout),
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
        fits=fits(HYBRIDS, Plan.hybrid_holdout),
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
        fits=fits(HYBRIDS, Plan.hybrid_holdout),
        runs=tunings(TUNED, Plan.hybrid_holdout),
    output:
        analysis.table(
            "cost",
            "CPU time of the fits that each search asked for, and its final fit, beside the test "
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
        curves=CURVES,
        chosen=CHOSEN,
    output:
        analysis.table(
            "searches",
            f"Each search's best {FOLDS}-fold RMSE, what random search had reached after as many "
            "distinct fits, and the test RMSE of the model chosen. GO and NG try many tree "
            "counts on one fit; random search tries about one.",
        ),
    params:
        call(searches.by_seed),


use rule make_table as tabulate_search_summary with:
    input:
        searches=paths.table("searches"),
    output:
        analysis.table(
            "search_summary",
            "Means over the searches' seeds. The gap is to the best of the whole grid, where that "
            "was scored. A search's time is that of the fits that it asked for.",
        ),
    params:
        call(searches.summary),


use rule make_table as tabulate_search_pairs with:
    input:
        searches=paths.table("searches"),
        chosen=CHOSEN,
    output:
        analysis.table(
            "search_pairs",
            "NG's RMSE minus a rival's, with a 95% interval: in the search, over its seeds; and on "
            "the test rows, over both the seeds and those rows.",
        ),
    params:
        call(searches.pairs, seed=Plan.seed),


use rule collect_values as collect_search_gaps with:
    input:
        curves=CURVES,
    output:
        analysis.values("search_gaps"),
    params:
        call(searches.gaps),


use rule draw_figure as plot_search_gaps with:
    input:
        values=paths.values("search_gaps"),
    output:
        analysis.figure(
            "search_gaps",
            "Each search's distance from the best of the whole grid, against the fits made.",
            when=lambda plan: plan.grid_parts("catboost", plan.hybrid_holdout),
        ),
    params:
        draw(figures.gaps),


use rule collect_values as collect_search_convergence with:
    input:
        runs=tunings(TUNED, Plan.hybrid_holdout),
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
            "made, for the first seed.",
        ),
    params:
        draw(figures.search_convergence),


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
