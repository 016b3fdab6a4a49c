"""Reading the files that a report page may use, and the settings that they were built with."""

from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from betonflow import paths
from betonflow.config.presets import Preset
from betonflow.config.study import Study
from betonflow.data.ingest_record import IngestRecord
from betonflow.files import StrPath, read_table
from betonflow.reports.wording import amount


class Manifest(BaseModel):
    """What the workflow tells the notebooks of one page about the run.

    `name` is this page's name, and `pages` holds the titles of all pages. The keys of `captions`
    are the files that the page may read. `absent` lists the declared files that this study does not
    build. `folds` holds the number of folds and of repeats for each validation protocol.
    """

    name: str
    pages: dict[str, str]
    captions: dict[str, str]
    absent: list[str]
    study: Study
    preset_name: str
    preset: Preset
    folds: dict[str, tuple[int, int]]
    paper: str | None
    snakemake_version: str


class Results:
    """Gives access to the tables and settings of a run, for one report page.

    It is opened on the page's manifest, which the workflow writes to `reports/notebooks/`.
    """

    def __init__(self, manifest: StrPath) -> None:
        self.folder = Path(manifest).resolve().parents[2]
        self.manifest = Manifest.model_validate_json(Path(manifest).read_bytes())
        self.study = self.manifest.study
        self.preset = self.manifest.preset
        self.folds = self.manifest.folds

    def has_file(self, file: str) -> bool:
        """Return whether the study builds this file.

        Raise `KeyError` if the file is neither an input of the page nor known to be absent.
        """
        if file not in self.manifest.captions and file not in self.manifest.absent:
            raise KeyError(
                f"The page {self.manifest.name!r} has no input {paths.within_run(file)}."
            )
        return file in self.manifest.captions

    def path(self, file: str) -> Path:
        """Return a file's full path.

        Only the page's declared inputs are allowed, so that Snakemake knows when to rebuild it.
        """
        if not self.has_file(file):
            raise KeyError(f"This study has no {paths.within_run(file)}.")
        return self.folder / paths.within_run(file)

    def has_table(self, table: str) -> bool:
        return self.has_file(paths.table(table))

    def read(self, table: str, **where: Any) -> pd.DataFrame:
        """Return the rows of `tables/<table>.csv` whose columns have the values in `where`."""
        rows = read_table(self.path(paths.table(table)))
        for column, value in where.items():
            rows = rows[rows[column] == value]
        return rows

    def first_row(self, table: str, **where: Any) -> pd.Series:
        """Return the first of the rows that `read` returns."""
        return self.read(table, **where).iloc[0]

    def explanation(self, model: str, kind: str) -> pd.DataFrame:
        """Return one of a model's explanation tables, such as "shap", "ice" or "interactions"."""
        return read_table(self.path(paths.explanation(model, kind)))

    @property
    def ingest_record(self) -> IngestRecord:
        return IngestRecord.load(self.path(paths.INGEST_RECORD))

    def amount(self, value: float, column: str | None = None) -> str:
        """Format a number with the unit of a column, which by default is the target."""
        return amount(value, self.study.variable(column or self.study.target.column).unit)

    def variable_name(self, column: str) -> str:
        return self.study.variable(column).name
