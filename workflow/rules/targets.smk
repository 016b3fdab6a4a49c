for target in ("tables", "figures", "reports", "models", *ANALYSES):

    rule:
        name:
            target
        input:
            flow.target(target),


# Each study is a target too, configured or not, unless a rule already has its name.
for study in flow.project.study_names():
    if not workflow.is_rule(study):

        rule:
            name:
                study
            input:
                flow.target("all", study),
