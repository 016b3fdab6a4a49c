"""A first study for a table: the verdicts on its columns, as the keys of a study file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from betonflow.config.study import Input, Target
from betonflow.data.ingest import (
    MIN_GROUPS,
    group_names,
    group_recipes,
    read_sources,
    refuse_few_tests,
)
from betonflow.drafting.columns import Column, Verdict, left_out, only_rows, profile
from betonflow.drafting.grouping import settle_mixes
from betonflow.drafting.labels import FEW_LEVELS
from betonflow.drafting.leaks import gives_away, is_fresh, is_given, strength_kind
from betonflow.drafting.options import Wishes, resolve
from betonflow.drafting.roles import proposed
from betonflow.drafting.times import casting_and_testing, in_days
from betonflow.drafting.typos import possible_range
from betonflow.drafting.verdicts import Told, judge
from betonflow.drafting.vocabulary import Vocabulary
from betonflow.errors import UserError
from betonflow.reading.ages import age_in
from betonflow.reading.dates import add_day_counts, days_between
from betonflow.reading.measurements import read_targets
from betonflow.reading.table import Table
from betonflow.reading.text import BLANK_LEVEL, key_of, keys_of, listed, quoted, text_of
from betonflow.reading.units import STRESSES


@dataclass(frozen=True)
class Draft:
    """`table` is the one that was given, with an age added if it had only dates."""

    table: Table
    target: Target
    inputs: tuple[Input, ...]
    group: str | None
    source: str | None
    verdicts: dict[Column, Verdict]
    doubts: tuple[str, ...]

    @property
    def left_out(self) -> dict[str, str]:
        return {
            column.header or f"(column {column.position + 1})": verdict.why
            for column, verdict in self.verdicts.items()
            if verdict.use == "left out" and (column.header or column.kind != "empty")
        }


def draft_study(table: Table, wishes: Wishes, vocabulary: Vocabulary) -> Draft:
    told = resolve(table, columns := profile(table, vocabulary), wishes)
    _refuse_classes(table, told.target)
    unchecked = Target(column=told.target.header, strength=False)
    Y = read_targets(table, {c.position: None for c in told.ages or [told.target]}, unchecked)[0]
    refuse_few_tests(table, told.target.header, Y[~np.isnan(Y)])
    tested = ~np.isnan(Y).all(axis=1)
    if not tested.all():
        told = resolve(table, columns := only_rows(columns, tested), wishes)
    verdicts = judge(columns, told)
    if dated := _with_age_from_dates(table, verdicts, told):
        return draft_study(dated, replace(wishes, age=dated.headers[-1]), vocabulary)
    if not (chosen := [column for column in columns if verdicts[column].use == "input"]):
        reasons = [
            f"{quoted(c.header)} ({v.why})" for c, v in verdicts.items() if v.use == "left out"
        ]
        raise UserError(
            f"{table.origin}: no column is left to predict from. Left out: "
            f"{listed(reasons or ['none'])}. Use --keep for a column that is known before the test."
        )
    labels = _labels([told.target, *chosen])
    inputs = [_input(c, labels[c], verdicts[c], told) for c in chosen]
    source, names = (
        next((c for c in columns if verdicts[c].use == use), None) for use in ("source", "group")
    )
    doubts: list[str] = []
    if not told.group:
        X = np.array(
            [
                np.nan_to_num(c.values) if i.blank_is_zero else c.values
                for c, i in zip(chosen, inputs, strict=True)
            ]
        ).T
        inputs, doubts = settle_mixes(X, inputs, chosen, told)
        sources = read_sources(table, source.position)[0][tested] if source else None
        if names and (why := _doubt_names(table, tested, names, group_recipes(X, inputs), sources)):
            verdicts[names], names = left_out(why), None
    if told.ages:
        taken = any(key_of(column.name) == "age" for column in columns)
        header, days = "Age at test" if taken else "Age", told.ages[told.target]
        inputs.append(Input(column=header, unit="days", role="age", default=days))
    target = _target(told, labels[told.target], wishes.unit, verdicts)
    group = names or told.group
    return Draft(
        table,
        target,
        tuple(inputs),
        group.header if group else None,
        source.header if source else None,
        verdicts,
        tuple(doubts),
    )


def _refuse_classes(table: Table, target: Column) -> None:
    coded = target.whole and not target.unit and target.says("coded", "verdict")
    if target.distinct <= FEW_LEVELS and (coded or target.kind == "text"):
        shown = target.levels or [text_of(value) for value in np.unique(target.filled)]
        raise UserError(
            f"{table.origin}: {quoted(target.header)} holds classes ({listed(shown)}), not a "
            "quantity. betonflow predicts quantities; if this is one, put its unit in its header."
        )


def _with_age_from_dates(
    table: Table, verdicts: Mapping[Column, Verdict], told: Told
) -> Table | None:
    dates = casting_and_testing([column for column in verdicts if column not in told.left_out])
    aged = told.ages or any(v.role == "age" or c.says("age") for c, v in verdicts.items())
    if aged or not dates or is_fresh(told.target):
        return None
    try:
        return add_day_counts(table, [days_between(*(column.header for column in dates))])
    except UserError as error:
        raise UserError(f"{error} To do without the age, give that column to --ignore.") from None


def _input(column: Column, label: str, verdict: Verdict, told: Told) -> Input:
    keys: dict[str, Any] = {
        "column": column.header,
        "label": label,
        "unit": verdict.unit or column.unit,
    }
    values, role, keys["blank"] = column.filled, verdict.role, verdict.blank
    blanks = [BLANK_LEVEL] * (len(values) < len(column.values))
    if column.levels:
        levels = dict(enumerate([*column.levels, *blanks], 1))
        aged = role == "age" or column.says("age", "curing_time")
        return Input(**keys, levels=levels, measured=verdict.measured or aged)
    if role == "age":
        keys["label"] = "Age" if column.header.startswith("Days from") else label
        return Input(**keys | {"unit": keys["unit"] or "days" * in_days(column)}, role=role)
    coded = column.whole and not (column.unit or role) and len(values) > 0 and values.min() >= 0
    if coded and column.says("coded") and values.max() <= FEW_LEVELS:
        levels = {int(code): text_of(code) for code in np.unique(values)}
        return Input(**keys, levels=levels | dict(enumerate(blanks, max(levels) + 1)))
    amount = proposed(column) and (proposed(column) != ("water",) or column.says("extra"))
    # Under a header that names nothing known, a dash is how people write "none".
    if not role and (
        amount or (column.dashed and not column.meaning.found) or column.meaning.only("share")
    ):
        keys["blank"] = "zero"
    negatives = len(np.unique(values[values < 0]))
    cold = column.says("temperature") or column.unit.startswith("°")
    tested = (
        strength_kind(column) and column.says("strength") and strength_kind(told.target) != "bond"
    )
    reading = (column.says("hardened", "density", "fresh") or tested) and not is_given(
        column, told.target
    )
    return Input(
        **keys,
        role=role,
        signed=cold or (not (amount or role) and negatives > (column not in told.keep)),
        measured=verdict.measured
        or bool(reading and not role and not (column.of_a_material or column.says("ratio"))),
    )


def _target(told: Told, label: str, unit: str | None, verdicts: Mapping[Column, Verdict]) -> Target:
    column = told.target
    # 'Strength (Mean)' has the unit of the readings that it is the mean of.
    twins = (c for c in verdicts if c.unit and c.kind == "number" and _same_scale(c, column))
    unit = unit or column.unit or next((c.unit for c in twins if gives_away(c, column)), "")
    signed = len(np.unique(column.filled[column.filled < 0])) > 1 and not strength_kind(column)
    if told.ages and (aged := age_in(column.header)):
        label = _readable(aged.name) or ("Strength" if unit in STRESSES else "Result")
        label = (
            label[0].upper() + label[1:]
            if label.split()[0].isalpha() and len(label.split()[0]) > 3
            else label
        )
    return Target(
        column=column.header,
        label=label,
        unit=unit,
        strength=not signed,
        ages={c.header: days for c, days in told.ages.items()},
        possible=possible_range(told, verdicts),
    )


def _same_scale(column: Column, target: Column) -> bool:
    return bool(np.isclose(column.values, target.values, rtol=0.1).mean() > 0.7)


def _doubt_names(
    table: Table, tested: np.ndarray, names: Column, recipes: np.ndarray, sources: np.ndarray | None
) -> str | None:
    """Why a column that seems to name the mixes should not group the rows, if it should not."""
    keys = keys_of(table.cells[tested, names.position])
    if names.distinct > 0.9 * len(keys):
        return "an identifier: it differs in nearly every row"
    joined = group_names(keys, sources, recipes, join_equal=True).max() + 1
    if joined < MIN_GROUPS <= recipes.max() + 1:
        return "an identifier, which would leave too few mixes as the group"
    if joined < MIN_GROUPS <= names.distinct:
        raise UserError(
            f"{table.origin}: {quoted(names.header)} has {names.distinct:,} names, but the inputs "
            f"tell only {joined} mixes apart, and {MIN_GROUPS} are needed. If each name is a batch "
            "of its own, give that column to --group."
        )
    return None


def _labels(columns: Sequence[Column]) -> Mapping[Column, str]:
    """Names without units, unless two would then be the same."""
    names = {column: _readable(column.name) for column in columns}
    counts = Counter(map(key_of, names.values()))
    return {
        column: name if counts[key_of(name)] == 1 and name != column.header else ""
        for column, name in names.items()
    }


def _readable(name: str) -> str:
    name = text_of(re.sub(r"\(\s*(component|input|feature) \d+\)", "", name, flags=re.I))
    return (
        name.replace("_", " ").capitalize()
        if re.fullmatch(r"[a-z]{3,}(_[a-z]{3,})*", name)
        else name
    )
