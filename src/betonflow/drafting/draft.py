"""A first study for a table: which column is what, and why."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from betonflow.config.study import Input, Target, Variable
from betonflow.data.ingest import MIN_GROUPS, group_names, group_recipes, read_sources, read_target
from betonflow.drafting import hints
from betonflow.drafting.columns import Column, is_date, profile
from betonflow.drafting.derived import made_from_target, redundant
from betonflow.drafting.grouping import settle_mixes
from betonflow.drafting.labels import FEW_LEVELS, find_mix_names, find_source, not_an_input
from betonflow.drafting.leaks import gives_away, strength_kind
from betonflow.drafting.roles import find_age, in_days, ingredient_hint, ingredient_roles
from betonflow.errors import UserError
from betonflow.mix.roles import BINDERS, Role
from betonflow.reading.dates import add_day_counts, days_between
from betonflow.reading.inputs import read_inputs
from betonflow.reading.table import Table
from betonflow.reading.text import key_of, keys_of, listed, quoted, text_of

# What --keep accepts of a column that would otherwise be left out for its many categories.
_MOST_KEPT_LEVELS = 200


@dataclass(frozen=True)
class Wishes:
    """What the user said, by header."""

    target: str
    unit: str | None = None
    age: str | None = None
    group: str | None = None
    source: str | None = None
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()


@dataclass(frozen=True)
class Draft:
    target: Target
    inputs: tuple[Input, ...]
    group: str | None
    source: str | None
    left_out: dict[str, str]
    remarks: tuple[str, ...]


def add_age(table: Table, wishes: Wishes) -> Table:
    """The table, with the days between two columns of dates if it has no other age."""
    ignored = _resolve(table, wishes).get("--ignore", [])
    dates = [
        profile(table, j)
        for j, cells in enumerate(table.cells[:20].T)
        if table.headers[j] and j not in ignored and any(map(is_date, cells))
    ]
    pairs = [
        (start, end)
        for pair in combinations(dates, 2)
        for start, end in (pair, pair[::-1])
        if start.says(hints.CASTING) and end.says(hints.TESTING)
    ]
    columns = (profile(table, j) for j in range(len(table.headers)))
    if not pairs or wishes.age or find_age(list(columns)):
        return table
    try:
        return add_day_counts(table, [days_between(*(column.header for column in pairs[0]))])
    except UserError as error:
        raise UserError(f"{error} To do without the age, give that column to --ignore.") from None


def draft_study(whole: Table, wishes: Wishes) -> Draft:
    options = _resolve(whole, wishes)
    (at,) = options["--target"]
    y, _ = read_target(whole, at, Target(column=whole.headers[at], strength=False))
    table = whole.take(~np.isnan(y))
    columns = [profile(table, j) for j in range(len(table.headers))]
    target = columns[at]

    def given(option: str) -> list[Column]:
        return [columns[j] for j in options.get(option, ())]

    reasons = _unusable(columns) | dict.fromkeys(given("--ignore"), "as asked with --ignore")
    named = {column for option in options for column in given(option)}
    open_ = [c for c in columns if c not in reasons and c not in named]
    source = next(iter(given("--source")), None) or find_source([*open_, *given("--group")])
    names = next(iter(given("--group")), None) or find_mix_names([c for c in open_ if c != source])
    open_ = [c for c in open_ if c not in (source, names)]
    age = next(iter(given("--age")), None) or find_age([*open_, *given("--keep")])
    sources = read_sources(whole, source.position)[0][~np.isnan(y)] if source else None
    keep = list(dict.fromkeys([*given("--keep"), *given("--age")]))
    chosen, roles = _choose_inputs(open_, keep, target, age, sources, reasons)
    if not chosen:
        why = listed(
            [f"{quoted(c.header)} ({reason})" for c, reason in reasons.items()] or ["none"]
        )
        raise UserError(
            f"{table.origin}: no column is left to predict from. Left out: {why}. Use --keep for "
            "a column that is known before the test."
        )

    labels = _labels([target, *chosen])
    inputs = [_input(c, labels[c], roles.get(c), target, c in keep) for c in chosen]
    X = _read(table, inputs, chosen)
    remarks: list[str] = []
    if not wishes.group:
        inputs, remarks = settle_mixes(X, target.values, inputs, chosen, keep)
        if names and (doubt := _doubt_names(table, names, group_recipes(X, inputs), sources)):
            reasons[names], names = doubt, None
    left_out = {
        column.header or f"(column {column.position + 1})": reasons[column]
        for column in columns
        if column in reasons and (column.header or column.kind != "empty")
    }
    return Draft(
        _target(target, labels[target], wishes.unit, columns),
        tuple(inputs),
        names.header if names else None,
        source.header if source else None,
        left_out,
        tuple(remarks),
    )


def _read(table: Table, inputs: list[Input], columns: list[Column]) -> np.ndarray:
    """Column by column, so that an error can name the options: there is no study to edit yet."""
    X = []
    for item, column in zip(inputs, columns, strict=True):
        try:
            X.append(read_inputs(table, [item], [column.position])[0])
        except UserError as error:
            signed = (column.filled < 0).any() and not (item.role or item.blank)
            allow = " To allow negative values, use --keep." if signed else ""
            raise UserError(f"{error} To leave the column out, use --ignore.{allow}") from None
    return np.hstack(X)


def _resolve(table: Table, wishes: Wishes) -> dict[str, list[int]]:
    """The columns that each option names."""
    asked = [(f"--{key}", getattr(wishes, key)) for key in ("target", "age", "group", "source")]
    asked += [("--ignore", name) for name in wishes.ignore] + [("--keep", n) for n in wishes.keep]
    options: dict[str, list[int]] = {}
    first: dict[int, str] = {}
    for option, name in asked:
        if name:
            (j,) = table.locate([Variable(column=name)])
            pair = (first.setdefault(j, option), option)
            if pair not in ((option, option), ("--age", "--keep"), ("--group", "--source")):
                raise UserError(f"{quoted(name)} is given to both {pair[0]} and {option}.")
            options.setdefault(option, []).append(j)
    return options


def _unusable(columns: Sequence[Column]) -> dict[Column, str]:
    counts = Counter(key_of(column.header) for column in columns)
    return {
        column: "several columns have this header" if column.header else "has no header"
        for column in columns
        if not column.header or counts[key_of(column.header)] > 1
    }


def _choose_inputs(
    candidates: list[Column],
    keep: list[Column],
    target: Column,
    age: Column | None,
    sources: np.ndarray | None,
    reasons: dict[Column, str],
) -> tuple[list[Column], dict[Column, Role]]:
    """The inputs and their roles. Every other candidate is added to `reasons`."""
    for column in keep:
        if len(column.levels) > _MOST_KEPT_LEVELS:
            raise UserError(
                f"{quoted(column.header)} has {len(column.levels):,} different texts; a category "
                f"can have at most {_MOST_KEPT_LEVELS}."
            )
    everything = sorted([*candidates, *keep], key=lambda column: column.position)
    roles = ingredient_roles([c for c in everything if c is not age])
    for column in candidates:
        reason = not_an_input(column, sources)
        if column is age:
            reason = reason if column.distinct < 2 else None
        elif not reason and column not in roles:
            computed = roles and column.says(hints.FROM_THE_MIX)
            reason = "computed from the mix" if computed else gives_away(column, target)
        if reason:
            reasons[column] = reason
    suspects = [c for c in everything if c not in reasons and c is not age]
    for column, relation in made_from_target(suspects, target).items():
        if column not in keep:
            reasons[column] = f"gives the target away: {relation}"
    if age:
        roles[age] = "age"
    # A constant is no input, but may be a part of one: w/c from a fixed amount of water.
    parts = [c for c in everything if reasons.get(c, "constant") == "constant"]
    derived = redundant(parts, roles, keep)
    reasons |= {column: reason for column, reason in derived.items() if column not in reasons}
    if any(roles.get(column) in BINDERS for column in derived):
        # The remaining binders no longer add up to the binder.
        roles = {c: "other_ingredient" if role in BINDERS else role for c, role in roles.items()}
    return [c for c in everything if c not in reasons], roles


def _input(column: Column, label: str, role: Role | None, target: Column, kept: bool) -> Input:
    keys: dict[str, Any] = {"column": column.header, "label": label, "unit": column.unit}
    values = column.filled
    if role == "age":
        keys["unit"] = column.unit or ("days" if in_days(column) else "")
        keys["label"] = "Age" if column.words.startswith("days from") else label
        # The age role promises a rise with age, which permeability or a loss does not show.
        return Input(**keys, measured=True) if _is_other(target) else Input(**keys, role=role)
    if column.levels:
        aged = any(map(column.says, hints.AGE))
        return Input(**keys, levels=dict(enumerate(column.levels, 1)), measured=aged)
    coded = column.whole and not column.unit and len(values) > 0 and values.min() >= 0
    if coded and column.says(hints.CODED) and values.max() <= FEW_LEVELS:
        return Input(**keys, levels={int(code): text_of(code) for code in np.unique(values)})
    amount = role or ingredient_hint(column)
    if amount == "water" and len(values) < len(column.values) and not column.says(hints.EXTRA):
        keys["blank"] = "impute"
    elif amount and not role:
        keys["blank"] = "zero"
    negatives = len(np.unique(values[values < 0]))
    cold = column.says(hints.TEMPERATURE) or column.unit.startswith("°")
    tested = strength_kind(column) and strength_kind(target) != "bond"
    return Input(
        **keys,
        role=role,
        signed=cold or (not amount and negatives > (0 if kept else 1)),
        measured=bool(column.says(hints.MEASURED) or (tested and column.says(hints.STRENGTH)))
        and not any(map(column.says, (hints.MATERIAL, hints.SPECIFIED)))
        and not role,
    )


def _target(column: Column, label: str, unit: str | None, columns: Sequence[Column]) -> Target:
    # 'Strength (Mean)' has the unit of the readings that it is the mean of.
    twins = (c for c in columns if c.unit and c.kind == "number" and _same_scale(c, column))
    unit = unit or column.unit or next((c.unit for c in twins if gives_away(c, column)), "")
    signed = len(np.unique(column.filled[column.filled < 0])) > 1 and not strength_kind(column)
    return Target(column=column.header, label=label, unit=unit, strength=not signed)


def _is_other(target: Column) -> bool:
    return target.says(hints.NOT_STRENGTH) and not strength_kind(target)


def _same_scale(column: Column, target: Column) -> bool:
    return bool(np.isclose(column.values, target.values, rtol=0.1).mean() > 0.7)


def _doubt_names(
    table: Table, names: Column, recipes: np.ndarray, sources: np.ndarray | None
) -> str | None:
    """Why a column that seems to name the mixes should not group the rows, if it should not."""
    keys = keys_of(table.cells[:, names.position])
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
    names = {}
    for column in columns:
        name = text_of(re.sub(r"\(\s*(component|input|feature) \d+\)", "", column.name, flags=re.I))
        if re.fullmatch(r"[a-z]{3,}(_[a-z]{3,})*", name):
            name = name.replace("_", " ").capitalize()
        names[column] = name
    counts = Counter(map(key_of, names.values()))
    return {
        column: name if counts[key_of(name)] == 1 and name != column.header else ""
        for column, name in names.items()
    }
