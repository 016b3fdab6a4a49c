"""The plan of one study under one preset: its splits, and the settings of each fit and search."""

from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any, Self

from betonflow.config.presets import Preset, ShapSize
from betonflow.config.published import Published
from betonflow.config.study import Generator, Legend, Study
from betonflow.data.splits import MIN_GROUPS, PROTOCOLS, Split
from betonflow.errors import UserError
from betonflow.forecast.calibration import check_level
from betonflow.mix.materials import INDICATIVE
from betonflow.mix.proportions import unit_per_volume
from betonflow.mix.roles import BINDERS
from betonflow.models.catalog import (
    COMPARISON,
    SAVABLE,
    Model,
    Tuner,
    model_entry,
    model_info,
    tuner_entry,
    validated_models,
)
from betonflow.models.spec import ModelSpec, import_path
from betonflow.project.data_summary import DataSummary, cached_data_summary
from betonflow.project.folder import Project
from betonflow.reading.headers import expected_unit
from betonflow.reading.units import STRESSES
from betonflow.reading.vocabulary import names_strength

# With fewer rows, mixes or sources than this, cross-validation is repeated more often.
FEW_UNITS = 30
# The number of jobs that share the scoring of a full hyperparameter grid.
GRID_PARTS = 7
# The full grid is scored if a search, over all its seeds, makes at least this many evaluations.
_GRID_EVALUATIONS = 4000


@dataclass(frozen=True)
class Plan:
    """Answers what the rules need to know about one study under one preset.

    `file` is the data file, or None for generated data. `paper` has the published numbers that the
    results are compared with, if any.
    """

    name: str
    preset_name: str
    study: Study
    preset: Preset
    file: Path | None
    data: DataSummary
    paper: Published | None

    @classmethod
    def make(cls, project: Project, name: str, preset: str) -> Self:
        """Load the study and the preset, and check the data before any job starts."""
        study, budget, file = project.study(name), project.preset(preset), project.data_file(name)
        data = cached_data_summary(study, file)
        try:
            check_level(study.interval, data.units.get("new_groups", data.units["random_rows"]))
        except UserError as error:
            raise UserError(f"{project.study_file(name)}: {error}") from None
        return cls(name, preset, study, budget, file, data, project.published(study))

    @property
    def legend(self) -> Legend:
        return self.study.legend

    @property
    def reading(self) -> dict[str, Any]:
        """The study's keys that affect how its data is read."""
        return self.study.reading()

    @property
    def generator(self) -> Generator:
        if self.study.data.formula is None:
            raise UserError(f"The study {self.name!r} has no `data.formula`.")
        return self.study.data.formula

    @property
    def has_levels(self) -> bool:
        """Whether any input is a category."""
        return any(item.levels for item in self.study.inputs)

    @property
    def has_additions(self) -> bool:
        """Whether the inputs include both cement and another binder, such as slag."""
        roles = {item.role for item in self.study.inputs}
        return "cement" in roles and bool(roles & set(BINDERS[1:]))

    @property
    def seed(self) -> int:
        return self.study.seed

    @property
    def level(self) -> float:
        """The nominal coverage of the prediction intervals."""
        return self.study.interval

    @property
    def saved(self) -> list[str]:
        return list(self.study.save)

    @property
    def explained(self) -> list[str]:
        return list(self.study.explained)

    @property
    def validated(self) -> list[str]:
        return validated_models(self.study, self.preset)

    @property
    def curve_models(self) -> list[str]:
        """The models whose age curves are plotted together.

        These are the first saved model and, if they are validated, the fusion and CatBoost.
        """
        others = [name for name in ("fusion", "catboost") if name in self.validated]
        return list(dict.fromkeys([self.saved[0], *others]))

    @property
    def external(self) -> Path:
        """The file of external tests, on which no model is trained."""
        if self.study.external is None:
            raise UserError(f"The study {self.name!r} has no key `external`.")
        if not (file := Path(self.study.external.file)).is_file():
            raise UserError(f"{file}, which `external` names, is not there.")
        return file

    @property
    def strictest_folds(self) -> list[Split]:
        """The folds of the strictest protocol that the data supports, first repeat."""
        return [split for split in self.folds([*self.data.units][-1]) if split.seed == self.seed]

    @property
    def designable(self) -> bool:
        """Whether mixes can be designed for this study.

        That needs a saved blend, a target that is a strength, a complete mix per unit volume, and a
        CO₂ factor for every ingredient.
        """
        inputs, roles = self.study.inputs, self.study.roles
        has_co2_factors = all(
            INDICATIVE[role].co2 is not None for role in roles if role in INDICATIVE
        )
        complete_mix = unit_per_volume(roles, list(map(expected_unit, inputs)))
        target = self.study.target
        unit = expected_unit(target)
        stress = unit in STRESSES if unit else names_strength(target.name)
        return bool(
            has_co2_factors
            and complete_mix
            and stress
            and target.strength
            and "blend" in self.saved
            and self.validates_new_mixes
        )

    def savable(self, model: str) -> list[str]:
        """Return `[model]`, or raise `UserError` if the model cannot be saved."""
        if model not in SAVABLE:
            raise UserError(f"`{model}` cannot be saved. These can: {', '.join(SAVABLE)}.")
        return [model]

    @property
    def compared(self) -> list[str]:
        """The models in the comparison with the baselines, including the user's own."""
        return [*COMPARISON, *self.study.own]

    def column_of(self, model: str) -> str | None:
        """Return the data file's column that holds this model's predictions, or None."""
        return self.study.formulas[model].column if model in self.study.formulas else None

    def grid_parts(self, learner: str | None, split: Split) -> range:
        """Return the numbers of the jobs that score a learner's full hyperparameter grid.

        There are none unless the repeated searches would evaluate most of the grid anyway.
        """
        swarm, seeds = self.preset.swarm, self.preset.optimiser_seeds
        worthwhile = swarm.population * swarm.iterations * seeds >= _GRID_EVALUATIONS
        return range(GRID_PARTS if learner and worthwhile and split == self.hybrid_holdout else 0)

    def tuner_of(self, model: str) -> list[str]:
        """Return the tuner that must run before this model is fitted, as a list of one or none."""
        return list(filter(None, [model_entry(self.study, model).tuner]))

    def matched_tuner(self, tuner: str) -> list[str]:
        """Return the tuner whose number of fits this one must match, as a list of one or none.

        Random search is a control, so it gets as many fits as the search that it is compared with.
        """
        return list(filter(None, [tuner_entry(self.study, tuner).matches]))

    @property
    def departure(self) -> str:
        """A sentence on how this run departs from the paper's method, or "" if it does not."""
        for key in ("train_fraction", "hybrid_train_fraction"):
            if getattr(self.paper, key, None) not in (None, getattr(self.study, key)):
                return "The training share is not the paper's."
        return "The budget is smaller than the paper's." if self.preset.reduced else ""

    @property
    def main_holdout(self) -> Split:
        """The holdout split of the compressive-strength paper."""
        return Split("holdout", self.study.seed, self.study.train_fraction)

    @property
    def hybrid_holdout(self) -> Split:
        """The holdout split of the bond-strength paper."""
        return Split("holdout", self.study.seed, self.study.hybrid_train_fraction)

    @property
    def all_rows(self) -> Split:
        """The split that trains on all rows, for the saved models."""
        return Split("all", self.study.seed)

    @property
    def seed_splits(self) -> list[Split]:
        """The main holdout, once for each of the preset's seeds."""
        return [replace(self.main_holdout, seed=seed) for seed in self.preset.seeds]

    @property
    def sweep_splits(self) -> list[Split]:
        """The main holdout, once for each of the preset's training fractions."""
        return [
            replace(self.main_holdout, train_fraction=share)
            for share in self.preset.train_fractions
        ]

    @property
    def new_mixes(self) -> list[Split]:
        """The folds that hold out whole mixes, first repeat."""
        return [split for split in self.folds("new_groups") if split.seed == self.seed]

    @property
    def validates_new_mixes(self) -> bool:
        """Whether there are enough mixes to hold some out. A register may have too few."""
        return "new_groups" in self.data.units

    def explained_on(self, model: str) -> Split:
        """Return the holdout on which a model is explained."""
        return self.hybrid_holdout if model_info(model).learner else self.main_holdout

    def shap_size(self, model: str) -> ShapSize:
        return getattr(self.preset, model_info(model).shap_key)

    def cross_validates(self, model: str, split: Split) -> bool:
        """Return whether this fit also makes cross-validated predictions of its training rows.

        In a validation fold, those calibrate the prediction intervals. On a holdout, they give the
        bond paper's cross-validated scores.
        """
        if split.kind in PROTOCOLS:
            return model in self.study.save or model_info(model).has_oof_predictions
        return split.kind == "holdout" and model_info(model).learner is not None

    def folds_in(self, split: Split) -> int | None:
        """Return the number of folds of the split's protocol, or None if it is not a fold."""
        if split.kind in PROTOCOLS and split.kind not in self.data.units:
            raise UserError(
                f"The study {self.name!r} has too few sources, mixes or dates for `{split.kind}`."
            )
        return self.fold_count(split.kind) if split.kind in PROTOCOLS else None

    def fold_count(self, protocol: str) -> int:
        """Return a protocol's number of folds, which is at most its number of units."""
        # With three sources in two folds, one fit would have only one source, too few to tune on.
        least = 3 if protocol == "new_sources" else 2
        most = MIN_GROUPS if protocol == "later_batches" else self.data.units[protocol]
        return min(max(self.preset.folds, least), most)

    def repeats(self, protocol: str) -> int:
        """Return how often a protocol's folds are drawn. Some can be drawn in only one way."""
        units, preset = self.data.units[protocol], self.preset
        if units == self.fold_count(protocol) or protocol == "later_batches":
            return 1
        return max(preset.repeats, preset.repeats_when_few if units < FEW_UNITS else 1)

    def folds(self, *protocols: str) -> list[Split]:
        """Return every fold of the given protocols; by default, of all that the data supports."""
        return [
            Split(protocol, self.study.seed + repeat, index=fold)
            for protocol in protocols or self.data.units
            for repeat in range(self.repeats(protocol))
            for fold in range(self.fold_count(protocol))
        ]

    def tuner_spec(self, tuner: str, split: Split) -> ModelSpec:
        """Return a tuner's function and options, with the preset's budget for this split."""
        entry = tuner_entry(self.study, tuner)
        budget = getattr(self.preset, entry.budgets[split.kind in PROTOCOLS]).model_dump()
        return ModelSpec(
            tuner, import_path(entry.function), budget | self._settings(entry) | entry.options
        )

    def model_spec(self, model: str) -> ModelSpec:
        """Return a model's builder and options, with the preset's settings filled in."""
        entry = model_entry(self.study, model)
        return ModelSpec(model, import_path(entry.build), entry.options | self._settings(entry))

    def _settings(self, entry: Model | Tuner) -> dict[str, Any]:
        return {option: getattr(self.preset, key) for option, key in entry.settings.items()}

    def memory(self) -> int:
        """Estimate a job's memory in MB: a fixed part for libraries, and a part for each row."""
        return 1200 + ceil(self.data.rows * (0.03 + 2e-4 * len(self.study.inputs)))

    def minutes(self, on_a_small_table: int) -> int:
        """Scale a job's time limit for a small table to this table's size, up to 12 hours."""
        cells = self.data.rows * len(self.study.inputs)
        return min(ceil(on_a_small_table * (1 + cells / 50_000)), 12 * 60)
