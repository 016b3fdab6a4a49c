"""The study file. These classes define its keys, their defaults and their documentation."""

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
    """Normalise a header or level name for comparison: fold its case and collapse its spaces."""
    return " ".join(text.split()).casefold()


class Variable(Settings):
    """A column of the table: the keys that the target and the inputs have in common."""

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
    """Whether the target is a strength. If so, negative cells are refused and no prediction is
    below zero."""
    ages: dict[Text, Annotated[float, Field(ge=0)]] = {}
    """For a table with a column for each age: `header: age` pairs, including `column`.
    Each cell is one test. The input with `role: age` takes these ages, and is not read from the
    file."""
    possible: tuple[float, float] | None = None
    """The lowest and highest possible result. Any other result is left out and listed."""


class Input(Variable):
    """Each entry of `inputs`."""

    role: Role | None = None
    """The input's role in the mix. All ingredients must share one unit. Amounts with the same role
    are added together."""
    levels: dict[int, Text] | None = None
    """Makes it a category: a list of names, or `code: name` pairs. Cells may hold either. A
    level named `(blank)` takes the blank cells."""
    blank: Literal["zero", "impute"] | None = None
    """What a blank means: by default zero for an ingredient; otherwise it is imputed. It is never
    zero where that would leave a mix without water or binder."""
    default: float | None = None
    """The value for a case that leaves it blank or does not have the column."""
    measured: bool = False
    """Whether it is measured on each specimen, like density or pulse velocity. Such an input is
    ignored when rows are grouped into mixes."""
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
    """How to read a table file, for what cannot be detected from the file itself."""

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
    """How to get the file. If this is set, a default run skips the study until the file exists."""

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
    """The target and the inputs of a study."""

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
        """The age of `target.column` in a table with a column for each age, otherwise None."""
        return self.target.ages.get(self.target.column)

    @property
    def variables(self) -> tuple[Input | Target, ...]:
        return (*self.inputs, self.target)

    def variable(self, column: str) -> Input | Target:
        return {item.column: item for item in self.variables}[column]


class Legend(Columns):
    """The title, names and units that figures, pages and saved models show for a study."""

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
    """The models that get SHAP and ICE, in addition to your own."""
    save: tuple[Text, ...] = Field(("blend",), min_length=1)
    """The models that are saved as predictors, and whose intervals are validated."""
    models: dict[OwnName, OwnModel] = {}
    """Your own models. They are validated, compared with the baselines, and explained."""
    formulas: dict[OwnName, Formula] = {}
    """Your own formulas, treated like `models`. A column of predictions cannot be explained."""
    interval: float = Field(0.9, ge=0.5, lt=1)
    """The share of new measurements that a prediction interval should hold."""
    external: External | None = None
    """Further tests, on which every saved model is scored: a file's name, or the keys below."""
    published: Text | None = None
    """The name of a file in `config/published/` with numbers to compare ours with."""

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
        """The names of the user-defined models and formulas."""
        return [*self.models, *self.formulas]

    @property
    def explained(self) -> list[str]:
        """The models that get SHAP and ICE. A column of predictions cannot be explained."""
        columns = [name for name, formula in self.formulas.items() if formula.column]
        return [name for name in dict.fromkeys([*self.explain, *self.own]) if name not in columns]

    @property
    def legend(self) -> Legend:
        synthetic = self.data.synthetic
        return Legend(title=self.title, target=self.target, inputs=self.inputs, synthetic=synthetic)

    def reading(self) -> dict[str, Any]:
        """Return the keys that affect how the data is read (those of `DataSettings`), as JSON."""
        return self.model_dump(mode="json", include=set(DataSettings.model_fields))


def load_study(path: Path) -> Study:
    return validate(Study, read_yaml(path), path)


def _repeated(names: list[str]) -> str | None:
    """Return the first name that occurs more than once, ignoring case and spacing, or None."""
    counts = Counter(map(fold_text, names))
    return next((name for name in names if counts[fold_text(name)] > 1), None)
