from betonflow.config.study import ANALYSES

for name in ("tables", "figures", "reports", "models", *ANALYSES):

    rule:
        name:
            name
        input:
            target(name),


# Each study is a target too, configured or not, unless a rule already has its name.
for study in project.study_names():
    if not workflow.is_rule(study):

        rule:
            name:
                study
            input:
                target("all", study),


# A misspelt table or figure gets a suggestion.
use rule job as refuse_unknown_file with:
    input:
        files(lambda plan, file: contents.caption(plan, f"{paths.RUN}/{file}")),
    output:
        f"{paths.RUN}/{{file}}",
    log:
        paths.log("{file}"),
    wildcard_constraints:
        file=contents.undeclared(NAMES),
