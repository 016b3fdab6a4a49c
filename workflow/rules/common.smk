# The helpers that every rule file uses. templates.smk shows how a rule reaches its function.
from functools import cache, partial
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from betonflow import paths
from betonflow.bundle import BUNDLE
from betonflow.jobs.environment import Environment
from betonflow.jobs.job import Job, JobError
from betonflow.jobs.runner import JobRunner
from betonflow.pipeline.plan import Plan
from betonflow.pipeline.rule_helpers import RuleHelpers
from betonflow.reports.contents import Contents, Output

# Snakemake would read braces in the installation's path as wildcards.
CONDA_ENVIRONMENT = str(BUNDLE / "envs" / "environment.yaml").replace("{", "{{").replace("}", "}}")


@cache
def job_environment():
    """Return the conda environment of the jobs, if conda is in use. All rules share one."""
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        return Environment()
    # The DAG collects its environments only after it has computed the parameters that need this.
    shared = workflow.get_rule("job").expand_conda_env({}).get_conda_env(workflow)
    return Environment(Path(shared.address))


helpers = RuleHelpers(config, logger, job_environment)
runner = JobRunner(preload=workflow.is_main_process)
contents = Contents()
project = helpers.project

call, draw, files, from_plan = helpers.call, helpers.draw, helpers.files, helpers.value
memory, minutes = helpers.memory, helpers.minutes

# Inputs with a file for each of some models on each of some splits, as in fits(models, splits).
fits = partial(helpers.each, paths.fit)
tunings = partial(helpers.each, paths.tuning)
curves = partial(helpers.each, paths.curves)
estimators = partial(helpers.each, paths.estimator)
subset_fits = partial(helpers.each, paths.subset_fits)

# Settings that are the job's own model or split, or the paper that the study is compared with.
MODEL = lambda plan, model: model
SPLIT = lambda plan, split: split
PAPER = lambda plan: plan.paper


class Analysis:
    """Declares a rule's output, so that the named targets, the pages and the workbook have it.

    The output's name is written as a wildcard with one value, so that the log's can follow it.
    """

    def __init__(self, name):
        self.name = name

    def table(self, name, caption, **conditions):
        self.declare(paths.table(name), caption, **conditions)
        return self.reported(paths.table(as_wildcard(name)), "table")

    def figure(self, name, caption, **conditions):
        self.declare(paths.figure(name), caption, **conditions)
        suffixes = ("png", "pdf", *project.config.figures.formats)
        png, *others = (paths.figure(as_wildcard(name), suffix) for suffix in suffixes)
        return [self.reported(png, "figure"), *others]

    def values(self, name):
        return paths.values(as_wildcard(name))

    def declare(self, path, caption="", **conditions):
        contents.declared.append(Output(self.name, path, caption, **conditions))
        return path

    def reported(self, path, kind):
        """For Snakemake's own report."""
        return report(
            path,
            caption="../report/caption.rst",
            category=category,
            subcategory=self.name,
            labels=lambda wildcards: {"name": " ".join(wildcards[2:]), "kind": kind},
        )


def as_wildcard(name):
    stem = name.removesuffix("_{model}")
    return name.replace(stem, f"{{name,{stem}}}", 1)


def category(wildcards):
    synthetic = from_plan(Plan.legend, wildcards).synthetic
    return f"{wildcards.study}, {wildcards.preset}{' (synthetic data)' * synthetic}"


def caption(wildcards, output):
    return from_plan(lambda plan: contents.caption(plan, output[0]), wildcards)


def if_built(name):
    """An input: the table, if it belongs to an analysis that the study chose."""
    path = paths.table(name)
    return files(lambda plan: path if path in contents.outputs(plan, on_request=True) else [])


def grid_files(plan, learner, split):
    return [paths.grid(learner, split, part) for part in plan.grid_parts(learner, split)]


def compared_tables(wildcards):
    """Those of our tables that the study's paper has numbers for."""
    paper = from_plan(PAPER, wildcards)
    found = {name: if_built(name)(wildcards) for name in (paper.tables if paper else ())}
    return {name: path for name, path in found.items() if path}


def target(name, *studies):
    """Make the input of a named target, such as `tables`."""
    return helpers.target(lambda plan: contents.target(plan, name), *studies)


def run_job(input, output, params, log):
    """Run the function that the rule's `call` or `draw` names, in a process of its own."""
    called = params[0]
    job = Job(
        function=called["function"],
        inputs=dict(input.items()),
        settings=called["settings"] | params.get("untracked", {}),
        outputs=dict(output.items()) or list(output),
        log=log[0],
        benchmark=log[1] if len(log) > 1 else None,
        figure_style=called["figure_style"],
        synthetic=called["synthetic"],
    )
    try:
        runner.run(job, job_environment())
    except JobError as error:
        raise WorkflowError(str(error)) from None
