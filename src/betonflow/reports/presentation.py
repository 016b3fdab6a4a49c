"""Formatting a tidy table for readers: headings with units, labels and decimal places."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from betonflow.config.study import Legend
from betonflow.data.folds import INNER_FOLDS
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.evaluation.metrics import METRICS
from betonflow.models.catalog import MODELS
from betonflow.reports.notes import merge_notes
from betonflow.reports.wording import decimals, fixed, number, percent

_HEADINGS = {name: metric.label for name, metric in METRICS.items()} | {
    "other": "Against",
    "train_fraction": "Training share",
    "train_r2": "Training R²",
    "sd": "SD",
    "gamma": "γ",
    "sigma2": "σ²",
    "cv_rmse": "Search RMSE",
    "random_cv_rmse": "Random search RMSE",
    "seconds": "CPU time (s)",
    "fits": "Distinct fits",
    "low": "From",
    "high": "To",
    "rmse_low": "RMSE from",
    "rmse_high": "RMSE to",
    "spread": "SD",
    "code": "Level",
    "feature": "Input",
    "mean_abs_shap": "Mean |SHAP|",
    "mean_shap": "Mean SHAP",
    "base": "Base value",
    "share_seen": "Test rows whose mix is in training",
    "share_losing_strength": "Mixes losing strength",
    "share_gaining_with_water": "Gaining with water",
    "share_losing_with_cement": "Losing with cement",
    "batch_protocol": "Next batch validated on",
    "batch_rmse": "RMSE, next batch",
    "batch_coverage": "Coverage, next batch",
    "batch_width": "Width, next batch",
    "named_age": "Named age",
    "named_rmse": "RMSE at it",
    "known_coverage": "Coverage, known source",
    "known_width": "Width, known source",
    **{f"k_{days}": f"At {days} days" for days in (7, 28, 90)},
    "min_prediction": "Lowest prediction",
    "interval_protocol": "Intervals calibrated on",
    "data_width": "Width of the data",
    "p": "p",
    "p_holm": "p (Holm)",
    "sd_ratio": "SD ratio",
    "centred_rmse": "Centred RMSE ÷ SD",
    "rmse_sd": "SD of RMSE",
    "share_optimal": "At the optimum",
    "gap": "Gap to the optimum",
    "co2": "CO₂e",
    "w_b": "w/b",
    "specified": "Required",
    "reproduced": "Ours",
}
_IN_TARGET_UNIT = {name for name, metric in METRICS.items() if metric.in_unit} | {
    *("cv_rmse", "random_cv_rmse", "rmse_low", "rmse_high", "width", "threshold", "base"),
    *("mean_abs_shap", "mean_shap", "min_prediction", "mean_target"),
    *("predicted_from", "predicted_to", "named_rmse", "known_width", "data_width", "bias"),
    *("specified", "prediction", "lower", "upper", "measured", "predicted", "error", "rmse_sd"),
    *("batch_rmse", "batch_width", "target_mean", "margin"),
}
# These are in the target's unit only in a table that has a "difference" column.
_DIFFERENCE_COLUMNS = {"difference", "spread", "low", "high"}
_PERCENT_PREFIXES: tuple[str, ...] = (
    "train_fraction",
    "coverage",
    "known_coverage",
    "batch_coverage",
    "level",
    "share",
)
_PERCENT_PREFIXES += ("saving", "chance_below", "gap")
_DECIMAL_PLACES = {name: metric.places for name, metric in METRICS.items()}
_DECIMAL_PLACES |= {
    "train_r2": _DECIMAL_PLACES["r2"],
    "skewness": 2,
    "seconds": 1,
    "k_7": 2,
    "k_28": 2,
    "k_90": 2,
}
_DECIMAL_PLACES |= {"co2": 0, "cost": 0, "w_b": 2, "fits": 0}
_DECIMAL_PLACES |= dict.fromkeys(("sd_ratio", "correlation", "centred_rmse"), 3)
_PART_NAMES = {"train": "Training", "cv": f"{INNER_FOLDS}-fold", "test": "Test", "search": "Search"}


@dataclass(frozen=True)
class Column:
    """One column of a table, ready for display.

    `places` is the number of decimals, or None to choose it for each number. If `share` is true,
    the numbers are shown as percentages.
    """

    heading: str
    cells: list[Any]
    places: int | None = None
    share: bool = False

    @property
    def longest_text(self) -> int:
        """The length of the longest text cell, or 0 for a column of numbers."""
        return max((len(cell) for cell in self.cells if isinstance(cell, str)), default=0)

    @property
    def texts(self) -> list[str]:
        """The cells as they are printed."""
        return list(map(self._text, self.cells))

    def _text(self, cell: Any) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        if self.share:
            return percent(cell)
        if self.heading in ("p", "p (Holm)"):
            return fixed(cell, 4) if cell >= 1e-4 else "<0.0001"
        if self.places is not None:
            return fixed(cell, self.places)
        shown = number(cell, 4)
        return shown.rstrip("0").rstrip(".") if "." in shown else shown


def format_with_footer(table: pd.DataFrame, legend: Legend) -> tuple[list[Column], str]:
    """Return the formatted columns that are not empty, and the note that goes under the table."""
    # Notes from fits go under the table. In a comparison with a paper, they stay in their column.
    footer = ""
    if "note" in table and not {"quantity", "study"} & set(table):
        footer = merge_notes(re.split(r"(?<=\.) +", " ".join(table["note"])))
        table = table.drop(columns="note")
    columns = format_columns(table, legend)
    return [column for column in columns if any(column.texts)], footer


def format_columns(table: pd.DataFrame, legend: Legend) -> list[Column]:
    """Return a table's columns with their headings, labels and precision.

    The table of correlations, recognised by its column `r`, is laid out as a matrix.
    """
    table = table.drop(columns="data", errors="ignore")
    if "r" in table:
        return _correlation_matrix(table, legend)
    in_unit = [
        c
        for c in table
        if c in _IN_TARGET_UNIT or (c in _DIFFERENCE_COLUMNS and "difference" in table)
    ]
    sizes = table[in_unit].astype(float).abs().median()
    # All columns in the target's unit share one precision, set by the RMSE if there is one.
    places = decimals(sizes.get("rmse", sizes.max()))
    unit = f" ({legend.target.unit})" if legend.target.unit else ""
    # The table of designed mixes has columns that are named after the study's inputs.
    input_names = {item.column: item.name for item in legend.inputs} if "specified" in table else {}
    columns = []
    for name in table:
        if name in input_names:
            columns.append(Column(input_names[name], table[name].tolist()))
            continue
        heading = _heading(name) + (unit if name in in_unit else "")
        cells = _cells(table, name, legend)
        column_places = places if name in in_unit else _DECIMAL_PLACES.get(name)
        # Beside a `target_mean`, a level is a mix's strength and not an interval's share.
        is_share = name.startswith(_PERCENT_PREFIXES) and "target_mean" not in table
        columns.append(Column(heading, cells, column_places, is_share))
    return columns


def _heading(name: str) -> str:
    # A Greek symbol means something else as a capital.
    first = name[:1].upper() if name[:1].isascii() else name[:1]
    return _HEADINGS.get(name, first + name[1:].replace("_", " "))


def _cells(table: pd.DataFrame, name: str, legend: Legend) -> list[Any]:
    """Return a column's values, with internal names and codes replaced by their labels."""
    if name == "code":
        pairs = zip(table["variable"], table["code"], strict=True)
        levels = {item.column: item.levels or {} for item in legend.inputs}
        return [levels[column][code] for column, code in pairs]
    if name == "quantity":
        return [_quantity_label(text, legend) for text in table[name]]
    if name in ("seed", "row"):
        return [str(seed) for seed in table[name]]
    names = {
        **dict.fromkeys(("model", "other", "method"), _model_names()),
        **dict.fromkeys(
            ("protocol", "interval_protocol", "batch_protocol", "evidence"), PROTOCOL_NAMES
        ),
        **dict.fromkeys(("variable", "feature"), _variable_names(legend)),
        "part": _PART_NAMES,
        "statistic": {"mean": "Mean", "sd": "SD"},
    }.get(name, {})
    return [None if pd.isna(cell) else names.get(cell, cell) for cell in table[name].tolist()]


def _model_names() -> dict[str, str]:
    return {name: model.label for name, model in MODELS.items()}


def _variable_names(legend: Legend) -> dict[str, str]:
    return {item.column: item.name for item in (*legend.inputs, legend.target)}


def _quantity_label(text: str, legend: Legend) -> str:
    """Replace the internal names in a text such as "Table 4: de_lssvm, r2" by their labels."""
    block, _, rest = text.partition(": ")
    row, comma, column = rest.rpartition(", ")
    if not comma:
        return text
    names = _model_names() | _variable_names(legend) | {"sd": "SD"}
    return f"{block}: {names.get(row, row)}, {_HEADINGS.get(column, column)}"


def _correlation_matrix(table: pd.DataFrame, legend: Legend) -> list[Column]:
    names = _variable_names(legend)
    columns = [
        Column(names[second], [None if pd.isna(r) else r for r in part["r"]], 3)
        for second, part in table.groupby("second", sort=False)
    ]
    return [Column("Variable", [column.heading for column in columns]), *columns]
