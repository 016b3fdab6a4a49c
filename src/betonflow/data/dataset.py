"""The clean table, as every model sees it."""

from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from betonflow.data.register import USUAL_TESTING_DAYS, Register
from betonflow.files import StrPath, read_json, read_table, write_json, write_table
from betonflow.reading.dates import iso_dates


@dataclass(frozen=True)
class Schema:
    """Describes the columns of `X` and the target.

    `categorical` and `measured` are positions of columns, from 0. `age_unit` is the length of the
    age column's unit in days. `source_names[k]` lists the names of source number k; there are
    several if sources were merged because they share a mix. `mix_names` does the same for the
    mixes, and `batch_names` has each batch's name, if columns give those. `only_codes` says that
    no input but its code tells what a mix is, so that nothing can be said of other mixes.
    """

    inputs: tuple[str, ...]
    target: str
    roles: tuple[str | None, ...]
    categorical: tuple[int, ...] = ()
    measured: tuple[int, ...] = ()
    strength: bool = True
    synthetic: bool = False
    age_unit: float = 1.0
    source_names: tuple[list[str], ...] = ()
    mix_names: tuple[list[str], ...] = ()
    batch_names: tuple[str, ...] = ()
    only_codes: bool = False

    @property
    def age(self) -> int | None:
        """The position of the age column, or None."""
        return self.roles.index("age") if "age" in self.roles else None

    @property
    def mix(self) -> list[int]:
        """The positions of the inputs that define a mix: all but age and measured inputs."""
        return [j for j in range(len(self.inputs)) if j != self.age and j not in self.measured]


@dataclass(frozen=True)
class Dataset:
    """The tests of a study, one in each row of `X` and `y`.

    `X` holds categories as their numeric codes, and NaN where a blank is to be imputed.

    `groups` numbers the mixes, and `sources` the papers or laboratories. Each mix belongs to one
    source. `rows` is the row number in the user's file, as a spreadsheet shows it. One such row may
    hold tests at several ages, so `rows` can repeat; `ids` is unique for each test.

    Where the table gives them, `batches` numbers the batches, `dates` has the casting dates in days
    since 1970, and `specimens` has the results whose mean is `y`, padded with NaN.
    """

    schema: Schema
    X: np.ndarray
    y: np.ndarray
    rows: np.ndarray
    groups: np.ndarray
    sources: np.ndarray | None = None
    batches: np.ndarray | None = None
    dates: np.ndarray | None = None
    specimens: np.ndarray | None = None
    ids: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    def __post_init__(self) -> None:
        if len(self.ids) != len(self.y):
            object.__setattr__(self, "ids", np.arange(len(self.y)))

    def __len__(self) -> int:
        return len(self.y)

    def take(self, which: np.ndarray) -> Self:
        """Return the tests that a boolean mask or an array of positions selects."""
        arrays = {item.name: getattr(self, item.name) for item in fields(self)[1:]}
        return replace(self, **{name: a[which] for name, a in arrays.items() if a is not None})

    @property
    def labels(self) -> Register | None:
        """Each test's mix, batch, date and specimens, if the table has batches."""
        if self.batches is None:
            return None
        dates = np.full(len(self), np.nan) if self.dates is None else self.dates
        specimens = self.y[:, None] if self.specimens is None else self.specimens
        return Register(self.groups, self.batches, dates, specimens)

    @cached_property
    def register(self) -> Register | None:
        """The `labels`, if mixes were cast often enough to be modelled as a plant's.

        A number that differs within batches, such as an exposure, is a condition of the test. Its
        effect may be far from linear, so such a table is left to the blend as it is.
        """
        if not ((labels := self.labels) and labels.repeats_mixes):
            return None
        numeric = [j for j in self.schema.measured if j not in self.schema.categorical]
        varies = pd.DataFrame(self.X[:, numeric]).groupby(labels.batches).nunique() > 1
        return None if (varies.mean() > 0.5).any() else labels

    @property
    def testing_dates(self) -> np.ndarray:
        """The day on which each result became known; NaN without a casting date."""
        dates = np.full(len(self), np.nan) if self.dates is None else self.dates
        if self.schema.age is None:
            return dates + USUAL_TESTING_DAYS
        return dates + self.X[:, self.schema.age] * self.schema.age_unit

    def frame(self) -> pd.DataFrame:
        """Return the inputs and then the target as a DataFrame, under the study's headers."""
        columns = [*self.schema.inputs, self.schema.target]
        return pd.DataFrame(np.column_stack([self.X, self.y]), columns=columns)

    def save(self, clean: StrPath) -> None:
        """Write the table to `clean`, and rows.csv and schema.json to the same folder.

        Each test's row, levels and specimens are in a file of their own, so that their column names
        cannot clash with the user's headers.
        """
        folder, synthetic = Path(clean).parent, self.schema.synthetic
        rows = pd.DataFrame({"row": self.rows, "group": self.groups, "source_id": self.sources})
        if self.batches is not None:
            rows["batch"] = self.batches
        if self.dates is not None:
            rows["date"] = iso_dates(self.dates)
        if self.specimens is not None:
            for k, values in enumerate(self.specimens.T, 1):
                rows[f"specimen_{k}"] = values
        write_table(self.frame(), clean, synthetic=synthetic)
        write_table(rows, folder / "rows.csv", synthetic=synthetic)
        write_json(asdict(self.schema), folder / "schema.json")

    @classmethod
    def load(cls, clean: StrPath) -> Self:
        """Read the three files that `save` wrote."""
        stored = read_json(Path(clean).with_name("schema.json"))
        stored |= {key: tuple(value) for key, value in stored.items() if isinstance(value, list)}
        schema = Schema(**stored)
        width = len(schema.inputs) + 1
        table = pd.read_csv(clean, usecols=range(width))
        values = table.to_numpy(float)
        rows = read_table(Path(clean).with_name("rows.csv"))
        specimens = rows.filter(like="specimen_").to_numpy(float)
        dates = (pd.to_datetime(rows["date"]) - pd.Timestamp(0)).dt.days if "date" in rows else None
        return cls(
            schema,
            np.ascontiguousarray(values[:, :-1]),
            values[:, -1].copy(),
            rows["row"].to_numpy(),
            rows["group"].to_numpy(),
            None if rows["source_id"].isna().all() else rows["source_id"].to_numpy(),
            rows["batch"].to_numpy() if "batch" in rows else None,
            None if dates is None else dates.to_numpy(float),
            specimens if specimens.size else None,
        )
