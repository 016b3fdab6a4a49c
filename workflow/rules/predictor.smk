from betonflow.app.calculator.page import PARTS, calculator_of
from betonflow.predictor.export import validated_model


# The model fitted on all rows, with the error and the intervals that its folds give.
# The default profile has this rule, and all that it needs, built first.
use rule job as save_model with:
    input:
        data=paths.DATA,
        estimator=estimators(Plan.savable, Plan.all_rows),
        fits=fits(Plan.savable, Plan.folds),
    output:
        paths.saved_model("{model}"),
    log:
        paths.log("save_model/{model}"),
    params:
        call(
            validated_model,
            legend=Plan.legend,
            level=Plan.level,
            labelling=lambda plan: plan.study.labelling,
        ),


use rule job as write_calculator with:
    input:
        model=paths.saved_model("blend"),
    output:
        Analysis("summary").declare(
            paths.calculator("blend"), when=lambda plan: "blend" in plan.saved
        ),
    log:
        paths.log("write_calculator"),
    params:
        call(calculator_of, templates=PARTS),
