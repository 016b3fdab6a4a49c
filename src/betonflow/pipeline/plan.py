"""One study under one preset: its splits, and where each fit and search is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any, Self

from betonflow.data.splits import PROTOCOLS, Split
from betonflow.errors import UserError
from betonflow.evaluation.intervals import check_level
from betonflow.models.catalog import EVOLUTION, HYBRIDS, MODELS, TUNERS
from betonflow.models.recipe import Recipe
from betonflow.pipeline.facts import Facts, read_facts
from betonflow.pipeline.project import Project
from betonflow.presets import Preset
from betonflow.published import Published
from betonflow.study import Study

DATA = "data/clean.csv"
ACCOUNT = "data/account.json"
FEW_UNITS = 30


@dataclass(frozen=True)
class Plan:
    """Paths are relative to `folder`. `file` is None for synthetic data."""

    name: str
    preset_name: str
    study: Study
    preset: Preset
    file: Path | None
    facts: Facts
    paper: Published | None

    @classmethod
    def make(cls, project: Project, name: str, preset: str) -> Self:
        study, budget, file = project.study(name), project.preset(preset), project.data_file(name)
        facts = read_facts(study, file)
        try:
            check_level(study.interval, facts.units["new_groups"])
        except UserError as error:
            raise UserError(f"{project.study_file(name)}: {error}") from None
        return cls(name, preset, study, budget, file, facts, project.published(study))

    @property
    def folder(self) -> str:
        return f"results/{self.name}/{self.preset_name}"

    @property
    def main(self) -> Split:
        """The compressive-strength paper's split."""
        return Split("holdout", self.study.seed, self.study.train_fraction)

    @property
    def hybrid(self) -> Split:
        """The bond paper's split."""
        return Split("holdout", self.study.seed, self.study.hybrid_train_fraction)

    @property
    def everything(self) -> Split:
        return Split("all", self.study.seed)

    @property
    def seeded(self) -> list[Split]:
        return [replace(self.main, seed=seed) for seed in self.preset.seeds]

    def explained_on(self, model: str) -> Split:
        return self.hybrid if model in HYBRIDS else self.main

    def fold_count(self, protocol: str) -> int:
        """With two folds of three sources, one fit would have no second source to tune on."""
        least = 3 if protocol == "new_sources" else 2
        return min(max(self.preset.folds, least), self.facts.units[protocol])

    def repeats(self, protocol: str) -> int:
        """Leaving out one unit at a time has only one outcome, so it is not repeated."""
        units, preset = self.facts.units[protocol], self.preset
        if units == self.fold_count(protocol):
            return 1
        return max(preset.repeats, preset.repeats_when_few if units < FEW_UNITS else 1)

    def folds(self, *protocols: str) -> list[Split]:
        """Every fold of the given protocols; by default, of all that the data supports."""
        return [
            Split(protocol, self.study.seed + repeat, index=fold)
            for protocol in protocols or self.facts.units
            for repeat in range(self.repeats(protocol))
            for fold in range(self.fold_count(protocol))
        ]

    def tuner_recipe(self, name: str, split: Split) -> Recipe:
        tuner, preset = TUNERS[name], self.preset
        settings: dict[str, Any]
        if tuner.function == EVOLUTION:
            budget = preset.evolution
            settings = {"fitness": preset.fitness, "max_rows": preset.kernel_tuning_rows}
        else:
            budget = preset.validation_swarm if split.kind in PROTOCOLS else preset.swarm
            settings = {"max_rows": preset.tree_tuning_rows}
        return Recipe(name, tuner.function, tuner.options | settings | budget.model_dump())

    def model_recipe(self, name: str) -> Recipe:
        model = MODELS[name]
        settings = {option: getattr(self.preset, key) for option, key in model.settings.items()}
        return Recipe(name, model.build, model.options | settings)

    def memory(self) -> int:
        """Megabytes for any one job: the libraries, then forests and copies of the table."""
        return 1200 + ceil(self.facts.rows * (0.03 + 2e-4 * len(self.study.inputs)))

    def minutes(self, on_a_small_table: int) -> int:
        cells = self.facts.rows * len(self.study.inputs)
        return min(ceil(on_a_small_table * (1 + cells / 50_000)), 12 * 60)


def split_file(split: Split) -> str:
    return f"splits/{split.scheme}.csv"


def stored(model: str, split: Split, suffix: str = "csv") -> str:
    """Where a fit's predictions are, or with another suffix its "curves.csv" or "tuning.json"."""
    return f"fits/{split.scheme}/{split.index}/{model}.{suffix}"


def fits(models: Iterable[str], splits: list[Split], suffix: str = "csv") -> list[str]:
    return [stored(model, split, suffix) for model in models for split in splits]


def runs(tuners: Iterable[str], splits: list[Split]) -> list[str]:
    return fits(tuners, splits, "tuning.json")


def estimator_file(model: str, split: Split) -> str:
    return f"cache/{split.scheme}/{split.index}/{model}.pickle"
