# A fit is one model on one split. Analyses only select fits, so nothing is computed twice.
# Long jobs have priority, so that no core waits for one at the end of a run.

from betonflow.data.given import read_given
from betonflow.evaluation.learning import fit_on_fewer
from betonflow.evaluation.searches import score_grid, search_again
from betonflow.evaluation.training import fit_on_split, tune_on_split
from betonflow.models.catalog import LEARNERS, SEARCHES, traits, tuned
from betonflow.pipeline.plan import GRID_PARTS

GIVEN = files(lambda plan, model: paths.given(model) if plan.column_of(model) else [])
SEARCHED = lambda plan, learner: [tuned(learner, search) for search in SEARCHES]
SEARCH = lambda plan, learner, split: plan.tuner_recipe(tuned(learner, "ng"), split)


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
        mem_mb=flow.memory,
        runtime=flow.minutes(15),
    params:
        call(score_grid, split=SPLIT, recipe=SEARCH, part=lambda plan, part: (part, GRID_PARTS)),


# A search for a model's settings, inside one split's training rows.
use rule job as tune_model with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
        matched=tunings(Plan.matched_tuner, SPLIT),
        grid=files(lambda plan, tuner, split: grid_files(plan, traits(tuner).learner, split)),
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
        mem_mb=flow.memory,
        runtime=flow.minutes(15),
    params:
        call(search_again, recipe=SEARCH, seeds=lambda plan: plan.preset.optimiser_seeds),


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
        call(read_given, column=Plan.column_of),
        untracked=lambda wildcards, input: {"reading": flow.value(Plan.reading, wildcards)},


# On a holdout's training rows, or on all rows. The estimator is kept, to be explained or saved.
use rule job as fit_model with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
        tuning=tunings(Plan.tuner_of, SPLIT),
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
        model="|".join(name for name in NAMES if name != "blend"),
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


# On some of a fold's training mixes, for the learning curve.
use rule fit_model as fit_fewer with:
    input:
        data=paths.DATA,
        folds=paths.folds("{scheme}"),
        tuning=tunings(Plan.tuner_of, SPLIT),
    output:
        paths.fewer("{model}", paths.ANY_SPLIT),
    log:
        paths.log_and_benchmark("fit_fewer/{scheme}/{index}/{model}"),
    wildcard_constraints:
        scheme=FOLD,
    priority: 5
    params:
        call(fit_on_fewer, split=SPLIT, recipe=Plan.model_recipe),
