# A fit is one model on one split. Analyses only select fits, so nothing is computed twice.
# Long jobs have priority, so that no core waits for one at the end of a run.

from betonflow.evaluation.training import fit_on_split, tune_on_split


# A search for a model's settings, inside one split's training rows.
use rule job as tune_model with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
        matched=tunings(Plan.matched_tuner, SPLIT),
    output:
        paths.tuning("{tuner}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("tune_model/{scheme}/{index}/{tuner}"),
    priority: 40
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(45),
    params:
        call(tune_on_split, split=SPLIT, recipe=Plan.tuner_recipe),


# On a holdout's training rows, or on all rows. The estimator is kept, to be explained or saved.
use rule job as fit_model with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
        tuning=tunings(Plan.tuner_of, SPLIT),
    output:
        fit=paths.fit("{model}", paths.ANY_SPLIT),
        estimator=paths.estimator("{model}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("fit_model/{scheme}/{index}/{model}"),
    wildcard_constraints:
        scheme=HOLDOUT,
    priority: 20
    resources:
        mem_mb=flow.memory,
        runtime=flow.minutes(5),
    params:
        call(
            fit_on_split,
            split=SPLIT,
            recipe=Plan.model_recipe,
            cross_validate=Plan.cross_validates,
        ),


# On a validation fold, from the same inputs. Held-out mixes get more age, water and cement.
use rule fit_model as fit_fold with:
    output:
        fit=paths.fit("{model}", paths.ANY_SPLIT),
        curves=paths.curves("{model}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("fit_fold/{scheme}/{index}/{model}"),
    wildcard_constraints:
        scheme=FOLD,
        model="|".join(name for name in MODELS if name != "blend"),
    priority: 10


# The blend's posterior is kept too, to be given early results and a laboratory's own tests.
use rule fit_fold as fit_blend_fold with:
    output:
        fit=paths.fit("{model}", paths.ANY_SPLIT),
        curves=paths.curves("{model}", paths.ANY_SPLIT),
        estimator=paths.estimator("{model}", paths.ANY_SPLIT),
    wildcard_constraints:
        scheme=FOLD,
        model="blend",
