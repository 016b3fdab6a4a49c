"""`config/published/<name>.yaml`: a paper's numbers, for comparison only. No model uses them."""

from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from betonflow.config.settings import Settings, read_yaml, validate


class Erratum(Settings):
    """Each entry of a block's `errata`."""

    row: str
    """The row's key."""
    column: str
    """The column."""
    note: str
    """What is wrong with the printed number."""
    corrected: float | None = None
    """The right number, if it is known. Our result is then compared with this one."""


class Spread(Settings):
    """A block's `spread`: where to find our result repeated over seeds or folds."""

    table: str
    """A table with one line per seed or fold."""
    where: dict[str, str] = {}
    """`column: value` pairs that select its lines."""
    by_row: bool = True
    """Select by the block's `key` too."""
    of: Literal["one", "mean", "sd"] = "one"
    """Whether the published number is from a single run, or is a mean or an SD over runs."""


class Block(Settings):
    """`statistics`, and each entry of `results`: one table or figure of the paper."""

    name: str
    """What the paper calls it."""
    table: str
    """Our table with the same quantities."""
    key: str
    """The column of our table that the keys of `rows` are in."""
    where: dict[str, str] = {}
    """`column: value` pairs that select lines of our table."""
    columns: tuple[str, ...]
    """Our names for the quantities."""
    rows: dict[str, tuple[float | None, ...]]
    """The printed numbers, in the order of `columns`."""
    spread: Spread | None = None
    """Where to find how much our numbers vary between seeds or folds."""
    tolerance: float | None = None
    """For numbers that do not vary between runs: the largest difference that is due to rounding."""
    note: str = ""
    """Shown beside each number."""
    errata: tuple[Erratum, ...] = ()
    """Known misprints."""

    @model_validator(mode="after")
    def _check_widths(self) -> Self:
        if any(len(row) != len(self.columns) for row in self.rows.values()):
            raise ValueError("each of `rows` needs one number for each of `columns`")
        return self


class EarlierStudy(Settings):
    """Each entry of `earlier_studies`."""

    study: str
    """The study that reported the result."""
    method: str
    """The model and its tuning."""
    r2: float
    """Its test R²."""
    rmse: float
    """Its test RMSE."""
    note: str = ""
    """Shown beside the result."""


class Published(Settings):
    """The top level of a file of published numbers."""

    title: str
    """The paper's title."""
    rows: int
    """The number of rows in the paper's data."""
    train_fraction: float | None = None
    """The paper's training share for the fusion, if it has one."""
    hybrid_train_fraction: float | None = None
    """Its training share for the ensembles. Results are judged only at the paper's shares."""
    statistics: Block
    """The paper's description of its data. Results are judged only if the study's data match it."""
    results: tuple[Block, ...] = ()
    """The paper's results."""
    earlier_studies: tuple[EarlierStudy, ...] = ()
    """Earlier results on the same data, with which the paper compares its own."""

    @property
    def tables(self) -> list[str]:
        """The names of our tables that the paper's results are compared with."""
        spreads = [block.spread for block in self.results if block.spread]
        return [block.table for block in self.results] + [spread.table for spread in spreads]


def load_published(path: Path) -> Published:
    return validate(Published, read_yaml(path), path)
