"""Turning the columns that hold results into a study's `target`."""

import re
from collections.abc import Sequence

import numpy as np

from betonflow.config.study import Target
from betonflow.drafting.columns import Column
from betonflow.drafting.decide import Decisions
from betonflow.drafting.readings import Use
from betonflow.drafting.study_inputs import labels_for, readable
from betonflow.drafting.target import TargetColumns
from betonflow.drafting.typos import possible_range
from betonflow.reading.units import STRESSES

# From this temperature on, in °C, concrete may really have lost all its strength.
_DESTRUCTIVE_HEAT = 300


def target_for(
    columns: Sequence[Column],
    Y: np.ndarray,
    decisions: Decisions,
    found: TargetColumns,
    unit: str | None,
) -> Target:
    column, results = decisions.context.target, found.results
    family = [columns[j] for result in results for j in result.columns]
    unit = unit or column.unit or next((other.unit for other in family if other.unit), "")
    label = labels_for([column, *(c for c, r in decisions.readings.items() if r.use is Use.INPUT)])[
        column
    ]
    if len(family) > 1:
        label = _common_name(
            column.name, unit, is_strength=decisions.context.target_test == "compressive"
        )
    is_signed = len(np.unique(column.filled[column.filled < 0])) > 1 and not column.test

    def header(position: int) -> str:
        return columns[position].header

    main = next(own.position for own in results if column.position in own.columns)
    return Target(
        column=header(main),
        label=label,
        unit=unit,
        strength=not is_signed,
        ages={header(own.position): own.days for own in results if own.days is not None},
        age_columns={
            header(own.position): header(own.age_column)
            for own in results
            if own.age_column is not None
        },
        specimens={
            header(own.position): tuple(map(header, own.specimens))
            for own in results
            if own.specimens
        },
        possible=_possible_range(columns, Y, decisions, found),
    )


def _common_name(name: str, unit: str, *, is_strength: bool) -> str:
    """Name the target without its column's age, specimen number or word for "mean"."""
    words = re.split(
        r"[\s_,;:@()\[\]-]+",
        re.sub(r"\d+(\.\d+)?(st|nd|rd|th)?[-_ ]*(days?|d\b|d_|天)?", " ", name, flags=re.I),
    )
    dropped = {"", "mean", "avg", "average", "at", "after", "day", "days", "of", "age", "#"}
    rest = readable(" ".join(word for word in words if word.lower() not in dropped))
    if rest.lower() in ("", "cube", "cylinder", "cyl", "specimen"):
        return "Strength" if is_strength or unit in STRESSES else "Result"
    return rest[0].upper() + rest[1:] if len(rest.split()[0]) > 3 else rest


def _possible_range(
    columns: Sequence[Column], Y: np.ndarray, decisions: Decisions, found: TargetColumns
) -> tuple[float, float] | None:
    context = decisions.context
    if not (context.target_test or context.target.unit in STRESSES):
        return None
    days = np.tile([result.days or found.days or 28.0 for result in found.results], (len(Y), 1))
    for k, result in enumerate(found.results):
        if result.age_column is not None:
            days[:, k] = columns[result.age_column].values
    for column, reading in decisions.readings.items():
        if reading.role == "age" and reading.unit == "days":
            days[:] = column.values[:, None]
    inputs = [
        c for c, reading in decisions.readings.items() if reading.use is Use.INPUT and c.is_number
    ]
    temperatures = [c.filled for c in inputs if c.says("temperature") or c.unit == "°C"]
    is_harsh = any(
        own.min() < 0 or own.max() >= _DESTRUCTIVE_HEAT for own in temperatures if len(own)
    )
    is_exposed = context.target.says("after") or any(column.says("exposure") for column in inputs)
    return possible_range(Y.ravel(), days.ravel(), may_be_destroyed=is_harsh or is_exposed)
