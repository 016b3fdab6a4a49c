"""The study file. These classes define its keys, their defaults and their documentation."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from betonflow.config.own_models import Formula, OwnModel, OwnName
from betonflow.config.settings import Settings, read_yaml, validate
from betonflow.mix.roles import INGREDIENTS, Role

FORMAT = 3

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
    "production",
]
ANALYSES: tuple[Analysis, ...] = get_args(Analysis)

DateOrder = Literal["dmy", "mdy"]
Shape = Literal["cube", "cylinder"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
Text = Annotated[str, Field(min_length=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
TrainFraction = Annotated[float, Field(ge=0.5, le=0.95)]


def fold_text(text: str) -> str:
    """Normalise a header or level name for comparison: fold its case and collapse its spaces."""
    return " ".join(text.split()).casefold()


def is_symbol(header: str) -> bool:
    """Return whether a header is one or two letters, with or without a unit, as in 'D (mm)'."""
    return bool(re.fullmatch(r"\w\w?([\s,(\[/].*)?", header))


def header_key(header: str) -> str:
    """Normalise a header. Letter case is kept in a symbol, since D and d may be two columns."""
    return header if is_symbol(header) else fold_text(header)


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
    age_columns: dict[Text, Text] = {}
    """For a table with pairs such as `Age 1` and `Strength 1`: `result header: age header` pairs,
    including `column`. Results of one row at one age are the specimens of one test."""
    specimens: dict[Text, tuple[Text, ...]] = {}
    """`header: [headers]` pairs: the columns of the specimens whose mean is `column`, or a column
    under `ages`. If the header is itself in its list, there is no column of means."""
    possible: tuple[float, float] | None = None
    """The lowest and highest possible result. Any other result is left out and listed."""

    @property
    def gives_age(self) -> bool:
        """Whether the age comes with the result columns, and is no column of its own."""
        return bool(self.ages or self.age_columns)

    @property
    def headers(self) -> list[str]:
        """The headers of all the columns that the results are read from."""
        specimens = [header for headers in self.specimens.values() for header in headers]
        return list(dict.fromkeys([self.column, *self.ages, *self.age_columns, *specimens]))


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
    def defines_mix(self) -> bool:
        """Whether rows that differ in this input are different mixes."""
        return self.role != "age" and not self.measured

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
    dates: DateOrder | None = None
    """Whether the day or the month comes first; needed when all dates can be read both ways."""


class Recipes(Layout):
    """`data.recipes`: a table with one row for each mix, joined to the tests by `group`."""

    file: Text | None = None
    """Its file, in the same folder as `data.file`. By default it is another sheet of that file."""
    column: Text | None = None
    """The header of its mix codes, if that differs from `group`."""


class CaseLayout(Layout):
    """How to read a table of new cases or tests, whose headers may differ from the study's."""

    columns: dict[Text, tuple[str, ...]] = {}
    """`name: header` pairs, for the columns that cannot be told by their headers."""

    @classmethod
    def of(
        cls, layout: Layout | None, columns: Mapping[str, str | Sequence[str]] | None = None
    ) -> Self:
        keys = {key: value for key, value in layout or () if key in cls.model_fields}
        keys |= {"columns": dict(columns)} if columns else {}
        return validate(cls, keys, "The layout")

    @field_validator("columns", mode="before")
    @classmethod
    def _accept_one_header(cls, columns: Any) -> Any:
        if not isinstance(columns, dict):
            return columns
        return {name: [h] if isinstance(h, str) else h for name, h in columns.items()}


class Data(Layout):
    """`data`: where the table is."""

    file: Text | None = None
    """A CSV, TSV, xlsx, xls or ods file, relative to the project folder."""
    recipes: Recipes | None = None
    """Where the mixes' amounts are, if the table of tests has only their codes."""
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


class External(CaseLayout):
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
    def inputs_with_columns(self) -> list[Input]:
        """The inputs, without an age that comes with the result columns."""
        return [item for item in self.inputs if not (item.role == "age" and self.target.gives_age)]

    @property
    def variables(self) -> tuple[Input | Target, ...]:
        return (*self.inputs, self.target)

    def variable(self, column: str) -> Input | Target:
        return {item.column: item for item in self.variables}[column]


class Legend(Columns):
    """The title, names and units that figures, pages and saved models show for a study."""

    title: str
    synthetic: bool


class Labelling(Settings):
    """What a saved model keeps of a study's labels: their headers, and how they are read."""

    source: str | None = None
    group: str | None = None
    batch: str | None = None
    date: str | None = None
    strength_class: str | None = None
    specimen: Shape | None = None
    dates: DateOrder | None = None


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
    batch: Text | None = None
    """The column that names each row's batch, such as a ticket number. Results of one batch at one
    age are the specimens of one test."""
    date: Text | None = None
    """The column of casting dates."""
    strength_class: Text | None = None
    """The column of specified strengths, or of classes such as C30/37. It is not an input."""
    specimen: Shape | None = None
    """The shape of the specimens, which decides the value of a class such as C30/37."""

    @property
    def labelling(self) -> Labelling:
        keys = {key: getattr(self, key) for key in Labelling.model_fields if key != "dates"}
        return Labelling(**keys, dates=self.data.dates)

    def files(self, file: Path) -> list[Path]:
        """Return the study's `file`, and then its file of recipes if it has one."""
        recipes = self.data.recipes
        return [file, file.with_name(recipes.file)] if recipes and recipes.file else [file]

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        headers = [h for item in (self.target, *self.inputs) for h in (item.column, *item.aliases)]
        headers += [*self.target.headers[1:], *dict.fromkeys(self.target.age_columns.values())]
        # Without amounts, the mix's code is also a category among the inputs.
        categories = {item.column for item in self.inputs if item.levels}
        names = {self.group, self.source, self.batch, self.date, self.strength_class} - {None}
        headers += [
            name for name in names if name and not (name == self.group and name in categories)
        ]
        if twice := _repeated(headers, header_key):
            raise ValueError(f"the column {twice!r} has two uses")
        if self.data.recipes and not self.group:
            raise ValueError("`data.recipes` needs `group`, the column of mix codes")
        if self.target.ages and self.target.age_columns:
            raise ValueError("give either `target.ages` or `target.age_columns`")
        if not set(self.target.specimens) <= {self.target.column, *self.target.ages}:
            raise ValueError(
                "each key of `target.specimens` is `target.column` or in `target.ages`"
            )
        for role in ("age", "water_binder_ratio"):
            if sum(item.role == role for item in self.inputs) > 1:
                raise ValueError(f"only one of `inputs` can have `role: {role}`")
        for key in ("ages", "age_columns"):
            given = getattr(self.target, key)
            if given and not (self.age and self.target.column in given):
                raise ValueError(
                    f"`target.{key}` needs `target.column` in it, and a `role: age` input"
                )
        if (formula := self.data.formula) and sorted(f.column for f in formula.factors) != sorted(
            item.column for item in self.inputs
        ):
            raise ValueError("`data.formula.factors` needs one entry for each of `inputs`")
        return self


class Unconfirmed(Settings):
    """Each entry of `unconfirmed`."""

    columns: tuple[str, ...]
    """The columns that the question is about."""
    question: Text
    """What was assumed, and what is asked."""
    topic: str = ""
    """The kind of question, which decides the answers that `check` offers."""


class Study(DataSettings):
    """The top level of a study file."""

    format: Literal[1, 2, 3]
    """The version of this file format. Later versions only add keys, so all are read alike."""
    title: Text
    """Heads the reports."""
    left_out: dict[str, str] = {}
    """`column: reason` pairs, for the reader: why other columns are not inputs."""
    unconfirmed: tuple[Unconfirmed, ...] = ()
    """The questions of `init` that are still open. Answer them with `betonflow check`, or correct
    the study and delete them."""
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


def _repeated(names: list[str], key: Callable[[str], str] = fold_text) -> str | None:
    """Return the first name whose `key` occurs more than once, or None."""
    counts = Counter(map(key, names))
    return next((name for name in names if counts[key(name)] > 1), None)
