"""The answers of `predict`, `score` and `design` as tables for a person at a terminal."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from betonflow.predictor.card import Card
from betonflow.reading.cases import Cases
from betonflow.reading.text import text_of

if TYPE_CHECKING:
    from betonflow.design.problem import Problem
    from betonflow.design.proposals import Design

_MOST_SIDE_BY_SIDE, _MOST_ROWS, _MOST_NOTES = 5, 200, 20


@dataclass
class Sheet:
    """Rows of texts under `headings`, with None for a rule between two groups, and notes below."""

    headings: Sequence[str]
    rows: list[Sequence[str] | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, label: str, cells: Iterable[str]) -> None:
        if any(cells := list(cells)):
            self.rows.append([label, *cells])

    def print(self) -> None:
        from rich.box import SIMPLE_HEAD
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for k, heading in enumerate(self.headings):
            table.add_column(Text(heading), justify="right" if k else "left", overflow="fold")
        for row in self.rows:
            table.add_row(*map(Text, row or ()))
        Console().print(table, *map(Text, ["", *self.notes]), sep="\n")


def _texts(values: Iterable[Any], show: Callable[[Any], str] = text_of) -> list[str]:
    return ["" if pd.isna(value) else show(value) for value in values]


def _chance(share: float) -> str:
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


def _forecast_lines(card: Card, table: pd.DataFrame, level: float) -> dict[str, list[str]]:
    """Return the label and the cells of each answer that the table has."""
    number, unit = f"{{:z.{card.places}f}}".format, f" ({text_of(card.target.unit)})"
    unit *= bool(card.target.unit)
    ends = zip(_texts(table["lower"], number), _texts(table["upper"], number), strict=True)
    lines = {
        f"Prediction{unit}": _texts(table["prediction"], number),
        f"{100 * level:g}% interval": [low and f"{low}–{high}" for low, high in ends],
    }
    optional: dict[str, tuple[str, Callable[[Any], str]]] = {
        "chance_below": ("Chance below", _chance),
        "age_to_reach": ("Age to reach", "{:.3g}".format),
        "interval_for": ("Interval for a", text_of),
    }
    return lines | {
        label: _texts(table[name], show)
        for name, (label, show) in optional.items()
        if name in table
    }


def _warnings(names: Sequence[str], table: pd.DataFrame) -> list[str]:
    pairs = zip(names, table.get("warning", ()), strict=False)
    notes = [f"{name}: {text_of(text)}" for name, text in pairs if text]
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + [f"{more:,} more have a warning. Use -o to keep them."] * (
        more > 0
    )


def prediction_sheet(card: Card, cases: Cases, table: pd.DataFrame, level: float) -> Sheet:
    """Show a few cases side by side, with their inputs, and many with a line each."""
    names = [f"Row {row}" if cases.table.in_file else "The case" for row in cases.columns.index]
    lines = _forecast_lines(card, table[:_MOST_ROWS], level)
    if len(table) <= _MOST_SIDE_BY_SIDE:
        sheet = Sheet(["", *names])
        for j in sorted(cases.finder.uses):
            sheet.add(text_of(cases.table.headers[j]), _texts(cases.table.cells[:, j]))
        sheet.rows.append(None)
        for label, cells in lines.items():
            sheet.add(label, cells)
    else:
        labels = [j for j, use in cases.finder.uses.items() if use in ("batch", "mix")] or [0]
        lines = {
            text_of(cases.table.headers[j]): _texts(cases.table.cells[:_MOST_ROWS, j])
            for j in labels
        } | lines
        sheet = Sheet(["", *lines], list(zip(names, *lines.values(), strict=False)))
    if len(table) > _MOST_ROWS:
        sheet.notes.append(
            f"These are the first {_MOST_ROWS} of {len(table):,} rows. -o writes all."
        )
    sheet.notes += _warnings(names, table)
    return sheet


def score_sheet(card: Card, table: pd.DataFrame) -> Sheet:
    number, unit = f"{{:z.{card.places + 1}f}}".format, f" ({text_of(card.target.unit)})"
    columns = [
        _texts(table["rows"]),
        _texts(table["tests"], "{:,}".format),
        *(_texts(table[name], number) for name in ("rmse", "mae", "bias")),
        _texts(table["r2"], "{:z.2f}".format),
        _texts(table["coverage"], "{:.0%}".format),
    ]
    headings = [
        "",
        "Tests",
        "RMSE" + unit * bool(card.target.unit),
        "MAE",
        "Bias",
        "R²",
        "Within interval",
    ]
    return Sheet(headings, list(zip(*columns, strict=True)))


def batch_sheets(found: "Design") -> list[Sheet]:
    """Show the ingredients down the page and the mixes side by side, a few to a sheet."""
    results, word = found.results, "Mix"
    if "trial" in results:
        # A trial has a row for each age. The last is the one that is shown.
        results, word = results.drop_duplicates("trial", keep="last"), "Trial"
    inputs = found.inputs.loc[results.index]
    results = results.set_axis([f"{word} {k + 1}" for k in range(len(results))])
    pages = [slice(k, k + _MOST_SIDE_BY_SIDE) for k in range(0, len(results), _MOST_SIDE_BY_SIDE)]
    return [_batch_sheet(found.problem, inputs.iloc[page], results.iloc[page]) for page in pages]


def _batch_sheet(problem: "Problem", inputs: pd.DataFrame, mixes: pd.DataFrame) -> Sheet:
    card, ingredients = problem.model.card, problem.ingredients
    *earlier, (_, strength) = problem.strengths.items()
    sheet = Sheet(["", *mixes.index], notes=_warnings(list(mixes.index), mixes))

    def add(label: str, column: str, show: Callable[[Any], str]) -> None:
        if column in mixes:
            sheet.add(label, _texts(mixes[column], show))

    for item in card.inputs:
        sheet.add(text_of(item.name_with_unit), _texts(inputs[item.column]))
    sheet.rows.append(None)
    sheet.add("Specified", _texts(mixes.get("specified", [strength] * len(mixes)), card.amount))
    for label, cells in _forecast_lines(card, mixes, problem.model.calibration.level).items():
        sheet.add(label, cells)
    for age, value in earlier:
        add(f"Chance below {value:g} at age {age:g}", f"chance_below_at_{age:g}", _chance)
    for target in (other.model.card.target for other in problem.requirements):
        add(text_of(target.name_with_unit), f"Predicted {target.name}", text_of)
        ends = [_texts(mixes[f"Predicted {target.name}, {end}"]) for end in ("from", "to")]
        sheet.add("  allowing for its error", map("–".join, zip(*ends, strict=True)))
    sheet.rows.append(None)
    add("w/b", "w_b", "{:.2f}".format)
    for k, limit in enumerate(problem.limits, 1):
        add(limit.meaning(ingredients), f"limit_{k}", "{:.4g}".format)
    per = ingredients.unit.partition("/")[2]
    add(f"Volume without air ({per})", "volume", "{:.3f}".format)
    add(f"CO₂e (kg/{per})", "co2", "{:.0f}".format)
    add(f"Cost per {per}", "cost", "{:.2f}".format)
    add("Saving on the best tested mix", "saving", "{:z.0%}".format)
    return sheet


def is_for_person(output: Path | None) -> bool:
    """Return whether a command's table goes to a terminal, and not to a file or a pipe."""
    return output is None and sys.stdout.isatty()


def show(sheets: Iterable[Sheet], remarks: Iterable[str]) -> None:
    for sheet in sheets:
        sheet.print()
    print(*remarks, sep="\n", file=sys.stderr)
