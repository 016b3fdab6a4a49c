import threading
from functools import partial

from snakemake.exceptions import WorkflowError

from betonflow.jobs.workers import run_in_worker
from betonflow.pipeline.products import Product

call, files = flow.call, flow.files
draw = partial(
    call, also=["betonflow.plots.style"], legend=Plan.legend, style=flow.project.config.figures
)
fits, tunings, curves, estimators, fewer = (
    partial(flow.each, path)
    for path in (paths.fit, paths.tuning, paths.curves, paths.estimator, paths.fewer)
)

MODEL, SPLIT, PAPER = lambda plan, model: model, lambda plan, split: split, lambda plan: plan.paper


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
        suffixes = ("png", "pdf", *flow.project.config.figures.formats)
        png, *others = (paths.figure(as_wildcard(name), suffix) for suffix in suffixes)
        return [self.reported(png, "figure"), *others]

    def values(self, name):
        return paths.values(as_wildcard(name))

    def declare(self, path, caption="", **conditions):
        flow.products.declared.append(Product(self.name, path, caption, **conditions))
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
    synthetic = flow.value(Plan.legend, wildcards).synthetic
    return f"{wildcards.study}, {wildcards.preset}{' (synthetic data)' * synthetic}"


def caption(wildcards, output):
    return flow.value(lambda plan: flow.products.caption(plan, output[0]), wildcards)


def if_built(name):
    """An input: the table, if it belongs to an analysis that the study chose."""
    path = paths.table(name)
    return files(lambda plan: path if path in flow.products.of(plan, on_request=True) else [])


def grid_files(plan, learner, split):
    return [paths.grid(learner, split, part) for part in plan.grid_parts(learner, split)]


def compared_tables(wildcards):
    """Those of our tables that the study's paper has numbers for."""
    paper = flow.value(PAPER, wildcards)
    found = {name: if_built(name)(wildcards) for name in (paper.tables if paper else ())}
    return {name: path for name, path in found.items() if path}


def run_job(input, output, params, log, conda_env):
    job = params[0] | {
        "settings": params[0]["settings"] | params.get("untracked", {}),
        "inputs": dict(input.items()),
        "outputs": [files for _, files in output.items()] or [output],
        "logs": log,
    }
    if cause := run_in_worker(job, conda_env):
        raise WorkflowError(cause)


def cancel_timers():
    """Python would wait at exit for those of the rate limit, whose span the profile makes long."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
