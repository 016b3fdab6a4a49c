from betonflow.analyses.baselines.tables import chosen_settings
from betonflow.analyses.validation import figures, plausibility, tables, updating
from betonflow.evaluation.held_out import held_out

analysis = Analysis("validation")


use rule make_table as tabulate_validation with:
    input:
        data=paths.DATA,
        fits=fits(Plan.validated, Plan.folds),
    output:
        analysis.table(
            "validation",
            "Scores of the pooled held-out predictions under each protocol. The RMSE's 95% "
            "interval resamples whole batches, mixes or sources. Coverage and width are of {level} "
            "prediction intervals, calibrated inside each training fold.",
        ),
    params:
        call(tables.pooled_scores, level=Plan.level, seed=Plan.seed),


use rule draw_figure as plot_protocols with:
    input:
        table=paths.table("validation"),
    output:
        analysis.figure(
            "protocols",
            "RMSE under each protocol, with 95% intervals from resampling whole batches, mixes "
            "or sources.",
        ),
    params:
        draw(figures.protocols),


use rule make_table as tabulate_validation_pairs with:
    input:
        data=paths.DATA,
        fits=fits(Plan.validated, Plan.folds),
    output:
        analysis.table(
            "validation_pairs",
            "RMSE of one model minus another's on the same folds, with a 95% interval from "
            "resampling whole batches, mixes or sources. The verdict and p are for one pair; "
            "Holm's p allows for their number.",
        ),
    params:
        call(tables.paired_differences, level=Plan.level, seed=Plan.seed),


use rule make_table as tabulate_validation_folds with:
    input:
        fits=fits(Plan.validated, Plan.folds),
    output:
        analysis.table("validation_folds", "Scores on each validation fold."),
    params:
        call(tables.fold_scores),


use rule collect_values as collect_held_out with:
    input:
        data=paths.DATA,
        fits=fits(Plan.saved, Plan.folds),
    output:
        analysis.values("held_out"),
    params:
        call(held_out, level=Plan.level),


use rule make_table as tabulate_coverage with:
    input:
        rows=paths.values("held_out"),
    output:
        analysis.table(
            "coverage",
            "Coverage and mean width of the {level} intervals, by third of the predictions.",
        ),
    params:
        call(tables.coverage_by_third),


use rule draw_figure as plot_intervals with:
    input:
        rows=paths.values("held_out"),
    output:
        analysis.figure(
            "intervals",
            "Held-out measurements against predictions, and whether the {level} interval held "
            "them.",
        ),
    params:
        draw(figures.intervals),


use rule draw_figure as plot_chances with:
    input:
        rows=paths.values("held_out"),
    output:
        analysis.figure(
            "chances",
            "The stated chance that a held-out test falls below a value, against how often it did.",
        ),
    params:
        draw(figures.calibration_plot),


use rule make_table as tabulate_applicability with:
    input:
        data=paths.DATA,
        rows=paths.values("held_out"),
    output:
        analysis.table(
            "applicability", "Errors of held-out rows by the warning that they would have had."
        ),
    params:
        call(tables.applicability),


use rule make_table as tabulate_plausibility with:
    input:
        data=paths.DATA,
        fits=fits(Plan.validated, Plan.new_mixes),
        curves=curves(Plan.validated, Plan.new_mixes),
    output:
        analysis.table(
            "plausibility",
            "Mixes (a seeded sample, if there are thousands) predicted by the fold that held them "
            "out: the share that lose more than the threshold as they age, that gain half as much "
            "somewhere within 15% of their water, and that lose half as much with 15% more cement.",
            when=lambda plan: plan.validates_new_mixes,
        ),
    params:
        call(plausibility.plausibility),


use rule make_table as tabulate_guarantees with:
    input:
        fits=fits(["blend"], Plan.all_rows),
    output:
        analysis.table(
            "guarantees",
            "What the saved blend's predictions do by construction, with all else held.",
            when=lambda plan: "blend" in plan.saved
            and (plan.study.age or "abrams" in plan.validated),
        ),
    params:
        call(plausibility.monotonicity),


use rule make_table as tabulate_efficiency with:
    input:
        fits=fits(["abrams"], Plan.all_rows),
    output:
        analysis.table(
            "efficiency",
            "The law's efficiency factors, fitted on all rows: the kilograms of cement that one "
            "of each binder stands for, where cement is half of the binder. Priors draw them to "
            "usual values where the tests say little.",
            when=lambda plan: "abrams" in plan.validated and plan.has_additions,
        ),
    params:
        call(plausibility.efficiency),


use rule collect_values as collect_age_curves with:
    input:
        data=paths.DATA,
        fits=fits(Plan.curve_models, Plan.new_mixes),
        curves=curves(Plan.curve_models, Plan.new_mixes),
    output:
        analysis.values("age_curves"),
    params:
        call(plausibility.example_curves, level=Plan.level),


use rule draw_figure as plot_age_curves with:
    input:
        curves=paths.values("age_curves"),
    output:
        analysis.figure(
            "age_curves",
            "Predictions against age for the mixes tested most, each from models that never saw "
            "it. A band is the {level} interval.",
            when=lambda plan: plan.study.age and plan.validates_new_mixes,
        ),
    params:
        draw(figures.age_curves),


use rule make_table as tabulate_updating with:
    input:
        data=paths.DATA,
        fits=fits(["blend"], Plan.strictest_folds),
        blends=estimators(["blend"], Plan.strictest_folds),
    output:
        analysis.table(
            "updating",
            "The blend's error on held-out tests, once it is given one early result of the same "
            "mix, or the first mixes of the same held-out source.",
            when=lambda plan: (
                "blend" in plan.validated
                and plan.validates_new_mixes
                and (plan.study.age or plan.study.source)
            ),
        ),
    params:
        call(updating.updating, level=Plan.level),


use rule make_table as tabulate_external with:
    input:
        models=files(lambda plan: list(map(paths.saved_model, plan.saved))),
        file=files(Plan.external),
    output:
        analysis.table(
            "external",
            "The saved models on the further tests. Bias is predicted minus measured.",
            when=lambda plan: plan.study.external,
        ),
    params:
        call(tables.external, layout=lambda plan: plan.study.external),


use rule make_table as tabulate_own_settings with:
    input:
        fits=fits(lambda plan: plan.study.own, Plan.all_rows),
    output:
        analysis.table(
            "own_settings",
            "The study's own models and formulas on all rows: the parameters that a search chose, "
            "and the constants fitted. Each validation fold finds its own.",
            when=lambda plan: plan.study.own,
        ),
    params:
        call(chosen_settings),
