"""Turning readings into a study's `inputs`, and the keys that name its mixes and batches."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from betonflow.config.study import Input
from betonflow.data.levels import group_names, group_recipes, read_sources
from betonflow.data.splits import MIN_GROUPS
from betonflow.drafting.age import holds_usual_days
from betonflow.drafting.columns import Column
from betonflow.drafting.decide import Decisions
from betonflow.drafting.mixes import settle_mixes
from betonflow.drafting.options import InitOptions, UserChoices
from betonflow.drafting.outcomes import READ_ON_SPECIMEN, Context, is_given_strength
from betonflow.drafting.readings import LABEL_KEYS, Reading, Topic, Use, values_show
from betonflow.drafting.target import TargetColumns
from betonflow.errors import UserError
from betonflow.mix.roles import AGGREGATES, INGREDIENTS
from betonflow.reading.table import Table
from betonflow.reading.text import BLANK_LEVEL, key_of, keys_of, listed, quoted, text_of
from betonflow.reading.units import IN_DAYS


def inputs_and_levels(
    table: Table,
    tested: np.ndarray,
    decisions: Decisions,
    choices: UserChoices,
    target: TargetColumns,
    options: InitOptions,
) -> tuple[Decisions, dict[str, Any], list[str]]:
    """Return the study's `inputs` and the keys that name its levels, and remarks on the mixes.

    The decisions come back too, since the inputs may show that another column names the mixes.
    """
    readings = dict(decisions.readings)
    codes, source, batch, date, classes = map(decisions.used_as, LABEL_KEYS)
    codes = source if choices.source_is_mix else codes
    chosen = [column for column, reading in readings.items() if reading.use is Use.INPUT]
    is_register = bool(batch or date)
    as_category = None
    if is_register and not any(readings[column].role in INGREDIENTS for column in chosen):
        # Without amounts, only its code, or failing that its class, tells a model the mix.
        if codes is None and classes:
            codes, classes = classes, None
            readings[codes] = replace(readings[codes], use=Use.MIX)
        as_category = codes if codes and codes.distinct > 1 else None
    if as_category:
        chosen.insert(0, as_category)
    if not chosen and not target.results[0].has_age:
        reasons = [
            f"{quoted(c.header)} ({r.reason})" for c, r in readings.items() if r.use is Use.LEFT_OUT
        ]
        raise UserError(
            f"{table.origin}: no column is left to predict from. Left out: "
            f"{listed(reasons or ['none'])}. Use --keep for a column that is known before the test."
        )

    labels = labels_for([choices.target, *chosen])
    labels |= {column: "Age" for column in chosen if table.made_from.get(column.position)}
    inputs = [
        input_for(
            column,
            Reading(Use.INPUT, is_category=True) if column is as_category else readings[column],
            labels[column],
            decisions.context,
            is_kept=column in choices.kept,
        )
        for column in chosen
    ]
    # An amount that got its role from the user is in the unit of the others.
    units = {item.unit for item in inputs if item.role in INGREDIENTS} - {""}
    if len(units) == 1:
        shared = {"unit": units.pop()}
        inputs = [
            item.model_copy(update=shared) if item.role in INGREDIENTS else item for item in inputs
        ]
    remarks: list[str] = []
    is_named_by_user = bool(options.group) or (codes is not None and codes in choices.readings)
    if chosen and (is_register or not is_named_by_user):
        defining = [*choices.kept, *(c for c in chosen if readings[c].topic is Topic.INGREDIENT)]
        inputs, remarks = settle_mixes(
            chosen, inputs, defining, is_register=is_register, codes=codes
        )
    if codes and not (is_register or is_named_by_user):
        X = np.column_stack([column.values for column in chosen])
        sources = read_sources(table, source.position)[0][tested] if source else None
        names = keys_of(table.cells[tested, codes.position])
        if (
            group_names(names, sources, group_recipes(X, inputs), join_equal=True).max() + 1
            < MIN_GROUPS
        ):
            evidence = values_show("as the name of the mix, it would leave too few mixes")
            readings[codes], codes = Reading(Use.LEFT_OUT, evidence, Topic.LABEL), None
    if target.results[0].has_age:
        inputs.append(_stacked_age(list(readings), target))

    named = dict(zip(LABEL_KEYS.values(), (codes, source, batch, date, classes), strict=True))
    keys: dict[str, Any] = {key: column.header for key, column in named.items() if column}
    keys |= {"inputs": inputs, "join_equal": bool(codes and not is_named_by_user)}
    return decisions.changed(readings), keys, remarks


def _stacked_age(columns: Sequence[Column], target: TargetColumns) -> Input:
    """Return the input for an age that comes with the result columns."""
    header = "Age at test" if any(key_of(column.name) == "age" for column in columns) else "Age"
    ages = [
        columns[result.age_column] for result in target.results if result.age_column is not None
    ]
    if not ages:
        return Input(column=header, unit="days", role="age", default=target.days)
    unit, values = ages[0].unit or "days", np.concatenate([column.filled for column in ages])
    usual = 28 / IN_DAYS.get(unit, 1)
    return Input(column=header, unit=unit, role="age", default=usual if usual in values else None)


def input_for(
    column: Column, reading: Reading, label: str, context: Context, *, is_kept: bool
) -> Input:
    """Return a column's entry among the study's `inputs`."""
    keys: dict[str, Any] = {
        "column": column.header,
        "label": label,
        "unit": reading.unit or column.unit,
    }
    values = column.filled
    blank_level = [BLANK_LEVEL] if len(values) < len(column.values) else []
    if column.levels:
        is_age = reading.role == "age" or column.says("age", "curing_time")
        levels = dict(enumerate([*column.levels, *blank_level], 1))
        return Input(**keys, levels=levels, measured=reading.measured or is_age)
    if reading.is_category:
        names = [text_of(value) for value in np.unique(values)]
        codes = map(int, names) if column.is_whole else range(1, len(names) + 1)
        levels = dict(zip(codes, names, strict=True))
        return Input(**keys, levels=levels | dict(enumerate(blank_level, max(levels) + 1)))
    if reading.role == "age":
        keys["unit"] = keys["unit"] or ("days" if holds_usual_days(column) else "")
        return Input(**keys, role="age")
    if reading.role:
        return Input(**keys, role=reading.role, blank=reading.blank)

    is_dosage = _blank_means_none(column)
    negatives = len(np.unique(values[values < 0]))
    # One negative value among positive ones is taken for a typing error, unless the user keeps it.
    is_signed = column.says("temperature") or column.unit.startswith("°")
    is_signed |= not column.ingredients and negatives > (0 if is_kept else 1)
    is_reading = column.says(*READ_ON_SPECIMEN, "hardened") or (
        column.test and context.has_ingredients and context.target_test != "bond"
    )
    is_reading = is_reading and not is_given_strength(column, context) and not column.says("ratio")
    varies_by_test = context.differs_by_test(column) or column.says("fresh")
    return Input(
        **keys,
        blank="zero" if is_dosage else None,
        signed=is_signed,
        measured=reading.measured or bool(is_reading and varies_by_test),
    )


def labels_for(columns: Sequence[Column]) -> dict[Column, str]:
    """Return the names without their units, unless two would then be the same."""
    names = {column: readable(column.name) for column in columns}
    counts = Counter(map(key_of, names.values()))
    return {
        column: name if counts[key_of(name)] == 1 and name != column.header else ""
        for column, name in names.items()
    }


def readable(name: str) -> str:
    """Turn 'fly_ash' into 'Fly ash', and drop a remark such as '(component 3)'."""
    name = text_of(re.sub(r"\(\s*(component|input|feature) \d+\)", "", name, flags=re.I))
    if re.fullmatch(r"[a-z]{3,}(_[a-z]{3,})*", name):
        return name.replace("_", " ").capitalize()
    return name


def _blank_means_none(column: Column) -> bool:
    """A blank dose of an addition is none. A blank share of sand or water was not reported."""
    if column.ingredients:
        is_main = column.ingredients[0] in (*AGGREGATES, "water", "cement")
        return not is_main or column.says("extra", "recycled")
    # Under a header that names nothing known, a dash is how people write "none".
    return column.meaning.only("share", "recycled") or (column.dashed and not column.meaning.found)
