"""The study file: the one source of its keys, their defaults and their documentation."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from betonflow.config.own_models import Formula, OwnModel, OwnName
from betonflow.config.settings import Settings, read_yaml, validate
from betonflow.mix.roles import INGREDIENTS, Role

FORMAT = 2

Analysis = Literal[
    "split_sweep",
    "ablation",
    "seeds",
    "baselines",
    "hybrids",
    "explain",
    "validation",
    "errors",
    "design",
]
ANALYSES: tuple[Analysis, ...] = get_args(Analysis)

Text = Annotated[str, Field(min_length=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
TrainFraction = Annotated[float, Field(ge=0.5, le=0.95)]


def fold_text(text: str) -> str:
    """The form in which headers and level names are compared: no case, no stray spaces."""
    return " ".join(text.split()).casefold()


class Variable(Settings):
    column: Text
    """The column's header. Letter case and stray spaces do not matter."""
    aliases: tuple[Text, ...] = ()
    """Other headers that the column may have."""
    label: str = ""
    """Its name in figures and reports; by default the header."""
    unit: str = ""
    """Its unit, for display. Nothing is converted."""

    @property
    def name(self) -> str:
        return self.label or self.column

    @property
    def name_with_unit(self) -> str:
        """The name and its unit, unless the name already shows the unit."""
        shown = not self.unit or any(f"{mark}{self.unit}" in self.name for mark in "([")
        return self.name if shown else f"{self.name} ({self.unit})"


class Target(Variable):
    """`target`: the measurement to predict."""

    strength: bool = True
    """A strength is never negative: such a cell is refused, and so is such a prediction."""
    ages: dict[Text, Annotated[float, Field(ge=0)]] = {}
    """For a table with a column for each age: `header: age` pairs, `column` among them. Each cell
    is a test, and the input with `role: age` is then no column of the file."""
    possible: tuple[float, float] | None = None
    """The least and the most that a test can give. Other cells are left out, and listed."""


class Input(Variable):
    """Each entry of `inputs`."""

    role: Role | None = None
    """What the input is to a mix. Ingredients share one unit; amounts with one role are added."""
    levels: dict[int, Text] | None = None
    """Makes it a category: a list of names, or `code: name` pairs. Cells may hold either. A
    level named `(blank)` takes the blank cells."""
    blank: Literal["zero", "impute"] | None = None
    """What a blank means: by default zero for an ingredient; otherwise it is imputed. It is never
    zero where that would leave a mix without water or binder."""
    default: float | None = None
    """The value for a case that leaves it blank or does not have the column."""
    measured: bool = False
    """Measured on the specimen (density, pulse velocity), so that it does not tell mixes apart."""
    signed: bool = False
    """May be negative, like a temperature. Otherwise a negative value is refused."""
    tolerance: float = Field(0, ge=0)
    """Rows that differ by no more than this, in the input's unit, can be the same mix."""

    @field_validator("levels", mode="before")
    @classmethod
    def _number_levels(cls, levels: Any) -> Any:
        levels = dict(enumerate(levels, 1)) if isinstance(levels, list | tuple) else levels
        if isinstance(levels, dict) and any(isinstance(name, bool) for name in levels.values()):
            raise ValueError("put level names such as yes, no, true and false in quotes")
        return levels

    @model_validator(mode="after")
    def _check_category(self) -> Self:
        if self.levels is None:
            return self
        if not self.levels or _repeated(list(self.levels.values())):
            raise ValueError("`levels` needs names that differ from each other")
        if self.role or self.tolerance or self.blank == "zero" or self.default is not None:
            raise ValueError("a category takes no `role`, `tolerance`, `default` or `blank: zero`")
        return self

    @property
    def blank_is_zero(self) -> bool:
        return self.blank == "zero" if self.blank else self.role in INGREDIENTS


class Factor(Settings):
    """Each entry of `data.formula.factors`: one input's planted effect."""

    column: Text
    """The input."""
    points: dict[float, float] = Field(min_length=1)
    """`value: factor` pairs. Values are drawn from these, and the target is multiplied."""
    between: bool = False
    """Draw from anywhere between the points instead, and interpolate the factor."""


class Generator(Settings):
    """`data.formula`: target = scale × each input's factor × exp(normal noise)."""

    rows: int = Field(ge=1, le=100_000)
    """How many rows to generate."""
    seed: Seed
    """Seeds the draws."""
    scale: float
    """The target where every factor is 1."""
    noise: float = Field(ge=0)
    """Standard deviation of the noise in the target's logarithm."""
    factors: tuple[Factor, ...]
    """One entry per input."""


class Layout(Settings):
    sheet: Text | None = None
    """The workbook's sheet; needed when more than one could be meant."""
    header_row: int | None = Field(None, ge=1)
    """The row that holds the headers, counted from 1; by default it is found."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark; needed when a cell such as 1,234 can be read both ways."""
    encoding: Text | None = None
    """A text file's encoding, such as cp1252; by default it is detected."""


class Data(Layout):
    """`data`: where the table is."""

    file: Text | None = None
    """A CSV, TSV, xlsx, xls or ods file, relative to the project folder."""
    formula: Generator | None = None
    """Generate the rows instead; needs `synthetic: true`."""
    synthetic: bool = False
    """The rows are generated or simulated, not measured. Everything made from them says so."""
    credit: str = ""
    """Whom the reports credit for the data."""
    if_missing: str = ""
    """How to get the file. With this key, a default run passes over the study until it is there."""

    @model_validator(mode="after")
    def _check_origin(self) -> Self:
        if (self.file is None) == (self.formula is None):
            raise ValueError("give either `file` or `formula`")
        if self.formula and not self.synthetic:
            raise ValueError("rows from a `formula` need `synthetic: true`")
        return self


class External(Layout):
    """`external`: tests that no model is trained on."""

    file: Text
    """A table with the study's inputs and target, relative to the project folder."""


class Columns(Settings):
    target: Target
    """The measurement to predict."""
    inputs: tuple[Input, ...] = Field(min_length=1)
    """What it is predicted from. Other columns are not used."""

    @property
    def age(self) -> Input | None:
        return next((item for item in self.inputs if item.role == "age"), None)

    @property
    def roles(self) -> list[Role | None]:
        return [item.role for item in self.inputs]

    @property
    def named_age(self) -> float | None:
        """That of the target's own column, in a table with a column for each age."""
        return self.target.ages.get(self.target.column)

    @property
    def variables(self) -> tuple[Input | Target, ...]:
        return (*self.inputs, self.target)

    def variable(self, column: str) -> Input | Target:
        return {item.column: item for item in self.variables}[column]


class Legend(Columns):
    """What figures, pages and saved models call things."""

    title: str
    synthetic: bool


class DataSettings(Columns):
    """The keys that decide what is in the clean table."""

    data: Data
    """Where the table is."""
    group: Text | None = None
    """The column that names each row's mix. By default rows with equal inputs, apart from age and
    measured ones, are one mix."""
    join_equal: bool = False
    """Rows with equal inputs are one mix even where `group` gives them different names."""
    source: Text | None = None
    """The column that names the paper or laboratory. Blanks are filled from the row above."""

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        headers = [h for item in (self.target, *self.inputs) for h in (item.column, *item.aliases)]
        headers += [header for header in self.target.ages if header != self.target.column]
        if twice := _repeated([*headers, *{h for h in (self.group, self.source) if h}]):
            raise ValueError(
                f"the column {twice!r} has two uses among `target`, `inputs`, `group` and `source`"
            )
        for role in ("age", "water_binder_ratio"):
            if sum(item.role == role for item in self.inputs) > 1:
                raise ValueError(f"only one of `inputs` can have `role: {role}`")
        if self.target.ages and not (self.age and self.target.column in self.target.ages):
            raise ValueError("`target.ages` needs `target.column` in it, and a `role: age` input")
        if (formula := self.data.formula) and sorted(f.column for f in formula.factors) != sorted(
            item.column for item in self.inputs
        ):
            raise ValueError("`data.formula.factors` needs one entry for each of `inputs`")
        return self


class Study(DataSettings):
    """The top level of a study file."""

    format: Literal[1, 2]
    """The version of this file format. 2 only adds keys, so 1 is read in the same way."""
    title: Text
    """Heads the reports."""
    left_out: dict[str, str] = {}
    """`column: reason` pairs, for the reader: why other columns are not inputs."""
    analyses: tuple[Analysis, ...] = ANALYSES
    """What the default run builds. The others can still be asked for."""
    seed: Seed = 2025
    """Seeds the main splits, the first validation folds, and the models fitted on them."""
    train_fraction: TrainFraction = 0.9
    """The training share for the ablation, the seeds and the baselines."""
    hybrid_train_fraction: TrainFraction = 0.8
    """The training share for Extra Trees and CatBoost."""
    explain: tuple[Text, ...] = Field(("fusion", "catboost_ng", "blend"), min_length=1)
    """The models that get SHAP and ICE, beside your own."""
    save: tuple[Text, ...] = Field(("blend",), min_length=1)
    """The models that are saved as predictors, and whose intervals are validated."""
    models: dict[OwnName, OwnModel] = {}
    """Your own models. They are validated, set among the baselines, and explained."""
    formulas: dict[OwnName, Formula] = {}
    """Your own formulas, likewise. A column of predictions cannot be explained."""
    interval: float = Field(0.9, ge=0.5, lt=1)
    """The share of new measurements that a prediction interval should hold."""
    external: External | None = None
    """Further tests, on which every saved model is scored: a file's name, or the keys below."""
    published: Text | None = None
    """The name of a file in `config/published/` with numbers to set ours beside."""

    @model_validator(mode="before")
    @classmethod
    def _check_format(cls, content: Any) -> Any:
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise ValueError(f"`format: {version}` was written by a newer betonflow; upgrade it")
        return content

    @field_validator("external", mode="before")
    @classmethod
    def _accept_a_name(cls, external: Any) -> Any:
        return {"file": external} if isinstance(external, str) else external

    @model_validator(mode="after")
    def _keep_synthetic_apart(self) -> Self:
        if self.published and self.data.synthetic:
            raise ValueError("synthetic data is never set beside `published` numbers")
        if self.data.synthetic and "data" in (item.column for item in (self.target, *self.inputs)):
            raise ValueError("the column name `data` is kept for marking synthetic rows")
        return self

    @property
    def own(self) -> list[str]:
        return [*self.models, *self.formulas]

    @property
    def explained(self) -> list[str]:
        columns = [name for name, formula in self.formulas.items() if formula.column]
        return [name for name in dict.fromkeys([*self.explain, *self.own]) if name not in columns]

    @property
    def legend(self) -> Legend:
        synthetic = self.data.synthetic
        return Legend(title=self.title, target=self.target, inputs=self.inputs, synthetic=synthetic)

    def reading(self) -> dict[str, Any]:
        """The keys of `DataSettings`."""
        return self.model_dump(mode="json", include=set(DataSettings.model_fields))


def load_study(path: Path) -> Study:
    return validate(Study, read_yaml(path), path)


def _repeated(names: list[str]) -> str | None:
    counts = Counter(map(fold_text, names))
    return next((name for name in names if counts[fold_text(name)] > 1), None)
