"""A tidy table as people read it: headings with units, labels for names, and decimal places."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from betonflow.config.study import Legend
from betonflow.data.folds import INNER_FOLDS
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.evaluation.metrics import METRICS
from betonflow.models.catalog import MODELS
from betonflow.reports.notes import note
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
_IN_UNIT = {name for name, metric in METRICS.items() if metric.in_unit} | {
    *("cv_rmse", "random_cv_rmse", "rmse_low", "rmse_high", "width", "threshold", "base"),
    *("mean_abs_shap", "mean_shap", "min_prediction", "mean_target"),
    *("predicted_from", "predicted_to", "named_rmse", "known_width", "data_width", "bias"),
    *("specified", "prediction", "lower", "upper", "measured", "predicted", "error", "rmse_sd"),
}
_DIFFERENCE = {"difference", "spread", "low", "high"}
_SHARES: tuple[str, ...] = ("train_fraction", "coverage", "known_coverage", "level", "share")
_SHARES += ("saving", "chance_below", "gap")
_PLACES = {name: metric.places for name, metric in METRICS.items()}
_PLACES |= {"train_r2": _PLACES["r2"], "skewness": 2, "seconds": 1, "k_7": 2, "k_28": 2, "k_90": 2}
_PLACES |= {"co2": 0, "cost": 0, "w_b": 2, "fits": 0}
_PLACES |= dict.fromkeys(("sd_ratio", "correlation", "centred_rmse"), 3)
_PARTS = {"train": "Training", "cv": f"{INNER_FOLDS}-fold", "test": "Test", "search": "Search"}


@dataclass(frozen=True)
class Column:
    """`places` is None where each number needs its own; a `share` is shown as a percentage."""

    heading: str
    cells: list[Any]
    places: int | None = None
    share: bool = False

    @property
    def longest(self) -> int:
        """The length of its longest text; 0 for a column of numbers."""
        return max((len(cell) for cell in self.cells if isinstance(cell, str)), default=0)

    @property
    def texts(self) -> list[str]:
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


def printed(table: pd.DataFrame, legend: Legend) -> tuple[list[Column], str]:
    """The columns that are not empty, and what goes under them."""
    # Notes on how a fit sampled go under the table; those of a comparison are part of it.
    below = "note" in table and not {"quantity", "study"} & set(table)
    footer = note(re.split(r"(?<=\.) +", " ".join(table["note"]))) if below else ""
    columns = present(table.drop(columns=["note"] * below), legend)
    return [column for column in columns if any(column.texts)], footer


def present(table: pd.DataFrame, legend: Legend) -> list[Column]:
    table = table.drop(columns="data", errors="ignore")
    if "r" in table:
        return _matrix(table, legend)
    in_unit = [c for c in table if c in _IN_UNIT or (c in _DIFFERENCE and "difference" in table)]
    sizes = table[in_unit].astype(float).abs().median()
    # One precision for a table's strengths, set by its errors rather than by its large numbers.
    places = decimals(sizes.get("rmse", sizes.max()))
    unit = f" ({legend.target.unit})" if legend.target.unit else ""
    own = {item.column: item.name for item in legend.inputs if "specified" in table}
    return [
        Column(own[name], table[name].tolist())
        if name in own
        else Column(
            _heading(name) + unit * (name in in_unit),
            _cells(table, name, legend),
            places if name in in_unit else _PLACES.get(name),
            name.startswith(_SHARES),
        )
        for name in table
    ]


def _heading(name: str) -> str:
    return _HEADINGS.get(name, name.replace("_", " ").capitalize())


def _cells(table: pd.DataFrame, name: str, legend: Legend) -> list[Any]:
    if name == "code":
        pairs = zip(table["variable"], table["code"], strict=True)
        levels = {item.column: item.levels or {} for item in legend.inputs}
        return [levels[column][code] for column, code in pairs]
    if name == "quantity":
        return [_quantity(text, legend) for text in table[name]]
    if name in ("seed", "row"):
        return [str(seed) for seed in table[name]]
    names = {
        **dict.fromkeys(("model", "other", "method"), _model_names()),
        **dict.fromkeys(("protocol", "interval_protocol", "evidence"), PROTOCOL_NAMES),
        **dict.fromkeys(("variable", "feature"), _variable_names(legend)),
        "part": _PARTS,
        "statistic": {"mean": "Mean", "sd": "SD"},
    }.get(name, {})
    return [None if pd.isna(cell) else names.get(cell, cell) for cell in table[name].tolist()]


def _model_names() -> dict[str, str]:
    return {name: model.label for name, model in MODELS.items()}


def _variable_names(legend: Legend) -> dict[str, str]:
    return {item.column: item.name for item in (*legend.inputs, legend.target)}


def _quantity(text: str, legend: Legend) -> str:
    """ "Table 4: de_lssvm, r2" in words."""
    block, _, rest = text.partition(": ")
    row, comma, column = rest.rpartition(", ")
    if not comma:
        return text
    names = _model_names() | _variable_names(legend) | {"sd": "SD"}
    return f"{block}: {names.get(row, row)}, {_HEADINGS.get(column, column)}"


def _matrix(table: pd.DataFrame, legend: Legend) -> list[Column]:
    names = _variable_names(legend)
    columns = [
        Column(names[second], [None if pd.isna(r) else r for r in part["r"]], 3)
        for second, part in table.groupby("second", sort=False)
    ]
    return [Column("Variable", [column.heading for column in columns]), *columns]
