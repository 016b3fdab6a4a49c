"""Plans and jobs as the functions of wildcards that Snakemake's rules take."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from betonflow.bundle import BUNDLE
from betonflow.errors import UserError
from betonflow.pipeline.contents import Contents
from betonflow.pipeline.fingerprint import fingerprint
from betonflow.pipeline.jobs import Job
from betonflow.pipeline.plan import Plan
from betonflow.pipeline.products import Needs
from betonflow.pipeline.project import Project
from betonflow.pipeline.stored import companions

Wildcards = Any
Planner = Callable[..., Job]


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback, but lets an exit through."""
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")


class Wiring:
    """The project in the working directory, under Snakemake's `config`."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        with _plainly():
            self.project = Project.open(Path(), config)
            self._selected = self.project.selected()
            self._passed_over = self.project.passed_over()
        self._contents: dict[tuple[str, str], Contents] = {}

    def contents(self, study: str, preset: str) -> Contents:
        if (study, preset) not in self._contents:
            with _plainly():
                self._contents[study, preset] = Contents(Plan.make(self.project, study, preset))
        return self._contents[study, preset]

    def target(self, name: str, *studies: str) -> Callable[[Wildcards], list[str]]:
        """The files of a named target, for the given studies or else the configured ones."""

        def files(_: Wildcards) -> list[str]:
            preset = self.project.config.preset
            while self._passed_over and not studies:
                study, file = self._passed_over.popitem()
                print(f"Passing over the study {study}: {file} is not there yet.", file=sys.stderr)
            chosen = [self.contents(study, preset) for study in studies or self._selected]
            return [f"{c.plan.folder}/{path}" for c in chosen for path in c.target(name)]

        return files

    def _job(self, planner: Planner, wildcards: Wildcards) -> Job:
        rest = dict(wildcards.items())
        contents = self.contents(rest.pop("study"), rest.pop("preset"))
        with _plainly():
            return planner(contents, **rest)

    def inputs(self, planner: Planner) -> Callable[[Wildcards], Needs]:
        def named(wildcards: Wildcards) -> Needs:
            job, folder = self._job(planner, wildcards), self._plan(wildcards).folder
            inputs: Needs = {}
            beside: list[str] = []
            for name, need in job.needs.items():
                paths = [f"{folder}/{path}" for path in ([need] if isinstance(need, str) else need)]
                inputs[name] = paths[0] if isinstance(need, str) else paths
                beside += [file for path in paths for file in companions(path)]
            return inputs | job.files | {"companions": beside}

        return named

    def settings(self, planner: Planner) -> Callable[[Wildcards], dict[str, Any]]:
        return lambda wildcards: self._job(planner, wildcards).settings

    def reading(self, wildcards: Wildcards, input: Any) -> dict[str, Any]:
        """Taking `input` keeps this from being tracked: the digest of its outcome is instead."""
        return self._plan(wildcards).study.reading()

    def code(self, planner: Planner, script: str) -> Callable[[Wildcards], str]:
        """The fingerprint of a script in `workflow/scripts/` and of what its job loads."""
        path = BUNDLE / "workflow" / "scripts" / script
        return lambda wildcards: fingerprint(path, *self._job(planner, wildcards).code)

    def _plan(self, wildcards: Wildcards) -> Plan:
        return self.contents(wildcards.study, wildcards.preset).plan

    def memory(self, wildcards: Wildcards, attempt: int) -> int:
        return self._plan(wildcards).memory() * attempt

    def minutes(self, on_a_small_table: int) -> Callable[[Wildcards, int], int]:
        return lambda wildcards, attempt: self._plan(wildcards).minutes(on_a_small_table) * attempt

    def caption(self, pattern: str) -> Callable[[Wildcards], str]:
        """For Snakemake's own report, as are `category` and `section`."""

        def text(wildcards: Wildcards) -> str:
            contents = self.contents(wildcards.study, wildcards.preset)
            caption = contents.product(pattern.format(name=wildcards.name)).caption
            return "Synthetic data. " * contents.plan.study.legend.synthetic + caption

        return text

    def category(self, wildcards: Wildcards) -> str:
        synthetic = self._plan(wildcards).study.legend.synthetic
        return f"{wildcards.study}, {wildcards.preset}" + " (synthetic data)" * synthetic

    def section(self, pattern: str) -> Callable[[Wildcards], str]:
        return lambda wildcards: self.contents(wildcards.study, wildcards.preset).section(
            pattern.format(name=wildcards.name)
        )
