from betonflow.analyses.explain import effect_figures, shap_figures, tables
from betonflow.explain.ice import effects_on_split
from betonflow.explain.shap_values import shap_on_split

analysis = Analysis("explain")


use rule job as compute_shap with:
    input:
        data=paths.DATA,
        folds=files(lambda plan, model: paths.folds(plan.explained_on(model).scheme)),
        estimator=files(lambda plan, model: paths.estimator(model, plan.explained_on(model))),
    output:
        analysis.declare(paths.explanation("{model}", "shap")),
    log:
        paths.log_and_benchmark("compute_shap/{model}"),
    priority: 30
    resources:
        mem_mb=memory,
        runtime=minutes(45),
    params:
        call(
            shap_on_split,
            split=Plan.explained_on,
            rows=lambda plan, model: plan.shap_size(model).rows,
            background=lambda plan, model: plan.shap_size(model).background,
        ),


use rule job as compute_ice with:
    input:
        data=paths.DATA,
        folds=files(lambda plan, model: paths.folds(plan.explained_on(model).scheme)),
        estimator=files(lambda plan, model: paths.estimator(model, plan.explained_on(model))),
    output:
        ice=analysis.declare(paths.explanation("{model}", "ice")),
        interactions=analysis.declare(paths.explanation("{model}", "interactions")),
        pair=analysis.declare(paths.explanation("{model}", "pair")),
    log:
        paths.log_and_benchmark("compute_ice/{model}"),
    priority: 30
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call(effects_on_split, split=Plan.explained_on),


use rule make_table as tabulate_shap_importance with:
    input:
        values=files(lambda plan: [paths.explanation(model, "shap") for model in plan.explained]),
    output:
        analysis.table("shap_importance", "Mean absolute and mean signed SHAP value of each input."),
    params:
        call(tables.shap_importance, models=Plan.explained),


use rule make_table as tabulate_shap_settings with:
    input:
        values=files(lambda plan: [paths.explanation(model, "shap") for model in plan.explained]),
    output:
        analysis.table(
            "shap_settings",
            "Rows explained, training rows in the background, and their mean prediction.",
        ),
    params:
        call(tables.shap_settings, models=Plan.explained),


use rule draw_model_figure as plot_shap_bars with:
    input:
        shap=paths.explanation("{model}", "shap"),
    output:
        analysis.figure("shap_bars_{model}", "{label}: mean absolute SHAP value of each input."),
    params:
        draw(shap_figures.bars, model=MODEL),


use rule draw_model_figure as plot_shap_beeswarm with:
    input:
        shap=paths.explanation("{model}", "shap"),
    output:
        analysis.figure("shap_beeswarm_{model}", "{label}: every explained specimen's SHAP values."),
    params:
        draw(shap_figures.beeswarm, model=MODEL),


use rule draw_model_figure as plot_shap_waterfall with:
    input:
        shap=paths.explanation("{model}", "shap"),
    output:
        analysis.figure(
            "shap_waterfall_{model}",
            "{label}: from the background's mean to one specimen's prediction.",
        ),
    params:
        draw(shap_figures.waterfall, model=MODEL),


use rule draw_model_figure as plot_shap_decision with:
    input:
        shap=paths.explanation("{model}", "shap"),
    output:
        analysis.figure(
            "shap_decision_{model}",
            "{label}: each specimen's path from the background's mean to its prediction.",
        ),
    params:
        draw(shap_figures.decision, model=MODEL),


use rule draw_model_figure as plot_shap_dependence with:
    input:
        shap=paths.explanation("{model}", "shap"),
        interactions=paths.explanation("{model}", "interactions"),
    output:
        analysis.figure(
            "shap_dependence_{model}",
            "{label}: SHAP value against each input, coloured by the input that it interacts "
            "with most.",
        ),
    params:
        draw(effect_figures.dependence, model=MODEL),


use rule draw_model_figure as plot_ice with:
    input:
        ice=paths.explanation("{model}", "ice"),
    output:
        analysis.figure(
            "ice_{model}",
            "{label}: individual conditional expectation (ICE) curves of training rows, and "
            "their mean.",
        ),
    params:
        draw(effect_figures.ice, model=MODEL),


use rule draw_model_figure as plot_pair with:
    input:
        pair=paths.explanation("{model}", "pair"),
    output:
        analysis.figure(
            "pair_{model}",
            "{label}: partial dependence on the two inputs that interact most.",
            when=lambda plan: len(plan.study.inputs) > 1,
        ),
    params:
        draw(effect_figures.pair, model=MODEL),
