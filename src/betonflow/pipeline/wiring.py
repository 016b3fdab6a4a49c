"""What a plan says, as the functions of wildcards that Snakemake's rules take."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from logging import Logger
from pathlib import Path, PurePath
from typing import Any

from pydantic_core import to_jsonable_python

from betonflow.config.figures import FigureStyle
from betonflow.config.project import Project
from betonflow.data.splits import Split
from betonflow.errors import UserError, plain_cause
from betonflow.models.recipe import Recipe
from betonflow.pipeline import paths
from betonflow.pipeline.fingerprint import fingerprint
from betonflow.pipeline.plan import Plan
from betonflow.pipeline.products import Products

Wildcards = Any


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback, but lets an exit through."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"Error: {plain_cause(error)}")


class Wiring:
    """The project in the working directory, under Snakemake's `config`.

    Wherever a rule gives it a value, the rule may give a property of `Plan` instead, or a function
    of the plan. Such a function's further arguments are wildcards, by name, or the job's `split`.
    """

    def __init__(self, config: Mapping[str, Any], logger: Logger) -> None:
        with _plainly():
            self.project = Project.open(Path(), config)
        self.products, self._logger = Products(), logger
        self._plans: dict[tuple[str, str], Plan] = {}

    def plan(self, study: str, preset: str) -> Plan:
        if (study, preset) not in self._plans:
            with _plainly():
                self._plans[study, preset] = Plan.make(self.project, study, preset)
            self._warn_of_letters(self._plans[study, preset])
        return self._plans[study, preset]

    def value(self, value: Any, wildcards: Wildcards) -> Any:
        value = value.fget if isinstance(value, property) else value
        if not callable(value):
            return value
        known = dict(wildcards.items())
        if "scheme" in known:
            known["split"] = Split.parse(known["scheme"], known.get("index", 0))
        asked = {name: known[name] for name in inspect.signature(value).parameters if name in known}
        with _plainly():
            return value(self.plan(wildcards.study, wildcards.preset), **asked)

    def files(self, patterns: Any) -> Callable[[Wildcards], Any]:
        """An input: a pattern from `paths`, a list of them, or a mapping of either to unpack."""
        return lambda wildcards: _filled(self.value(patterns, wildcards), dict(wildcards.items()))

    def each(self, path: Callable[..., Any], models: Any, splits: Any) -> Callable[..., list[str]]:
        """An input: `path(model, split)` for every model and split."""

        def files(wildcards: Wildcards) -> list[str]:
            names, on = self.value(models, wildcards), self.value(splits, wildcards)
            found = [path(n, s) for n in names for s in ([on] if isinstance(on, Split) else on)]
            flat = [file for item in found for file in ([item] if isinstance(item, str) else item)]
            return _filled(flat, dict(wildcards.items()))

        return files

    def call(
        self, function: Callable[..., Any], also: Sequence[str] = (), **settings: Any
    ) -> Callable[[Wildcards], dict[str, Any]]:
        """A job's parameter: `function(**inputs, **settings)` makes the rule's output.

        It holds all that decides the result and nothing else, with a fingerprint of the code of
        `function` and of the modules `also`, so that Snakemake reruns just what a change touches.
        """

        def described(wildcards: Wildcards) -> dict[str, Any]:
            values = {name: self.value(value, wildcards) for name, value in settings.items()}
            code = [f"{function.__module__}:{function.__name__}", *also]
            code += [name for v in values.values() if isinstance(v, Recipe) for name in v.code]
            return {
                "code": code,
                "fingerprint": fingerprint(*code),
                "settings": to_jsonable_python(values),
                "synthetic": self.value(Plan.legend, wildcards).synthetic,
            }

        return described

    def target(self, name: str, *studies: str) -> Callable[[Wildcards], list[str]]:
        """The files of a named target, for the given studies or else the configured ones."""

        def files(_: Wildcards) -> list[str]:
            with _plainly():
                passed_over = {} if studies else self.project.passed_over()
                chosen = studies or self.project.selected()
            for study, file in passed_over.items():
                self._logger.info(f"Passing over the study {study}: {file} is not there yet.")
            return [file for study in chosen for file in self._target_of(study, name)]

        return files

    def memory(self, wildcards: Wildcards, attempt: int) -> int:
        return self.plan(wildcards.study, wildcards.preset).memory() * attempt

    def minutes(self, on_a_small_table: int) -> Callable[[Wildcards, int], int]:
        def limit(wildcards: Wildcards, attempt: int) -> int:
            return self.plan(wildcards.study, wildcards.preset).minutes(on_a_small_table) * attempt

        return limit

    def _warn_of_letters(self, plan: Plan) -> None:
        names = (name for item in plan.study.inputs for name in (item.levels or {}).values())
        text = "".join([*(item.name_with_unit for item in plan.study.variables), *names])
        # The bundled font has Latin, Greek and Cyrillic.
        if max(text) > "\u04ff" or self.project.config.figures != FigureStyle():
            from betonflow.plots.style import font_warning

            with _plainly():
                if warning := font_warning(text, self.project.config.figures):
                    self._logger.warning(warning)

    def _target_of(self, study: str, name: str) -> list[str]:
        plan = self.plan(study, self.project.config.preset)
        place = {"study": study, "preset": plan.preset_name}
        with _plainly():
            files = _filled(self.products.target(plan, name), place)
        files = self.project.config.figures.with_formats(files)
        # The terminal ends with the models and the report among these, built now or before.
        extra = {"asked_for": files, "legend": plan.legend}
        self._logger.info(f"Results are in {paths.RUN.format(**place)}.", extra=extra)
        return files


def _filled(patterns: Any, wildcards: Mapping[str, str]) -> Any:
    if isinstance(patterns, str):
        return patterns.format(**wildcards)
    if isinstance(patterns, Mapping):
        return {name: _filled(pattern, wildcards) for name, pattern in patterns.items()}
    if isinstance(patterns, PurePath):
        # On Windows, Snakemake does not normalise what an input function returns.
        return patterns.as_posix()
    return [_filled(pattern, wildcards) for pattern in patterns]
