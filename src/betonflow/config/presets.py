"""`config/config.yaml`: which studies to run, and the budgets to run them on."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from betonflow.config.figures import FigureStyle
from betonflow.config.settings import Settings
from betonflow.config.study import Seed, TrainFraction

# Names of studies and presets become folder names.
NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"
Name = Annotated[str, Field(pattern=f"^{NAME}$")]


class Budget(Settings):
    """`swarm` and `validation_swarm`: the size of a search."""

    population: int = Field(ge=4)
    """The number of agents (candidate solutions)."""
    iterations: int = Field(ge=1)
    """The number of iterations. In each, every agent moves."""


class ShapSize(Settings):
    """`shap` and `shap_blend`: the size of an explanation."""

    rows: int = Field(ge=2)
    """The maximum number of test rows that are explained."""
    background: int = Field(ge=1)
    """The maximum number of training rows in SHAP's background sample."""


class Preset(Settings):
    """Each entry of `presets`. The defaults are the papers' budgets, as in `standard`."""

    train_fractions: tuple[TrainFraction, ...] = Field((0.75, 0.8, 0.85, 0.9), min_length=1)
    """The training shares of the split sweep."""
    seeds: tuple[Seed, ...] = Field((99, 666, 2025, 2028, 2030, 8888), min_length=1)
    """The seeds of the seed table and the paired ablation. A seed changes the split too."""
    evolution: Budget = Budget(population=40, iterations=300)
    """The differential evolution that tunes the LSSVM."""
    fitness: Literal["fast", "exact"] = "fast"
    """How the evolution scores candidates. `fast` interpolates the fitness and checks the best
    candidate exactly; `exact` computes every value."""
    kernel_tuning_rows: int = Field(2000, ge=20, le=6000)
    """The maximum number of rows used to tune the kernel models and the five baselines."""
    tree_tuning_rows: int = Field(10_000, ge=20)
    """The maximum number of rows used to tune Extra Trees and CatBoost."""
    swarm: Budget = Budget(population=20, iterations=100)
    """The grasshopper and goshawk searches."""
    optimiser_seeds: int = Field(1, ge=1)
    """How many times each of those searches is run on the same folds. If population × iterations
    × seeds is 4,000 or more, the whole grid is scored once and the searches look up its scores."""
    folds: int = Field(5, ge=2, le=20)
    """The number of cross-validation folds."""
    repeats: int = Field(1, ge=1)
    """How many times the validation folds are drawn."""
    repeats_when_few: int = Field(3, ge=1)
    """The minimum number of draws for a protocol with fewer than 30 rows, mixes or sources."""
    validation_swarm: Budget = Budget(population=6, iterations=5)
    """The grasshopper and goshawk searches inside each validation fold."""
    validation_models: tuple[str, ...] = Field(
        (
            "de_lssvm",
            "fusion",
            "linear",
            "extra_trees",
            "catboost",
            "catboost_ng",
            "abrams",
            "blend",
        ),
        min_length=1,
    )
    """The models that are validated, in addition to those that the study saves."""
    blend_effort: Literal["quick", "full"] = "full"
    """`quick` gives `blend` fewer trees, inner folds and likelihood steps."""
    shap: ShapSize = ShapSize(rows=200, background=100)
    """SHAP for every model but `blend`."""
    shap_blend: ShapSize = ShapSize(rows=50, background=32)
    """SHAP for `blend`. It is slower, as each prediction computes a surface over water and age."""

    @field_validator("train_fractions", "seeds", "validation_models")
    @classmethod
    def _check_distinct(cls, values: tuple[Any, ...]) -> tuple[Any, ...]:
        if len(set(values)) < len(values):
            raise ValueError("a value is given twice")
        return values

    @property
    def reduced(self) -> bool:
        """Whether any search has a smaller budget than in its paper."""
        papers = Preset()
        return any(
            actual.population * actual.iterations < full.population * full.iterations
            for actual, full in ((self.evolution, papers.evolution), (self.swarm, papers.swarm))
        )


class Config(Settings):
    """The top level of `config/config.yaml`. `--config key=value` overrides it."""

    studies: tuple[Name, ...] = Field(min_length=1)
    """The files in `config/studies/`, without `.yaml`, that the named targets build."""
    preset: Name = "standard"
    """The budget that the named targets use."""
    figures: FigureStyle = FigureStyle()
    """How figures look."""
    presets: dict[Name, Preset]
    """Budgets by name. A project's own file changes or adds to the bundled ones, key by key."""

    @field_validator("studies", mode="before")
    @classmethod
    def _split_study_names(cls, studies: Any) -> Any:
        """Accept a comma-separated string, as given with `--config studies=a,b`."""
        return (
            [name.strip() for name in studies.split(",")] if isinstance(studies, str) else studies
        )

    @model_validator(mode="after")
    def _check_preset(self) -> Self:
        if self.preset not in self.presets:
            known = ", ".join(self.presets)
            raise ValueError(f"key `preset`: {self.preset!r} is not one of {known}")
        return self
