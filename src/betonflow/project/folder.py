"""Loading a project folder's configuration and studies, which override the bundled ones."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from betonflow.bundle import BUNDLE
from betonflow.config.presets import Config, Preset
from betonflow.config.published import Published, load_published
from betonflow.config.settings import read_yaml, validate
from betonflow.config.study import Study, load_study
from betonflow.errors import UserError
from betonflow.models.catalog import MODELS, SAVABLE

CONFIG = Path("config", "config.yaml")
# `betonflow run --preset` is passed in this environment variable. Snakemake accepts only one
# `--config`, and that is left free for the user.
PRESET_VARIABLE = "BETONFLOW_PRESET"


@dataclass(frozen=True)
class Project:
    """A project folder with its validated configuration.

    `studies_overridden` is true if `--config` or `--configfile` chose the studies.
    """

    folder: Path
    config: Config
    studies_overridden: bool

    @classmethod
    def open(cls, folder: Path, overrides: Mapping[str, Any] | None = None) -> Self:
        """Load the configuration in layers, each overriding those before it.

        The order is the bundled config.yaml, the folder's config.yaml, `overrides`, and `--preset`.
        It is validated after each layer, so that an error names the layer that caused it.
        """
        content = read_yaml(BUNDLE / CONFIG)
        origin = folder / CONFIG
        preset = os.environ.get(PRESET_VARIABLE)
        layers = {
            str(origin): read_yaml(origin) if origin.exists() else {},
            "--config or --configfile": overrides or {},
            "--preset": {"preset": preset} if preset else {},
        }
        for name, layer in layers.items():
            content = _merge(content, layer)
            config = validate(Config, content, name)
            for preset, budget in config.presets.items():
                key = f"presets.{preset}.validation_models"
                _check_names(budget.validation_models, MODELS, name, key)
        return cls(folder, config, "studies" in (overrides or {}))

    def _find(self, path: Path) -> Path:
        """Return the project's file at `path`, or the bundled one if only that exists."""
        own = self.folder / path
        return BUNDLE / path if not own.exists() and (BUNDLE / path).exists() else own

    def study_names(self) -> list[str]:
        folders = (folder / "config" / "studies" for folder in (self.folder, BUNDLE))
        return sorted({path.stem for folder in folders for path in folder.glob("*.yaml")})

    def study_file(self, name: str) -> Path:
        path = self._find(Path("config", "studies", f"{name}.yaml"))
        if not path.exists():
            known = ", ".join(self.study_names())
            raise UserError(f"There is no study {name!r} ({path}). The studies are: {known}.")
        return path

    def study(self, name: str) -> Study:
        """Load a study, and check the names of the models that it defines or refers to."""
        path = self.study_file(name)
        study = load_study(path)
        taken = [*map(str.casefold, MODELS), "plot", "measured"]
        for own in study.own:
            if own.casefold() in taken:
                raise UserError(f"{path}: the name {own!r} is taken. Give your model another.")
            taken.append(own.casefold())
        _check_names(study.explain, [*MODELS, *study.own], path, "explain")
        _check_names(study.save, SAVABLE, path, "save")
        return study

    def model_names(self) -> list[str]:
        """Return the names of the built-in models and of those defined in any valid study."""
        names = list(MODELS)
        for name in self.study_names():
            with suppress(UserError):
                names += self.study(name).own
        return list(dict.fromkeys(names))

    def data_file(self, name: str) -> Path | None:
        """Return the path of a study's data file, or None if its data is generated.

        Only a bundled study falls back on a bundled data file.
        """
        if (file := self.study(name).data.file) is None:
            return None
        bundled = self.study_file(name).is_relative_to(BUNDLE)
        return self._find(Path(file)) if bundled else self.folder / file

    def published(self, study: Study) -> Published | None:
        if study.published is None:
            return None
        return load_published(self._find(Path("config", "published", f"{study.published}.yaml")))

    def preset(self, name: str) -> Preset:
        if name not in self.config.presets:
            known = ", ".join(self.config.presets)
            raise UserError(f"There is no preset {name!r}. The presets are: {known}.")
        return self.config.presets[name]

    def skipped_studies(self) -> dict[str, Path]:
        """Return the optional studies to skip because their data is missing, with those files.

        A study is optional if it has `data.if_missing`. None is skipped if the studies were chosen
        on the command line, or if that would leave nothing to run.
        """
        missing = {
            name: file
            for name in self.config.studies
            if (file := self.data_file(name)) and not file.exists()
            if self.study(name).data.if_missing
        }
        all_missing = set(missing) == set(self.config.studies)
        return {} if self.studies_overridden or all_missing else missing

    def selected(self) -> list[str]:
        """Return the configured studies, without the skipped ones."""
        return [name for name in self.config.studies if name not in self.skipped_studies()]


def _merge(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Merge two nested mappings. Where both have a key, `above` wins."""
    merged = dict(below)
    for key, value in above.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if nested else value
    return merged


def _check_names(names: Iterable[str], known: Iterable[str], origin: object, key: str) -> None:
    for name in names:
        if name not in known:
            raise UserError(f"{origin}: key `{key}`: {name!r} is not one of {', '.join(known)}.")


def require_project(folder: Path) -> None:
    if not (folder / CONFIG).exists():
        raise UserError(
            f"{folder.resolve()} is not a project folder: it has no {CONFIG}. Name one with -d, "
            "make one with `betonflow init`, or try the bundled study: `betonflow run concrete`."
        )
