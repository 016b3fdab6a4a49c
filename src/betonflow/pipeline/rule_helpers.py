"""Functions that build the inputs, parameters and resources of rules from a study's plan."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from logging import Logger
from pathlib import Path, PurePath
from typing import Any

from pydantic_core import to_jsonable_python

from betonflow import paths
from betonflow.config.figures import FigureStyle
from betonflow.data.splits import Split
from betonflow.errors import UserError, error_message
from betonflow.files import sha256_of
from betonflow.jobs.environment import Environment
from betonflow.jobs.fingerprint import fingerprint
from betonflow.models.spec import ModelSpec, import_path
from betonflow.pipeline.plan import Plan
from betonflow.project.folder import Project
from betonflow.reading.text import text_of

Wildcards = Any


@contextmanager
def _exit_on_user_error() -> Iterator[None]:
    """Exit with the error's message. Snakemake would show an exception with a traceback."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error_message(error)}")


class RuleHelpers:
    """Answers the rules' questions about the project in the working directory.

    Wherever a rule gives a value to one of these methods, it may give a property of `Plan`
    instead, or a function of the plan. Further arguments of such a function are filled by name
    from the job's wildcards; `split` is the split that the wildcards name.

    `config` is Snakemake's. `environment` returns the environment that jobs will run in.
    """

    def __init__(
        self, config: Mapping[str, Any], logger: Logger, environment: Callable[[], Environment]
    ) -> None:
        with _exit_on_user_error():
            self.project = Project.open(Path(), config)
        self._logger, self._environment = logger, environment
        self._plans: dict[tuple[str, str], Plan] = {}

    def plan(self, study: str, preset: str) -> Plan:
        """Return the plan of a study under a preset. Each is made only once."""
        if (study, preset) not in self._plans:
            with _exit_on_user_error():
                self._plans[study, preset] = Plan.make(self.project, study, preset)
            for entry in self._plans[study, preset].study.unconfirmed:
                self._logger.warning(
                    f"Not confirmed in {study}: {text_of(entry.question)} "
                    "Answer with `betonflow check`."
                )
            self._warn_of_missing_glyphs(self._plans[study, preset])
        return self._plans[study, preset]

    def value(self, value: Any, wildcards: Wildcards) -> Any:
        """Resolve a constant, a property of `Plan` or a function of the plan for one job."""
        value = value.fget if isinstance(value, property) else value
        if not callable(value):
            return value
        known = dict(wildcards.items())
        if "scheme" in known:
            known["split"] = Split.parse(known["scheme"], known.get("index", 0))
        asked = {name: known[name] for name in inspect.signature(value).parameters if name in known}
        with _exit_on_user_error():
            return value(self.plan(wildcards.study, wildcards.preset), **asked)

    def files(self, patterns: Any) -> Callable[[Wildcards], Any]:
        """Make an input function from a pattern, a list of patterns, or a mapping to unpack."""
        return lambda wildcards: _filled(self.value(patterns, wildcards), dict(wildcards.items()))

    def each(self, path: Callable[..., Any], models: Any, splits: Any) -> Callable[..., list[str]]:
        """Make an input function that lists `path(model, split)` for every model and split."""

        def files(wildcards: Wildcards) -> list[str]:
            names = self.value(models, wildcards)
            chosen = self.value(splits, wildcards)
            if isinstance(chosen, Split):
                chosen = [chosen]
            found = [path(name, split) for name in names for split in chosen]
            flat = [file for item in found for file in ([item] if isinstance(item, str) else item)]
            return _filled(flat, dict(wildcards.items()))

        return files

    def call(
        self,
        function: Callable[..., Any],
        *,
        also: Sequence[str] = (),
        templates: Any = (),
        figure_style: FigureStyle | None = None,
        **settings: Any,
    ) -> Callable[[Wildcards], dict[str, Any]]:
        """Make the parameter that says: `function(**inputs, **settings)` makes this rule's output.

        Snakemake reruns a job when its parameter changes. So the parameter holds all that decides
        the result and nothing else: the settings, and a fingerprint of the code of `function`,
        of any model that it is given, and of the modules in `also`. `templates` are files that
        come with betonflow and that the function reads; they count with their content.
        """

        def parameter(wildcards: Wildcards) -> dict[str, Any]:
            values = {name: self.value(value, wildcards) for name, value in settings.items()}
            specs = [value for value in values.values() if isinstance(value, ModelSpec)]
            code = [import_path(function), *also, *(name for spec in specs for name in spec.code)]
            return {
                "function": import_path(function),
                "fingerprint": fingerprint(*code, environment=self._environment()),
                "templates": [sha256_of(file) for file in self.value(templates, wildcards)],
                "settings": to_jsonable_python(values),
                "figure_style": to_jsonable_python(figure_style),
                "synthetic": self.value(Plan.legend, wildcards).synthetic,
            }

        return parameter

    def draw(self, function: Callable[..., Any], **settings: Any) -> Callable[[Wildcards], Any]:
        """Like `call`, for a function that takes the study's `legend` and returns a figure."""
        style, code = self.project.config.figures, ["betonflow.plots.style"]
        return self.call(function, also=code, figure_style=style, legend=Plan.legend, **settings)

    def target(
        self, patterns: Callable[[Plan], list[str]], *studies: str
    ) -> Callable[[Wildcards], list[str]]:
        """Make the input of a named target, for the given studies or else the configured ones."""

        def files(_: Wildcards) -> list[str]:
            with _exit_on_user_error():
                skipped = {} if studies else self.project.skipped_studies()
                chosen = studies or self.project.selected()
            for study, file in skipped.items():
                self._logger.info(f"Passing over the study {study}: {file} is not there yet.")
            return [file for study in chosen for file in self._target_files(study, patterns)]

        return files

    def memory(self, wildcards: Wildcards, attempt: int) -> int:
        """Return a job's memory limit in MB, which grows with each attempt."""
        return self.plan(wildcards.study, wildcards.preset).memory() * attempt

    def minutes(self, on_a_small_table: int) -> Callable[[Wildcards, int], int]:
        """Make the function for a job's time limit, which grows with the data and each attempt."""

        def limit(wildcards: Wildcards, attempt: int) -> int:
            return self.plan(wildcards.study, wildcards.preset).minutes(on_a_small_table) * attempt

        return limit

    def _warn_of_missing_glyphs(self, plan: Plan) -> None:
        names = (name for item in plan.study.inputs for name in (item.levels or {}).values())
        text = "".join([*(item.name_with_unit for item in plan.study.variables), *names])
        # The bundled font has Latin, Greek and Cyrillic.
        if max(text) > "\u04ff" or self.project.config.figures != FigureStyle():
            from betonflow.plots.style import font_warning

            with _exit_on_user_error():
                if warning := font_warning(text, self.project.config.figures):
                    self._logger.warning(warning)

    def _target_files(self, study: str, patterns: Callable[[Plan], list[str]]) -> list[str]:
        plan = self.plan(study, self.project.config.preset)
        place = {"study": study, "preset": plan.preset_name}
        with _exit_on_user_error():
            files = _filled(patterns(plan), place)
        files = self.project.config.figures.with_formats(files)
        # Pass the files to the logger plugin. When the run ends, it prints the saved models and
        # the report among them, even if they were already up to date.
        extra = {"asked_for": files, "legend": plan.legend}
        self._logger.info(f"Results are in {paths.RUN.format(**place)}.", extra=extra)
        return files


def _filled(patterns: Any, wildcards: Mapping[str, str]) -> Any:
    """Fill in the wildcards of a pattern, or of a list or mapping of patterns."""
    if isinstance(patterns, str):
        return patterns.format(**wildcards)
    if isinstance(patterns, Mapping):
        return {name: _filled(pattern, wildcards) for name, pattern in patterns.items()}
    if isinstance(patterns, PurePath):
        # On Windows, Snakemake does not normalise what an input function returns.
        return patterns.as_posix()
    return [_filled(pattern, wildcards) for pattern in patterns]
