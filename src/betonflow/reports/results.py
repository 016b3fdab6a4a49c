"""The built files that one page may read, and the settings that they were built with."""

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
    """`captions` has the files that the page may read, and `absent` those that other studies
    have but this one does not. `folds` has each protocol's folds and repeats."""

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
    """Opened on a manifest in `reports/notebooks/`, which the workflow writes for each page."""

    def __init__(self, manifest: StrPath) -> None:
        self.folder = Path(manifest).resolve().parents[2]
        self.manifest = Manifest.model_validate_json(Path(manifest).read_bytes())
        self.study, self.preset = self.manifest.study, self.manifest.preset
        self.folds = self.manifest.folds

    def built(self, file: str) -> bool:
        """Whether this study has the file. One that no rule makes for the page is an error."""
        if file not in self.manifest.captions and file not in self.manifest.absent:
            raise KeyError(
                f"The page {self.manifest.name!r} has no input {paths.within_run(file)}."
            )
        return file in self.manifest.captions

    def path(self, file: str) -> Path:
        """Only a declared input can be read, so that no page can go stale."""
        if not self.built(file):
            raise KeyError(f"This study has no {paths.within_run(file)}.")
        return self.folder / paths.within_run(file)

    def has(self, table: str) -> bool:
        return self.built(paths.table(table))

    def read(self, table: str, **where: Any) -> pd.DataFrame:
        lines = read_table(self.path(paths.table(table)))
        for column, value in where.items():
            lines = lines[lines[column] == value]
        return lines

    def line(self, table: str, **where: Any) -> pd.Series:
        return self.read(table, **where).iloc[0]

    def explanation(self, model: str, kind: str) -> pd.DataFrame:
        return read_table(self.path(paths.explanation(model, kind)))

    @property
    def account(self) -> IngestRecord:
        return IngestRecord.load(self.path(paths.INGEST_RECORD))

    def amount(self, value: float, column: str | None = None) -> str:
        """A number with the unit of a column, by default the target."""
        return amount(value, self.study.variable(column or self.study.target.column).unit)

    def called(self, column: str) -> str:
        return self.study.variable(column).name
