"""What each column of a table is to be used as, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from betonflow.drafting.columns import Column, Verdict, left_out
from betonflow.drafting.derived import made_from_target, redundant
from betonflow.drafting.labels import find_mix_names, find_source, not_an_input
from betonflow.drafting.leaks import gives_away, is_fresh, is_given
from betonflow.drafting.roles import ingredient_roles, proposed
from betonflow.drafting.times import judge_times
from betonflow.mix.roles import BINDERS, INGREDIENTS, Role
from betonflow.reading.ages import age_in


@dataclass(frozen=True)
class Told:
    """What is settled beforehand. `ages` are the target's columns, if it has one for each age."""

    target: Column
    ages: Mapping[Column, float] = field(default_factory=dict)
    group: Column | None = None
    source: Column | None = None
    keep: Sequence[Column] = ()
    roles: Mapping[Column, Role | None] = field(default_factory=dict)
    left_out: Mapping[Column, str] = field(default_factory=dict)


def judge(columns: Sequence[Column], told: Told) -> dict[Column, Verdict]:
    """Each step sees only the columns that the steps before it left open."""
    target, keep = told.target, [*told.keep, *told.roles]
    settled = {column: left_out(why) for column, why in told.left_out.items()}
    settled |= {column: left_out("has no header") for column in columns if not column.header}
    settled |= {target: Verdict("target", "as asked")}
    settled |= {c: Verdict("target", f"tested on day {days:g}") for c, days in told.ages.items()}

    def still_open() -> list[Column]:
        return [c for c in columns if c not in settled]

    settled |= _labels([c for c in still_open() if c not in keep], told)
    source = next((c for c in settled if settled[c].use == "source"), None)
    sources = None if source is None else _filled_down(source.values)
    inputs = ingredient_roles(still_open(), told.roles)
    inputs |= {
        c: replace(inputs.get(c, Verdict("input")), why="as asked", role=r)
        for c, r in told.roles.items()
    }
    for column in (c for c in still_open() if c not in keep):
        # The one amount of an ingredient is still part of every w/b and volume.
        needed = column in inputs and inputs[column].role
        if not needed and (why := not_an_input(column, sources)):
            settled[column] = left_out(why)
    if not told.ages and "age" not in told.roles.values():
        recipe = [c for c in inputs if c not in settled]
        others = [c for c in still_open() if c not in inputs]
        inputs |= judge_times(others, recipe, target)
    roles = {column: verdict.role for column, verdict in inputs.items() if verdict.role}
    settled |= _results([c for c in still_open() if c not in keep], roles, told)
    constants = [c for c in settled if settled[c].why == "constant"]
    derived = redundant([*still_open(), *constants], roles, keep)
    settled = {column: left_out(why) for column, why in derived.items()} | settled
    if any(roles.get(c) in BINDERS and "is kept" in why for c, why in derived.items()):
        # The remaining binders no longer add up to the binder.
        demoted = [column for column, role in roles.items() if role in BINDERS]
        inputs |= {column: replace(inputs[column], role="other_ingredient") for column in demoted}
    plain = {
        c: Verdict("input", "as asked" if c in keep else is_given(c, target) or "")
        for c in still_open()
    }
    return {c: settled.get(c) or inputs.get(c) or plain[c] for c in columns}


def _labels(columns: list[Column], told: Told) -> dict[Column, Verdict]:
    source = told.source or find_source([*columns, *filter(None, [told.group])])
    free = [column for column in columns if column is not source]
    group = told.group or find_mix_names(free)
    verdicts = (
        {group: Verdict("group", "as asked" if told.group else "its header")} if group else {}
    )
    if source:
        verdicts[source] = Verdict("source", "as asked" if told.source else "holds references")
    return verdicts


def _results(
    columns: list[Column], roles: Mapping[Column, Role], told: Told
) -> dict[Column, Verdict]:
    """Those that would not be known when the target is to be predicted."""
    target, found = told.target, {}
    age = next((c for c in roles if roles[c] == "age"), None)
    named = age_in(target.header)
    earliest = min(told.ages.values(), default=named.days if named and named.stated else None)
    earliest = age.filled.min() if age and age.unit == "days" else earliest
    for column in columns:
        if column is age and is_fresh(target):
            found[column] = left_out("fresh concrete has no age")
        elif column in roles:
            continue
        elif column.says("from_the_mix") and set(roles.values()) & set(INGREDIENTS):
            found[column] = left_out("computed from the mix")
        elif not proposed(column) and (verdict := gives_away(column, target, earliest)):
            found[column] = verdict
    suspects = [c for c in (*columns, *told.keep) if c not in found and c is not age]
    for column, relation in made_from_target(suspects, target).items():
        if column in columns:
            found[column] = left_out(f"gives the target away: {relation}")
    return found


def _filled_down(values: np.ndarray) -> np.ndarray:
    return pd.Series(values).ffill().to_numpy()
