"""The built files that one page may read, and the settings that they were built with."""

from pathlib import Path
from typing import Any

import pandas as pd

from betonflow.files import StrPath, read_json, read_table
from betonflow.presets import Preset
from betonflow.reports.wording import number
from betonflow.study import Study


class Results:
    """Opened on a manifest in `reports/notebooks/`, which the workflow writes for each page."""

    def __init__(self, manifest: StrPath) -> None:
        content = read_json(manifest)
        self.folder = Path(manifest).resolve().parents[2]
        self.name: str = content["name"]
        self.pages: dict[str, str] = content["pages"]
        self.captions: dict[str, str] = content["files"]
        self.study = Study(**content["study"])
        self.preset_name: str = content["preset_name"]
        self.preset = Preset(**content["preset"])
        self.folds: dict[str, list[int]] = content["folds"]
        self.paper: str | None = content["paper"]

    def path(self, file: str) -> Path:
        """Only a declared input can be read, so that no page can go stale."""
        if file not in self.captions:
            raise KeyError(f"The page {self.name!r} does not declare {file}.")
        return self.folder / file

    def has(self, table: str) -> bool:
        return f"tables/{table}.csv" in self.captions

    def read(self, table: str, **where: Any) -> pd.DataFrame:
        lines = read_table(self.path(f"tables/{table}.csv"))
        for column, value in where.items():
            lines = lines[lines[column] == value]
        return lines

    def line(self, table: str, **where: Any) -> pd.Series:
        return self.read(table, **where).iloc[0]

    def explanation(self, model: str, kind: str) -> pd.DataFrame:
        return read_table(self.path(f"explanations/{model}/{kind}.csv"))

    @property
    def account(self) -> dict[str, Any]:
        return read_json(self.path("data/account.json"))

    def amount(self, value: float, column: str | None = None) -> str:
        """A number with the unit of a column, by default the target."""
        variable = self.study.variable(column or self.study.target.column)
        return f"{number(value)} {variable.unit}".strip()

    def called(self, column: str) -> str:
        return self.study.variable(column).name
