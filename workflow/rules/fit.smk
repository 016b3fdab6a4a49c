# A fit is one model on one split. Analyses only select fits, so nothing is computed twice.
# Long jobs have priority, so that no core waits for one at the end of a run.

from betonflow.data.column_predictions import read_column_predictions
from betonflow.training.learning_curve import fit_on_subsets
from betonflow.training.repeated_searches import score_grid, repeat_searches_with_seeds
from betonflow.training.fitting import fit_on_split, tune_on_split
from betonflow.models.catalog import LEARNERS, SEARCHES, model_info, tuned
from betonflow.pipeline.plan import GRID_PARTS

GIVEN = files(lambda plan, model: paths.given(model) if plan.column_of(model) else [])
SEARCHED = lambda plan, learner: [tuned(learner, search) for search in SEARCHES]
SEARCH = lambda plan, learner, split: plan.tuner_spec(tuned(learner, "ng"), split)


wildcard_constraints:
    learner="|".join(LEARNERS),
    part=r"\d+",


# A part of all the settings that the bond paper's searches could ask for, each fitted once.
use rule job as fit_grid with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
    output:
        paths.grid("{learner}", paths.ANY_SPLIT, "{part}"),
    log:
        paths.log_and_benchmark("fit_grid/{scheme}/{index}/{learner}-{part}"),
    priority: 45
    resources:
        mem_mb=memory,
        runtime=minutes(15),
    params:
        call(score_grid, split=SPLIT, spec=SEARCH, part=lambda plan, part: (part, GRID_PARTS)),


# A search for a model's settings, inside one split's training rows.
use rule job as tune_model with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
        matched=tunings(Plan.matched_tuner, SPLIT),
        grid=files(lambda plan, tuner, split: grid_files(plan, model_info(tuner).learner, split)),
    output:
        paths.tuning("{tuner}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("tune_model/{scheme}/{index}/{tuner}"),
    priority: 40
    resources:
        mem_mb=memory,
        runtime=minutes(45),
    params:
        call(tune_on_split, split=SPLIT, spec=Plan.tuner_spec),


# The same three searches with every further seed, and the models that they choose.
use rule job as repeat_searches with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
        grid=files(grid_files),
        runs=tunings(SEARCHED, SPLIT),
        fits=fits(SEARCHED, SPLIT),
    output:
        searches=paths.searches("{learner}", paths.ANY_SPLIT)[0],
        chosen=paths.searches("{learner}", paths.ANY_SPLIT)[1],
    log:
        paths.log_and_benchmark("repeat_searches/{scheme}/{index}/{learner}"),
    priority: 35
    resources:
        mem_mb=memory,
        runtime=minutes(15),
    params:
        call(
            repeat_searches_with_seeds, spec=SEARCH, seeds=lambda plan: plan.preset.optimiser_seeds
        ),


# A formula's predictions, from a column of the study's own file.
use rule job as read_predictions with:
    input:
        file=files(lambda plan: plan.file or paths.SYNTHETIC_ROWS),
        data=paths.DATA,
    output:
        paths.given("{model}"),
    log:
        paths.log("read_predictions/{model}"),
    localrule: True
    params:
        call(read_column_predictions, column=Plan.column_of),
        untracked=lambda wildcards, input: {"settings": from_plan(Plan.reading, wildcards)},


FIT_INPUTS = {
    "data": paths.DATA,
    "folds": paths.folds("{scheme}"),
    "tuning": tunings(Plan.tuner_of, SPLIT),
}
FIT = call(fit_on_split, split=SPLIT, spec=Plan.model_spec, cross_validate=Plan.cross_validates)
FIT_RESOURCES = {"mem_mb": memory, "runtime": minutes(5)}


# On a holdout's training rows, or on all rows. The estimator is kept, to be explained or saved.
use rule job as fit_model with:
    input:
        **FIT_INPUTS,
        given=GIVEN,
    output:
        fit=paths.fit("{model}", paths.ANY_SPLIT),
        estimator=paths.estimator("{model}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("fit_model/{scheme}/{index}/{model}"),
    wildcard_constraints:
        scheme=HOLDOUT,
    priority: 20
    resources:
        **FIT_RESOURCES,
    params:
        FIT,


# On a validation fold. The curves show how held-out mixes respond to age, water and cement.
use rule job as fit_fold with:
    input:
        **FIT_INPUTS,
        given=GIVEN,
    output:
        fit=paths.fit("{model}", paths.ANY_SPLIT),
        curves=paths.curves("{model}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("fit_fold/{scheme}/{index}/{model}"),
    wildcard_constraints:
        scheme=FOLD,
        model="|".join(name for name in NAMES if name != "blend"),
    priority: 10
    resources:
        **FIT_RESOURCES,
    params:
        FIT,


# The blend's estimator is kept too, to be given early results and a laboratory's own tests.
use rule job as fit_blend_fold with:
    input:
        **FIT_INPUTS,
    output:
        fit=paths.fit("{model}", paths.ANY_SPLIT),
        curves=paths.curves("{model}", paths.ANY_SPLIT),
        estimator=paths.estimator("{model}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("fit_fold/{scheme}/{index}/{model}"),
    wildcard_constraints:
        scheme=FOLD,
        model="blend",
    priority: 10
    resources:
        **FIT_RESOURCES,
    params:
        FIT,


# On subsets of a fold's training mixes, for the learning curve.
use rule job as fit_fewer with:
    input:
        **FIT_INPUTS,
    output:
        paths.subset_fits("{model}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("fit_fewer/{scheme}/{index}/{model}"),
    wildcard_constraints:
        scheme=FOLD,
    priority: 5
    resources:
        **FIT_RESOURCES,
    params:
        call(fit_on_subsets, split=SPLIT, spec=Plan.model_spec),
