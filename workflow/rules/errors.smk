# What reviewers ask for: the held-out errors from every side, under the strictest protocol.

from betonflow.analyses.errors import figures, tables

analysis = Analysis("errors")
FIRST = lambda plan: plan.saved[0]
WITH_SOURCES = lambda plan: plan.study.source


use rule collect_values as collect_strict_predictions with:
    input:
        fits=fits(Plan.validated, Plan.strictest_folds),
    output:
        analysis.values("strict_predictions"),
    params:
        call(tables.predictions),


use rule draw_figure as plot_validation_predictions with:
    input:
        rows=paths.values("strict_predictions"),
    output:
        analysis.figure(
            "validation_predictions",
            "Predicted against measured for every validated model, on one draw of the folds.",
        ),
    params:
        draw(figures.held_out),


use rule make_table as tabulate_taylor with:
    input:
        rows=paths.values("strict_predictions"),
    output:
        analysis.table(
            "taylor",
            "The held-out predictions' SD and centred RMSE, over the measurements' SD, and their "
            "correlation with the measurements.",
        ),
    params:
        call(tables.taylor_statistics),


use rule draw_figure as plot_taylor with:
    input:
        table=paths.table("taylor"),
    output:
        analysis.figure(
            "taylor", "Taylor diagram of the held-out predictions. Nearer the star is better."
        ),
    params:
        draw(figures.taylor),


use rule make_table as tabulate_learning_curve with:
    input:
        data=paths.DATA,
        fits=fits(lambda plan: plan.saved[:1], Plan.new_mixes),
        subset_fits=subset_fits(lambda plan: plan.saved[:1], Plan.new_mixes),
    output:
        analysis.table(
            "learning_curve",
            "RMSE on new mixes against the number of whole mixes in training, with its range over "
            "the folds.",
            when=lambda plan: plan.validates_new_mixes,
        ),
    params:
        call(tables.learning_curve),


use rule draw_figure as plot_learning_curve with:
    input:
        table=paths.table("learning_curve"),
    output:
        analysis.figure(
            "learning_curve",
            "RMSE on new mixes against the mixes in training.",
            when=lambda plan: plan.validates_new_mixes,
        ),
    params:
        draw(figures.learning_curve),


use rule collect_values as collect_residuals with:
    input:
        data=paths.DATA,
        rows=paths.values("strict_predictions"),
    output:
        analysis.values("residuals"),
    params:
        call(tables.by_input, model=FIRST),


use rule draw_figure as plot_residuals_by_input with:
    input:
        values=paths.values("residuals"),
    output:
        analysis.figure(
            "residuals_by_input",
            "The first saved model's errors against each input, under the strictest protocol.",
        ),
    params:
        draw(figures.by_input, model=FIRST),


use rule make_table as tabulate_residuals_by_source with:
    input:
        data=paths.DATA,
        rows=paths.values("strict_predictions"),
    output:
        analysis.table(
            "residuals_by_source",
            "Held-out errors by source. Bias is predicted minus measured.",
            when=WITH_SOURCES,
        ),
    params:
        call(tables.by_source, model=FIRST),


use rule draw_figure as plot_residuals_by_source with:
    input:
        table=paths.table("residuals_by_source"),
    output:
        analysis.figure("residuals_by_source", "Those errors by source.", when=WITH_SOURCES),
    params:
        draw(figures.by_source, model=FIRST),


use rule make_table as tabulate_worst_rows with:
    input:
        data=paths.DATA,
        rows=paths.values("strict_predictions"),
    output:
        analysis.table(
            "worst_rows",
            "The largest held-out errors, by their row in the study's file. Look for typing errors "
            "there, but do not drop a row for being hard to predict.",
        ),
    params:
        call(tables.worst_rows, model=FIRST),
